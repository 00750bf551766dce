// One rule for every database: a value is JSON's own where that loses nothing, and text where it would.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g

export function fromInteger(value: bigint | string): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value)
}

/** JSON has no NaN or Infinity. */
export function fromFloat(value: number): number | string {
  return Number.isFinite(value) ? value : String(value)
}

/** A decimal such as `12.50` or `1E+3`. */
export function fromDecimal(text: string): number | string {
  const value = Number(text)
  if (!Number.isFinite(value) || Math.abs(value) > Number.MAX_SAFE_INTEGER) return text
  return significantDigits(text) === significantDigits(String(value)) ? value : text
}

/** As PostgreSQL writes a `bytea`, and reads one. */
export function fromBytes(bytes: Uint8Array): string {
  return `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('hex')}`
}

/** A list or an object, as a parameter for a JSON column. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value, (_key, inner) => (typeof inner === 'bigint' ? fromInteger(inner) : inner))
}

/** `JSON.parse`, except that a number which it would round becomes text. */
export function parseExactly(text: string): Json {
  const isRounded = (token: string): boolean => !Number.isNaN(Number(token)) && typeof fromDecimal(token) === 'string'
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)))
}

function significantDigits(decimal: string): string {
  const digits = (decimal.split(/e/i)[0] ?? '').replace(/\D/g, '').replace(/^0+/, '')
  let end = digits.length
  while (digits[end - 1] === '0') end--
  return digits.slice(0, end)
}
