import { Decimal128, ObjectId } from 'mongodb'

/**
 * A BSON value as plain JavaScript. A number that would lose digits is given as text,
 * unless it is `rounded` already, as a quotient is.
 */
export function plain(value: unknown, rounded = false): unknown {
  if (value instanceof ObjectId) return value.toHexString()
  if (typeof value === 'bigint' || value instanceof Decimal128) return numberOf(String(value), rounded)
  if (Array.isArray(value)) return value.map((item) => plain(item))
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value ?? null
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, plain(item)]))
}

function numberOf(text: string, rounded: boolean): number | string {
  // Adding zero turns -0, which a numeric cannot be, into 0.
  const number = Number(text) + 0
  if (!Number.isFinite(number)) return text
  const isQuotient = rounded && Math.abs(number) <= Number.MAX_SAFE_INTEGER
  return isQuotient || significantDigits(String(number)) === significantDigits(text) ? number : text
}

function significantDigits(text: string): string {
  const [mantissa = ''] = text.split(/e/i)
  const digits = [...mantissa.replace(/\D/g, '').replace(/^0+/, '')]
  return digits.slice(0, digits.findLastIndex((digit) => digit !== '0') + 1).join('')
}
