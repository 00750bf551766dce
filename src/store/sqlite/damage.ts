import { existsSync, statSync } from 'node:fs'
import { messageOf, StoreError } from '../../events/errors.js'
import { Database, sqliteCode } from './driver.js'

const JSON_TABLES = ['events', 'readings', 'documents', 'rules', 'knowledge', 'cues', 'examples']

/** What is wrong with a store, if it is a file. It reads every page, and writes nothing. */
export function findDamage(path: string): string | undefined {
  if (!existsSync(path) || !statSync(path).isFile()) return undefined
  let database: Database | undefined
  try {
    database = new Database(path, { readonly: true })
    const finding = String(database.pragma('integrity_check(1)'))
    if (finding !== 'ok') return finding.split('\n').at(-1)
    const tables = database
      .prepare('SELECT name FROM sqlite_schema')
      .all()
      .map(({ name }) => name)
    for (const table of JSON_TABLES.filter((name) => tables.includes(name)))
      if (database.prepare(`SELECT 1 FROM ${table} WHERE NOT json_valid(body)`).get())
        return `a row of ${table} is not JSON`
    return undefined
  } catch (error) {
    return /CORRUPT|NOTADB/.test(sqliteCode(error)) ? messageOf(error) : undefined
  } finally {
    database?.close()
  }
}

/** Runs `work` while no other process can use the store. One that SQLite cannot open, none is using. */
export async function withExclusiveLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const database = new Database(path, { timeoutMs: 1000 })
  try {
    try {
      database.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')
    } catch (error) {
      if (sqliteCode(error).includes('BUSY'))
        throw new StoreError(
          `Another process has ${path} open. Stop it, such as \`hardwon serve\` or an agent, and try again.`,
        )
    }
    return await work()
  } finally {
    database.close()
  }
}
