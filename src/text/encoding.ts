import { isUtf8 } from 'node:buffer'

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be'

/** Enough to see a pattern in the bytes. */
const SAMPLE_BYTES = 4096
/** UTF-16 without a mark shows itself by zero high bytes; even CJK text has this share of ASCII. */
const LEAST_ASCII_SHARE = 0.05
/** Random bytes are about a tenth control characters, and text has next to none. */
const BINARY_CONTROL_SHARE = 0.03
const BYTE_ORDER_MARK = 0xfeff

/** The encoding of text that opens with these bytes. */
export function encodingOf(head: Buffer): Encoding {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le'
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be'
  const sample = head.subarray(0, SAMPLE_BYTES)
  if (!sample.includes(0)) return 'utf-8'
  const even = sample.filter((byte, index) => byte === 0 && index % 2 === 0).length
  const odd = sample.filter((byte, index) => byte === 0 && index % 2 === 1).length
  const least = Math.max((sample.length / 2) * LEAST_ASCII_SHARE, 4 * Math.min(even, odd), 1)
  if (odd > least) return 'utf-16le'
  return even > least ? 'utf-16be' : 'utf-8'
}

/** Whether UTF-8 bytes look like something other than text. */
export function looksBinary(head: Buffer): boolean {
  const sample = head.subarray(0, SAMPLE_BYTES)
  const controls = sample.filter((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20 && byte !== 0x1b))
  return controls.length > sample.length * BINARY_CONTROL_SHARE
}

/** UTF-8 bytes as text, without a byte order mark. Bytes with no trace of UTF-8 are read as Windows-1252. */
export function decode(bytes: Buffer, start = 0, end = bytes.length): string {
  const text = bytes.toString('utf8', start, end)
  if (text.includes('\ufffd') && !/[\u0080-\ufffc]/.test(text) && !isUtf8(bytes.subarray(start, end))) {
    // Without `stream`, some Node releases take a shortcut that reads Latin-1 instead.
    return new TextDecoder('windows-1252').decode(bytes.subarray(start, end), { stream: true })
  }
  return text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text
}
