import { isIdentifier, type Token } from './tokens.js'

/** A value that an INSERT gives a column. Without a list of columns, the column is its position. */
export interface Inserted {
  column: string
  value: string
}

/** Bounds the look-ups that one statement costs. */
const MAX_VALUES = 48
const MAX_VALUE_CHARS = 120

/** The plain values of an INSERT that would fail on a duplicate. One that handles conflicts has none. */
export function insertedValues(tokens: Token[], parameters: readonly unknown[]): Inserted[] {
  const start = tokens.findIndex(({ word }) => word === 'values')
  const handlesConflicts =
    tokens[1]?.word !== 'into' || tokens.some(({ word }) => word === 'conflict' || word === 'duplicate')
  if (tokens[0]?.word !== 'insert' || start < 0 || handlesConflicts) return []
  const open = tokens.findIndex(({ word }) => word === '(')
  const columns = tokens.slice(open, start).filter(isIdentifier)
  const inserted: Inserted[] = []
  let [depth, position, anonymous] = [0, 0, 0]
  for (const [index, token] of tokens.entries()) {
    const parameter =
      token.type === 'parameter'
        ? parameters[/^\$\d/.test(token.text) ? Number(token.text.slice(1)) - 1 : anonymous++]
        : undefined
    if (index <= start) continue
    if (token.word === '(' && depth++ === 0) position = 0
    else if (token.word === ')') depth--
    else if (token.word === ',' && depth === 1) position++
    const standsAlone =
      depth === 1 && /^[(,]$/.test(tokens[index - 1]?.word ?? '') && /^[),]$/.test(tokens[index + 1]?.word ?? '')
    const value = token.type === 'string' || token.type === 'number' ? token.text : parameter
    if (!standsAlone || (typeof value !== 'string' && typeof value !== 'number')) continue
    inserted.push({ column: columns[position]?.text.toLowerCase() ?? `#${position + 1}`, value: String(value) })
  }
  return inserted.filter(({ value }) => value.length <= MAX_VALUE_CHARS).slice(0, MAX_VALUES)
}
