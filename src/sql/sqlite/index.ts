import { realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { InputError, orUndefined } from '../../events/errors.js'
import { catalogQuery, type Database, type SqlStatement } from '../database.js'
import type { Rows } from '../rows.js'
import { refuseUnsupportedVerb, verbOf } from '../verb.js'
import { listSqliteTables, loadSqliteTableState } from './catalog.js'
import { SqliteProcess } from './process.js'

/** SQLite, in a child process. Statements run one at a time. */
export function sqliteDatabase(url: string, write: boolean): Database {
  const file = resolveFile(url)
  let child: SqliteProcess | undefined
  let queue: Promise<unknown> = Promise.resolve()

  const send = (statement: SqlStatement, verb: string): Promise<Rows> => {
    if (!child || child.ended) child = new SqliteProcess()
    return child.query({ ...statement, file, write, verb })
  }
  const recover = catalogQuery((statement) => send(statement, 'pragma'))
  const run = async (statement: SqlStatement): Promise<Rows> => {
    const verb = verbOf(statement.sql, 'sqlite')
    refuseUnsupportedVerb(verb)
    const rows = queue.then(() => send(statement, verb))
    queue = rows.catch(async () => {
      // A killed writer leaves a journal that read-only connections cannot roll back. A read by a writer does.
      if (write && child?.ended) await recover('PRAGMA schema_version').catch(() => {})
    })
    await queue
    return rows
  }
  const query = catalogQuery(run)

  return {
    name: `sqlite:${file}`,
    dialect: 'SQLite',
    run,
    loadTableState: (table) => loadSqliteTableState(query, table),
    tables: () => listSqliteTables(query),
    close: async () => child?.close(),
  }
}

/** `sqlite:PATH` or `sqlite://PATH`. Every way of naming a file gives one path, and so one scope. */
function resolveFile(url: string): string {
  const path = url.replace(/^sqlite:(?:\/\/)?/, '')
  if (path === '' || path === ':memory:' || path.includes('\0'))
    throw new InputError('A SQLite URL names a file, as in sqlite:data/app.db.')
  return realPath(resolve(path))
}

/** The part of the path that does not exist yet stays as it is written. */
function realPath(path: string): string {
  if (path === dirname(path)) return path
  return orUndefined(() => realpathSync(path)) ?? join(realPath(dirname(path)), basename(path))
}
