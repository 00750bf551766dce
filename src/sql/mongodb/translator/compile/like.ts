import { QueryError } from '../../../database.js'
import type { Expression } from '../statement.js'
import { bind, type Code, raise, same, strict, when } from './code.js'
import { booleanValue } from './logic.js'
import { coerce, type SqlValue } from './value.js'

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
