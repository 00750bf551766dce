import { quoted, Refusal } from '../errors.js'
import type { Constant, Type } from '../statement.js'
import { bind, type Code, when } from './code.js'
import { literal } from './literals.js'
import { raise, raiseUnexpected } from './raise.js'
import { BSON_TYPES } from './schema.js'

/** A compiled expression and its SQL type. */
export interface Value {
  type: Type | 'untyped'
  code: Code
  /** A constant's text, from which it is read afresh in whatever type it meets. */
  text?: string
}

/** From narrowest to widest. */
const NUMBERS: readonly Value['type'][] = ['integer', 'bigint', 'numeric', 'double']

export const isNumber = (type: Value['type']): boolean => NUMBERS.includes(type)
export const isWhole = (type: Value['type']): boolean => type === 'integer' || type === 'bigint'

/** A constant. */
export function constantValue({ type, text }: Pick<Constant, 'type' | 'text'>): Value {
  if (type === 'null') return { type, code: { $literal: null } }
  return { type, text, code: { $literal: literal(text, type === 'untyped' ? 'text' : type) } }
}

/** A field as it is stored, whatever its type. */
export function storedField(name: string): Code {
  return { $ifNull: [`$${name}`, null] }
}

/** A field of a known type. A value of any other type stops the command. */
export function fieldValue(name: string, type: Type): Value {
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
export function commonType(values: Value[]): Type {
  const typed = new Set(values.flatMap(({ type }) => (type === 'untyped' || type === 'null' ? [] : [type])))
  const [widest, ...others] = [...typed].sort((a, b) => NUMBERS.indexOf(b) - NUMBERS.indexOf(a))
  if (!widest) return values.some(({ type }) => type === 'untyped') ? 'text' : 'null'
  const other = others.find((type) => !isNumber(type))
  if (other) throw mismatch(other, widest)
  return widest
}

/** The value in a type that it takes without a cast. */
export function coerce(value: Value, type: Type): Code {
  const isWidening = isNumber(value.type) && NUMBERS.indexOf(value.type) < NUMBERS.indexOf(type)
  if (value.type === type || value.type === 'null') return value.code
  if (value.type !== 'untyped' && !isWidening) throw mismatch(value.type, type)
  if (value.text !== undefined) return constantValue({ type, text: value.text }).code
  if (type === 'bigint') return value.code
  return type === 'double' ? { $toDouble: value.code } : { $toDecimal: value.code }
}

/** The value as it stands alone, where a quoted constant is text. */
export function resolved(value: Value): Value & { type: Type } {
  return { type: commonType([value]), code: value.code }
}

/** The refusal of a value in a place that takes another type. */
export function mismatch(found: string, wanted: string): Refusal {
  return new Refusal('type mismatch', `${found} is used with ${wanted}`)
}

/** Refuses an operand that is not a number. */
export function requireNumber(type: Value['type'], user: string): void {
  if (!isNumber(type) && type !== 'null') throw mismatch(type, quoted(user))
}
