import type { A_Const, ParamRef } from 'libpg-query'
import { ObjectId } from 'mongodb'
import { Refusal, SqlError } from '../errors.js'
import { type Constant, NULL } from '../statement.js'
import type { Context } from './context.js'
import { only } from './tree.js'

/** The digits of the largest bigint. */
const BIGINT_DIGITS = 19

/** A constant of the given type. */
export function constant(type: Constant['type'], text: string): Constant {
  return { kind: 'constant', type, text }
}

/** A literal in the SQL. The parser leaves out a value that is zero, false or empty. */
export function readLiteral(node: A_Const, context: Context): Constant {
  const { ival, fval, sval, boolval } = only(node, 'ival', 'fval', 'sval', 'boolval', 'isnull')
  if (ival) return number(String(ival.ival ?? 0))
  if (fval) return number(fval.fval ?? '')
  if (sval) return constant('untyped', context.text(sval.sval ?? ''))
  if (boolval) return constant('boolean', String(boolval.boolval ?? false))
  return NULL
}

/** The value that was given for `$n`. */
export function paramValue(node: ParamRef, context: Context): unknown {
  const { number = 0 } = only(node, 'number')
  if (number < 1 || number > context.params.length) throw new SqlError('42P02', `there is no parameter $${number}`)
  context.paramsUsed = Math.max(context.paramsUsed, number)
  return context.params[number - 1]
}

/** A parameter, as the literal that would spell it. No object gets through, so none can become an operator. */
export function readValue(value: unknown, context: Context): Constant {
  if (value === null || value === undefined) return NULL
  if (typeof value === 'string') return constant('untyped', context.text(value))
  if (typeof value === 'boolean') return constant('boolean', String(value))
  if (typeof value === 'bigint' || Number.isFinite(value)) return number(String(value))
  if (value instanceof Date && !Number.isNaN(value.getTime())) return constant('timestamp', value.toISOString())
  if (value instanceof ObjectId) return constant('objectId', value.toHexString())
  throw new Refusal('parameter type', 'it is not text, a finite number, a boolean, a date, an ObjectId or null')
}

function number(text: string): Constant {
  if (!/^-?\d+$/.test(text) || text.length > BIGINT_DIGITS + 1) return constant('numeric', text)
  const fits = (bits: number): boolean => BigInt.asIntN(bits, BigInt(text)) === BigInt(text)
  return constant(fits(32) ? 'integer' : fits(64) ? 'bigint' : 'numeric', text)
}
