import type { FileHandle } from 'node:fs/promises'
import { InputError, messageOf } from '../../events/errors.js'
import { openText, type TextStream } from '../../events/text/read.js'

/** Four bytes can stand for 128 KiB, so this bounds what one step unpacks to 32 MiB. */
const STEP_BYTES = 1024
const SQLITE_OPENING = Buffer.from('SQLite format 3\0')

/** A log's bytes as text. Beyond what `openText` undoes, Codex compresses its rollouts as `.jsonl.zst`. */
export async function openLogText(bytes: AsyncIterable<Buffer>, file: string): Promise<TextStream> {
  return /\.zst$/i.test(file)
    ? { ...(await openText(unzstd(bytes, file), file)), verbatim: false }
    : openText(bytes, file)
}

/** OpenCode's log is a database. */
export async function isSqlite(handle: FileHandle): Promise<boolean> {
  const { buffer } = await handle.read(Buffer.alloc(SQLITE_OPENING.length), 0, SQLITE_OPENING.length, 0)
  return buffer.equals(SQLITE_OPENING)
}

async function* unzstd(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd')
  const blocks: Uint8Array[] = []
  const decoder = new Decompress((block) => blocks.push(block))
  try {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length; start += STEP_BYTES) {
        decoder.push(chunk.subarray(start, start + STEP_BYTES))
        yield* blocks.splice(0)
      }
    }
    decoder.push(new Uint8Array(), true)
    yield* blocks
  } catch (error) {
    yield* blocks
    throw new InputError(`${file} is a damaged zstd file (${messageOf(error)}).`)
  }
}
