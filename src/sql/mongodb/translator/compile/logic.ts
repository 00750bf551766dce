import { QueryError } from '../../../database.js'
import { COMPARISONS, type ComparisonOperator, type Expression } from '../statement.js'
import { bind, type Code, joinByHalves, raise, same, strict, when } from './code.js'
import { coerce, coercePair, commonType, type SqlValue } from './value.js'

// SQL's three-valued logic. A condition is true, false or null, and MongoDB takes a branch only on the first.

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

type Like = Omit<Extract<Expression, { kind: 'like' }>, 'kind' | 'args'>

const ANY_TEXT = Symbol('%')
const ANY_CHARACTER = Symbol('_')
type Token = string | typeof ANY_TEXT | typeof ANY_CHARACTER

/** `subject LIKE pattern`, or ILIKE. */
export function like(subject: SqlValue, test: Like): SqlValue {
  const regex = regexOf(tokensOf(test), test.ignoreCase)
  const matches = (input: Code, options: string): Code => ({
    $regexMatch: { input, regex: { $literal: regex }, options },
  })
  const dependsOnLocale = test.ignoreCase && /\P{ASCII}/u.test(test.pattern)
  return booleanValue(
    strict({ text: coerce(subject, 'text') }, ({ text }) => {
      if (!dependsOnLocale) return matches(text, 's')
      return bind({ a: matches(text, 's') }, ({ a }) => when(same(a, matches(text, 'si')), a, raise('letters')))
    }),
  )
}

/** A regular expression for the fixed start of a pattern, which an index can look up. */
export function prefixOf(test: Like): string | undefined {
  const tokens = [...tokensOf(test), ANY_TEXT]
  const end = tokens.findIndex((token) => typeof token !== 'string')
  if (test.ignoreCase || end === 0) return undefined
  const prefix = tokens.slice(0, end).map((token) => escaped(String(token)))
  return `^${prefix.join('')}`
}

function tokensOf(test: Like): Token[] {
  const tokens: Token[] = []
  let isEscaped = false
  for (const character of test.pattern) {
    const isEscape: boolean = !isEscaped && character === test.escape
    if (isEscaped) tokens.push(character)
    else if (!isEscape) tokens.push(character === '%' ? ANY_TEXT : character === '_' ? ANY_CHARACTER : character)
    isEscaped = isEscape
  }
  if (isEscaped) throw new QueryError('22025', 'LIKE pattern must not end with escape character')
  return tokens
}

/** Each run between two `%` is taken at its first place and never tried again, so matching is linear in the text. */
function regexOf(tokens: Token[], ignoreCase: boolean): string {
  const runs = ['']
  for (const token of tokens) {
    if (token === ANY_TEXT) runs.push('')
    else runs[runs.length - 1] += token === ANY_CHARACTER ? '.' : escaped(token, ignoreCase)
  }
  const [first, ...rest] = runs
  const last = rest.pop()
  const middle = rest.map((run) => `(?>.*?${run})`).join('')
  return `\\A${first}${middle}${last === undefined ? '' : `.*${last}`}\\z`
}

function escaped(character: string, ignoreCase = false): string {
  if (/[a-zA-Z]/.test(character))
    return ignoreCase ? `[${character.toLowerCase()}${character.toUpperCase()}]` : character
  return /[!-/:-@[-`{-~]/.test(character) ? `\\${character}` : character
}
