import type { A_Const, ParamRef, RangeVar } from 'libpg-query'
import { ObjectId } from 'mongodb'
import { QueryError } from '../../../database.js'
import { excerpt, MAX_EXPRESSION_DEPTH, MAX_TERMS, MAX_TEXT_LENGTH, Refusal, tooLarge } from '../errors.js'
import { type Constant, NULL } from '../statement.js'
import { onlyFields, wholeName } from './tree.js'

/** What reading one statement needs to know, and how much of each limit it has used. */
export class ParseContext {
  collection = ''
  /** The name that may qualify a field: the collection's alias, or else its own name. */
  qualifier = ''
  /** The highest `$n` that was read. */
  paramsUsed = 0
  /** Every field that the statement names. */
  readonly fields = new Set<string>()
  readonly now = new Date()
  #depth = 0
  #terms = 0
  #text = 0

  constructor(readonly params: readonly unknown[]) {}

  useTable(table: RangeVar = {}): void {
    // ONLY and persistence change nothing here, as collections neither inherit nor are temporary.
    const { relname, alias } = onlyFields(table, 'relname', 'alias', 'inh', 'relpersistence')
    this.collection = wholeName(relname)
    this.qualifier = alias ? wholeName(onlyFields(alias, 'aliasname').aliasname) : this.collection
    if (/\$|^system\./.test(this.collection)) {
      throw new Refusal('collection name', `${excerpt(this.collection)} is reserved`)
    }
  }

  /** Counts one term, and reads it one level deeper. */
  term<T>(read: () => T): T {
    if (++this.#terms > MAX_TERMS) throw tooLarge(MAX_TERMS, 'values and operations')
    if (++this.#depth > MAX_EXPRESSION_DEPTH) throw tooLarge(MAX_EXPRESSION_DEPTH, 'levels of expression')
    const result = read()
    this.#depth--
    return result
  }

  /** Counts the text of a constant. */
  text(text: string): string {
    this.#text += text.length
    if (this.#text > MAX_TEXT_LENGTH) throw tooLarge(MAX_TEXT_LENGTH, 'characters of values')
    return checkedText(text)
  }
}

/** Text that survives the trip to UTF-8 and C strings. A NUL would silently end the SQL early. */
export function checkedText(text: string): string {
  if (text.includes('\0') || /\p{Surrogate}/u.test(text)) {
    throw new Refusal('invalid text', 'it holds a NUL or half of a surrogate pair')
  }
  return text
}

/** The digits of the largest bigint. */
const BIGINT_DIGITS = 19

export function constant(type: Constant['type'], text: string): Constant {
  return { kind: 'constant', type, text }
}

/** A literal in the SQL. The parser leaves out a value that is zero, false or empty. */
export function readLiteral(node: A_Const, context: ParseContext): Constant {
  const { ival, fval, sval, boolval } = onlyFields(node, 'ival', 'fval', 'sval', 'boolval', 'isnull')
  if (ival) return number(String(ival.ival ?? 0))
  if (fval) return number(fval.fval ?? '')
  if (sval) return constant('untyped', context.text(sval.sval ?? ''))
  if (boolval) return constant('boolean', String(boolval.boolval ?? false))
  return NULL
}

/** The value that was given for `$n`. */
export function paramValue(node: ParamRef, context: ParseContext): unknown {
  const { number = 0 } = onlyFields(node, 'number')
  if (number < 1 || number > context.params.length) throw new QueryError('42P02', `there is no parameter $${number}`)
  context.paramsUsed = Math.max(context.paramsUsed, number)
  return context.params[number - 1]
}

/** A parameter, as the equivalent literal. No object gets through, so none can become an operator. */
export function readValue(value: unknown, context: ParseContext): Constant {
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
