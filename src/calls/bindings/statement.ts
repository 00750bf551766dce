// Whether an SQL statement is a case of a pattern, such as `DELETE FROM accounts` or `ALTER TABLE * DROP COLUMN`.

import { memoized } from '../../events/memo.js'
import type { SqlAction } from '../actions/action.js'
import { type Operation, readStatement } from '../actions/sql.js'
import { type Token, tokenize } from '../sql/tokens.js'
import { matchesWildcard } from './glob.js'

interface StatementPattern extends Operation {
  /** Runs of further words that the statement must have, such as `drop column`. */
  phrases: string[]
}

/** A table matches with or without its schema, unless both name one. */
export function matchesStatement(pattern: string, action: SqlAction): boolean {
  const wanted = parseStatementPattern(pattern)
  if (wanted?.verb !== action.verb || (wanted.object && wanted.object !== action.object)) return false
  if (!wanted.tables.every((table) => table === '*' || action.tables.some((given) => isSameTable(table, given))))
    return false
  // An earlier statement of the session has lost its text, and counts by its verb and tables.
  if (wanted.phrases.length === 0 || action.text === undefined) return true
  const words = ` ${tokenize(action.text).map(spelling).join(' ')} `
  return wanted.phrases.every((phrase) => words.includes(` ${phrase} `))
}

const parseStatementPattern = memoized((pattern): StatementPattern | undefined => {
  const selectsAll = /^\s*select\s+\*/i.test(pattern)
  // In quotes, a name with a wildcard is one token.
  const quoted = pattern
    .replace(/<[\w ]+>|\.\.\.|…/g, '*')
    .replace(/[\w*]+/g, (name) => (name.includes('*') ? `"${name}"` : name))
  const tokens = tokenize(quoted)
  const [operation] = readStatement(tokens)
  if (!operation) return undefined
  const { verb, object, tables } = operation
  const named = new Set([
    verb,
    object,
    'from',
    'into',
    'table',
    '.',
    ',',
    ';',
    ...tables.flatMap((table) => table.split('.')),
  ])
  const rest = tokens.map(spelling).map((word) => (named.has(word) || word.includes('*') ? '\n' : word))
  const phrases = rest
    .join(' ')
    .split('\n')
    .map((phrase) => phrase.trim())
    .filter(Boolean)
  return { ...operation, phrases: selectsAll ? ['select *', ...phrases] : phrases }
})

function spelling({ type, text }: Token): string {
  return type === 'string' ? `'${text.replaceAll(' ', '_')}'` : text.toLowerCase()
}

function isSameTable(wanted: string, given: string): boolean {
  const names = given.split('.').reverse()
  return wanted
    .split('.')
    .reverse()
    .every((name, at) => names[at] === undefined || matchesWildcard(name, names[at]))
}
