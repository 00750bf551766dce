import { Refusal } from '../errors.js'
import type { FunctionName, SqlType } from '../statement.js'
import { checkRange, decimalOfDouble, roundDecimal, toWhole } from './arithmetic.js'
import { bind, type Code, raise, same, strict, when } from './code.js'
import {
  coerce,
  coercePair,
  commonType,
  constantValue,
  isNumberType,
  isWholeType,
  mismatch,
  requireNumber,
  resolved,
  type SqlValue,
} from './value.js'

type Apply = (first: SqlValue, rest: SqlValue[]) => SqlValue

/** Within what `$trunc` takes, and what a Decimal128 holds. */
const MAX_PLACES = 20

export const APPLY: Record<FunctionName, Apply> = {
  coalesce: combining((codes) => ({ $ifNull: [...codes, null] })),
  greatest: combining((codes) => ({ $max: [...codes, null] })),
  least: combining((codes) => ({ $min: [...codes, null] })),
  nullif,
  negate: signed('-', (code) => ({ $multiply: [code, -1] })),
  abs: signed('abs', (code) => when({ $lt: [code, 0] }, { $multiply: [code, -1] }, code)),
  ceil: (value) => rounding(value, 'ceil', (code) => ({ $ceil: code })),
  floor: (value) => rounding(value, 'floor', (code) => ({ $floor: code })),
  round,
  concat,
  length: (value) => ({ type: 'integer', code: ofText(value, (text) => ({ $strLenCP: { $ifNull: [text, ''] } })) }),
  lower: recasing('$toLower', '(?![A-Z])[\\p{Lu}\\p{Lt}]'),
  upper: recasing('$toUpper', '(?![a-z])[\\p{Ll}\\p{Lt}]'),
  btrim: trimming('$trim'),
  ltrim: trimming('$ltrim'),
  rtrim: trimming('$rtrim'),
}

function combining(combine: (codes: Code[]) => Code): Apply {
  return (first, rest) => {
    const type = commonType([first, ...rest])
    return { type, code: combine([first, ...rest].map((value) => coerce(value, type))) }
  }
}

function nullif(first: SqlValue, [second = first]: SqlValue[]): SqlValue {
  const common = commonType([first, second])
  // PostgreSQL compares the two whole-number types directly, so the first keeps its own.
  const type = isWholeType(first.type) && isWholeType(common) ? first.type : common
  return { type, code: bind(coercePair(first, second), ({ a, b }) => when(same(a, b), null, a)) }
}

function signed(name: string, apply: (code: Code) => Code): Apply {
  return (value) => {
    const { type, code } = resolved(value)
    requireNumber(type, name)
    const result = strict({ n: code }, ({ n }) => apply(n))
    return { type, code: checkRange(result, type) }
  }
}

/** As in PostgreSQL, a numeric stays one and any other number becomes a double. */
function rounding(value: SqlValue, name: string, apply: (code: Code) => Code): SqlValue {
  requireNumber(value.type, name)
  const type = value.type === 'numeric' ? 'numeric' : 'double'
  return { type, code: apply(coerce(value, type)) }
}

function round(value: SqlValue, [places]: SqlValue[]): SqlValue {
  if (!places && value.type !== 'numeric') return rounding(value, 'round', (code) => ({ $round: [code, 0] }))
  if (value.type === 'double') throw mismatch('double', 'round() to a number of places')
  const text = places ? (places.text ?? '') : '0'
  if (!/^\d+$/.test(text) || Number(text) > MAX_PLACES) {
    throw new Refusal('function', `the places of round() are not a constant from 0 to ${MAX_PLACES}`)
  }
  return { type: 'numeric', code: roundDecimal(coerce(value, 'numeric'), Number(text)) }
}

function concat(first: SqlValue, rest: SqlValue[]): SqlValue {
  const values = [first, ...rest]
  const canPrint = !values.every(({ type }) => printsAlike(type))
  const parts = values.map((value) => (canPrint ? cast(value, 'text').code : coerce(value, 'text')))
  return { type: 'text', code: { $concat: parts } }
}

/** MongoDB changes the case of ASCII only, so text with any other letter to change is refused. */
function recasing(operator: string, otherLetter: string): Apply {
  const recase = (input: Code): Code =>
    when({ $regexMatch: { input, regex: otherLetter } }, raise('letters'), { [operator]: input })
  return (value) => ({ type: 'text', code: ofText(value, recase) })
}

function trimming(operator: string): Apply {
  return (value) => ({ type: 'text', code: ofText(value, (input) => ({ [operator]: { input, chars: ' ' } })) })
}

function ofText(value: SqlValue, apply: (text: Code) => Code): Code {
  return strict({ text: coerce(value, 'text') }, ({ text }) => apply(text))
}

export function cast(value: SqlValue, type: SqlType): SqlValue {
  const typed = value.type === 'untyped' ? constantValue({ type, text: value.text ?? '' }) : value
  // Integers are computed in 64 bits, so even an integer has its range checked.
  return typed.type === type && type !== 'integer' ? typed : { type, code: convert(typed, type) }
}

/** Whether both databases print values of this type alike. */
function printsAlike(type: SqlValue['type']): boolean {
  return isWholeType(type) || type === 'boolean' || type === 'objectId'
}

function convert(value: SqlValue, type: SqlType): Code {
  const { type: from, code } = value
  if (from === 'null') return code
  if (type === 'text' && printsAlike(from)) return { $toString: code }
  if (type === 'integer' && from === 'boolean') return { $toInt: code }
  if (!isNumberType(from) || !isNumberType(type))
    throw new Refusal('cast', `${from} is not converted to ${type} exactly`)
  if (type === 'numeric' && from === 'double') return decimalOfDouble(code)
  if (!isWholeType(type)) return coerce(value, type)
  const rounded = from === 'numeric' ? roundDecimal(code, 0) : from === 'double' ? { $round: [code, 0] } : code
  return toWhole(rounded, type === 'integer' ? 'int' : 'long')
}
