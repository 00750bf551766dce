import { statSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { messageOf } from '../../events/errors.js'
import { LOCK_SHARE } from '../database.js'
import { CODES, QueryError, readOnlyError } from '../query-error.js'
import { changed, RowCollector, type Rows } from '../rows.js'
import { type Request, timeoutMessage } from './messages.js'
import { bind, fromSqlite } from './values.js'

/** Statements that leave nothing on a connection, unlike a pragma or a temporary table. */
const STATELESS = /^(?:select|with|values|insert|replace|update|delete)$/
/** These cannot run inside a transaction, or do nothing there. */
const NO_TRANSACTION = /^(?:vacuum|pragma|explain)$/

/** The child process's connection. It is replaced whenever it could differ from a new one. */
export class Connection {
  private open: { database: Sqlite.Database; identity: string; timeoutMs?: number } | undefined

  /** Throws nothing but a `QueryError`. */
  run(request: Request, onCommit: () => void): Rows {
    try {
      return execute(this.connect(request), request, onCommit)
    } catch (error) {
      throw failureOf(error)
    } finally {
      if (!STATELESS.test(request.verb) || this.open?.database.inTransaction) this.close()
    }
  }

  /** Rolls back whatever is unfinished. */
  close(): void {
    this.open?.database.close()
    this.open = undefined
  }

  private connect({ file, write, verb, timeoutMs }: Request): Sqlite.Database {
    const stats = statSync(file, { throwIfNoEntry: false })
    // A mistyped path must not become an empty database, unless the statement is there to start one.
    if (!stats && !(write && verb === 'create')) throw new QueryError('3D000', `There is no file ${file}.`, false)
    const identity = `${stats?.dev} ${stats?.ino}`
    if (this.open?.identity !== identity) {
      this.close()
      this.open = { database: new Sqlite(file, { readonly: !write }).defaultSafeIntegers(), identity }
      // A read-only file still lets temporary tables be written.
      if (!write) this.open.database.pragma('query_only = ON')
    }
    if (this.open.timeoutMs !== timeoutMs)
      this.open.database.pragma(`busy_timeout = ${Math.ceil(timeoutMs * LOCK_SHARE)}`)
    this.open.timeoutMs = timeoutMs
    return this.open.database
  }
}

function execute(database: Sqlite.Database, request: Request, onCommit: () => void): Rows {
  const { sql, params, write, verb, timeoutMs, maxRows } = request
  const started = performance.now()
  const statement = bind(database.prepare(sql), params)
  // VACUUM INTO would make its file even from a read-only connection.
  if (!write && !statement.readonly && verb !== 'pragma' && verb !== 'explain') throw readOnlyError('SQLITE_READONLY')
  if (statement.readonly || NO_TRANSACTION.test(verb)) return collect(statement, maxRows)
  database.exec('BEGIN IMMEDIATE')
  const rows = collect(statement, maxRows)
  if (performance.now() - started >= timeoutMs) throw new QueryError('SQLITE_INTERRUPT', timeoutMessage(timeoutMs))
  onCommit()
  database.exec('COMMIT')
  return rows
}

function collect(statement: Sqlite.Statement, maxRows: number): Rows {
  if (!statement.reader) return changed(statement.run().changes)
  const names = statement.columns().map(({ name }) => name)
  const collector = new RowCollector<unknown[]>(names, maxRows, (row) => row.map(fromSqlite))
  for (const row of statement.raw().iterate()) collector.add(row as unknown[])
  return collector.result()
}

function failureOf(error: unknown): QueryError {
  if (error instanceof QueryError) return error
  const { code } = error as { code?: string }
  // The driver's own complaints have no code: a second statement, or the wrong number of parameters.
  if (code === undefined) return new QueryError(CODES.unsupported, messageOf(error))
  const isAboutFile = /^SQLITE_(?:CANTOPEN|NOTADB|CORRUPT|IOERR|FULL)|^E/.test(code)
  return new QueryError(code, messageOf(error), !isAboutFile)
}
