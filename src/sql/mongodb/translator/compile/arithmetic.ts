import { Decimal128 } from 'mongodb'
import type { ArithmeticOperator, SqlType } from '../statement.js'
import { bind, type Code, raise, same, strict, when } from './code.js'
import { coercePair, commonType, finite, isWholeType, mismatch, requireNumber, type SqlValue } from './value.js'

const OPERATORS = { '+': '$add', '-': '$subtract', '*': '$multiply' } as const

/** `left operator right`, in the wider of their types. */
export function arithmetic(operator: ArithmeticOperator, left: SqlValue, right: SqlValue): SqlValue {
  const type = commonType([left, right])
  requireNumber(type, operator)
  const operands = coercePair(left, right)
  if (operator !== '/' && operator !== '%') {
    return { type, code: checkRange({ [OPERATORS[operator]]: [operands.a, operands.b] }, type) }
  }
  const divide = operator === '/' ? quotient : remainder
  return {
    type,
    code: strict(operands, ({ a, b }) => when(same(b, 0), raise('zero'), divide(a, when(same(b, 0), 1, b), type))),
  }
}

/** A result, unless it left its type: MongoDB turns an overflow into a double, an infinity or fewer digits. */
export function checkRange(code: Code, type: SqlType): Code {
  if (type === 'numeric') return exact(code)
  if (type === 'double') return finite(code, raise('range'))
  return bind({ n: code }, ({ n }) => when(same({ $type: n }, 'double'), raise('range'), n))
}

/** A whole number of any type as an `int` or a `long`. */
export function toWhole(code: Code, to: 'int' | 'long'): Code {
  return bind({ n: code }, ({ n }) => ({ $convert: { input: n, to, onError: raise('range') } }))
}

function quotient(a: Code, b: Code, type: SqlType): Code {
  if (type === 'numeric') return divideDecimals(a, b)
  if (type === 'double') return checkRange({ $divide: [a, b] }, type)
  // `$divide` works in doubles, which cannot hold every bigint, unless it is given a decimal.
  return toWhole({ $trunc: [{ $divide: [{ $toDecimal: a }, b] }, 0] }, 'long')
}

function remainder(a: Code, b: Code, type: SqlType): Code {
  if (!isWholeType(type) && type !== 'null') throw mismatch(type, '"%"')
  return { $mod: [a, b] }
}

// PostgreSQL's numeric on Decimal128. The two agree until a result is rounded, so every rounding is spelled out here.

/** A Decimal128 with this many digits may have been rounded. */
const FULL_PRECISION = 34
/** PostgreSQL stores numerics in groups of four digits, and sizes a quotient by counting groups. */
const GROUP_DIGITS = 4
/** It gives a quotient at least this many significant digits. */
const QUOTIENT_DIGITS = 16

/** The decimal, unless it may have lost digits. */
function exact(code: Code): Code {
  return strict({ d: code }, ({ d }) =>
    withDigits(d, ({ digits }) => when({ $lt: [{ $strLenBytes: digits }, FULL_PRECISION] }, d, raise('digits'))),
  )
}

/** Rounds a half away from zero, where MongoDB's `$round` takes it to the even digit. */
export function roundDecimal(code: Code, places: Code): Code {
  return strict({ d: code, places }, ({ d, places }) => {
    const half = { $multiply: [when({ $lt: [d, 0] }, -5, 5), powerOfTen({ $subtract: [-1, places] })] }
    const rounded = { $trunc: [{ $add: [d, half] }, places] }
    // Truncating pads to the given places, and gives NaN if they do not fit.
    return bind({ rounded }, ({ rounded }) => when(same(rounded, Number.NaN), raise('digits'), exact(rounded)))
  })
}

/** The quotient of two decimals, neither NULL nor the second zero, to as many places as PostgreSQL gives it. */
function divideDecimals(dividend: Code, divisor: Code): Code {
  return bind({ x: dividend, y: divisor }, ({ x, y }) =>
    bind({ top: shapeOf(x), bottom: shapeOf(y) }, ({ top, bottom }) => {
      const borrow = when({ $lte: [`${top}.lead`, `${bottom}.lead`] }, 1, 0)
      const weight = { $subtract: [{ $subtract: [`${top}.weight`, `${bottom}.weight`] }, borrow] }
      const needed = { $subtract: [QUOTIENT_DIGITS, { $multiply: [weight, GROUP_DIGITS] }] }
      return roundDecimal({ $divide: [x, y] }, { $max: [needed, `${top}.scale`, `${bottom}.scale`, 0] })
    }),
  )
}

/** A double as a decimal. Both databases keep 15 digits, but MongoDB pads them with zeros. */
export function decimalOfDouble(code: Code): Code {
  return strict({ d: { $toDecimal: code } }, ({ d }) =>
    withDigits(d, ({ digits, scale }) => {
      const padding = {
        $subtract: [{ $strLenBytes: digits }, { $strLenBytes: { $rtrim: { input: digits, chars: '0' } } }],
      }
      const places = { $max: [{ $subtract: [scale, padding] }, 0] }
      return when(same(d, 0), Decimal128.fromString('0'), roundDecimal(d, places))
    }),
  )
}

/** A decimal's places, and the position and value of its leading group of digits. */
function shapeOf(code: Code): Code {
  return bind({ d: code }, ({ d }) =>
    withDigits(d, ({ digits, scale }) => {
      const exponent = { $subtract: [{ $strLenBytes: digits }, { $add: [scale, 1] }] }
      const weight = when(same(d, 0), 0, { $toInt: { $floor: { $divide: [exponent, GROUP_DIGITS] } } })
      return bind({ weight }, ({ weight }) => {
        const lead = { $floor: { $multiply: [{ $abs: d }, powerOfTen({ $multiply: [weight, -GROUP_DIGITS] })] } }
        return { scale, weight, lead }
      })
    }),
  )
}

/** Takes a decimal apart by its text, such as `-0.0150` or `1.5E-9`: its significant digits, and its places. */
function withDigits(code: Code, body: (parts: { digits: Code; scale: Code }) => Code): Code {
  return bind({ parts: { $split: [{ $toString: { $ifNull: [code, 0] } }, 'E'] } }, ({ parts }) => {
    const mantissa = { $arrayElemAt: [parts, 0] }
    const exponent = { $toInt: { $ifNull: [{ $arrayElemAt: [parts, 1] }, 0] } }
    const fraction = { $ifNull: [{ $arrayElemAt: [{ $split: [mantissa, '.'] }, 1] }, ''] }
    const digits = { $ltrim: { input: { $replaceOne: { input: mantissa, find: '.', replacement: '' } }, chars: '-0' } }
    return bind({ digits, scale: { $subtract: [{ $strLenBytes: fraction }, exponent] } }, body)
  })
}

function powerOfTen(exponent: Code): Code {
  return { $toDecimal: { $concat: ['1E', { $toString: exponent }] } }
}
