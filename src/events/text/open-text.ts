import { isAscii } from 'node:buffer'
import { InputError, messageOf } from '../errors.js'

/** Text as a stream of bytes that should be UTF-8. */
export interface Text {
  /** The opening bytes, to tell the format by. `chunks` begins with them too. */
  head: Buffer
  chunks: AsyncIterable<Buffer>
  /** The chunks are the source's own bytes, so an offset in them is an offset in the file. */
  verbatim: boolean
}

export const HEAD_BYTES = 64 * 1024
const GZIP = '1f8b'
const UNPACK = 'so unpack it first'
const FOREIGN: [signature: string, cause: string][] = [
  ['28b52ffd', `is compressed with zstd, ${UNPACK} (zstd -d)`],
  ['504b0304', `is a zip archive or a workbook, ${UNPACK} or save it as "CSV UTF-8"`],
  ['425a6839', `is compressed with bzip2, ${UNPACK}`],
  ['fd377a585a00', `is compressed with xz, ${UNPACK}`],
  ['377abcaf271c', `is a 7-Zip archive, ${UNPACK}`],
  ['53514c69746520666f726d6174203300', 'is a SQLite database, not text'],
  ['255044462d', 'is a PDF document, not text'],
]
const TAR = { offset: 257, mark: 'ustar' }

/**
 * Undoes gzip, and the encoding that a byte order mark or else the caller names. Throws an `InputError` that names
 * `file` for archives and other known containers.
 */
export async function openText(source: AsyncIterable<Uint8Array>, file: string, named = 'utf-8'): Promise<Text> {
  let text = await peek(source, true)
  if (opensWith(text.head, GZIP)) text = await peek(gunzip(text.chunks, file), false)
  const cause = foreignCause(text.head)
  if (cause) throw new InputError(`${file} ${cause}.`)
  const encoding = (await markedEncoding(text.head)) ?? named
  return encoding === 'utf-8' ? text : peek(transcode(text.chunks, encoding, file), false)
}

/** No mark opens with ASCII, so a hook that reads its host's log does not wait for this package to load. */
async function markedEncoding(head: Buffer): Promise<string | null> {
  if (isAscii(head.subarray(0, 1))) return null
  return (await import('@exodus/bytes/encoding-lite.js')).getBOMEncoding(head)
}

function opensWith(head: Buffer, signature: string): boolean {
  return head.toString('hex', 0, signature.length / 2) === signature
}

function foreignCause(head: Buffer): string | undefined {
  const isTar = head[TAR.offset - 1] === 0 && head.indexOf(TAR.mark, TAR.offset) === TAR.offset
  return isTar ? `is a tar archive, ${UNPACK}` : FOREIGN.find(([signature]) => opensWith(head, signature))?.[1]
}

async function peek(source: AsyncIterable<Uint8Array>, verbatim: boolean): Promise<Text> {
  const iterator = source[Symbol.asyncIterator]()
  const opening: Uint8Array[] = []
  for (let size = 0; size < HEAD_BYTES; ) {
    const next = await iterator.next()
    if (next.done) break
    opening.push(next.value)
    size += next.value.length
  }
  const first = opening.length === 1 ? bufferOf(opening[0] as Uint8Array) : Buffer.concat(opening)
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield first
      for await (const chunk of { [Symbol.asyncIterator]: () => iterator }) yield bufferOf(chunk)
    } finally {
      await iterator.return?.()
    }
  }
  return { head: first.subarray(0, HEAD_BYTES), chunks: chunks(), verbatim }
}

/** The same bytes, not a copy. */
export function bufferOf(chunk: Uint8Array): Buffer {
  return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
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
  try {
    const decoder = new TextDecoder(encoding, { fatal: true })
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }))
    decoder.decode()
  } catch (error) {
    if (error instanceof RangeError)
      throw new InputError(`There is no encoding called ${encoding}. Name one such as windows-1252, shift_jis or gbk.`)
    throw error instanceof TypeError ? new InputError(`${file} is not valid ${encoding} text.`) : error
  }
}
