import type { Aggregate, Type } from '../statement.js'
import { arithmetic, checked } from './arithmetic.js'
import { type Code, same, when } from './code.js'
import { compile, compileAsStored } from './expression.js'
import type { Schema } from './schema.js'
import { coerce, mismatch, requireNumber, resolved, type Value } from './value.js'

/** Adds an accumulator to the `$group` stage, and gives the path at which its result will be. */
export type Accumulate = (accumulator: Code) => string

/** An aggregate, read from its accumulators. Over no rows they are missing, and it is NULL or a count of 0. */
export function compileAggregate(aggregate: Aggregate, schema: Schema, accumulate: Accumulate): Value {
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
  const count: Value = { type: 'bigint', code: values ? { $size: values } : countOf(code, accumulate) }
  if (name === 'count') return count
  const total = values ? { $sum: values } : accumulate({ $sum: code })
  // MongoDB's sum of nothing is 0.
  const sum: Value = { type, code: when(same(count.code, 0), null, checked(total, type)) }
  if (name === 'sum') return sum
  return arithmetic('/', type === 'bigint' ? { type: 'numeric', code: coerce(sum, 'numeric') } : sum, count)
}

function countOf(code: Code, accumulate: Accumulate): Code {
  return { $ifNull: [accumulate({ $sum: when(same(code, null), 0, 1) }), 0] }
}

/** PostgreSQL adds whole numbers up in the next wider type. */
function sumType(type: Type, name: string): Type {
  requireNumber(type, name)
  if (type === 'bigint') return 'numeric'
  return type === 'integer' ? 'bigint' : type
}
