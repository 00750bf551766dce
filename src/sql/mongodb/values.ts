import { Binary, BSON, Decimal128, Long, ObjectId, UUID } from 'mongodb'
import { RowCollector, type Rows } from '../rows.js'
import type { Outcome } from '../translate/index.js'
import { fromBytes, fromDecimal, fromFloat, fromInteger, type Json } from '../values.js'

/** The translator's result in the gateway's terms. */
export function rowsOf(result: Outcome): Rows {
  const valuesOf = (row: Record<string, unknown>): Json[] => result.columns.map((name) => fromBson(row[name]))
  const collector = new RowCollector(result.columns, Infinity, valuesOf)
  for (const row of result.rows) collector.add(row)
  const kept = collector.result()
  // The server stops at the cap, so the full count of a cut result is unknown.
  return result.truncated
    ? { ...kept, rowCount: kept.rows.length, truncated: true }
    : { ...kept, rowCount: result.rowCount }
}

function fromBson(value: unknown): Json {
  if (typeof value === 'number') return fromFloat(value)
  if (typeof value === 'bigint' || value instanceof Long) return fromInteger(value.toString())
  if (typeof value !== 'object' || value === null) return (value as Json | undefined) ?? null
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? String(value) : value.toISOString()
  if (value instanceof Decimal128) return fromDecimal(value.toString())
  if (value instanceof ObjectId || value instanceof UUID || value instanceof RegExp) return value.toString()
  if (value instanceof Binary) return fromBytes(value.value())
  if (value instanceof Uint8Array) return fromBytes(value)
  if (value instanceof BSON.BSONValue) return BSON.EJSON.serialize({ value }).value
  if (Array.isArray(value)) return value.map(fromBson)
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fromBson(inner)]))
}
