import { realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { InputError } from '../../events/errors.js'
import { CATALOGUE_TIMEOUT_MS, type Database, type Statement } from '../database.js'
import type { Rows } from '../rows.js'
import { refusePointless, verbOf } from '../verb.js'
import { stateOf, tablesOf } from './catalog.js'
import { SqliteProcess } from './process.js'

/** SQLite, through `better-sqlite3` in a child process. Statements take turns. */
export function openSqlite(url: string, write: boolean): Database {
  const file = fileOf(url)
  let child: SqliteProcess | undefined
  let turn: Promise<unknown> = Promise.resolve()

  const send = (statement: Statement, verb: string): Promise<Rows> => {
    if (!child || child.ended) child = new SqliteProcess()
    return child.ask({ ...statement, file, write, verb })
  }
  const run = async (statement: Statement): Promise<Rows> => {
    const verb = verbOf(statement.sql, 'sqlite')
    refusePointless(verb)
    const rows = turn.then(() => send(statement, verb))
    turn = rows.catch(async () => {
      // A killed writer leaves a journal that read-only connections cannot roll back. Any read of ours does it.
      if (write && child?.ended) await send(ownRead('PRAGMA schema_version'), 'pragma').catch(() => {})
    })
    await turn
    return rows
  }
  const ask = async <T>(sql: string, ...params: unknown[]): Promise<T[]> =>
    (await run(ownRead(sql, params))).rows as T[]

  return {
    name: `sqlite:${file}`,
    dialect: 'SQLite',
    run,
    stateOf: (table) => stateOf(ask, table),
    tables: () => tablesOf(ask),
    close: async () => child?.close(),
  }
}

function ownRead(sql: string, params: unknown[] = []): Statement {
  return { sql, params, timeoutMs: CATALOGUE_TIMEOUT_MS, maxRows: Infinity }
}

/** `sqlite:PATH` or `sqlite://PATH`. Every way of naming a file gives one path, and so one scope. */
function fileOf(url: string): string {
  const path = url.replace(/^sqlite:(?:\/\/)?/, '')
  if (path === '' || path === ':memory:' || path.includes('\0'))
    throw new InputError('A SQLite URL names a file, as in sqlite:data/app.db.')
  return realPath(resolve(path))
}

function realPath(path: string): string {
  try {
    return realpathSync(path)
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path))
  }
}
