import { createHash } from 'node:crypto'

// An export is JSON Lines: a header, how far logs were read, each scope's events in order, and a trailer.

export const HEADER = { format: 'hardwon-export', version: 2 } as const
/** Far above any event that the limits on a call let in. */
export const MAX_LINE_CHARS = 32 * 1024 * 1024

interface Trailer {
  end: true
  events: number
  readings: number
  sha256: string
}

/** How far a log had been read after one batch. */
export interface CursorRecord {
  log: string
  batch: number
  body: object
}

/** Counts and hashes an export's records. It hashes values rather than bytes, so an editor may save the file again. */
export class Summary {
  private readonly hash = createHash('sha256')
  private readonly counts = { events: 0, readings: 0 }

  /** Returns the record as JSON. */
  add(record: object): string {
    if ('seq' in record) this.counts.events++
    else if ('log' in record) this.counts.readings++
    const json = JSON.stringify(record)
    this.hash.update(json)
    return json
  }

  trailer(): Trailer {
    return { end: true, ...this.counts, sha256: this.hash.digest('hex') }
  }
}

/** JSON in ASCII alone, which survives any console's code page. */
export function inAscii(json: string): string {
  return json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}
