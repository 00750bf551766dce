import type { Document } from 'mongodb'
import { QueryError } from '../../../database.js'
import { excerpt, Refusal } from '../errors.js'
import { type Expression, expressionKey, type Ordering, type Select } from '../statement.js'
import { type Code, same } from './code.js'
import { compile, compileAsStored } from './expression.js'
import { compileFilter, rulesOutNull } from './filter.js'
import { compileGrouping } from './grouping.js'
import type { InferredSchema } from './schema.js'

/** Where a result holds the whole document, for `*`. */
export const WHOLE_DOCUMENT = 'all'

/** Where a result holds a column. Users' aliases never reach the server. */
export const columnKey = (index: number): string => `c${index}`

/** The pipeline for a SELECT, which gives at most `maxRows` results. */
export function compileSelect(select: Select, schema: InferredSchema, maxRows: number): Document[] {
  checkColumns(select, schema)
  const { columns, everyField, distinct, orderBy, offset } = select
  const filter = compileFilter(select.where, schema)
  const { stages: grouping, env } = compileGrouping(select, schema)
  const sortsStored = grouping.length === 0 && !distinct && orderBy.every((key) => sortsAlike(key, select))
  const keys = orderBy.map(({ value }) => compile(value, env).code)

  const output = (value: Expression): Code => (distinct ? compile(value, env).code : compileAsStored(value, env))
  const row = Object.fromEntries([
    ...(everyField ? [[WHOLE_DOCUMENT, '$$ROOT']] : []),
    ...columns.map(({ value }, index) => [columnKey(index), output(value)]),
    ...(sortsStored ? [] : keys.map((code, index) => [`k${index}`, code])),
  ])
  const limit = Math.min(select.limit ?? maxRows, maxRows, Number.MAX_SAFE_INTEGER)
  return [
    { $match: filter },
    ...grouping,
    ...(sortsStored ? sortStored(orderBy, keys) : []),
    // With `*`, `_id` already makes every row distinct.
    ...(distinct && !everyField ? [{ $group: { _id: row } }, { $replaceWith: '$_id' }] : [{ $replaceWith: row }]),
    ...(sortsStored ? [] : sortComputed(orderBy)),
    ...(offset ? [{ $skip: offset }] : []),
    limit > 0 ? { $limit: limit } : { $match: { $expr: false } },
  ]
}

function checkColumns({ columns, everyField, distinct, orderBy }: Select, schema: InferredSchema): void {
  const selected = new Set(columns.map(({ value }) => expressionKey(value)))
  const isSelected = ({ value }: Ordering): boolean =>
    selected.has(expressionKey(value)) || (everyField && value.kind === 'field')
  if (distinct && !orderBy.every(isSelected)) {
    throw new QueryError('42P10', 'for SELECT DISTINCT, ORDER BY expressions must appear in select list')
  }
  const stored = new Set(everyField ? schema.fields : [])
  const clash = columns.find(
    ({ name, value }) => stored.has(name) && expressionKey(value) !== expressionKey({ kind: 'field', name }),
  )
  if (clash) throw new Refusal('duplicate column name', `* also has a column named ${excerpt(clash.name)}`)
}

/** MongoDB puts NULL lowest. Where that is what was asked, or there is none, it can sort by an index. */
function sortsAlike({ value, descending, nullsFirst }: Ordering, { where }: Select): boolean {
  return (
    value.kind === 'field' && (nullsFirst !== descending || value.name === '_id' || rulesOutNull(where, value.name))
  )
}

function sortStored(orderBy: Ordering[], keys: Code[]): Document[] {
  if (orderBy.length === 0) return []
  // A Map, since an object would move a field named "2" to the front.
  const order = new Map<string, number>()
  for (const { value, descending } of orderBy) {
    if (value.kind === 'field' && !order.has(value.name)) order.set(value.name, descending ? -1 : 1)
  }
  // Always true: it is there to read each key, which checks its type.
  return [{ $match: { $expr: { $isArray: [keys] } } }, { $sort: order }]
}

function sortComputed(orderBy: Ordering[]): Document[] {
  if (orderBy.length === 0) return []
  const nulls = orderBy.map((_, index) => [`n${index}`, same(`$k${index}`, null)])
  const order = orderBy.flatMap(({ descending, nullsFirst }, index) => [
    [`n${index}`, nullsFirst ? -1 : 1],
    [`k${index}`, descending ? -1 : 1],
  ])
  return [{ $set: Object.fromEntries(nulls) }, { $sort: Object.fromEntries(order) }]
}
