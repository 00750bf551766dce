import type Sqlite from 'better-sqlite3'
import { fromBytes, fromFloat, fromInteger, type Json, jsonText } from '../values.js'

/** Binds a list to `?`, or to `$1` and `?1`, which the driver takes for names. */
export function bind(statement: Sqlite.Statement, params: readonly unknown[]): Sqlite.Statement {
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

export function fromSqlite(value: unknown): Json {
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
