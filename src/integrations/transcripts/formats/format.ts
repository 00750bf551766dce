import type { JsonObject } from '../../fields.js'
import type { LogCollector } from '../collector.js'

/** A kind of log. `call-lines.ts` is a short example, and `index.ts` has the list. */
export interface LogFormat {
  /** It is stored in cursors, so it cannot change. */
  name: string
  /** Its reader keeps nothing but the log's context and waiting calls, so a read can begin midway. */
  seekable: boolean
  /** Whether a record is unmistakably of this format. */
  recognises(record: JsonObject): boolean
  /** Whether a record that could be anyone's is this format's, coming after one that was. */
  keeps?(record: JsonObject): boolean
  reader(log: LogCollector): FormatReader
}

/** Reads the records of one log. Must not throw, whatever a record holds. */
export interface FormatReader {
  /** `opensList` marks the first element of a top-level array. */
  read(record: JsonObject, opensList: boolean): void
  end?(): void
}
