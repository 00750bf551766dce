// A filter runs on every document, and need not tell NULL from false. So its commonest forms take a short way.
import type { Expression } from '../statement.js'
import { type Code, same, when } from './code.js'
import { compile } from './expression.js'
import { COMPARISONS } from './logic.js'
import { BSON_TYPES, type Schema } from './schema.js'
import { coerce, commonType } from './value.js'

/** Code that is true just where the condition is, and false or null elsewhere. */
export function compileCondition(condition: Expression, schema: Schema): Code {
  if (condition.kind === 'and') return all(condition.args.map((part) => compileCondition(part, schema)))
  const general = coerce(compile(condition, { schema }), 'boolean')
  if (condition.kind !== 'compare') return general
  const [field, operand] = condition.args
  if (field.kind !== 'field' || operand.kind !== 'constant' || operand.type === 'null') return general
  const [stored, constant] = [compile(field, { schema }), compile(operand, { schema })]
  const type = commonType([stored, constant])
  // A fraction has to be checked for NaN, and a narrower field to be converted.
  if (type !== stored.type || type === 'double' || type === 'numeric') return general
  const path = `$${field.name}`
  const direct = { [COMPARISONS[condition.operator]]: [path, coerce(constant, type)] }
  return when(same({ $type: path }, BSON_TYPES[type][0]), direct, general)
}

/** In order, which `$and` does not promise, and by halves, to stay within MongoDB's limit on nesting. */
function all(codes: Code[]): Code {
  if (codes.length === 1) return codes[0]
  const half = Math.ceil(codes.length / 2)
  return when(all(codes.slice(0, half)), all(codes.slice(half)), false)
}
