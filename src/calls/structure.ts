// A call without its values: what one caller may be shown of another's call.

import { isRecord } from '../events/json.js'
import type { ParsedCall } from './part.js'
import { DATABASE_CLIENTS, HTTP_CLIENTS, SUBCOMMAND_DEPTH } from './shell/programs.js'
import { invocationsOf } from './shell/unwrap.js'
import { isIdentifier, KEYWORDS, type Token, tokenize } from './sql/tokens.js'
import { findUnquotedValues } from './sql/unquoted-values.js'

/** Stands for a value that is left out. */
export const OMITTED = '…'

const FIELD_NAME = /^[\p{L}_$][\p{L}\d_-]{0,63}$/u
const MAX_JSON_DEPTH = 3
/** A longer word after one dash has a value attached, as in `-pSECRET`. */
const FLAG_NAME = /^(?:--[\w-]+|-[A-Za-z]{1,4})$/
/** A name follows each of these words. */
const BEFORE_NAME = new Set('select distinct from join into update table set where and or on by as .'.split(' '))
/** A list of names follows each of these. */
const BEFORE_NAMES = new Set('select distinct from into set by conflict using returning'.split(' '))

/** Whether a call reaches an application or a database, so that its values and its errors may be a customer's. */
export function reachesData({ family, steps }: ParsedCall): boolean {
  if (family !== 'shell') return family !== 'file'
  // A client may also open a script that runs elsewhere, as in `ssh db "psql shop"`.
  const programs = steps.flatMap(({ words }) => words.map((word) => word.split(' ', 1)[0]?.split('/').at(-1) ?? ''))
  return programs.some((program) => DATABASE_CLIENTS.has(program) || HTTP_CLIENTS.has(program))
}

/** Whether a key reads as a field of a schema. In a map, a key is data: an address or an id. */
export function isFieldName(key: string): boolean {
  return FIELD_NAME.test(key) && !/\d{3}|-\d/.test(key)
}

/** A tool's input with each value replaced by its type: `{order: string, items: [{count: number}]}`. */
export function jsonStructure(value: unknown, depth = 0): string {
  if (Array.isArray(value)) return `[${value.length > 0 ? jsonStructure(value[0], depth + 1) : ''}]`
  if (!isRecord(value)) return value === null ? 'null' : typeof value
  if (depth >= MAX_JSON_DEPTH) return 'object'
  const fields = Object.entries(value).map(
    ([key, inner]) => `${isFieldName(key) ? key : OMITTED}: ${jsonStructure(inner, depth + 1)}`,
  )
  return `{${[...new Set(fields)].join(', ')}}`
}

/** SQL with `?` for each literal, and no comments. With `mayLackQuotes`, also for each name that could be a string. */
export function sqlStructure(sql: string, { mayLackQuotes = false } = {}): string {
  const tokens = tokenize(sql)
  const unquoted = findUnquotedValues(mayLackQuotes ? tokens : [])
  let keyword = ''
  let text = ''
  let commentEnd = 0
  for (const [index, token] of tokens.entries()) {
    // The tokenizer keeps MySQL's comments, since `#` is an operator in PostgreSQL.
    if (token.word === '#' && !/[>-]/.test(sql[token.start + 1] ?? ''))
      commentEnd = `${sql}\n`.indexOf('\n', token.start)
    if (token.start < commentEnd) continue
    // After an apostrophe that was not escaped, as in 'O'Hara', literals read as names.
    if (isIdentifier(token) && tokens[index - 1]?.type === 'string' && sql[token.start - 1] === "'")
      return text + OMITTED
    const isValue =
      unquoted.has(token) || (token.doubleQuoted ? !isQuotedName(tokens, index, keyword) : isLiteral(token))
    const quote = token.type === 'name' ? sql[token.start] : ''
    if (index > 0 && /[\s/]/.test(sql[token.start - 1] ?? '') && tokens[index - 1]?.start !== token.start - 1)
      text += ' '
    text += isValue ? '?' : `${quote}${token.text}${quote}`
    if (KEYWORDS.has(token.word)) keyword = token.word
  }
  return text
}

/** The programs of a script, with their subcommands and the names of their flags. */
export function shellStructure(script: string): string {
  const commands = invocationsOf(script).map(({ words, program, subcommands, flags }) => {
    // What looks like a subcommand of an unknown program may as well be a customer's name.
    const named = SUBCOMMAND_DEPTH.has(program) ? subcommands : []
    const flagNames = flags.map(({ name }) => (FLAG_NAME.test(name) ? name : name.slice(0, 2)))
    // PowerShell's `$env:NAME=value` is read as a program.
    const kept = [program.replace(/=.*/s, `=${OMITTED}`), ...named, ...flagNames]
    const isWhole = words.slice(1).every(({ value }) => kept.includes(value))
    return [...kept, ...(isWhole ? [] : [OMITTED])].join(' ')
  })
  return commands.join('; ') || OMITTED
}

/** A word that opens with a digit is a number in another notation, such as `0x1F` or `1e5`. */
function isLiteral({ type, text }: Token): boolean {
  return type === 'string' || (type !== 'name' && /^\d/.test(text))
}

/** Double quotes make a name in PostgreSQL and a string in MySQL, so only the position can tell. */
function isQuotedName(tokens: Token[], index: number, keyword: string): boolean {
  const before = tokens[index - 1]?.word ?? ''
  if (BEFORE_NAME.has(before) || tokens[index + 1]?.word === '.') return true
  return (before === ',' || before === '(') && BEFORE_NAMES.has(keyword) && isFieldName(tokens[index]?.text ?? '')
}
