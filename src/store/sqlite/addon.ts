import { messageOf } from '../../events/errors.js'
import { type Connect, type Connection, type RowOptions, type Statement, sqliteError, toArguments } from './adapter.js'

// Makes better-sqlite3 behave as the driver promises.

interface AddonDatabase {
  readonly inTransaction: boolean
  unsafeMode(isOn: boolean): unknown
  exec(sql: string): unknown
  prepare(sql: string): AddonStatement
  close(): unknown
}

interface AddonStatement extends Omit<Statement<unknown>, 'columns'> {
  /** Whether it returns rows. */
  readonly reader: boolean
  columns(): { name: string }[]
  safeIntegers(): unknown
  raw(): unknown
  run(...values: unknown[]): unknown
}

type Addon = new (...args: Parameters<Connect>) => AddonDatabase

export function connectAddon(Addon: Addon, ...[path, options]: Parameters<Connect>): Connection {
  let database: AddonDatabase
  try {
    database = new Addon(path, options)
  } catch (error) {
    if (!/directory does not exist/.test(messageOf(error))) throw error
    throw sqliteError('SQLITE_CANTOPEN', 'unable to open database file')
  }
  return {
    setDefensive: (isOn) => void database.unsafeMode(!isOn),
    inTransaction: () => database.inTransaction,
    exec: (sql) => void database.exec(sql),
    prepare: (sql, rows) => prepareAddon(database, sql, rows),
    close: () => void database.close(),
  }
}

function prepareAddon(database: AddonDatabase, sql: string, options: RowOptions): Statement<unknown> {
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
