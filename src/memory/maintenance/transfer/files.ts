import { randomUUID } from 'node:crypto'
import { createWriteStream } from 'node:fs'
import { open, realpath, rename, rm, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { InputError, messageOf, StoreError } from '../../../events/errors.js'
import { fileChunks, lineEndOf, NOT_UTF8, openFile, openText, splitLines } from '../../../events/text/read.js'
import { HEADER, MAX_LINE_CHARS } from './format.js'

const CHUNK_CHARS = 64 * 1024

/** The lines of a file, or of standard input for `-`, however it was saved. */
export async function* readLines(file: string): AsyncGenerator<string> {
  const handle = file === '-' ? undefined : await openFile(file)
  try {
    yield* handle ? linesOf(fileChunks(handle), file) : linesOf(process.stdin, 'The input')
  } finally {
    await handle?.close()
  }
}

/** The lines of a stream, which may be gzipped or in UTF-16. Errors call it `name`. */
export async function* linesOf(bytes: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<string> {
  const { head, chunks } = await openText(bytes, name)
  for await (const { text, fault, start } of splitLines(chunks, {
    maxBytes: MAX_LINE_CHARS,
    lineEnd: lineEndOf(head),
  })) {
    if (fault === 'not UTF-8') throw new InputError(`Line ${start.line} is ${NOT_UTF8}.`)
    if (text === undefined) throw new InputError(`Line ${start.line} is longer than ${MAX_LINE_CHARS} characters.`)
    yield text
  }
}

/** Lines with their endings, joined so that each is not a write of its own. */
export async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = ''
  for await (const line of lines) {
    chunk += `${line}\n`
    if (chunk.length < CHUNK_CHARS) continue
    yield chunk
    chunk = ''
  }
  yield chunk
}

/**
 * Where an export to `file` is to go. It may replace an earlier export, and nothing else. Call this before the store is
 * opened: closing a file drops the process's locks on it, and this one may be the store.
 */
export async function exportTarget(file: string): Promise<string> {
  if (/-(?:wal|shm)$/.test(file)) throw new InputError(`${file} is the name of a store's own journal.`)
  const stats = await stat(file).catch(() => undefined)
  if (!stats) return resolve(file)
  if (stats.isFile() && (stats.size === 0 || (await isExport(file)))) return realpath(file)
  throw new InputError(`${file} exists and is not an export, so it was left alone. Name another file, or none.`)
}

/** Writes a file that only the user can read, whole or not at all. A name that ends in `.gz` is compressed. */
export async function writeLines(file: string, lines: AsyncIterable<string>): Promise<void> {
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`
  try {
    await (await open(partial, 'wx', 0o600)).close()
  } catch (error) {
    throw new InputError(`${file} cannot be written: ${causeOf(error)}.`)
  }
  try {
    const output = createWriteStream(partial, { flush: true })
    await (file.endsWith('.gz') ? pipeline(inChunks(lines), createGzip(), output) : pipeline(inChunks(lines), output))
    await rename(partial, file)
  } catch (error) {
    await rm(partial, { force: true })
    throw 'syscall' in Object(error) ? new StoreError(`${file} was not written: ${causeOf(error)}.`) : error
  }
}

async function isExport(file: string): Promise<boolean> {
  try {
    for await (const line of readLines(file)) return JSON.parse(line).format === HEADER.format
  } catch {
    // What cannot be read as an export is not one.
  }
  return false
}

function causeOf(error: unknown): string {
  const causes: Record<string, string> = {
    ENOENT: 'its folder does not exist',
    ENOSPC: 'the disk is full',
    EACCES: 'permission was denied',
  }
  return causes[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)
}
