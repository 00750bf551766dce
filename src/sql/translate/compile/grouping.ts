import type { Document } from 'mongodb'
import { quoted, Refusal, SqlError } from '../errors.js'
import { type Expression, keyOf, type Select, termsOf } from '../statement.js'
import { compileAggregate } from './aggregates.js'
import type { Code } from './code.js'
import { compile, type Scope } from './expression.js'
import type { Schema } from './schema.js'
import { coerce, resolved, type Value } from './value.js'

/** The stages that turn documents into groups and apply HAVING, and the scope of what is selected from them. */
export function compileGrouping(select: Select, schema: Schema): { stages: Document[]; scope: Scope } {
  const { columns, orderBy, groupBy, having } = select
  const expressions = [...columns, ...orderBy].map(({ value }) => value).concat(having ?? [])
  const aggregates = expressions.flatMap(termsOf).filter((term) => term.kind === 'aggregate')
  if (groupBy.length === 0 && aggregates.length === 0 && !having) return { stages: [], scope: { schema } }
  if (select.everyField) throw new Refusal('* with grouping', 'a collection has no fixed list of fields')

  const known = new Map<string, Value>()
  const keys: Record<string, Code> = {}
  for (const [index, { value, alias }] of groupBy.entries()) {
    const key = alias && value.kind === 'field' && !schema.has(value.name) ? alias : value
    const { type, code } = resolved(compile(key, { schema }))
    keys[`k${index}`] = code
    if (key.kind !== 'constant') known.set(keyOf(key), { type, code: `$_id.k${index}` })
  }

  const accumulators: [string, Code][] = []
  const accumulate = (accumulator: Code): string => {
    const name = `a${accumulators.length}`
    accumulators.push([name, accumulator])
    return `$${name}`
  }
  for (const aggregate of aggregates) {
    if (!known.has(keyOf(aggregate))) known.set(keyOf(aggregate), compileAggregate(aggregate, schema, accumulate))
  }

  const scope: Scope = { schema, lookUp: (expression) => lookUp(expression, known) }
  const stages = [
    { $group: { _id: groupBy.length > 0 ? keys : null, ...Object.fromEntries(accumulators) } },
    ...(groupBy.length > 0 ? [] : ONE_GROUP_EVEN_OF_NOTHING),
    ...(having ? [{ $match: { $expr: coerce(compile(having, scope), 'boolean') } }] : []),
  ]
  return { stages, scope }
}

/** `$facet` is the one stage that gives a document when it is given none. */
const ONE_GROUP_EVEN_OF_NOTHING = [
  { $facet: { groups: [{ $limit: 1 }] } },
  { $replaceWith: { $ifNull: [{ $first: '$groups' }, {}] } },
]

function lookUp(expression: Expression, known: Map<string, Value>): Value | undefined {
  const value = known.get(keyOf(expression))
  if (value || expression.kind !== 'field') return value
  const name = quoted(expression.name)
  // PostgreSQL allows this, as a primary key decides every other column.
  if (known.has(keyOf({ kind: 'field', name: '_id' }))) throw new Refusal('ungrouped column', `${name} is not a key`)
  throw new SqlError('42803', `column ${name} must appear in the GROUP BY clause or be used in an aggregate function`)
}
