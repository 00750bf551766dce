import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, orUndefined, StoreError } from '../events/errors.js'
import { writePrivate } from './private-file.js'

// One file for each report, whose name holds all that is needed to order and bound the spool. Files are only
// created whole and removed, and the store counts a report once however many processes send it. So no lock is needed,
// and a killed process leaves none behind.

/** For each store or server. They allow for several days of an agent's work. */
export const SPOOL_LIMITS = { reports: 5000, bytes: 32 * 1024 * 1024, ageMs: 7 * 24 * 60 * 60_000 }

/** What is known of a report without reading it. */
export interface Label {
  /** When it was made, in microseconds. */
  stamp: number
  /** Hashes of who made it (a server's token, or a local session), and of its scope. */
  token: string
  scope: string
  delivery: string
}

export interface Spooled extends Label {
  name: string
  bytes: number
}

const DROP_CAUSES = ['full', 'old', 'refused'] as const
export type DropCause = (typeof DROP_CAUSES)[number]

const NAME = /^(\d{16})_(\w+)_(\w+)_(\d+)_([\w-]+)\.json$/
/** No process takes this long to write a file, so its writer was killed. */
const ABANDONED_MS = 60_000

/** Other processes add reports too, so the folder is measured again after this long. */
const RECOUNT_MS = 1000

let lastStamp = 0

/** The time in microseconds, made later than any that this process has given before. */
export function nextStamp(): number {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000)
  return lastStamp
}

/** The reports that wait for one store or server. */
export class Spool {
  /** The size at the last count, with what this process has added since. Listing at each addition would be quadratic. */
  private size = { reports: 0, bytes: 0, countedAt: 0 }

  constructor(
    private readonly folder: string,
    private readonly limits = SPOOL_LIMITS,
    /** With `false`, adding does not wait for the disk, so a power cut may lose the last reports. */
    private readonly flush = true,
  ) {}

  /** Keeps a report on disk, and drops the oldest to make room. */
  add({ stamp, token, scope, delivery }: Label, text: string): void {
    const { folder, limits, flush, size } = this
    const bytes = Buffer.byteLength(text)
    try {
      writePrivate(join(folder, `${stamp}_${token}_${scope}_${bytes}_${delivery}.json`), text, { flush })
    } catch (error) {
      throw new StoreError(`An outcome is lost, since the spool cannot be written: ${messageOf(error)}`)
    }
    size.reports++
    size.bytes += bytes
    if (size.reports > limits.reports || size.bytes > limits.bytes || Date.now() - size.countedAt > RECOUNT_MS)
      this.trim()
  }

  /** Oldest first. What has grown too old is dropped on the way. */
  list(): Spooled[] {
    const names = (existsSync(this.folder) && orUndefined(() => readdirSync(this.folder))) || []
    const reports: Spooled[] = []
    for (const name of names.sort()) {
      if (name.endsWith('.tmp')) this.removeIfAbandoned(name)
      const report = parseName(name)
      if (report && Date.now() - report.stamp / 1000 > this.limits.ageMs) this.drop(report, 'old')
      else if (report) reports.push(report)
    }
    return reports
  }

  /** Nothing if it is gone, or is dropped for being damaged. */
  read(report: Spooled): object | undefined {
    const text = orUndefined(() => readFileSync(join(this.folder, report.name), 'utf8'))
    const body = text === undefined ? undefined : orUndefined(() => JSON.parse(text))
    if (text !== undefined && !body) this.drop(report, 'refused')
    return body
  }

  /** Whether it was this process that removed it. */
  remove({ name }: Spooled): boolean {
    try {
      unlinkSync(join(this.folder, name))
      return true
    } catch {
      return false
    }
  }

  /** Each drop adds one byte to its cause's file, which any number of processes can do at once. */
  drop(report: Spooled, cause: DropCause): void {
    if (this.remove(report)) orUndefined(() => appendFileSync(this.dropCounter(cause), '.', { mode: 0o600 }))
  }

  dropped(): Record<DropCause, number> {
    const count = (cause: DropCause): number => orUndefined(() => statSync(this.dropCounter(cause)).size) ?? 0
    return { full: count('full'), old: count('old'), refused: count('refused') }
  }

  forgetDrops(): void {
    for (const cause of DROP_CAUSES) rmSync(this.dropCounter(cause), { force: true })
  }

  private trim(): void {
    const reports = this.list()
    const bytes = reports.reduce((sum, report) => sum + report.bytes, 0)
    const size = { reports: reports.length, bytes, countedAt: Date.now() }
    for (const oldest of reports) {
      if (size.reports <= this.limits.reports && size.bytes <= this.limits.bytes) break
      size.reports--
      size.bytes -= oldest.bytes
      this.drop(oldest, 'full')
    }
    this.size = size
  }

  private dropCounter(cause: DropCause): string {
    return join(this.folder, `dropped-${cause}`)
  }

  private removeIfAbandoned(name: string): void {
    const file = join(this.folder, name)
    orUndefined(() => Date.now() - statSync(file).mtimeMs > ABANDONED_MS && unlinkSync(file))
  }
}

function parseName(name: string): Spooled | undefined {
  const [, stamp, token = '', scope = '', bytes, delivery] = NAME.exec(name) ?? []
  return delivery ? { name, stamp: Number(stamp), token, scope, delivery, bytes: Number(bytes) } : undefined
}
