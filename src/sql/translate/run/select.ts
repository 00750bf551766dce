import type { Document } from 'mongodb'
import type { Schema } from '../compile/schema.js'
import { columnKey, compileSelect, WHOLE_DOCUMENT } from '../compile/select.js'
import { type Expression, type Select, termsOf } from '../statement.js'
import { comparing, type Job, type Outcome, shallow } from './job.js'
import { plain } from './plain.js'

/** Runs a SELECT. It asks for one row more than `maxRows`, to learn whether any were cut. */
export async function runSelect(job: Job, select: Select, schema: Schema, maxRows: number): Promise<Outcome> {
  const pipeline = shallow(compileSelect(select, schema, maxRows + 1))
  const options = { ...comparing(job), allowDiskUse: true, useBigInt64: true }
  const results = await job.collection.aggregate(pipeline, options).toArray()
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
      ...fields.map((name) => [name, plain(document.get(name))]),
      ...columns.map(({ name, key, rounded }) => [name, plain(result[key], rounded)]),
    ])
  })
  const names = [...new Set([...fields, ...columns.map(({ name }) => name)])]
  return { columns: names, rows, rowCount: rows.length, truncated: results.length > maxRows }
}

/** The columns of `*`, which every row has, as NULL where its document does not. */
function fieldsIn(results: Document[], schema: Schema): string[] {
  return [...new Set([...schema.fields, ...results.flatMap((result) => Object.keys(result[WHOLE_DOCUMENT]))])]
}

function divides(expression: Expression): boolean {
  return termsOf(expression).some(
    (term) =>
      (term.kind === 'arithmetic' && term.operator === '/') || (term.kind === 'aggregate' && term.name === 'avg'),
  )
}
