import { digest } from '../../events/digest.js'
import { type PostgresStatement, SCHEMA } from './statement.js'

// PostgreSQL's text holds no NUL and no lone surrogate, and an index row holds at most 2,704 bytes.

/** A noncharacter, which Unicode keeps for a program's own use. */
const ESCAPE = '\uffff'
const SUSPECT = /[\0\ud800-\udfff\uffff]/
const UNFIT = /[\0\ud800-\udfff\uffff]/gu
const ESCAPED = /\uffff([\da-f]{4})/g

/** No index has more than four columns. */
const MAX_KEY_BYTES = 600
/** Enough of a long key that it sorts much as it would whole, and that fits however it is escaped. */
const KEPT_CHARS = 64
/** Stands between the start of a long key and its hash. Escaping never produces it. */
export const CUT = `${ESCAPE}#`

export function escaped(text: string): string {
  if (!SUSPECT.test(text)) return text
  return text.replace(UNFIT, (unit) => ESCAPE + unit.charCodeAt(0).toString(16).padStart(4, '0'))
}

function unescaped(text: string): string {
  if (!text.includes(ESCAPE)) return text
  return text.replace(ESCAPED, (_all, code) => String.fromCharCode(Number.parseInt(code, 16)))
}

/** What stands in the tables for a key that is too long to index. Nothing for one that fits. */
function abbreviation(key: string): string | undefined {
  if (key.length <= KEPT_CHARS || Buffer.byteLength(escaped(key)) <= MAX_KEY_BYTES) return undefined
  return escaped(key.slice(0, KEPT_CHARS)) + CUT + digest(key)
}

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
