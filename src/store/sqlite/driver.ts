import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import type BetterSqlite from 'better-sqlite3'
import { messageOf, StoreError } from '../../events/errors.js'
import { escapingNul, unescapeNul } from './nul.js'
import { codeName } from './result-codes.js'

// The only module that knows which SQLite is in use: Node's own from 22.16, and better-sqlite3 before that.
// Both behave as this file describes, and `driver.test.ts` holds them to it.

export interface OpenOptions {
  /** A missing file is then an error, and is not created. */
  readonly?: boolean
  /** How long a statement blocks while another connection has the lock. */
  timeoutMs?: number
}

export interface RowOptions {
  /** Each row is a list of values, rather than an object. */
  arrays?: boolean
  /** Each integer is a bigint. Otherwise it is a number, which is rounded beyond 2^53. */
  bigints?: boolean
}

/**
 * One prepared statement. Its values are one for each `?`, or a single object with a key such as `$1` for each name.
 * A number is bound as a float, a bigint or a boolean as an integer, and undefined as NULL. A blob is read as a Buffer.
 */
export interface Statement<Row = Record<string, unknown>> {
  /** Empty if the statement returns no rows. */
  columns(): string[]
  /** Runs any statement, whether or not it returns rows. */
  all(...values: unknown[]): Row[]
  get(...values: unknown[]): Row | undefined
  iterate(...values: unknown[]): IterableIterator<Row>
}

/** What differs between the two. */
interface Connection {
  /** Absent on Node 22, whose connections are never defensive. */
  setDefensive?(isOn: boolean): void
  inTransaction(): boolean
  exec(sql: string): void
  prepare(sql: string, options: RowOptions): Statement<unknown>
  close(): void
}

type Connect = (path: string, options: { readonly: boolean; timeout: number }) => Connection

/** The names of a database in memory, and of one in a temporary file. */
const UNNAMED = [':memory:', '']
let connect: Connect | undefined

/** A connection. Whatever SQLite refuses is thrown with a `code` such as `SQLITE_BUSY`, and a misuse with none. */
export class Database {
  private readonly connection: Connection

  /** Throws a `StoreError` that says what to do if there is no SQLite. */
  constructor(path: string, { readonly = false, timeoutMs = 5000 }: OpenOptions = {}) {
    connect ??= loadBuiltin() ?? loadAddon()
    // Node would take a relative path that begins with `file:` for a URI.
    this.connection = connect(UNNAMED.includes(path) ? path : resolve(path), { readonly, timeout: timeoutMs })
  }

  get inTransaction(): boolean {
    return this.connection.inTransaction()
  }

  /** Whether SQLite itself refuses the statements that would corrupt a file. */
  get hasDefensiveMode(): boolean {
    return this.connection.setDefensive !== undefined
  }

  /** Defensive mode is on at first. It must be off to write to `sqlite_schema`. */
  setDefensive(isOn: boolean): this {
    this.connection.setDefensive?.(isOn)
    return this
  }

  /** Runs any number of statements. */
  exec(sql: string): this {
    this.connection.exec(sql)
    return this
  }

  /** Throws unless `sql` is exactly one statement. */
  prepare<Row = Record<string, unknown>>(sql: string, options: RowOptions = {}): Statement<Row> {
    return this.connection.prepare(sql, options) as Statement<Row>
  }

  /** The first value that a pragma returns. */
  pragma(text: string): unknown {
    return this.prepare<unknown[]>(`PRAGMA ${text}`, { arrays: true }).all()[0]?.[0]
  }

  /** Rolls back whatever is unfinished. Closing again does nothing. */
  close(): void {
    this.connection.close()
  }
}

/** The code of an error of SQLite or of the system, such as `SQLITE_BUSY` or `ENOSPC`. */
export function sqliteCode(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code)
}

function sqliteError(code: string, message: string): Error {
  return Object.assign(new Error(message), { name: 'SqliteError', code })
}

function toBindable(value: unknown): unknown {
  // better-sqlite3 would store half of a surrogate pair as bytes that are not UTF-8.
  if (typeof value === 'string') return (value as string & { toWellFormed(): string }).toWellFormed()
  return typeof value === 'boolean' ? BigInt(value) : (value ?? null)
}

function toArguments(values: unknown[], keyOf = (name: string) => name): unknown[] {
  const [first] = values
  if (typeof first !== 'object' || first?.constructor !== Object) return values.map(toBindable)
  return [Object.fromEntries(Object.entries(first).map(([name, value]) => [keyOf(name), toBindable(value)]))]
}

// Node's own.

interface BuiltinDatabase {
  readonly isOpen: boolean
  readonly isTransaction: boolean
  enableDefensive?(isOn: boolean): void
  exec(sql: string): void
  prepare(sql: string): BuiltinStatement
  close(): void
}

interface BuiltinStatement extends Omit<Statement<Record<string, unknown>>, 'columns'> {
  readonly sourceSQL: string
  columns(): { name: string }[]
  setReadBigInts(isOn: boolean): void
  setReturnArrays(isOn: boolean): void
}

interface Builtin {
  DatabaseSync: new (path: string, options?: { readOnly: boolean; timeout: number }) => BuiltinDatabase
  StatementSync: { prototype: Partial<BuiltinStatement> }
}

const FEATURES = "SELECT sqlite_compileoption_used('ENABLE_FTS5') AS fts5, char(0) AS nul"
const FILLER = /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|[\s;]+/g

function loadBuiltin(): Connect | undefined {
  const builtin = importQuietly()
  // It is the newest of the methods that are used here.
  if (!builtin?.StatementSync.prototype.setReturnArrays) return undefined
  const probe = new builtin.DatabaseSync(':memory:')
  const { fts5, nul } = probe.prepare(FEATURES).get() ?? {}
  probe.close()
  if (!fts5) return undefined
  return (path, { readonly, timeout }) => {
    const database = translating(() => new builtin.DatabaseSync(path, { readOnly: readonly, timeout }))
    database.enableDefensive?.(true)
    return {
      setDefensive: database.enableDefensive?.bind(database),
      inTransaction: () => database.isOpen && database.isTransaction,
      exec: (sql) => translating(() => database.exec(sql)),
      prepare: (sql, options) => translating(() => prepareBuiltin(database, sql, options, nul === '')),
      close: () => void (database.isOpen && database.close()),
    }
  }
}

/** Node 22 warns that the module is experimental as it loads it. Nothing else runs meanwhile, so no other warning is lost. */
function importQuietly(): Builtin | undefined {
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return process.getBuiltinModule('node:sqlite') as Builtin | undefined
  } finally {
    process.emitWarning = emitWarning
  }
}

function prepareBuiltin(database: BuiltinDatabase, sql: string, options: RowOptions, cutsAtNul: boolean): Statement {
  const isBlank = (text: string): boolean => text === '' || text.replace(FILLER, '') === ''
  if (!/^\w/.test(sql) && isBlank(sql)) throw new RangeError('The supplied SQL string contains no statements')
  const written = database.prepare(sql)
  // Node would run the first and ignore the rest.
  if (!isBlank(sql.slice(written.sourceSQL.length)))
    throw new RangeError('The supplied SQL string contains more than one statement')
  const columns = (): string[] => written.columns().map(({ name }) => name)
  const escaping = cutsAtNul ? escapingNul(written.sourceSQL, columns(), (text) => database.prepare(text)) : undefined
  const statement = escaping ?? written
  // Node throws at an integer that a number cannot hold, so all are read as bigints.
  statement.setReadBigInts(true)
  statement.setReturnArrays(options.arrays === true)
  const fromValue = (value: unknown): unknown => {
    if (typeof value === 'string') return escaping ? unescapeNul(value) : value
    if (typeof value === 'bigint') return options.bigints ? value : Number(value)
    return value instanceof Uint8Array ? Buffer.from(value.buffer, value.byteOffset, value.length) : value
  }
  const fromRow = (found: Record<string, unknown>): Record<string, unknown> => {
    // Node's objects have no prototype.
    const row = options.arrays ? found : { ...found }
    for (const key in row) row[key] = fromValue(row[key])
    return row
  }
  return {
    columns,
    all: (...values) => translating(() => statement.all(...toArguments(values))).map(fromRow),
    get(...values) {
      const row = translating(() => statement.get(...toArguments(values)))
      return row && fromRow(row)
    },
    *iterate(...values) {
      try {
        for (const row of statement.iterate(...toArguments(values))) yield fromRow(row)
      } catch (error) {
        throw fromBuiltinError(error)
      }
    },
  }
}

function translating<T>(work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw fromBuiltinError(error)
  }
}

function fromBuiltinError(error: unknown): unknown {
  const { code, errcode, message } = error as { code?: string; errcode?: number; message: string }
  if (errcode === undefined) return code === undefined ? error : new TypeError(message, { cause: error })
  const name = codeName(errcode)
  return name === 'SQLITE_RANGE'
    ? new RangeError('Too many parameter values were provided')
    : sqliteError(name, message)
}

// better-sqlite3.

function loadAddon(): Connect {
  let Addon: typeof BetterSqlite
  try {
    Addon = createRequire(import.meta.url)('better-sqlite3')
  } catch (error) {
    return () => {
      throw unavailable(error)
    }
  }
  return (path, options) => {
    const database = openAddon(Addon, path, options)
    return {
      setDefensive: (isOn) => void database.unsafeMode(!isOn),
      inTransaction: () => database.inTransaction,
      exec: (sql) => void database.exec(sql),
      prepare: (sql, rows) => prepareAddon(database, sql, rows),
      close: () => void database.close(),
    }
  }
}

function openAddon(Addon: typeof BetterSqlite, path: string, options: BetterSqlite.Options): BetterSqlite.Database {
  try {
    return new Addon(path, options)
  } catch (error) {
    if (/directory does not exist/.test(messageOf(error)))
      throw sqliteError('SQLITE_CANTOPEN', 'unable to open database file')
    // The package loads its compiled part at the first connection.
    throw sqliteCode(error).startsWith('SQLITE_') ? error : unavailable(error)
  }
}

function prepareAddon(database: BetterSqlite.Database, sql: string, options: RowOptions): Statement<unknown> {
  const statement = database.prepare(sql)
  const { reader } = statement
  if (options.bigints) statement.safeIntegers()
  if (options.arrays && reader) statement.raw()
  const bind = (values: unknown[]): unknown[] => toArguments(values, (name) => name.slice(1))
  const all = (...values: unknown[]): unknown[] => {
    if (reader) return statement.all(...bind(values))
    statement.run(...bind(values))
    return []
  }
  return {
    columns: () => (reader ? statement.columns().map(({ name }) => name) : []),
    all,
    get: (...values) => (reader ? statement.get(...bind(values)) : all(...values)[0]),
    iterate: (...values) => (reader ? statement.iterate(...bind(values)) : all(...values).values()),
  }
}

function unavailable(cause: unknown): StoreError {
  const lack = `Node ${process.versions.node} has no node:sqlite with FTS5, and better-sqlite3 is missing or unfit`
  const remedy =
    'Use Node 22.16 or later, or reinstall Hardwon with optional packages, install scripts and a C++ compiler'
  return new StoreError(`There is no SQLite: ${lack}. ${remedy}. (${messageOf(cause).split('\n', 1)[0]})`, { cause })
}
