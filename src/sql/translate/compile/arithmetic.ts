import type { Arithmetic, Type } from '../statement.js'
import { bind, type Code, same, strict, when } from './code.js'
import { divideDecimals, exact } from './decimal.js'
import { raise } from './raise.js'
import { coerce, commonType, finite, isWhole, mismatch, requireNumber, type Value } from './value.js'

const OPERATORS = { '+': '$add', '-': '$subtract', '*': '$multiply' } as const

/** `left operator right`, in the wider of their types. */
export function arithmetic(operator: Arithmetic, left: Value, right: Value): Value {
  const type = commonType([left, right])
  requireNumber(type, operator)
  const operands = { a: coerce(left, type), b: coerce(right, type) }
  if (operator !== '/' && operator !== '%') {
    return { type, code: checked({ [OPERATORS[operator]]: [operands.a, operands.b] }, type) }
  }
  const divide = operator === '/' ? quotient : remainder
  return {
    type,
    code: strict(operands, ({ a, b }) => when(same(b, 0), raise('zero'), divide(a, when(same(b, 0), 1, b), type))),
  }
}

/** A result, unless it left its type: MongoDB turns an overflow into a double, an infinity or fewer digits. */
export function checked(code: Code, type: Type): Code {
  if (type === 'numeric') return exact(code)
  if (type === 'double') return finite(code, raise('range'))
  return bind({ n: code }, ({ n }) => when(same({ $type: n }, 'double'), raise('range'), n))
}

/** A whole number of any type as an `int` or a `long`. */
export function toWhole(code: Code, to: 'int' | 'long'): Code {
  return bind({ n: code }, ({ n }) => ({ $convert: { input: n, to, onError: raise('range') } }))
}

function quotient(a: Code, b: Code, type: Type): Code {
  if (type === 'numeric') return divideDecimals(a, b)
  if (type === 'double') return checked({ $divide: [a, b] }, type)
  // `$divide` works in doubles, which cannot hold every bigint, unless it is given a decimal.
  return toWhole({ $trunc: [{ $divide: [{ $toDecimal: a }, b] }, 0] }, 'long')
}

function remainder(a: Code, b: Code, type: Type): Code {
  if (!isWhole(type) && type !== 'null') throw mismatch(type, '"%"')
  return { $mod: [a, b] }
}
