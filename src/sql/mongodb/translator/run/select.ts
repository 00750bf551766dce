import { Binary, BSON, Decimal128, type Document, Long, ObjectId, UUID } from 'mongodb'
import {
  fromBytes,
  fromFloat,
  fromInteger,
  type Json,
  RowCollector,
  type Rows,
  significantDigits,
} from '../../../rows.js'
import type { InferredSchema } from '../compile/schema.js'
import { columnKey, compileSelect, WHOLE_DOCUMENT } from '../compile/select.js'
import { type Expression, type Select, subexpressionsOf } from '../statement.js'
import { checkNesting, type Execution } from './execution.js'
import { compileWithoutGuesses } from './sample.js'

/** Runs a SELECT. It asks for one row more than `maxRows`, to learn whether any were cut. */
export async function runSelect(
  run: Execution,
  select: Select,
  schema: InferredSchema,
  maxRows: number,
): Promise<Rows> {
  const pipeline = await compileWithoutGuesses(run, schema, () =>
    checkNesting(compileSelect(select, schema, maxRows + 1)),
  )
  const options = { ...run.options(), allowDiskUse: true, useBigInt64: true }
  const results = await run.collection.aggregate(pipeline, options).toArray()
  const rows = collect(results.slice(0, maxRows), select, schema)
  // The server stops at the cap, so the full count of a cut result is unknown.
  return results.length > maxRows ? { ...rows, rowCount: rows.rows.length, truncated: true } : rows
}

function collect(results: Document[], select: Select, schema: InferredSchema): Rows {
  const readers = new Map<string, (result: Document) => Json>()
  if (select.everyField) {
    // Every row has all the columns of `*`, as NULL where its document lacks one.
    for (const name of new Set([...schema.fields, ...results.flatMap((result) => Object.keys(result[WHOLE_DOCUMENT]))]))
      readers.set(name, ({ [WHOLE_DOCUMENT]: fields }) => (Object.hasOwn(fields, name) ? fromBson(fields[name]) : null))
  }
  for (const [index, { name, value }] of select.columns.entries()) {
    const isRounded = divides(value)
    readers.set(name, (result) => fromBson(result[columnKey(index)], isRounded))
  }
  const convert = (result: Document): Json[] => [...readers.values()].map((read) => read(result))
  const collector = new RowCollector([...readers.keys()], Infinity, convert)
  for (const result of results) collector.add(result)
  return collector.result()
}

function divides(expression: Expression): boolean {
  return subexpressionsOf(expression).some(
    (term) =>
      (term.kind === 'arithmetic' && term.operator === '/') || (term.kind === 'aggregate' && term.name === 'avg'),
  )
}

/** A number that would lose digits is given as text, unless it is `rounded` already, as a quotient is. */
function fromBson(value: unknown, rounded = false): Json {
  if (typeof value === 'number') return fromFloat(value)
  if (typeof value === 'bigint' || value instanceof Decimal128) return numberOf(String(value), rounded)
  if (typeof value !== 'object' || value === null) return (value as Json | undefined) ?? null
  if (value instanceof Long) return fromInteger(value.toString())
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? String(value) : value.toISOString()
  if (value instanceof ObjectId || value instanceof UUID || value instanceof RegExp) return value.toString()
  if (value instanceof Binary) return fromBytes(value.value())
  if (value instanceof Uint8Array) return fromBytes(value)
  if (value instanceof BSON.BSONValue) return BSON.EJSON.serialize({ value }).value
  if (Array.isArray(value)) return value.map((item) => fromBson(item))
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, fromBson(inner)]))
}

function numberOf(text: string, rounded: boolean): number | string {
  // Adding zero turns -0, which a numeric cannot be, into 0.
  const number = Number(text) + 0
  if (!Number.isFinite(number)) return text
  const isQuotient = rounded && Math.abs(number) <= Number.MAX_SAFE_INTEGER
  return isQuotient || significantDigits(String(number)) === significantDigits(text) ? number : text
}
