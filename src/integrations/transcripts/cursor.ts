// Cursors are stored, so the names of their fields cannot change.
import { createHash } from 'node:crypto'
import type { FileHandle } from 'node:fs/promises'
import type { TextPosition } from '../../events/text/read.js'

/** Raise this when the readers would find more in a log, and every log is read again from the top. */
export const CURSOR_VERSION = 2

/** How far a log was read. Plain JSON, to be stored and handed back as it is. */
export interface Cursor {
  version: number
  format: string
  /** All that the text before this offset holds has been yielded. */
  offset: number
  /** Where reading can begin again. Without it, the text before `offset` is read once more but not yielded. */
  mark?: ResumePoint & { lineEnd: number }
  /** A digest of the opening bytes and of those before `offset`. Absent if the file is compressed or in UTF-16. */
  seal?: string
  file: { inode: number; bytes: number; modified: number }
  /** The file was read to its end. */
  finished: boolean
  /** Something is wrong with the log as a whole, as with a trace without arguments. Each reading says so again. */
  hasWarning?: true
}

/** A point between two records, with all that is needed to read on from there. */
export interface ResumePoint extends TextPosition {
  context: LogContext
}

/** What earlier records said that later ones rely on. It is stored in the cursor, so it holds no log text. */
export interface LogContext {
  readonly session?: string
  readonly agent?: string
  readonly cwd?: string
  /** The folder in which the session began, and then those at which it came into other trees of folders. */
  readonly starts?: readonly string[]
  readonly remote?: string
  /** The branch in `cwd`, for hosts that name it only at the start. */
  readonly branch?: string
  /** The session that this one was forked from, whose header follows its own. */
  readonly forkedFrom?: string
  /** A hash of the last turn, for hosts that write each turn twice. */
  readonly lastTurn?: number
  /** When the model last ended a turn, for a host that does not mark what a hook then says. */
  readonly repliedAt?: string
  /** A hash of the reason with which a hook made the turn go on, for a host that then sends it as the user's. */
  readonly stopReason?: number
  /** The latest calls whose ids are not unique: hashes of the call and of its record, and its occurrence. */
  readonly sightings?: readonly (readonly [call: number, record: number, occurrence: number])[]
}

/** Several records at each end, read in one small step. */
const SEAL_BYTES = 4096

export async function readSeal(handle: FileHandle, offset: number): Promise<string> {
  const length = Math.min(SEAL_BYTES, offset)
  const bytes = Buffer.alloc(2 * length)
  await Promise.all([handle.read(bytes, 0, length, 0), handle.read(bytes, length, length, offset - length)])
  return createHash('sha256').update(bytes).digest('base64url').slice(0, 22)
}

/** What has happened to a file since a cursor was made. One that was `replaced` must be read from the top. */
export async function detectChange(
  cursor: Cursor,
  handle: FileHandle,
  now: Cursor['file'],
): Promise<'none' | 'appended' | 'replaced'> {
  if (cursor.version !== CURSOR_VERSION || cursor.file.inode !== now.inode) return 'replaced'
  const untouched = cursor.file.bytes === now.bytes && cursor.file.modified === now.modified
  if (cursor.seal === undefined) return untouched ? 'none' : 'replaced'
  if (!untouched && now.bytes <= cursor.file.bytes) return 'replaced'
  if (cursor.seal !== (await readSeal(handle, cursor.offset))) return 'replaced'
  return untouched ? 'none' : 'appended'
}
