import type { Insert, NamedExpression, SqlType } from '../statement.js'
import { toWhole } from './arithmetic.js'
import { bind, type Code, raise, same, when } from './code.js'
import { compile } from './expression.js'
import { cast } from './functions.js'
import type { InferredSchema } from './schema.js'
import { coerce, commonType, constantValue, isNumberType, isWholeType, type SqlValue } from './value.js'

/** Every decimal of this many digits survives the trip through a double. */
const DOUBLE_DIGITS = 15

/** The value that SET stores in a field. */
export function compileAssignment(column: NamedExpression, schema: InferredSchema): Code {
  const value = compile(column.value, { schema })
  return stored(column, value, targetType(column.name, [value], schema), schema)
}

/** The values that INSERT stores, a row at a time. */
export function compileRows({ rows }: Insert, schema: InferredSchema): Code[][] {
  const compiled = rows.map((row) => row.map((column) => ({ column, value: compile(column.value, { schema }) })))
  const valuesAt = (index: number): SqlValue[] => compiled.flatMap((row) => row[index]?.value ?? [])
  const types = (rows[0] ?? []).map(({ name }, index) => targetType(name, valuesAt(index), schema))
  return compiled.map((row) =>
    row.map(({ column, value }, index) => stored(column, value, types[index] ?? 'null', schema)),
  )
}

/** The field's type. A new field takes that of its values, with a plain fraction as a double, as drivers store it. */
function targetType(field: string, values: SqlValue[], schema: InferredSchema): SqlType {
  if (values.every(({ type }) => type === 'null')) return 'null'
  const own = schema.typeOf(field)
  if (own !== 'null') return own
  const type = commonType(values)
  return type === 'numeric' && values.every((value) => value.type !== 'numeric' || fitsDouble(value)) ? 'double' : type
}

function stored(column: NamedExpression, value: SqlValue, type: SqlType, schema: InferredSchema): Code {
  if (value.type === 'null') return value.code
  if (type === 'text' || (type === 'numeric' && isNumberType(value.type))) return cast(value, type).code
  if (!isWholeType(type)) return coerce(value, type)
  if (value.type === 'untyped') return storedWhole(cast(value, 'bigint'), type)
  if (value.type !== 'numeric' && value.type !== 'double')
    return storedWhole({ ...value, code: coerce(value, 'bigint') }, type)

  // Whole numbers so far do not say that a field is an integer column, so nothing is rounded to fit.
  schema.confirmWidth(column.name)
  if (column.value.kind === 'cast') return value.code
  if (value.text !== undefined) return fitsDouble(value) ? coerce(value, 'double') : value.code
  const whole = bind({ n: value.code }, ({ n }) => when(same(n, { $floor: n }), n, raise('fraction')))
  return storedWhole({ type: 'bigint', code: toWhole(whole, 'long') }, type)
}

/** In the field's own width, unless it needs more. */
function storedWhole({ code, text }: SqlValue, type: SqlType): Code {
  if (type === 'bigint') return { $toLong: code }
  if (text !== undefined) return constantValue({ type, text }).code
  return bind({ n: code }, ({ n }) => ({ $convert: { input: n, to: 'int', onError: n } }))
}

function fitsDouble({ text }: SqlValue): boolean {
  return text !== undefined && (text.replace(/\D/g, '').length <= DOUBLE_DIGITS || String(Number(text)) === text)
}
