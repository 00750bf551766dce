import { Decimal128, Double, Int32, Long, ObjectId } from 'mongodb'
import { excerpt, Refusal } from '../errors.js'
import type { Constant, SqlType } from '../statement.js'
import { bind, type Code, raise, raiseUnexpected, when } from './code.js'
import { BSON_TYPES } from './schema.js'

/** A compiled expression and its SQL type. */
export interface SqlValue {
  type: SqlType | 'untyped'
  code: Code
  /** A constant's text, from which it is read afresh in whatever type it meets. */
  text?: string
}

/** From narrowest to widest. */
const NUMBERS: readonly SqlValue['type'][] = ['integer', 'bigint', 'numeric', 'double']

export const isNumberType = (type: SqlValue['type']): boolean => NUMBERS.includes(type)
export const isWholeType = (type: SqlValue['type']): boolean => type === 'integer' || type === 'bigint'

export function constantValue({ type, text }: Pick<Constant, 'type' | 'text'>): SqlValue {
  if (type === 'null') return { type, code: { $literal: null } }
  return { type, text, code: { $literal: literal(text, type === 'untyped' ? 'text' : type) } }
}

/** A field as it is stored, whatever its type. */
export function storedField(name: string): Code {
  return { $ifNull: [`$${name}`, null] }
}

/** A field of a known type. A value of any other type stops the command. */
export function fieldValue(name: string, type: SqlType): SqlValue {
  const isExpected = { $in: [{ $type: `$${name}` }, [...BSON_TYPES[type], 'null', 'missing']] }
  const code = when(isExpected, storedField(name), raiseUnexpected(name))
  if (type !== 'double' && type !== 'numeric') return { type, code }
  return { type, code: finite(type === 'double' ? { $toDouble: code } : { $toDecimal: code }, raise('infinite')) }
}

/** The number, or `otherwise` if it is NaN or infinite. */
export function finite(code: Code, otherwise: Code): Code {
  return bind({ n: code }, ({ n }) => when({ $in: [{ $abs: n }, [Number.NaN, Infinity]] }, otherwise, n))
}

/** The type in which PostgreSQL would combine these values. */
export function commonType(values: SqlValue[]): SqlType {
  const typed = new Set(values.flatMap(({ type }) => (type === 'untyped' || type === 'null' ? [] : [type])))
  const [widest, ...others] = [...typed].sort((a, b) => NUMBERS.indexOf(b) - NUMBERS.indexOf(a))
  if (!widest) return values.some(({ type }) => type === 'untyped') ? 'text' : 'null'
  const other = others.find((type) => !isNumberType(type))
  if (other) throw mismatch(other, widest)
  return widest
}

/** The value in a type that it takes without a cast. */
export function coerce(value: SqlValue, type: SqlType): Code {
  const isWidening = isNumberType(value.type) && NUMBERS.indexOf(value.type) < NUMBERS.indexOf(type)
  if (value.type === type || value.type === 'null') return value.code
  if (value.type !== 'untyped' && !isWidening) throw mismatch(value.type, type)
  if (value.text !== undefined) return constantValue({ type, text: value.text }).code
  if (type === 'bigint') return value.code
  return type === 'double' ? { $toDouble: value.code } : { $toDecimal: value.code }
}

/** Two operands in their common type. */
export function coercePair(left: SqlValue, right: SqlValue): { a: Code; b: Code } {
  const type = commonType([left, right])
  return { a: coerce(left, type), b: coerce(right, type) }
}

/** The value as it stands alone, where a quoted constant is text. */
export function resolved(value: SqlValue): SqlValue & { type: SqlType } {
  return { type: commonType([value]), code: value.code }
}

/** The refusal of a value in a place that takes another type. */
export function mismatch(found: string, wanted: string): Refusal {
  return new Refusal('type mismatch', `${found} is used with ${wanted}`)
}

export function requireNumber(type: SqlValue['type'], user: string): void {
  if (!isNumberType(type) && type !== 'null') throw mismatch(type, excerpt(user))
}

const WHOLE = /^[+-]?\d{1,19}$/
const NUMBER = /^[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})(e[+-]?\d{1,3})?$/i
/** ISO 8601 down to the millisecond, which is all that a BSON date holds. */
const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d{1,3}0{0,3})?)?(Z|[+-](?:0\d|1[0-5])(?::\d\d)?)?)?$/
const TRUE = /^(?:true|t|yes|y|on|1)$/i
const FALSE = /^(?:false|f|no|n|off|0)$/i

/** Each gives undefined for text that it does not read exactly as PostgreSQL does. */
const READERS: Record<SqlType, (text: string) => unknown> = {
  null: () => null,
  text: (text) => text,
  boolean: (text) => (TRUE.test(text) || FALSE.test(text) ? TRUE.test(text) : undefined),
  objectId: (text) => (/^[0-9a-f]{24}$/.test(text) ? new ObjectId(text) : undefined),
  integer: whole,
  bigint: whole,
  double: (text) => (NUMBER.test(text) && Number.isFinite(Number(text)) ? new Double(Number(text)) : undefined),
  numeric: decimal,
  timestamp: instant,
}

/** The BSON value of a constant's text in the given type. */
export function literal(text: string, type: SqlType): unknown {
  const value = READERS[type](text)
  if (value === undefined) throw new Refusal('type mismatch', `${excerpt(text)} is not read as ${type}`)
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
    throw new Refusal('numeric precision', `${excerpt(text)} has more than 34 digits`)
  }
}

function instant(text: string): Date | undefined {
  const [, day, time = '00:00', seconds = ':00', zone = 'Z'] = INSTANT.exec(text) ?? []
  const date = new Date(`${day}T${time}${seconds}${zone.length === 3 ? `${zone}:00` : zone}`)
  // JavaScript rolls 30 February over into March.
  return day && !Number.isNaN(date.getTime()) && new Date(day).toISOString().startsWith(day) ? date : undefined
}
