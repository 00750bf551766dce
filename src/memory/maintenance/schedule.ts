import { StoreError } from '../../events/errors.js'
import type { MaintenanceMethods } from './index.js'

/** Soon, since many programs are short-lived, but after the work that they opened the store for. */
const FIRST_MS = 2000
/** A store is due once a day, and asking whether it is costs little. */
const IDLE_MS = 10 * 60_000
/** The pause between steps while work is left, so that calls get most of the time. */
const BUSY_MS = 1000
/** The budget at closing, for a program that ends before the timer fires. */
const CLOSING_MS = 250

/** Tidies a store between calls, and as it is closed. It keeps neither the process nor an abandoned memory alive. */
export class TidySchedule {
  private timer: NodeJS.Timeout | undefined
  private running: Promise<unknown> | undefined
  private closing: Promise<unknown> | undefined

  constructor(
    private readonly tidy: MaintenanceMethods['tidy'],
    private readonly report: (error: unknown) => void,
    /** A store that ends with its process has nothing old until that has run for long. */
    private readonly isTemporary: boolean,
  ) {
    this.runAfter(isTemporary ? IDLE_MS : FIRST_MS)
  }

  close(): Promise<unknown> {
    clearTimeout(this.timer)
    this.closing ??= this.running ?? (this.isTemporary ? Promise.resolve() : this.run(CLOSING_MS))
    return this.closing
  }

  private runAfter(delayMs: number): void {
    this.timer = setTimeout((schedule) => schedule.deref()?.tick(), delayMs, new WeakRef(this)).unref()
  }

  private tick(): void {
    this.running = this.run().then((isDone) => {
      this.running = undefined
      if (!this.closing) this.runAfter(isDone ? IDLE_MS : BUSY_MS)
    })
  }

  private async run(budgetMs?: number): Promise<boolean> {
    try {
      return (await this.tidy({ budgetMs })).done
    } catch (error) {
      // A store that is locked or cannot be written is tidied another time, and its calls tell of any lasting trouble.
      if (!(error instanceof StoreError)) this.report(error)
      return true
    }
  }
}
