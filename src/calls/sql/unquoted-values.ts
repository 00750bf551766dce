import { isIdentifier, type Token } from './tokens.js'

const BEFORE_VALUE = new Set(['=', '<>', '!=', '<', '>', '<=', '>=', 'like', 'ilike', 'between', 'then', 'else'])
const CLAUSE = /^(?:select|from|join|on|where|set|values|having|group|order|returning)$/

/**
 * The names that stand where a value usually does, as in `name = Ada` or `IN ("Ada")`. Such a name may be a column, but
 * may as well be a string that lacks its single quotes.
 */
export function findUnquotedValues(tokens: readonly Token[]): Set<Token> {
  const values = new Set<Token>()
  /** For each open parenthesis, whether it holds a list of values. */
  const lists: boolean[] = []
  let clause = ''
  for (const [index, token] of tokens.entries()) {
    const previous = tokens[index - 1]
    const [before, next] = [previous?.word ?? '', tokens[index + 1]?.word ?? '']
    if (CLAUSE.test(token.word)) clause = token.word
    if (token.word === '(') lists.push(next !== 'select' && (before === 'in' || clause === 'values'))
    if (token.word === ')') lists.pop()
    if (!isIdentifier(token) || before === '.' || next === '.' || next === '(') continue
    // A join compares columns.
    const isCompared = BEFORE_VALUE.has(before) && (clause !== 'on' || token.doubleQuoted)
    const isUpperBound = before === 'and' && tokens[index - 3]?.word === 'between'
    const isNextWord = previous !== undefined && values.has(previous)
    if (isCompared || isUpperBound || isNextWord || lists.at(-1)) values.add(token)
  }
  return values
}
