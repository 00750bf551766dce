// What an SQL statement does, and to which tables.

import { referencesOf } from '../sql/references.js'
import { isIdentifier, statementsOf, type Token, tokenize } from '../sql/tokens.js'
import type { SqlAction } from './action.js'

export type Operation = Pick<SqlAction, 'verb' | 'object' | 'tables'>

const CHANGES_ROWS = /^(?:insert|update|delete|merge|replace)$/
const DEFINES = /^(?:create|alter|drop)$/
const OBJECT =
  /^(?:table|view|index|schema|database|sequence|function|procedure|trigger|type|extension|role|user|policy|column|constraint)$/
/** Words that may stand between a verb and its table. */
const FILLER = /^(?:from|into|table|only|if|not|exists|ignore|or|replace|low_priority|concurrently)$/
/** A longer script is a dump, whose later statements are like the earlier ones. */
const MAX_STATEMENTS = 200

/** What each statement of a script does, with its text. */
export function readScript(sql: string): (Operation & { text: string })[][] {
  const tokens = tokenize(sql)
  const ends = tokens.filter(({ word }) => word === ';')
  return statementsOf(tokens)
    .slice(0, MAX_STATEMENTS)
    .map((statement) => {
      const start = statement[0]?.start ?? 0
      const text = sql.slice(start, ends.find((end) => end.start > start)?.start).trim()
      return readStatement(statement).map((operation) => ({ ...operation, text }))
    })
}

/** One statement may do several things, as `WITH gone AS (DELETE …) INSERT …` does. */
export function readStatement(tokens: Token[]): Operation[] {
  const verb = tokens.find(({ word }) => word !== '(')?.word ?? ''
  if (DEFINES.test(verb)) return definitions(verb, tokens)
  if (verb === 'truncate' || CHANGES_ROWS.test(verb)) return [{ verb, tables: namesAt(tokens, 1) }]
  // EXPLAIN only plans, unless it is told to analyze.
  const hasInner = verb === 'with' || (verb === 'explain' && tokens.some(({ word }) => word === 'analyze'))
  const changes = tokens.flatMap(({ word }, at) =>
    hasInner &&
    CHANGES_ROWS.test(word) &&
    /^(?:[()]|analyze|verbose)$/.test(tokens[at - 1]?.word ?? '') &&
    tokens[at + 1]?.word !== '('
      ? { verb: word, tables: namesAt(tokens, at + 1) }
      : [],
  )
  if (changes.length > 0) return changes
  if (verb !== 'select' && verb !== 'with') return [{ verb, tables: [] }]
  return [{ verb: 'select', tables: referencesOf(tokens).tables.map(({ name }) => name.toLowerCase()) }]
}

function definitions(verb: string, tokens: Token[]): Operation[] {
  const at = tokens.findIndex(({ word }) => OBJECT.test(word))
  if (at < 0) return [{ verb, tables: [] }]
  const tables = namesAt(tokens, at + 1)
  const dropsColumn =
    verb === 'alter' && tokens.some(({ word }, index) => word === 'drop' && tokens[index + 1]?.word === 'column')
  return [
    { verb, object: tokens[at]?.word, tables },
    ...(dropsColumn ? [{ verb: 'drop', object: 'column', tables }] : []),
  ]
}

/** The list of names that starts here, each with its schema. */
function namesAt(tokens: Token[], start: number): string[] {
  let at = start
  while (FILLER.test(tokens[at]?.word ?? '') || tokens[at]?.word === '[') at++
  let list = ''
  for (let token = tokens[at]; isIdentifier(token); token = tokens[at]) {
    list += token.text.toLowerCase()
    // SQL Server quotes a name in brackets.
    at += tokens[at + 1]?.word === ']' ? 2 : 1
    const separator = tokens[at]?.word
    if (separator !== '.' && separator !== ',') break
    list += separator
    at += tokens[at + 1]?.word === '[' ? 2 : 1
  }
  return list.split(',').filter(Boolean)
}
