import { rmSync, statSync } from 'node:fs'
import { orUndefined } from '../../events/errors.js'
import { writePrivate } from '../../store/private-file.js'
import { REMOTE_LIMITS } from './limits.js'

/** Remembers a wait in vain, as a file's time, so that the next calls and hook processes do not wait too. */
export class Breaker {
  /** For a process that cannot write the file. */
  private trippedAt: number | undefined

  constructor(private readonly file: string) {}

  get isOpen(): boolean {
    const at = this.trippedAt ?? this.fileTime()
    return at !== undefined && Math.abs(Date.now() - at) < REMOTE_LIMITS.restMs
  }

  trip(): void {
    try {
      writePrivate(this.file, '')
    } catch {
      this.trippedAt = Date.now()
    }
  }

  reset(): void {
    this.trippedAt = undefined
    if (this.fileTime() !== undefined) orUndefined(() => rmSync(this.file))
  }

  private fileTime(): number | undefined {
    return orUndefined(() => statSync(this.file, { throwIfNoEntry: false }))?.mtimeMs
  }
}
