import { QueryError } from '../../../database.js'
import type { Expression } from '../statement.js'
import { arithmetic } from './arithmetic.js'
import { type Code, same } from './code.js'
import { APPLY, cast } from './functions.js'
import { andOr, booleanValue, caseWhen, compileComparison, isIn, like, not, notDistinct } from './logic.js'
import type { InferredSchema } from './schema.js'
import { constantValue, fieldValue, type SqlValue, storedField } from './value.js'

/** Where an expression is evaluated: on a document, or on a group of them. */
export interface Environment {
  schema: InferredSchema
  /** For a group: the value of a grouping key or an aggregate. */
  lookUp?(expression: Expression): SqlValue | undefined
}

/** An expression as MongoDB evaluates it. */
export function compile(expression: Expression, env: Environment): SqlValue {
  const value = env.lookUp?.(expression) ?? compileTerm(expression, env)
  if (dependsOnWidth(expression, value)) for (const field of numbersIn(expression)) env.schema.confirmWidth(field)
  return value
}

/** An expression whose type does not matter, so that a field of any type can be selected, counted or tested for NULL. */
export function compileAsStored(expression: Expression, env: Environment): Code {
  return expression.kind === 'field' && !env.lookUp ? storedField(expression.name) : compile(expression, env).code
}

function compileTerm(term: Expression, env: Environment): SqlValue {
  const of = (operand: Expression): SqlValue => compile(operand, env)
  switch (term.kind) {
    case 'constant':
      return constantValue(term)
    case 'field':
      return fieldValue(term.name, env.schema.typeOf(term.name))
    case 'aggregate':
      throw new QueryError('42803', 'aggregate functions are not allowed here')
    case 'and':
    case 'or':
      return andOr(term.kind, term.args.map(of))
    case 'not':
      return not(of(term.args[0]))
    case 'is null':
      return booleanValue(same(compileAsStored(term.args[0], env), null))
    case 'compare':
      return compileComparison(term.operator, of(term.args[0]), of(term.args[1]))
    case 'not distinct':
      return notDistinct(of(term.args[0]), of(term.args[1]))
    case 'in':
      return isIn(of(term.args[0]), term.args.slice(1).map(of))
    case 'like':
      return like(of(term.args[0]), term)
    case 'arithmetic':
      return arithmetic(term.operator, of(term.args[0]), of(term.args[1]))
    case 'cast':
      return cast(of(term.args[0]), term.type)
    case 'call':
      return APPLY[term.name](of(term.args[0]), term.args.slice(1).map(of))
    case 'case':
      return caseWhen(term.args.map(of))
  }
}

/** Drivers store 7.0 as 7, yet `7 / 2` and `7 * 0.1` differ between a field of integers and one of doubles. */
function dependsOnWidth(term: Expression, { type }: SqlValue): boolean {
  return term.kind === 'arithmetic' && type !== 'double' && (term.operator === '/' || type === 'numeric')
}

/** The fields whose types can decide the type of a number. */
function numbersIn(term: Expression): string[] {
  if (term.kind === 'field') return [term.name]
  if (term.kind === 'constant' || term.kind === 'cast' || term.kind === 'is null') return []
  return term.kind === 'aggregate' && term.name === 'count' ? [] : term.args.flatMap(numbersIn)
}
