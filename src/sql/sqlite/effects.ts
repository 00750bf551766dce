import type { Database } from '../../store/sqlite/driver.js'
import { CODES, QueryError } from '../database.js'

// What a statement would do, found before it runs. Builds of SQLite differ in what they refuse by themselves.

/** A step of SQLite's bytecode. See https://sqlite.org/opcode.html. */
interface Step {
  opcode: string
  p1: number
  p2: number
}

/** The first can corrupt the file, and the others would outlast the call. */
const UNSAFE_PRAGMA = /^pragma (?:\w+ \. )?(schema_version|(?:temp|data)_store_directory) [=(]/
/** The tables in which a virtual table, such as a full-text index, keeps its data. */
const SHADOW_TABLES = `SELECT name, rootpage FROM sqlite_schema
  WHERE name IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')`

/** It goes by the tokens, since a pragma may take effect as it is prepared. */
export function refuseUnsafe(tokens: string[]): void {
  const words = tokens.map((token) => token.replace(/^["'`[]|["'`\]]$/g, '').toLowerCase())
  const head = words.slice(0, 8).join(' ')
  const pragma = UNSAFE_PRAGMA.exec(head.replace(/^explain (?:query plan )?/, ''))?.[1]
  if (pragma) throw new QueryError(CODES.unsupported, `PRAGMA ${pragma} cannot be set here.`)
  // It takes an address in memory, and some builds then call it.
  if (words.some((word, at) => word === 'fts3_tokenizer' && words[at + 1] === '('))
    throw new QueryError(CODES.unsupported, 'fts3_tokenizer() cannot run here.')
}

/** Whether a statement may write, decided as `sqlite3_stmt_readonly` does. Throws if it would corrupt a virtual table. */
export function mayWrite(database: Database, sql: string, values: unknown[]): boolean {
  const steps = database.prepare<Step>(`EXPLAIN ${sql}`).all(...values)
  const writes = steps.some(
    ({ opcode, p2 }) => (opcode === 'Transaction' && p2 !== 0) || /^(?:Vacuum|JournalMode|Checkpoint)$/.test(opcode),
  )
  if (writes && !database.hasDefensiveMode) refuseShadowWrite(database, steps)
  return writes
}

function refuseShadowWrite(database: Database, steps: Step[]): void {
  // A step that also makes a table names a register, where others name a page.
  const isCreating = steps.some(({ opcode }) => opcode === 'CreateBtree')
  const pages = steps.flatMap(({ opcode, p1, p2 }) => {
    if (opcode === 'OpenWrite') return isCreating ? [] : p2
    return opcode === 'Clear' || opcode === 'Destroy' ? p1 : []
  })
  const tables = database.prepare<{ name: string; rootpage: number }>(SHADOW_TABLES).all()
  const written = tables.find(({ rootpage }) => pages.includes(rootpage))
  if (written) throw new QueryError('SQLITE_ERROR', `table ${written.name} may not be modified`)
}
