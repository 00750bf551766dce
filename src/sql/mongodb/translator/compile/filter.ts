import { type Document, Double } from 'mongodb'
import { COMPARISONS, type ComparisonOperator, type Expression, type SqlType } from '../statement.js'
import { type Code, joinByHalves, same, when } from './code.js'
import { compile } from './expression.js'
import { prefixOf } from './logic.js'
import { BSON_TYPES, type InferredSchema } from './schema.js'
import { coerce, commonType, isNumberType, literal } from './value.js'

// An index cannot serve `$expr`. So a filter has two parts: bounds that an index can serve, which may let too much
// through, and the exact condition.

const MIRRORED = { '=': '=', '<>': '<>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const
const NUMBERS = ['int', 'long', 'double', 'decimal']
/** Asking for arrays would widen every index scan to the whole index. */
const SCALARS = [...NUMBERS, 'string', 'bool', 'date', 'objectId', 'object', 'binData']

/** The filter for the documents on which a condition is true. */
export function compileFilter(where: Expression | undefined, schema: InferredSchema): Document {
  if (!where) return {}
  const exact = { $expr: compileCondition(where, schema) }
  return { $and: [...boundsOf(where, schema), exact] }
}

/** Whether a field has a value in every document on which the condition is true. */
export function rulesOutNull(where: Expression | undefined, field: string): boolean {
  const isField = (operand: Expression): boolean => operand.kind === 'field' && operand.name === field
  if (where?.kind === 'and') return where.args.some((part) => rulesOutNull(part, field))
  if (where?.kind === 'not') return where.args[0].kind === 'is null' && isField(where.args[0].args[0])
  if (where?.kind === 'in' || where?.kind === 'like') return isField(where.args[0])
  return where?.kind === 'compare' && where.args.some(isField)
}

/** Filters that an index can serve. Every document that meets the condition passes them. */
function boundsOf(condition: Expression, schema: InferredSchema): Document[] {
  if (condition.kind === 'and') return condition.args.flatMap((part) => boundsOf(part, schema))
  if (condition.kind === 'or') {
    const branches = condition.args.map((part) => boundsOf(part, schema))
    return branches.every((bounds) => bounds.length > 0) ? [{ $or: branches.map(($and) => ({ $and })) }] : []
  }
  if (condition.kind === 'field') return fieldBounds(condition.name, 'boolean', [{ $eq: true }])
  const [subject, ...others] = 'args' in condition ? condition.args : []
  if (condition.kind === 'compare' && subject?.kind !== 'field' && others[0]?.kind === 'field') {
    return valueBounds(others[0].name, MIRRORED[condition.operator], [condition.args[0]], schema)
  }
  if (subject?.kind !== 'field') return []
  if (condition.kind === 'compare') return valueBounds(subject.name, condition.operator, others, schema)
  if (condition.kind === 'in') return valueBounds(subject.name, '=', others, schema)
  if (condition.kind === 'is null') return [{ [subject.name]: { $eq: null } }]
  const prefix = condition.kind === 'like' && prefixOf(condition)
  return prefix ? fieldBounds(subject.name, 'text', [{ $regex: prefix }]) : []
}

function valueBounds(
  field: string,
  operator: ComparisonOperator,
  operands: Expression[],
  schema: InferredSchema,
): Document[] {
  const values = operands.map((operand) => compile(operand, { schema })).filter(({ type }) => type !== 'null')
  const type = schema.typeOf(field)
  if (operator === '<>' || type === 'null' || values.some(({ text }) => text === undefined)) return []
  const common = commonType([{ type, code: null }, ...values])
  const candidates = values.flatMap(({ text = '' }) => bsonValuesOf(text, common))
  const tests =
    operator === '=' ? [{ $in: candidates }] : candidates.map((value) => ({ [COMPARISONS[operator]]: value }))
  return fieldBounds(field, type, tests)
}

/** A field that looks whole may hold doubles, and MongoDB tells the decimal 0.1 from the double 0.1. */
function bsonValuesOf(text: string, type: SqlType): unknown[] {
  const value = literal(text, type)
  return isNumberType(type) && !Number.isSafeInteger(Number(text)) ? [value, new Double(Number(text))] : [value]
}

/** Values of other types pass too, so that the exact condition refuses them. Otherwise they would be skipped. */
function fieldBounds(field: string, type: SqlType, tests: Document[]): Document[] {
  const own = isNumberType(type) ? NUMBERS : BSON_TYPES[type]
  const otherTypes = [
    { $type: SCALARS.filter((each) => !own.includes(each)) },
    ...(isNumberType(type) ? [{ $eq: Number.NaN }] : []),
  ]
  return [{ $or: [...tests, ...otherTypes].map((test) => ({ [field]: test })) }]
}

// A filter runs on every document, and need not tell NULL from false. So its commonest forms compile to less code.

/** Code that is true just where the condition is, and false or null elsewhere. */
function compileCondition(condition: Expression, schema: InferredSchema): Code {
  if (condition.kind === 'and') {
    const parts = condition.args.map((part) => compileCondition(part, schema))
    // `$and` does not promise to evaluate its operands in order.
    return joinByHalves(parts, (first, second) => when(first, second, false))
  }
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
