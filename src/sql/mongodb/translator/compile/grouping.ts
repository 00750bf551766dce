import type { Document } from 'mongodb'
import { QueryError } from '../../../database.js'
import { excerpt, Refusal } from '../errors.js'
import {
  type Aggregate,
  type Expression,
  expressionKey,
  type Select,
  type SqlType,
  subexpressionsOf,
} from '../statement.js'
import { arithmetic, checkRange } from './arithmetic.js'
import { type Code, same, when } from './code.js'
import { compile, compileAsStored, type Environment } from './expression.js'
import type { InferredSchema } from './schema.js'
import { coerce, mismatch, requireNumber, resolved, type SqlValue } from './value.js'

/** The stages that turn documents into groups and apply HAVING, and the scope of what is selected from them. */
export function compileGrouping(select: Select, schema: InferredSchema): { stages: Document[]; env: Environment } {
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
