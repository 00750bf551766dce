import { statSync } from 'node:fs'
import { Worker } from 'node:worker_threads'
import { messageOf, StoreError } from '../../events/errors.js'
import { Database, type Statement } from '../../store/sqlite/driver.js'
import { CODES, QueryError, readOnlyError } from '../database.js'
import { changed, fromBytes, fromFloat, fromInteger, type Json, RowCollector, type Rows } from '../rows.js'
import { LOCK_TIMEOUT_SHARE } from '../timeouts.js'
import { mayWrite, refuseUnsafe } from './effects.js'
import { valuesFor } from './parameters.js'
import { type ChildReply, type ChildRequest, timeoutMessage } from './process.js'
import { tokensOf } from './tokens.js'

// The process that runs SQLite's statements. The driver cannot interrupt one, so the parent kills this instead.

/** Statements that leave no state on a connection, unlike a pragma or a temporary table. */
const STATELESS = /^(?:select|with|values|insert|replace|update|delete)$/
/** These write nothing, or cannot run inside a transaction. A read-only connection refuses a pragma that writes. */
const RUNS_DIRECTLY = /^(?:select|values|pragma|explain)$/

/** The child process's connection. It is replaced when the file is, and after a statement that may have left state. */
class ChildConnection {
  private open: { database: Database; identity: string } | undefined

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

  private connect({ file, write, verb, timeoutMs }: ChildRequest): Database {
    const stats = statSync(file, { throwIfNoEntry: false })
    // A mistyped path must not become an empty database, unless the statement is a CREATE.
    if (!stats && !(write && verb === 'create')) throw new QueryError('3D000', `There is no file ${file}.`, false)
    const identity = `${stats?.dev} ${stats?.ino}`
    if (this.open?.identity !== identity) {
      this.close()
      this.open = { database: new Database(file, { readonly: !write }), identity }
      // A read-only file still lets temporary tables be written.
      if (!write) this.open.database.pragma('query_only = ON')
    }
    this.open.database.pragma(`busy_timeout = ${Math.ceil(timeoutMs * LOCK_TIMEOUT_SHARE)}`)
    return this.open.database
  }
}

function execute(database: Database, request: ChildRequest): Rows {
  const { params, write, verb, timeoutMs } = request
  const started = performance.now()
  const found = tokensOf(request.sql)
  const tokens = found.map(([text]) => text)
  refuseUnsafe(tokens)
  const sql = request.sql.slice(found[0]?.index)
  const statement = database.prepare<unknown[]>(sql, { arrays: true, bigints: true })
  const values = valuesFor(tokens, params)
  const run = (): Rows => collect(database, statement, values, request)
  if (RUNS_DIRECTLY.test(verb) || !mayWrite(database, sql, values)) return run()
  // VACUUM INTO would make its file even from a read-only connection.
  if (!write) throw readOnlyError('SQLITE_READONLY')
  if (verb === 'vacuum') return run()
  database.exec('BEGIN IMMEDIATE')
  const rows = run()
  if (performance.now() - started >= timeoutMs) throw new QueryError('SQLITE_INTERRUPT', timeoutMessage(timeoutMs))
  send({ type: 'committing' })
  database.exec('COMMIT')
  return rows
}

function collect(database: Database, statement: Statement<unknown[]>, values: unknown[], request: ChildRequest): Rows {
  const names = statement.columns()
  if (names.length === 0) {
    statement.all(...values)
    // After any other statement, SQLite still gives the count of an earlier one.
    return changed(STATELESS.test(request.verb) ? Number(database.prepare('SELECT changes() AS n').get()?.n) : 0)
  }
  const collector = new RowCollector<unknown[]>(names, request.maxRows, (row) => row.map(fromSqlite))
  for (const row of statement.iterate(...values)) collector.add(row)
  return collector.result()
}

function fromSqliteError(error: unknown): QueryError {
  if (error instanceof QueryError) return error
  if (error instanceof StoreError) return new QueryError(CODES.noConnection, error.message, false)
  const { code } = error as { code?: string }
  // The driver's own errors have no code: a second statement, or the wrong number of parameters.
  if (code === undefined) return new QueryError(CODES.unsupported, messageOf(error))
  const isAboutFile = /^SQLITE_(?:CANTOPEN|NOTADB|CORRUPT|IOERR|FULL)|^E/.test(code)
  return new QueryError(code, messageOf(error), !isAboutFile)
}

function fromSqlite(value: unknown): Json {
  if (typeof value === 'bigint') return fromInteger(value)
  if (typeof value === 'number') return fromFloat(value)
  return value instanceof Uint8Array ? fromBytes(value) : (value as string | null)
}

function send(reply: ChildReply): void {
  process.send?.(reply)
}

const connection = new ChildConnection()
process.on('message', (request: ChildRequest) => send(connection.run(request)))
process.on('disconnect', () => connection.close())
new Worker(new URL('./watchdog.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref()
send({ type: 'ready' })
