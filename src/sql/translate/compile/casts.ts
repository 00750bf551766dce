import { Refusal } from '../errors.js'
import type { Type } from '../statement.js'
import { toWhole } from './arithmetic.js'
import type { Code } from './code.js'
import { decimalOfDouble, roundDecimal } from './decimal.js'
import { coerce, constantValue, isNumber, isWhole, type Value } from './value.js'

/** `value::type`. */
export function cast(value: Value, type: Type): Value {
  const typed = value.type === 'untyped' ? constantValue({ type, text: value.text ?? '' }) : value
  // Integers are computed in 64 bits, so even an integer has its range checked.
  return typed.type === type && type !== 'integer' ? typed : { type, code: convert(typed, type) }
}

/** Whether both databases print values of this type alike. */
export function printsAlike(type: Value['type']): boolean {
  return isWhole(type) || type === 'boolean' || type === 'objectId'
}

function convert(value: Value, type: Type): Code {
  const { type: from, code } = value
  if (from === 'null') return code
  if (type === 'text' && printsAlike(from)) return { $toString: code }
  if (type === 'integer' && from === 'boolean') return { $toInt: code }
  if (!isNumber(from) || !isNumber(type)) throw new Refusal('cast', `${from} is not converted to ${type} exactly`)
  if (type === 'numeric' && from === 'double') return decimalOfDouble(code)
  if (!isWhole(type)) return coerce(value, type)
  const rounded = from === 'numeric' ? roundDecimal(code, 0) : from === 'double' ? { $round: [code, 0] } : code
  return toWhole(rounded, type === 'integer' ? 'int' : 'long')
}
