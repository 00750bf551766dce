import type { JsonObject } from '../../fields.js'
import type { Log } from '../collector.js'

/** A kind of log. */
export interface Format {
  name: string
  /** Its reader keeps nothing but the log's context and waiting calls, so a read can begin midway. */
  seekable: boolean
  /** Whether a record is unmistakably of this format. */
  recognises(record: JsonObject): boolean
  /** Whether a record that could be anyone's is this format's, coming after one that was. */
  keeps?(record: JsonObject): boolean
  reader(log: Log): Reader
}

/** Reads the records of one log. Must not throw, whatever a record holds. */
export interface Reader {
  /** `opensList` marks the first element of a top-level array. */
  read(record: JsonObject, opensList: boolean): void
  end?(): void
}
