// SQL's three-valued logic. A condition is true, false or null, and MongoDB takes a branch only on the first.
import { COMPARISONS, type ComparisonOperator } from '../statement.js'
import { bind, type Code, joinByHalves, same, strict, when } from './code.js'
import { coerce, coercePair, commonType, type SqlValue } from './value.js'

export function booleanValue(code: Code): SqlValue {
  return { type: 'boolean', code }
}

export function not(value: SqlValue): SqlValue {
  return booleanValue(strict({ a: coerce(value, 'boolean') }, ({ a }) => ({ $not: [a] })))
}

/** AND or OR. It stops at the first operand that decides it, so `b <> 0 AND a / b > 1` is safe. */
export function andOr(kind: 'and' | 'or', values: SqlValue[]): SqlValue {
  const decisive = kind === 'or'
  const join = (first: Code, second: Code): Code =>
    bind({ a: first }, ({ a }) => {
      const rest = bind({ b: second }, ({ b }) => when(same(b, !decisive), a, b))
      return when(same(a, decisive), a, rest)
    })
  const codes = values.map((value) => coerce(value, 'boolean'))
  return booleanValue(joinByHalves(codes, join))
}

export function compileComparison(operator: ComparisonOperator, left: SqlValue, right: SqlValue): SqlValue {
  return booleanValue(strict(coercePair(left, right), ({ a, b }) => ({ [COMPARISONS[operator]]: [a, b] })))
}

export function notDistinct(left: SqlValue, right: SqlValue): SqlValue {
  const { a, b } = coercePair(left, right)
  return booleanValue(same(a, b))
}

/** `subject IN (items)`, which is NULL rather than false if an item is NULL. */
export function isIn(subject: SqlValue, items: SqlValue[]): SqlValue {
  const type = commonType([subject, ...items])
  const operands = { a: coerce(subject, type), list: items.map((item) => coerce(item, type)) }
  return booleanValue(
    strict(operands, ({ a, list }) => when({ $in: [a, list] }, true, when({ $in: [null, list] }, null, false))),
  )
}

/** CASE, from pairs of condition and result, then the result when none holds. */
export function caseWhen(parts: SqlValue[]): SqlValue {
  const isResult = (index: number): boolean => index % 2 === 1 || index === parts.length - 1
  const type = commonType(parts.filter((_, index) => isResult(index)))
  const codes = parts.map((part, index) => coerce(part, isResult(index) ? type : 'boolean'))
  // biome-ignore lint/suspicious/noThenProperty: MongoDB names this key, and its value is never a function
  const branches = codes.flatMap((code, index) => (isResult(index) ? [] : [{ case: code, then: codes[index + 1] }]))
  return { type, code: { $switch: { branches, default: codes.at(-1) } } }
}
