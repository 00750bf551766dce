// Reads files and streams as text: whole, or a line at a time.
import { isUtf8 } from 'node:buffer'
import { type FileHandle, open } from 'node:fs/promises'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { InputError, messageOf, orUndefined } from '../errors.js'

/** The cause and the cure, for bytes that cannot be decoded. Their encoding is never guessed. */
export const NOT_UTF8 =
  'not UTF-8 text: save it as UTF-8 (in Excel, as "CSV UTF-8"; in PowerShell, with -Encoding utf8)'

/** A file's bytes are not text in the encoding that was assumed. */
export class EncodingError extends InputError {}

const STRICT = new TextDecoder('utf-8', { fatal: true })
const EXACT = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

/**
 * The text in some bytes. Undefined if they are not UTF-8, or hold NUL, which no text does. A byte order mark is
 * dropped, unless `keepBom` asks for text that can be written back byte for byte.
 */
export function decodeUtf8(bytes: Uint8Array, { keepBom = false } = {}): string | undefined {
  const text = orUndefined(() => (keepBom ? EXACT : STRICT).decode(bytes))
  return text?.includes('\0') ? undefined : text
}

/** A whole text file, with LF line endings. Throws an `InputError` past `maxBytes`, or if it is not text. */
export async function readText(file: string, maxBytes: number, encoding?: string): Promise<string> {
  const handle = await openFile(file)
  try {
    return await readStreamText(fileChunks(handle), file, maxBytes, encoding)
  } finally {
    await handle.close()
  }
}

/** The same for a stream, such as the standard input. `file` is its name in an error. */
export async function readStreamText(
  source: AsyncIterable<Uint8Array>,
  file: string,
  maxBytes: number,
  encoding?: string,
): Promise<string> {
  const parts: Buffer[] = []
  let size = 0
  for await (const chunk of (await openText(source, file, encoding)).chunks) {
    size += chunk.length
    if (size > maxBytes) throw new InputError(`${file} is larger than the limit of ${maxBytes} bytes.`)
    parts.push(chunk)
  }
  const bytes = Buffer.concat(parts)
  const text = decodeUtf8(bytes)
  if (text !== undefined) return text.replace(/\r\n?/g, '\n')
  throw new EncodingError(`${file} ${isUtf8(bytes) ? 'holds NUL bytes, so it is binary or' : 'is'} ${NOT_UTF8}.`)
}

/** Whether a global pattern matches more than `limit` times. It keeps no match, and stops once it knows. */
export function matchesPast(text: string, pattern: RegExp, limit: number): boolean {
  const search = new RegExp(pattern)
  let count = 0
  while (count <= limit && search.test(text)) count++
  return count > limit
}

const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'cannot be read: permission was denied',
  EPERM: 'cannot be read: permission was denied',
  EISDIR: 'is a folder, not a file',
  ELOOP: 'is a link that leads back to itself',
}

/** Words a file system error for the person who named the file. */
export function unreadable(file: string, error: unknown): InputError {
  const cause = FILE_ERRORS[(error as NodeJS.ErrnoException).code ?? '']
  return new InputError(`${file} ${cause ?? `cannot be read: ${messageOf(error)}`}.`)
}

/** Opens a file for reading, or throws an `InputError` that says why not. */
export async function openFile(file: string): Promise<FileHandle> {
  const handle = await open(file).catch((error: unknown) => Promise.reject(unreadable(file, error)))
  if (!(await handle.stat()).isDirectory()) return handle
  await handle.close()
  throw unreadable(file, { code: 'EISDIR' })
}

/** Large enough that waiting for the disk is rare, small enough that a chunk's records are soon collected. */
const CHUNK_BYTES = 256 * 1024

/** The bytes of an open file. Stopping early closes it. Leave `start` out for a pipe, which cannot seek. */
export function fileChunks(handle: FileHandle, start?: number, end = Infinity): AsyncIterable<Buffer> {
  return handle.createReadStream({ start, end: end - 1, highWaterMark: CHUNK_BYTES, autoClose: false })
}

/** A stream of bytes that should be UTF-8. They stay bytes, since cursors count in bytes and lines are decoded singly. */
export interface TextStream {
  /** The opening bytes, to tell the format by. `chunks` begins with them too. */
  head: Buffer
  chunks: AsyncIterable<Buffer>
  /** The chunks are the source's own bytes, so an offset in them is an offset in the file. */
  verbatim: boolean
}

/** How much of a stream is read to tell its format. */
const HEAD_BYTES = 64 * 1024
const GZIP = /^1f8b/
const UNPACK = 'so unpack it first'
/** Files that people give by mistake, by their opening bytes in hex. */
const CONTAINERS: [signature: RegExp, cause: string][] = [
  [/^28b52ffd/, `is compressed with zstd, ${UNPACK} (zstd -d)`],
  [/^504b0304/, `is a zip archive or a workbook, ${UNPACK} or save it as "CSV UTF-8"`],
  [/^425a6839/, `is compressed with bzip2, ${UNPACK}`],
  [/^fd377a585a00/, `is compressed with xz, ${UNPACK}`],
  [/^377abcaf271c/, `is a 7-Zip archive, ${UNPACK}`],
  [/^.{512}007573746172/, `is a tar archive, ${UNPACK}`],
  [/^53514c69746520666f726d6174203300/, 'is a SQLite database, not text'],
  [/^255044462d/, 'is a PDF document, not text'],
]
const SIGNATURE_BYTES = 512

/**
 * Undoes gzip, and the encoding that a byte order mark or else the caller names. Throws an `InputError` that names
 * `file` if it is another kind of archive.
 */
export async function openText(source: AsyncIterable<Uint8Array>, file: string, named = 'utf-8'): Promise<TextStream> {
  const opensWith = (signature: RegExp): boolean => signature.test(text.head.toString('hex', 0, SIGNATURE_BYTES))
  let text = await peek(source, true)
  if (opensWith(GZIP)) text = await peek(gunzip(text.chunks, file), false)
  const container = CONTAINERS.find(([signature]) => opensWith(signature))
  if (container) throw new InputError(`${file} ${container[1]}.`)
  const encoding = getBOMEncoding(text.head) ?? named
  return encoding === 'utf-8' ? text : peek(transcode(text.chunks, encoding, file), false)
}

async function peek(source: AsyncIterable<Uint8Array>, verbatim: boolean): Promise<TextStream> {
  const iterator = source[Symbol.asyncIterator]()
  const opening: Uint8Array[] = []
  for (let size = 0; size < HEAD_BYTES; ) {
    const next = await iterator.next()
    if (next.done) break
    opening.push(next.value)
    size += next.value.length
  }
  const first = Buffer.concat(opening)
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield first
      for await (const chunk of { [Symbol.asyncIterator]: () => iterator })
        yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
    } finally {
      await iterator.return?.()
    }
  }
  return { head: first.subarray(0, HEAD_BYTES), chunks: chunks(), verbatim }
}

async function* gunzip(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  const [{ constants, createGunzip }, { pipeline }] = await Promise.all([import('node:zlib'), import('node:stream')])
  // The lenient flush hands over all that a cut-off file holds.
  const inflater = createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: HEAD_BYTES })
  try {
    // A failure anywhere in the pipeline destroys the inflater, which throws it here.
    yield* pipeline(chunks, inflater, () => undefined)
  } catch (error) {
    throw new InputError(`${file} is a damaged gzip file (${messageOf(error)}).`)
  }
}

async function* transcode(chunks: AsyncIterable<Buffer>, encoding: string, file: string): AsyncGenerator<Buffer> {
  const decoder = orUndefined(() => new TextDecoder(encoding, { fatal: true }))
  if (!decoder)
    throw new InputError(`There is no encoding called ${encoding}. Name one such as windows-1252, shift_jis or gbk.`)
  try {
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }))
    decoder.decode()
  } catch (error) {
    throw error instanceof TypeError ? new InputError(`${file} is not valid ${encoding} text.`) : error
  }
}

export const LF = 0x0a
const CR = 0x0d

/** A point in a `TextStream`. */
export interface TextPosition {
  offset: number
  line: number
}

/** A line of a `TextStream`, or a JSON value in it. */
export interface TextSegment {
  /** Absent when the segment has a `fault`. */
  text?: string
  fault?: 'too long' | 'not UTF-8'
  start: TextPosition
  /** The offset just past the segment. */
  end: number
  /** The stream ended before the segment did. */
  unfinished: boolean
}

/** The byte that ends lines in text that opens this way: CR only when there is no LF to be seen. */
export function lineEndOf(head: Buffer): number {
  return head.includes(LF) || !head.subarray(0, -1).includes(CR) ? LF : CR
}

/** The text of a segment, whose bytes are absent if there were too many to keep. */
export function decodeSegment(bytes: Uint8Array | undefined): Pick<TextSegment, 'text' | 'fault'> {
  if (!bytes) return { fault: 'too long' }
  const text = decodeUtf8(bytes)
  return text === undefined ? { fault: 'not UTF-8' } : { text }
}

/**
 * The lines of a stream, without their endings. `start` is where the first chunk stands in its file. Unlike
 * `node:readline`, it gives offsets in bytes, reports bytes that are not UTF-8, and keeps no line past `maxBytes`.
 */
export async function* splitLines(
  chunks: AsyncIterable<Buffer>,
  { maxBytes = Number.POSITIVE_INFINITY, lineEnd = LF, start = { offset: 0, line: 1 } } = {},
): AsyncGenerator<TextSegment> {
  let parts: Buffer[] = []
  let length = 0

  function take(unfinished: boolean): TextSegment {
    const { text, fault } = decodeSegment(length > maxBytes ? undefined : Buffer.concat(parts))
    const end = start.offset + length + Number(!unfinished)
    const line = { text: text?.endsWith('\r') ? text.slice(0, -1) : text, fault, start, end, unfinished }
    start = { offset: end, line: start.line + 1 }
    parts = []
    length = 0
    return line
  }

  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length; ) {
      const stop = chunk.indexOf(lineEnd, from)
      const part = chunk.subarray(from, stop < 0 ? undefined : stop)
      from += part.length + 1
      length += part.length
      if (length <= maxBytes) parts.push(part)
      if (stop >= 0) yield take(false)
    }
  }
  if (length > 0) yield take(true)
}
