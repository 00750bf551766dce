import type { Pages } from './pages.js'

/** Any kind of value that a store does not keep in a key or a body reads as null. */
export type Value = string | number | null

const KINDS = { tableLeaf: 0x0d, indexLeaf: 0x0a }
/** By serial type, for those below 12. */
const WIDTHS = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0]
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

/** The rows and index entries of one page that can still be read. Nothing tells which table they are of. */
export function* recordsOf(pages: Pages, number: number): Generator<Value[]> {
  const page = pages.get(number)
  if (!page || (page[0] !== KINDS.tableLeaf && page[0] !== KINDS.indexLeaf)) return
  const cells = Math.min(page.readUInt16BE(3), pages.size / 4)
  for (let cell = 0; cell < cells; cell++) {
    try {
      yield valuesOf(payloadOf(pages, page, page.readUInt16BE(8 + 2 * cell)))
    } catch {
      // The next cell may be whole.
    }
  }
}

/** A cell's bytes, with those that spilled into a chain of other pages. */
function payloadOf(pages: Pages, page: Buffer, offset: number): Buffer {
  const isRow = page[0] === KINDS.tableLeaf
  const [length, next] = varint(page, offset)
  const start = isRow ? varint(page, next)[1] : next
  const most = isRow ? pages.size - 35 : Math.floor(((pages.size - 12) * 64) / 255) - 23
  if (length <= most) return page.subarray(start, start + length)

  const least = Math.floor(((pages.size - 12) * 32) / 255) - 23
  const fitting = least + ((length - least) % (pages.size - 4))
  const local = fitting <= most ? fitting : least
  const pieces = [page.subarray(start, start + local)]
  const visited = new Set<number>()
  for (let left = length - local, link = page.readUInt32BE(start + local); left > 0; left -= pages.size - 4) {
    const overflow = visited.has(link) ? undefined : pages.get(link)
    if (!overflow) throw new RangeError('The chain of pages is broken.')
    visited.add(link)
    pieces.push(overflow.subarray(4, 4 + left))
    link = overflow.readUInt32BE(0)
  }
  return Buffer.concat(pieces)
}

function valuesOf(payload: Buffer): Value[] {
  const [headerEnd, first] = varint(payload, 0)
  const values: Value[] = []
  let at = headerEnd
  for (let offset = first; offset < headerEnd; ) {
    const [type, next] = varint(payload, offset)
    const width = WIDTHS[type] ?? Math.floor((type - 12) / 2)
    if (type >= 13 && type % 2 === 1) values.push(utf8.decode(payload.subarray(at, at + width)))
    else if (type >= 1 && type <= 5) values.push(payload.readIntBE(at, width))
    else values.push(type === 8 || type === 9 ? type - 8 : null)
    at += width
    offset = next
  }
  if (at !== payload.length) throw new RangeError('The record does not fill its cell.')
  return values
}

/** The number, and the offset after it. None in a store takes all nine bytes. */
function varint(bytes: Buffer, offset: number): [number, number] {
  let value = 0
  for (let at = offset; ; at++) {
    const byte = bytes.readUInt8(at)
    value = value * 128 + (byte & 0x7f)
    if (byte < 0x80) return [value, at + 1]
  }
}
