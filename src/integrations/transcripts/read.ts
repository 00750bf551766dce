import type { FileHandle } from 'node:fs/promises'
import type { LogEntry, LogProblem } from '../../events/log-entry.js'
import { fileChunks, openFile } from '../../events/text/file-chunks.js'
import { bufferOf } from '../../events/text/open-text.js'
import { CURSOR_VERSION, type Cursor, compare, sealAt, stateOf } from './cursor.js'
import { pass } from './reading/pass.js'

export type { Cursor }

/** A log to read. With a `stream`, such as stdin, `file` is only its name in messages. */
export interface LogSource {
  file: string
  stream?: AsyncIterable<Uint8Array>
}

/** Some hundreds of a log's entries, in order. */
export interface Batch {
  format: string
  entries: LogEntry[]
  problems: LogProblem[]
  /** How far into the file on disk the reader has come. */
  bytesRead: number
  /** Resuming from it yields all that follows this batch. Streams and pipes have none. */
  cursor?: Cursor
  /** The cursor that was given no longer fits the file, so the reading began again at the top. */
  restarted?: boolean
  /** The file is as the cursor that was given left it. */
  unchanged?: boolean
}

/**
 * Reads a log of any known format, in bounded memory. Yields at least one batch, or else throws an `InputError`
 * before the first. A `resume` cursor that no longer fits the file is ignored.
 */
export async function* readLog(source: LogSource, options: { resume?: Cursor } = {}): AsyncGenerator<Batch> {
  if (source.stream) return yield* readStream(source.stream, source.file)
  const handle = await openFile(source.file)
  try {
    yield* readFile(handle, source.file, options.resume)
  } finally {
    await handle.close()
  }
}

async function* readStream(stream: AsyncIterable<Uint8Array>, file: string): AsyncGenerator<Batch> {
  const meter = { bytes: 0 }
  for await (const { format, entries, problems } of pass(metered(stream, meter), file)) {
    yield { format, entries, problems, bytesRead: meter.bytes }
  }
}

async function* readFile(handle: FileHandle, file: string, cursor?: Cursor): AsyncGenerator<Batch> {
  const stats = await handle.stat()
  if (!stats.isFile()) return yield* readStream(fileChunks(handle), file)
  const state = stateOf(stats)
  const standing = cursor ? await compare(cursor, handle, state) : 'other'
  if (cursor?.finished && standing === 'same') {
    return yield { format: cursor.format, entries: [], problems: [], bytesRead: state.bytes, cursor, unchanged: true }
  }
  const resume = standing === 'other' ? undefined : cursor
  let restarted = cursor !== undefined && !resume
  const meter = { bytes: resume?.mark?.offset ?? 0 }
  for await (const stretch of pass(metered(fileChunks(handle, meter.bytes), meter), file, { resume })) {
    const { format, entries, problems, offset, mark, finished } = stretch
    const seal = stretch.verbatim ? await sealAt(handle, offset) : undefined
    const next = { version: CURSOR_VERSION, format, offset, mark, seal, file: state, finished }
    yield { format, entries, problems, bytesRead: meter.bytes, cursor: next, restarted }
    restarted = false
  }
}

async function* metered(chunks: AsyncIterable<Uint8Array>, meter: { bytes: number }): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    meter.bytes += chunk.length
    yield bufferOf(chunk)
  }
}
