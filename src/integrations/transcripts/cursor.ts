import { createHash } from 'node:crypto'
import type { Stats } from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import type { Position } from '../../events/text/pieces.js'
import type { Sighting } from './ids.js'

/** Raise this when the readers would find more in a log, and every log is read again from the top. */
export const CURSOR_VERSION = 1

/** How far a log was read. Plain JSON, to be stored and handed back as it is. */
export interface Cursor {
  version: number
  format: string
  /** All that the text before this offset holds has been yielded. */
  offset: number
  /** Where reading can begin again. Without it, the text before `offset` is read once more in silence. */
  mark?: Mark & { lineEnd: number }
  /** A digest of the opening bytes and of those before `offset`. Absent for gzip and UTF-16. */
  seal?: string
  file: FileState
  /** The file was read to its end. */
  finished: boolean
}

/** What shows that a file has changed. */
export interface FileState {
  inode: number
  bytes: number
  modified: number
}

/** Several records at each end, read in one small step. */
const SEAL_BYTES = 4096

export function stateOf({ ino, size, mtimeMs }: Stats): FileState {
  return { inode: ino, bytes: size, modified: mtimeMs }
}

export async function sealAt(handle: FileHandle, offset: number): Promise<string> {
  const length = Math.min(SEAL_BYTES, offset)
  const bytes = Buffer.alloc(2 * length)
  await Promise.all([handle.read(bytes, 0, length, 0), handle.read(bytes, length, length, offset - length)])
  return createHash('sha256').update(bytes).digest('base64url').slice(0, 22)
}

/** How a file stands to a cursor: as it was, added to, or a different file that must be read from the top. */
export async function compare(cursor: Cursor, handle: FileHandle, now: FileState): Promise<'same' | 'grown' | 'other'> {
  if (cursor.version !== CURSOR_VERSION || cursor.file.inode !== now.inode) return 'other'
  const untouched = cursor.file.bytes === now.bytes && cursor.file.modified === now.modified
  if (cursor.seal === undefined) return untouched ? 'same' : 'other'
  if (!untouched && now.bytes <= cursor.file.bytes) return 'other'
  if (cursor.seal !== (await sealAt(handle, cursor.offset))) return 'other'
  return untouched ? 'same' : 'grown'
}

/** What earlier records said that later ones rely on. It travels in the cursor, so it holds no log text. */
export interface Context {
  readonly session?: string
  readonly agent?: string
  readonly cwd?: string
  readonly remote?: string
  /** The session that this one was forked from, whose header follows its own. */
  readonly forkedFrom?: string
  /** A digest of the last turn, for hosts that write each turn twice. */
  readonly lastTurn?: number
  readonly sightings?: readonly Sighting[]
}

/** A point between two records, with all that is needed to read on from there. */
export interface Mark extends Position {
  context: Context
}
