import { type Connect, type RowOptions, type Statement, sqliteError, toArguments } from './adapter.js'
import { escapingNul, unescapeNul } from './nul.js'
import { codeName } from './result-codes.js'

// Makes Node's own SQLite behave as the driver promises.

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

export interface Builtin {
  DatabaseSync: new (path: string, options?: { readOnly: boolean; timeout: number }) => BuiltinDatabase
  StatementSync: { prototype: Partial<BuiltinStatement> }
}

const FEATURES = "SELECT sqlite_compileoption_used('ENABLE_FTS5') AS fts5, char(0) AS nul"
const FILLER = /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|[\s;]+/g

/** Undefined if Node's module is missing, too old, or built without FTS5. */
export function adaptBuiltin(builtin: Builtin | undefined): Connect | undefined {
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
