import type { Document } from 'mongodb'
import { QueryError } from '../../../database.js'
import { excerpt, Refusal } from '../errors.js'
import {
  type Aggregate,
  type Expression,
  expressionKey,
  type Ordering,
  type Select,
  type SqlType,
  subexpressionsOf,
} from '../statement.js'
import { arithmetic, checkRange } from './arithmetic.js'
import { type Code, same, when } from './code.js'
import { compile, compileAsStored, type Environment } from './expression.js'
import { compileFilter, rulesOutNull } from './filter.js'
import type { InferredSchema } from './schema.js'
import { coerce, mismatch, requireNumber, resolved, type SqlValue } from './value.js'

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

/** The stages that turn documents into groups and apply HAVING, and the scope of what is selected from them. */
function compileGrouping(select: Select, schema: InferredSchema): { stages: Document[]; env: Environment } {
  const { columns, orderBy, groupBy, having } = select
  const expressions = [...columns, ...orderBy].map(({ value }) => value).concat(having ?? [])
  const aggregates = expressions.flatMap(subexpressionsOf).filter((term) => term.kind === 'aggregate')
  if (groupBy.length === 0 && aggregates.length === 0 && !having) return { stages: [], env: { schema } }
  if (select.everyField) throw new Refusal('* with grouping', 'a collection has no fixed list of fields')

  const known = new Map<string, SqlValue>()
  const keys: Record<string, Code> = {}
  for (const [index, { value, alias }] of groupBy.entries()) {
    const key = alias && value.kind === 'field' && !schema.has(value.name) ? alias : value
    const { type, code } = resolved(compile(key, { schema }))
    keys[`k${index}`] = code
    if (key.kind !== 'constant') known.set(expressionKey(key), { type, code: `$_id.k${index}` })
  }

  const accumulators: [string, Code][] = []
  const accumulate = (accumulator: Code): string => {
    const name = `a${accumulators.length}`
    accumulators.push([name, accumulator])
    return `$${name}`
  }
  for (const aggregate of aggregates) {
    if (!known.has(expressionKey(aggregate)))
      known.set(expressionKey(aggregate), compileAggregate(aggregate, schema, accumulate))
  }

  const env: Environment = { schema, lookUp: (expression) => lookUp(expression, known) }
  const stages = [
    { $group: { _id: groupBy.length > 0 ? keys : null, ...Object.fromEntries(accumulators) } },
    ...(groupBy.length > 0 ? [] : ONE_GROUP_EVEN_OF_NOTHING),
    ...(having ? [{ $match: { $expr: coerce(compile(having, env), 'boolean') } }] : []),
  ]
  return { stages, env }
}

/** `$facet` is the one stage that gives a document when it is given none. */
const ONE_GROUP_EVEN_OF_NOTHING = [
  { $facet: { groups: [{ $limit: 1 }] } },
  { $replaceWith: { $ifNull: [{ $first: '$groups' }, {}] } },
]

function lookUp(expression: Expression, known: Map<string, SqlValue>): SqlValue | undefined {
  const value = known.get(expressionKey(expression))
  if (value || expression.kind !== 'field') return value
  const name = excerpt(expression.name)
  // PostgreSQL allows this, as a primary key decides every other column.
  if (known.has(expressionKey({ kind: 'field', name: '_id' })))
    throw new Refusal('ungrouped column', `${name} is not a key`)
  throw new QueryError('42803', `column ${name} must appear in the GROUP BY clause or be used in an aggregate function`)
}

/** Adds an accumulator to the `$group` stage, and gives the path at which its result will be. */
type Accumulate = (accumulator: Code) => string

/** An aggregate, read from its accumulators. Over no rows they are missing, and it is NULL or a count of 0. */
function compileAggregate(aggregate: Aggregate, schema: InferredSchema, accumulate: Accumulate): SqlValue {
  const { name, distinct, args } = aggregate
  if (name === 'count' && !distinct) {
    return { type: 'bigint', code: countOf(compileAsStored(args[0], { schema }), accumulate) }
  }
  const input = resolved(compile(args[0], { schema }))
  if (name !== 'count' && name !== 'sum' && name !== 'avg') {
    const isLogical = name === 'bool_and' || name === 'bool_or'
    if (!isLogical && input.type === 'boolean') throw mismatch('boolean', `${name}()`)
    const type = isLogical ? 'boolean' : input.type
    const operator = name === 'min' || name === 'bool_and' ? '$min' : '$max'
    return { type, code: { $ifNull: [accumulate({ [operator]: coerce(input, type) }), null] } }
  }

  const type = name === 'count' ? input.type : sumType(input.type, name)
  const code = coerce(input, type)
  const values = distinct && { $setDifference: [{ $ifNull: [accumulate({ $addToSet: code }), []] }, [null]] }
  const count: SqlValue = { type: 'bigint', code: values ? { $size: values } : countOf(code, accumulate) }
  if (name === 'count') return count
  const total = values ? { $sum: values } : accumulate({ $sum: code })
  // MongoDB's sum of nothing is 0.
  const sum: SqlValue = { type, code: when(same(count.code, 0), null, checkRange(total, type)) }
  if (name === 'sum') return sum
  return arithmetic('/', type === 'bigint' ? { type: 'numeric', code: coerce(sum, 'numeric') } : sum, count)
}

function countOf(code: Code, accumulate: Accumulate): Code {
  return { $ifNull: [accumulate({ $sum: when(same(code, null), 0, 1) }), 0] }
}

/** PostgreSQL adds whole numbers up in the next wider type. */
function sumType(type: SqlType, name: string): SqlType {
  requireNumber(type, name)
  if (type === 'bigint') return 'numeric'
  return type === 'integer' ? 'bigint' : type
}
