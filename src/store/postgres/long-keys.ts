import { type PostgresStatement, SCHEMA } from './statement.js'
import { abbreviation, CUT, escaped, unescaped } from './text.js'

// A key that is too long to index is abbreviated wherever it stands, and kept whole in `long_keys`.

export const CREATE_LONG_KEYS = `create table ${SCHEMA}.long_keys (short text collate "C" primary key, whole text not null)`
export const KEEP_LONG_KEY = `insert into ${SCHEMA}.long_keys values ($1, $2) on conflict do nothing`
export const FIND_LONG_KEYS = `select short, whole from ${SCHEMA}.long_keys where short = any($1)`

export type StoredRow = Record<string, unknown>
export type LongKey = { short: string; whole: string }

/** Parameters as they are stored, and the long keys among them. */
export function encodeParameters(
  { keys }: PostgresStatement,
  parameters: readonly unknown[],
): { values: unknown[]; long: LongKey[] } {
  const values = parameters.map((value) => (typeof value === 'string' ? escaped(value) : value))
  const long: LongKey[] = []
  for (const at of keys) {
    const key = parameters[at]
    const short = typeof key === 'string' && abbreviation(key)
    if (!short) continue
    long.push({ short, whole: values[at] as string })
    values[at] = short
  }
  return { values, long }
}

/** Turns stored text back into what was written, in place. */
export async function decodeRows(rows: StoredRow[], find: (shorts: string[]) => Promise<LongKey[]>): Promise<void> {
  const cut: [row: StoredRow, column: string][] = []
  for (const row of rows) {
    for (const column in row) {
      const value = row[column]
      if (typeof value !== 'string') continue
      if (value.includes(CUT)) cut.push([row, column])
      else row[column] = unescaped(value)
    }
  }
  if (cut.length === 0) return
  const found = await find([...new Set(cut.map(([row, column]) => row[column] as string))])
  const wholes = new Map<unknown, string>(found.map(({ short, whole }) => [short, unescaped(whole)]))
  for (const [row, column] of cut) row[column] = wholes.get(row[column]) ?? row[column]
}
