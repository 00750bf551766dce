import type { BoolExpr, BooleanTest, CaseExpr, ColumnRef, Node, TypeCast } from 'libpg-query'
import { quoted, Refusal, SqlError } from '../errors.js'
import { type Expression, type FunctionName, NULL, type Type } from '../statement.js'
import { readCall } from './calls.js'
import { constant, paramValue, readLiteral, readValue } from './constants.js'
import type { Context } from './context.js'
import { compare, negatedIf, readOperator } from './operators.js'
import { builtInName, fieldName, only, open, unknown, word } from './tree.js'

/** Reads an operand. It is handed to the readers of operators and calls, so that imports point one way. */
export type Read = (node: Node | undefined) => Expression

const CASTS = new Map<string, Type>([
  ['bool', 'boolean'],
  ['text', 'text'],
  ['varchar', 'text'],
  ['int4', 'integer'],
  ['int8', 'bigint'],
  ['numeric', 'numeric'],
  ['float8', 'double'],
  ['timestamptz', 'timestamp'],
])

/** Literals of these types are instants in UTC, as long as they have no part that the type would drop. */
const ZONELESS = new Map([
  ['date', /^\d{4}-\d\d-\d\d$/],
  ['timestamp', /^\d{4}-\d\d-\d\d([ T][\d:.]+)?$/],
])

/** One expression of the parse tree. */
export function readExpression(node: Node | undefined, context: Context): Expression {
  const read: Read = (operand) => readExpression(operand, context)
  return context.term((): Expression => {
    if (!node) throw unknown(node)
    if ('A_Const' in node) return readLiteral(node.A_Const, context)
    if ('ParamRef' in node) return readValue(paramValue(node.ParamRef, context), context)
    if ('ColumnRef' in node) return readField(node.ColumnRef, context)
    if ('A_Expr' in node) return readOperator(node.A_Expr, read, context)
    if ('FuncCall' in node) return readCall(node.FuncCall, read, context)
    if ('BoolExpr' in node) return readLogic(node.BoolExpr, read)
    if ('BooleanTest' in node) return readBooleanTest(node.BooleanTest, read)
    if ('CaseExpr' in node) return readCase(node.CaseExpr, read)
    if ('TypeCast' in node) return readCast(node.TypeCast, read)
    if ('CoalesceExpr' in node) return call('coalesce', only(node.CoalesceExpr, 'args').args, read)
    if ('MinMaxExpr' in node) {
      const { op, args } = only(node.MinMaxExpr, 'op', 'args')
      return call(op === 'IS_GREATEST' ? 'greatest' : 'least', args, read)
    }
    if ('NullTest' in node) {
      const { nulltesttype, arg } = only(node.NullTest, 'nulltesttype', 'arg')
      return negatedIf(nulltesttype === 'IS_NOT_NULL', { kind: 'is null', args: [read(arg)] })
    }
    const { op = '' } = open(node, 'SQLValueFunction', 'op', 'typmod')
    if (op !== 'SVFOP_CURRENT_TIMESTAMP') throw new Refusal(op.replace('SVFOP_', ''))
    return readValue(context.now, context)
  })
}

/** The last part of a column reference, once whatever comes before it is known to be the collection. */
export function unqualified(node: ColumnRef, context: Context): Node | undefined {
  const { fields = [] } = only(node, 'fields')
  const path = fields.slice(0, -1).map(word)
  if (path.length > 1 || (path.length === 1 && path[0] !== context.qualifier)) {
    throw new Refusal('nested field', `${quoted(path.join('.'))} is not the collection of this statement`)
  }
  return fields.at(-1)
}

function readField(node: ColumnRef, context: Context): Expression {
  const name = fieldName(word(unqualified(node, context)))
  context.fields.add(name)
  return { kind: 'field', name }
}

function call(name: FunctionName, [first, ...rest]: Node[] = [], read: Read): Expression {
  return { kind: 'call', name, args: [read(first), ...rest.map(read)] }
}

function readLogic(node: BoolExpr, read: Read): Expression {
  const { boolop, args = [] } = only(node, 'boolop', 'args')
  if (boolop === 'NOT_EXPR') return { kind: 'not', args: [read(args[0])] }
  return { kind: boolop === 'AND_EXPR' ? 'and' : 'or', args: args.map(read) }
}

function readBooleanTest(node: BooleanTest, read: Read): Expression {
  const { booltesttype: test = '', arg } = only(node, 'booltesttype', 'arg')
  const truth = constant('boolean', String(test.endsWith('TRUE')))
  const expected: Expression = test.endsWith('UNKNOWN') ? { kind: 'cast', type: 'boolean', args: [NULL] } : truth
  return negatedIf(test.includes('_NOT_'), { kind: 'not distinct', args: [read(arg), expected] })
}

function readCase(node: CaseExpr, read: Read): Expression {
  const { arg, args = [], defresult } = only(node, 'arg', 'args', 'defresult')
  const branches = args.flatMap((branch) => {
    const { expr, result } = open(branch, 'CaseWhen', 'expr', 'result')
    return [arg ? compare('=', read(arg), read(expr)) : read(expr), read(result)]
  })
  return { kind: 'case', args: [...branches, defresult ? read(defresult) : NULL] }
}

function readCast(node: TypeCast, read: Read): Expression {
  const { arg, typeName = {} } = only(node, 'arg', 'typeName')
  const name = builtInName(typeName.names)
  const operand = read(arg)
  const isInstant = operand.kind === 'constant' && ZONELESS.get(name)?.test(operand.text)
  const type = isInstant ? 'timestamp' : CASTS.get(name)
  if (!type) throw new Refusal('cast', `the type ${quoted(name)} has no equivalent`)
  only(typeName, 'names', 'typemod')
  return { kind: 'cast', type, args: [operand] }
}

/** The condition of a WHERE clause, if there is one. */
export function readWhere(node: Node | undefined, context: Context): Expression | undefined {
  return node && readExpression(node, context)
}

/** A value of LIMIT or OFFSET. NULL means that there is none. */
export function readCount(node: Node | undefined, clause: 'LIMIT' | 'OFFSET', context: Context): number | undefined {
  const count = node ? readExpression(node, context) : NULL
  if (count === NULL) return undefined
  if (count.kind !== 'constant' || !/^-?\d{1,19}$/.test(count.text)) {
    throw new Refusal(`computed ${clause}`, 'it is not a whole number')
  }
  if (Number(count.text) >= 0) return Math.min(Number(count.text), Number.MAX_SAFE_INTEGER)
  throw new SqlError(clause === 'LIMIT' ? '2201W' : '2201X', `${clause} must not be negative`)
}
