import { Decimal128, Double, Int32, Long, ObjectId } from 'mongodb'
import { quoted, Refusal } from '../errors.js'
import type { Type } from '../statement.js'

const WHOLE = /^[+-]?\d{1,19}$/
const NUMBER = /^[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})(e[+-]?\d{1,3})?$/i
/** ISO 8601 down to the millisecond, which is all that a BSON date holds. */
const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d{1,3}0{0,3})?)?(Z|[+-](?:0\d|1[0-5])(?::\d\d)?)?)?$/
const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', 'off', '0'].map((word) => [word, false] as const),
])

/** Each gives undefined for text that it does not read exactly as PostgreSQL does. */
const READERS: Record<Type, (text: string) => unknown> = {
  null: () => null,
  text: (text) => text,
  boolean: (text) => BOOLEANS.get(text.toLowerCase()),
  objectId: (text) => (/^[0-9a-f]{24}$/.test(text) ? new ObjectId(text) : undefined),
  integer: whole,
  bigint: whole,
  double: (text) => (NUMBER.test(text) && Number.isFinite(Number(text)) ? new Double(Number(text)) : undefined),
  numeric: decimal,
  timestamp: instant,
}

/** The BSON value that a constant's text spells in the given type. */
export function literal(text: string, type: Type): unknown {
  const value = READERS[type](text)
  if (value === undefined) throw new Refusal('type mismatch', `${quoted(text)} is not read as ${type}`)
  return value
}

function whole(text: string): Int32 | Long | undefined {
  if (!WHOLE.test(text)) return undefined
  const value = BigInt(text)
  if (BigInt.asIntN(32, value) === value) return new Int32(Number(value))
  return BigInt.asIntN(64, value) === value ? Long.fromBigInt(value) : undefined
}

function decimal(text: string): Decimal128 | undefined {
  if (!NUMBER.test(text)) return undefined
  try {
    return Decimal128.fromString(text)
  } catch {
    throw new Refusal('numeric precision', `${quoted(text)} has more than 34 digits`)
  }
}

function instant(text: string): Date | undefined {
  const [, day, time = '00:00', seconds = ':00', zone = 'Z'] = INSTANT.exec(text) ?? []
  const date = new Date(`${day}T${time}${seconds}${zone.length === 3 ? `${zone}:00` : zone}`)
  // JavaScript rolls 30 February over into March.
  return day && !Number.isNaN(date.getTime()) && new Date(day).toISOString().startsWith(day) ? date : undefined
}
