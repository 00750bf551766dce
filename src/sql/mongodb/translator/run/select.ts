import { Decimal128, type Document, ObjectId } from 'mongodb'
import { significantDigits } from '../../../rows.js'
import type { InferredSchema } from '../compile/schema.js'
import { columnKey, compileSelect, WHOLE_DOCUMENT } from '../compile/select.js'
import { type Expression, type PlanResult, type Select, subexpressionsOf } from '../statement.js'
import { checkNesting, type Execution } from './execution.js'
import { compileWithoutGuesses } from './sample.js'

/** Runs a SELECT. It asks for one row more than `maxRows`, to learn whether any were cut. */
export async function runSelect(
  run: Execution,
  select: Select,
  schema: InferredSchema,
  maxRows: number,
): Promise<PlanResult> {
  const pipeline = await compileWithoutGuesses(run, schema, () =>
    checkNesting(compileSelect(select, schema, maxRows + 1)),
  )
  const options = { ...run.options(), allowDiskUse: true, useBigInt64: true }
  const results = await run.collection.aggregate(pipeline, options).toArray()
  const kept = results.slice(0, maxRows)
  const fields = select.everyField ? fieldsIn(kept, schema) : []
  const columns = select.columns.map(({ name, value }, index) => ({
    name,
    key: columnKey(index),
    rounded: divides(value),
  }))
  const rows = kept.map((result) => {
    const document = new Map(Object.entries(result[WHOLE_DOCUMENT] ?? {}))
    return Object.fromEntries([
      ...fields.map((name) => [name, toPlainValue(document.get(name))]),
      ...columns.map(({ name, key, rounded }) => [name, toPlainValue(result[key], rounded)]),
    ])
  })
  const names = [...new Set([...fields, ...columns.map(({ name }) => name)])]
  return { columns: names, rows, rowCount: rows.length, truncated: results.length > maxRows }
}

/** The columns of `*`, which every row has, as NULL where its document does not. */
function fieldsIn(results: Document[], schema: InferredSchema): string[] {
  return [...new Set([...schema.fields, ...results.flatMap((result) => Object.keys(result[WHOLE_DOCUMENT]))])]
}

function divides(expression: Expression): boolean {
  return subexpressionsOf(expression).some(
    (term) =>
      (term.kind === 'arithmetic' && term.operator === '/') || (term.kind === 'aggregate' && term.name === 'avg'),
  )
}

/**
 * A BSON value as plain JavaScript. A number that would lose digits is given as text,
 * unless it is `rounded` already, as a quotient is.
 */
function toPlainValue(value: unknown, rounded = false): unknown {
  if (value instanceof ObjectId) return value.toHexString()
  if (typeof value === 'bigint' || value instanceof Decimal128) return numberOf(String(value), rounded)
  if (Array.isArray(value)) return value.map((item) => toPlainValue(item))
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value ?? null
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, toPlainValue(item)]))
}

function numberOf(text: string, rounded: boolean): number | string {
  // Adding zero turns -0, which a numeric cannot be, into 0.
  const number = Number(text) + 0
  if (!Number.isFinite(number)) return text
  const isQuotient = rounded && Math.abs(number) <= Number.MAX_SAFE_INTEGER
  return isQuotient || significantDigits(String(number)) === significantDigits(text) ? number : text
}
