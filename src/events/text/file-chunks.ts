import { type FileHandle, open } from 'node:fs/promises'
import { InputError, messageOf } from '../errors.js'

/** Large enough that waiting for the disk is rare, small enough that a chunk's records die young. */
const CHUNK_BYTES = 256 * 1024

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'cannot be read: permission was denied',
  EPERM: 'cannot be read: permission was denied',
  EISDIR: 'is a folder, not a file',
  ELOOP: 'is a link that leads back to itself',
}

/** Words a file system error for the person who named the file. */
export function unreadable(file: string, error: unknown): InputError {
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? '']
  return new InputError(`${file} ${cause ?? `cannot be read: ${messageOf(error)}`}.`)
}

/** Opens a file for reading, or throws an `InputError` that says why not. */
export async function openFile(file: string): Promise<FileHandle> {
  const handle = await open(file).catch((error: unknown) => {
    throw unreadable(file, error)
  })
  if (!(await handle.stat()).isDirectory()) return handle
  await handle.close()
  throw unreadable(file, { code: 'EISDIR' })
}

/** The bytes of an open file. Leave `start` out for a pipe, which cannot seek. */
export async function* fileChunks(
  handle: FileHandle,
  start?: number,
  chunkBytes = CHUNK_BYTES,
): AsyncGenerator<Buffer> {
  let position = start ?? null
  let room = Buffer.alloc(0)
  for (;;) {
    // What a short read leaves is used by the next, which most often only finds the end.
    if (room.length === 0) room = Buffer.allocUnsafe(chunkBytes)
    const { bytesRead } = await handle.read(room, 0, room.length, position)
    if (bytesRead === 0) return
    if (position !== null) position += bytesRead
    yield room.subarray(0, bytesRead)
    room = room.subarray(bytesRead)
  }
}
