import { statSync } from 'node:fs'
import { Worker } from 'node:worker_threads'
import Sqlite from 'better-sqlite3'
import { messageOf } from '../../events/errors.js'
import { CODES, QueryError, readOnlyError } from '../database.js'
import { changed, fromBytes, fromFloat, fromInteger, type Json, jsonText, RowCollector, type Rows } from '../rows.js'
import { LOCK_TIMEOUT_SHARE } from '../timeouts.js'
import { type ChildReply, type ChildRequest, timeoutMessage } from './process.js'

// The process that runs SQLite's statements. The driver cannot interrupt one, so the parent kills this instead.

/** Statements that leave no state on a connection, unlike a pragma or a temporary table. */
const STATELESS = /^(?:select|with|values|insert|replace|update|delete)$/
/** These cannot run inside a transaction, or do nothing there. */
const NO_TRANSACTION = /^(?:vacuum|pragma|explain)$/

/** The child process's connection. It is replaced when the file is, and after a statement that may have left state. */
class ChildConnection {
  private open: { database: Sqlite.Database; identity: string } | undefined

  run(request: ChildRequest): ChildReply {
    try {
      return { type: 'rows', rows: execute(this.connect(request), request) }
    } catch (error) {
      const { code, message, reached } = fromSqliteError(error)
      return { type: 'error', code, message, reached }
    } finally {
      if (!STATELESS.test(request.verb) || this.open?.database.inTransaction) this.close()
    }
  }

  /** Rolls back whatever is unfinished. */
  close(): void {
    this.open?.database.close()
    this.open = undefined
  }

  private connect({ file, write, verb, timeoutMs }: ChildRequest): Sqlite.Database {
    const stats = statSync(file, { throwIfNoEntry: false })
    // A mistyped path must not become an empty database, unless the statement is a CREATE.
    if (!stats && !(write && verb === 'create')) throw new QueryError('3D000', `There is no file ${file}.`, false)
    const identity = `${stats?.dev} ${stats?.ino}`
    if (this.open?.identity !== identity) {
      this.close()
      this.open = { database: new Sqlite(file, { readonly: !write }).defaultSafeIntegers(), identity }
      // A read-only file still lets temporary tables be written.
      if (!write) this.open.database.pragma('query_only = ON')
    }
    this.open.database.pragma(`busy_timeout = ${Math.ceil(timeoutMs * LOCK_TIMEOUT_SHARE)}`)
    return this.open.database
  }
}

function execute(database: Sqlite.Database, request: ChildRequest): Rows {
  const { sql, params, write, verb, timeoutMs, maxRows } = request
  const started = performance.now()
  const statement = bindParameters(database.prepare(sql), params)
  // VACUUM INTO would make its file even from a read-only connection.
  if (!write && !statement.readonly && verb !== 'pragma' && verb !== 'explain') throw readOnlyError('SQLITE_READONLY')
  if (statement.readonly || NO_TRANSACTION.test(verb)) return collect(statement, maxRows)
  database.exec('BEGIN IMMEDIATE')
  const rows = collect(statement, maxRows)
  if (performance.now() - started >= timeoutMs) throw new QueryError('SQLITE_INTERRUPT', timeoutMessage(timeoutMs))
  send({ type: 'committing' })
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

function fromSqliteError(error: unknown): QueryError {
  if (error instanceof QueryError) return error
  const { code } = error as { code?: string }
  // The driver's own errors have no code: a second statement, or the wrong number of parameters.
  if (code === undefined) return new QueryError(CODES.unsupported, messageOf(error))
  const isAboutFile = /^SQLITE_(?:CANTOPEN|NOTADB|CORRUPT|IOERR|FULL)|^E/.test(code)
  return new QueryError(code, messageOf(error), !isAboutFile)
}

/** Binds a list to `?`, or to `$1` and `?1`, which the driver takes for names. */
function bindParameters(statement: Sqlite.Statement, params: readonly unknown[]): Sqlite.Statement {
  const values = params.map(toSqlite)
  try {
    return statement.bind(values)
  } catch (error) {
    if (!/[$?]\d/.test(statement.source)) throw error
    // By name, the driver would ignore a value that nothing takes.
    if (values.length > 0 && !new RegExp(`[$?]${values.length}(?!\\d)`).test(statement.source)) throw error
    return statement.bind(Object.fromEntries(values.map((value, at) => [at + 1, value])))
  }
}

function fromSqlite(value: unknown): Json {
  if (typeof value === 'bigint') return fromInteger(value)
  if (typeof value === 'number') return fromFloat(value)
  return value instanceof Uint8Array ? fromBytes(value) : (value as string | null)
}

/** The driver binds every number as a float, which a text column would store as `1.0`. */
function toSqlite(value: unknown): unknown {
  if (Number.isNaN(value)) throw new RangeError('SQLite has no NaN, and would take this parameter for NULL.')
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as boolean | number)
  if (value instanceof Date) return value.toISOString()
  if (value instanceof Uint8Array) return Buffer.from(value)
  return typeof value === 'object' && value !== null ? jsonText(value) : value
}

function send(reply: ChildReply): void {
  process.send?.(reply)
}

const connection = new ChildConnection()
process.on('message', (request: ChildRequest) => send(connection.run(request)))
process.on('disconnect', () => connection.close())
new Worker(new URL('./watchdog.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref()
send({ type: 'ready' })
