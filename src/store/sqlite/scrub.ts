import type { Scrubber } from '../backend.js'
import { PURGE_FULL_TEXT, sqliteFullText } from '../full-text.js'
import { SCRUBBED_TABLES } from '../schema.js'
import type { SqliteConnection } from './connection.js'

// Old text lingers in free pages, in the unused parts of live pages, in the full-text index and in the write-ahead log.
// `secure_delete` zeroes a page when it is freed, but misses the unused parts of live pages, and whatever was freed
// before it was on. So the free pages are filled and freed again, and then each table is copied into clean pages and
// its old ones are freed.

/** Begins the name of everything that a scrub makes. */
const COPY = 'scrub_'
const ROWS_AT_ONCE = 50

/** Rewrites the whole file, under the lock. */
export async function rewriteSqlite(connection: SqliteConnection): Promise<void> {
  await connection.query(PURGE_FULL_TEXT)
  await connection.query('VACUUM')
  await truncateLog(connection)
}

export function sqliteScrubber(connection: SqliteConnection): Scrubber {
  const dropCopies = (): Promise<boolean> => dropCopy(connection)
  return {
    parts: [
      dropCopies,
      () => fillFreePages(connection),
      dropCopies,
      ...SCRUBBED_TABLES.flatMap((table) => [
        () => createCopy(connection, table),
        () => fillCopy(connection, table),
        () => swapPages(connection),
        dropCopies,
      ]),
    ],
    finish: () => truncateLog(connection),
  }
}

async function fillFreePages(connection: SqliteConnection): Promise<boolean> {
  await connection.query(`CREATE TABLE IF NOT EXISTS ${COPY}filler (zeros)`)
  const [free] = await connection.query<{ pages: number; bytes: number }>(
    'SELECT freelist_count AS pages, page_size AS bytes FROM pragma_freelist_count, pragma_page_size',
  )
  if (!free?.pages) return true
  // A row for each page, so that a batch of rows is also a small batch to delete.
  for (let page = 0; page < Math.min(free.pages, ROWS_AT_ONCE); page++)
    await connection.query(`INSERT INTO ${COPY}filler VALUES (zeroblob(?))`, [free.bytes])
  return false
}

async function createCopy(connection: SqliteConnection, table: string): Promise<boolean> {
  const definitions = await connection.query<{ sql: string }>(
    `SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND type IN ('table', 'index') AND sql IS NOT NULL ORDER BY type DESC`,
    [table],
  )
  for (const { sql } of definitions)
    await connection.query(sql.replace('"', `"${COPY}`).replace(` on "${table}"`, ` on "${COPY}${table}"`))
  if (table === 'terms') for (const sql of sqliteFullText(COPY + table)) await connection.query(sql)
  await mirror(connection, table, false)
  return true
}

/** Copies in the order of the primary key, so the copy's last key says how far it has got. */
async function fillCopy(connection: SqliteConnection, table: string): Promise<boolean> {
  const { key } = await readColumns(connection, table)
  const [last] = await connection.query<object>(lastKey(table, key))
  const after = last ? `WHERE (${key}) > (${key.map(() => '?')})` : ''
  const copied = await connection.query(
    `INSERT INTO ${COPY}${table} SELECT * FROM ${table} ${after} ORDER BY ${key} LIMIT ${ROWS_AT_ONCE} RETURNING 1`,
    Object.values(last ?? {}),
  )
  if (copied.length === ROWS_AT_ONCE) return false
  await mirror(connection, table, true)
  return true
}

/** Repeats in the copy what any process writes to the table: all of it, or what lies in the part that has been copied. */
async function mirror(connection: SqliteConnection, table: string, isComplete: boolean): Promise<void> {
  const { all, key } = await readColumns(connection, table)
  const of = (row: 'old' | 'new', columns: string[]): string => columns.map((column) => `${row}.${column}`).join()
  const isCopied = isComplete ? 'true' : `(${of('new', key)}) <= (${lastKey(table, key)})`
  const add = `INSERT INTO ${COPY}${table} SELECT ${of('new', all)} WHERE ${isCopied};`
  const remove = `DELETE FROM ${COPY}${table} WHERE (${key}) = (${of('old', key)});`
  for (const [change, steps] of Object.entries({ insert: add, update: remove + add, delete: remove })) {
    await connection.query(`DROP TRIGGER IF EXISTS ${COPY}${change}`)
    await connection.query(`CREATE TRIGGER ${COPY}${change} AFTER ${change} ON ${table} BEGIN ${steps} END`)
  }
}

/**
 * Gives a table and its indexes the pages of their copies, and the reverse. Renaming would not do, since SQLite cannot
 * rename an index. Dropping the triggers changes the schema's version, which makes other connections read it again.
 */
async function swapPages(connection: SqliteConnection): Promise<boolean> {
  await dropTriggers(connection)
  const pairs = await connection.query<{ a: number; b: number }>(
    `SELECT copy.rootpage AS a, original.rootpage AS b FROM sqlite_schema AS copy
      JOIN sqlite_schema AS original ON original.name = replace(copy.name, '${COPY}', '')
      WHERE copy.tbl_name GLOB '${COPY}*' AND copy.rootpage > 0`,
  )
  connection.editSchema(
    pairs.map(({ a, b }) => `UPDATE sqlite_schema SET rootpage = ${a + b} - rootpage WHERE rootpage IN (${a}, ${b})`),
  )
  return true
}

/** Empties a copy in batches first, since dropping it would zero all its pages at once. */
async function dropCopy(connection: SqliteConnection): Promise<boolean> {
  await dropTriggers(connection)
  const [copy] = await connection.query<{ name: string; rootpage: number }>(
    `SELECT name, rootpage FROM sqlite_schema WHERE type = 'table' AND name GLOB '${COPY}*' ORDER BY rootpage LIMIT 1`,
  )
  if (!copy) return true
  // The full-text index has no root page, so it comes first, and takes its own tables with it.
  const hasRows = copy.rootpage > 0 && (await connection.query(`SELECT 1 FROM ${copy.name} LIMIT 1`)).length > 0
  await connection.query(hasRows ? await deleteBatch(connection, copy.name) : `DROP TABLE ${copy.name}`)
  return false
}

/** `DELETE` takes a `LIMIT` only in some builds of SQLite. */
async function deleteBatch(connection: SqliteConnection, table: string): Promise<string> {
  const key = (await readColumns(connection, table)).key.join() || 'rowid'
  return `DELETE FROM ${table} WHERE (${key}) IN (SELECT ${key} FROM ${table} LIMIT ${ROWS_AT_ONCE})`
}

async function dropTriggers(connection: SqliteConnection): Promise<void> {
  const triggers = `SELECT name FROM sqlite_schema WHERE type = 'trigger' AND name GLOB '${COPY}*'`
  for (const { name } of await connection.query<{ name: string }>(triggers))
    await connection.query(`DROP TRIGGER ${name}`)
}

/** The first checkpoint does the copying, without the lock. Returns false if a reader still needs the log. */
async function truncateLog(connection: SqliteConnection): Promise<boolean> {
  await connection.query('PRAGMA wal_checkpoint(PASSIVE)')
  const [checkpoint] = await connection.query<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')
  return !checkpoint?.busy
}

async function readColumns(connection: SqliteConnection, table: string): Promise<{ all: string[]; key: string[] }> {
  const columns = await connection.query<{ name: string; pk: number }>('SELECT name, pk FROM pragma_table_info(?)', [
    table,
  ])
  const quoted = ({ name }: { name: string }): string => `"${name}"`
  const key = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk)
  return { all: columns.map(quoted), key: key.map(quoted) }
}

function lastKey(table: string, key: string[]): string {
  return `SELECT ${key} FROM ${COPY}${table} ORDER BY ${key.map((column) => `${column} DESC`)} LIMIT 1`
}
