// The known table or column that a missing one most likely stands for.

import { type Part, type Step, writtenName } from '../../../calls/part.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { hasName, loadKnown, loadShareableBeside } from '../state/known-schema.js'
import type { Suggestion } from './fix.js'
import { ALIKE, abbreviates, clearBest, isTypo, MISSPELT, nameLikeness, stems } from './similarity.js'

/** In a table's name, these say only that it is one. */
const SAYS_TABLE = ['table', 'tbl', 'data', 'info', 'information', 'record', 'list', 'detail']
/** Each table costs a look-up. */
const MAX_TABLES = 50

export async function suggestInSchema(data: ScopeStore, named: Part, step: Step): Promise<Suggestion> {
  const missing = writtenName(named)
  const known = (await loadShareableBeside(data, named)).filter((name) => name !== missing)
  const closest = clearBest(known, (name) => schemaLikeness(named, name), ALIKE)
  if (closest) return { fix: { kind: 'similar', use: closest, example: closest } }
  const table = await findTableWith(data, named, step)
  if (table) return { fix: { kind: 'table', use: table, example: table } }
  return { names: [...new Set(known)].sort((a, b) => nameLikeness(missing, b) - nameLikeness(missing, a)) }
}

/** The one other table that is known to have the missing column, or all the columns that were asked of a missing table. */
async function findTableWith(data: ScopeStore, missing: Part, { parts }: Step): Promise<string | undefined> {
  const isOfTable = ({ among }: Part): boolean => among?.tables.length === 1 && hasName(among.tables, missing.name)
  const columns = (missing.kind === 'column' ? [missing] : parts.filter(isOfTable)).map(writtenName)
  if (columns.every(isCommonColumn)) return undefined
  const { names } = await loadKnown(data, missing.database)
  const found: string[] = []
  for (const table of names.slice(-MAX_TABLES)) {
    const known = await loadKnown(data, missing.database, table)
    if (columns.every((column) => hasName(known.names, column))) found.push(table)
  }
  return found.length === 1 && !hasName(missing.among?.tables ?? [missing.name], found[0] ?? '') ? found[0] : undefined
}

/**
 * How surely a known table or column is the one that was meant. It is `MISSPELT` or more if the two differ only in a
 * plural, a slip of the keys or their separators, or in the table's name before a column's: `id` and `owner_id` in `owners`.
 */
export function schemaLikeness(missing: Part, known: string): number {
  const likeness = nameLikeness(writtenName(missing), known)
  if (likeness >= MISSPELT) return likeness
  const ofTables = missing.among?.tables.flatMap(stems) ?? SAYS_TABLE
  const [was = [], is = []] = [writtenName(missing), known].map((name) =>
    stems(name).filter((word) => !ofTables.includes(word)),
  )
  const hasOnePrefix = [writtenName(missing), known].some((name) => stems(name).length === was.length)
  if (was.length > 0 && was.join() === is.join() && hasOnePrefix && missing.among?.tables.length === 1) return MISSPELT
  // A column that is called after its table holds the name.
  if (was.join() === 'name' && is.length === 0) return ALIKE
  // `role` may be short for `role_code`, but `airline_id` is no other word for `airline`, nor `id` for any other id.
  const isAmongKnown = (word: string): boolean => is.some((other) => isSameWord(word, other))
  return was.some((word) => !isCommonColumn(word)) && was.every(isAmongKnown) ? ALIKE : 0
}

/** Nearly every table has one of these. */
function isCommonColumn(name: string): boolean {
  return /^(?:id|name|code|type|number|date)$/i.test(name)
}

function isSameWord(a: string, b: string): boolean {
  return a === b || isTypo(a, b) || abbreviates(a, b) || abbreviates(b, a)
}
