import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Database } from '../../src/store/sqlite/driver.js'
import { query } from './postgres.js'
import { queryIn, schemaOf } from './stores.js'

/** The files of a schema's tables and indexes, and of the tables that hold their long values. */
const FILES = `select pg_read_binary_file(pg_relation_filepath(oid), 0, 1e9::bigint, true) as bytes from (
    select unnest(array[oid, nullif(reltoastrelid, 0)]) as oid from pg_class where relnamespace = $1::regnamespace
  ) as relations where pg_relation_filepath(oid) is not null`

/** Every byte that a store has on disk, but for PostgreSQL's write-ahead log. */
export async function bytesOf(store: string) {
  if (!store.includes('://')) {
    const folder = dirname(store)
    return readdirSync(folder)
      .map((file) => readFileSync(join(folder, file), 'latin1'))
      .join('')
  }
  await query(store, 'checkpoint')
  const files = await query(store, FILES, [schemaOf(store)])
  return files.map(({ bytes }) => bytes.toString('latin1')).join('')
}

/** Runs SQL that both kinds of store understand, behind the memory's back. It also checks SQLite's full-text index. */
export async function rowsOf(store: string, statements: string[]) {
  if (store.includes('://')) {
    const all = statements.map((sql) => `(select json_agg(found) from (${sql}) as found)`)
    const [{ found }] = await queryIn(store, `select json_build_array(${all}) as found`)
    return found
  }
  const database = new Database(store)
  try {
    database.exec(`INSERT INTO terms_index (terms_index, rank) VALUES ('integrity-check', 1)`)
    return statements.map((sql) => database.prepare(sql).all())
  } finally {
    database.close()
  }
}
