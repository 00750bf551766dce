import type { A_Expr, BoolExpr, BooleanTest, CaseExpr, ColumnRef, FuncCall, Node, TypeCast } from 'libpg-query'
import { QueryError } from '../../../database.js'
import { excerpt, MAX_PATTERN_LENGTH, Refusal, tooLarge } from '../errors.js'
import {
  AGGREGATES,
  ARITHMETIC,
  COMPARISONS,
  type ComparisonOperator,
  type Expression,
  FUNCTIONS,
  type FunctionName,
  NULL,
  type SqlType,
} from '../statement.js'
import { constant, type ParseContext, paramValue, readLiteral, readValue } from './context.js'
import { builtInName, fieldName, namePart, onlyFields, openNode, unsupported } from './tree.js'

/** `readExpression`, bound to the context. */
type Read = (node: Node | undefined) => Expression

const SYNONYMS = new Map([
  ['every', 'bool_and'],
  ['ceiling', 'ceil'],
  ['char_length', 'length'],
  ['character_length', 'length'],
])

const CASTS = new Map<string, SqlType>([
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

export function readExpression(node: Node | undefined, context: ParseContext): Expression {
  const read: Read = (operand) => readExpression(operand, context)
  return context.term((): Expression => {
    if (!node) throw unsupported(node)
    if ('A_Const' in node) return readLiteral(node.A_Const, context)
    if ('ParamRef' in node) return readValue(paramValue(node.ParamRef, context), context)
    if ('ColumnRef' in node) return readField(node.ColumnRef, context)
    if ('A_Expr' in node) return readOperator(node.A_Expr, read, context)
    if ('FuncCall' in node) return readFunctionCall(node.FuncCall, read, context)
    if ('BoolExpr' in node) return readLogic(node.BoolExpr, read)
    if ('BooleanTest' in node) return readBooleanTest(node.BooleanTest, read)
    if ('CaseExpr' in node) return readCase(node.CaseExpr, read)
    if ('TypeCast' in node) return readCast(node.TypeCast, read)
    if ('CoalesceExpr' in node) return call('coalesce', onlyFields(node.CoalesceExpr, 'args').args, read)
    if ('MinMaxExpr' in node) {
      const { op, args } = onlyFields(node.MinMaxExpr, 'op', 'args')
      return call(op === 'IS_GREATEST' ? 'greatest' : 'least', args, read)
    }
    if ('NullTest' in node) {
      const { nulltesttype, arg } = onlyFields(node.NullTest, 'nulltesttype', 'arg')
      return negatedIf(nulltesttype === 'IS_NOT_NULL', { kind: 'is null', args: [read(arg)] })
    }
    const { op = '' } = openNode(node, 'SQLValueFunction', 'op', 'typmod')
    if (op !== 'SVFOP_CURRENT_TIMESTAMP') throw new Refusal(op.replace('SVFOP_', ''))
    return readValue(context.now, context)
  })
}

export function readWhere(node: Node | undefined, context: ParseContext): Expression | undefined {
  return node && readExpression(node, context)
}

/** The last part of a column reference, once whatever comes before it is known to be the collection. */
export function unqualified(node: ColumnRef, context: ParseContext): Node | undefined {
  const { fields = [] } = onlyFields(node, 'fields')
  const path = fields.slice(0, -1).map(namePart)
  if (path.length > 1 || (path.length === 1 && path[0] !== context.qualifier)) {
    throw new Refusal('nested field', `${excerpt(path.join('.'))} is not the collection of this statement`)
  }
  return fields.at(-1)
}

function readField(node: ColumnRef, context: ParseContext): Expression {
  const name = fieldName(namePart(unqualified(node, context)))
  context.fields.add(name)
  return { kind: 'field', name }
}

function call(name: FunctionName, [first, ...rest]: Node[] = [], read: Read): Expression {
  return { kind: 'call', name, args: [read(first), ...rest.map(read)] }
}

function readLogic(node: BoolExpr, read: Read): Expression {
  const { boolop, args = [] } = onlyFields(node, 'boolop', 'args')
  if (boolop === 'NOT_EXPR') return { kind: 'not', args: [read(args[0])] }
  return { kind: boolop === 'AND_EXPR' ? 'and' : 'or', args: args.map(read) }
}

function readBooleanTest(node: BooleanTest, read: Read): Expression {
  const { booltesttype: test = '', arg } = onlyFields(node, 'booltesttype', 'arg')
  const booleanValue = constant('boolean', String(test.endsWith('TRUE')))
  const expected: Expression = test.endsWith('UNKNOWN') ? { kind: 'cast', type: 'boolean', args: [NULL] } : booleanValue
  return negatedIf(test.includes('_NOT_'), { kind: 'not distinct', args: [read(arg), expected] })
}

function readCase(node: CaseExpr, read: Read): Expression {
  const { arg, args = [], defresult } = onlyFields(node, 'arg', 'args', 'defresult')
  const branches = args.flatMap((branch) => {
    const { expr, result } = openNode(branch, 'CaseWhen', 'expr', 'result')
    return [arg ? comparison('=', read(arg), read(expr)) : read(expr), read(result)]
  })
  return { kind: 'case', args: [...branches, defresult ? read(defresult) : NULL] }
}

function readCast(node: TypeCast, read: Read): Expression {
  const { arg, typeName = {} } = onlyFields(node, 'arg', 'typeName')
  const name = builtInName(typeName.names)
  const operand = read(arg)
  const isInstant = operand.kind === 'constant' && ZONELESS.get(name)?.test(operand.text)
  const type = isInstant ? 'timestamp' : CASTS.get(name)
  if (!type) throw new Refusal('cast', `the type ${excerpt(name)} has no equivalent`)
  onlyFields(typeName, 'names', 'typemod')
  return { kind: 'cast', type, args: [operand] }
}

function comparison(operator: ComparisonOperator, left: Expression, right: Expression): Expression {
  return { kind: 'compare', operator, args: [left, right] }
}

function negatedIf(negated: boolean, expression: Expression): Expression {
  return negated ? { kind: 'not', args: [expression] } : expression
}

/** An operator. An operand that is used twice is read twice, so that the limits count what will be translated. */
function readOperator(node: A_Expr, read: Read, context: ParseContext): Expression {
  const { kind = 'AEXPR_OP', name, lexpr, rexpr } = onlyFields(node, 'kind', 'name', 'lexpr', 'rexpr')
  const operator = builtInName(name)
  switch (kind) {
    case 'AEXPR_OP':
      return readSymbol(operator, lexpr && read(lexpr), read(rexpr))
    case 'AEXPR_DISTINCT':
    case 'AEXPR_NOT_DISTINCT':
      return negatedIf(kind === 'AEXPR_DISTINCT', { kind: 'not distinct', args: [read(lexpr), read(rexpr)] })
    case 'AEXPR_NULLIF':
      return { kind: 'call', name: 'nullif', args: [read(lexpr), read(rexpr)] }
    case 'AEXPR_IN':
      return negatedIf(operator === '<>', { kind: 'in', args: [read(lexpr), ...items(rexpr).map(read)] })
    case 'AEXPR_OP_ANY':
    case 'AEXPR_OP_ALL': {
      const list = operator === (kind === 'AEXPR_OP_ANY' ? '=' : '<>') && arrayParam(rexpr, context)
      if (!list) throw new Refusal('ANY or ALL', 'it is not = ANY or <> ALL of an array parameter')
      const left = read(lexpr)
      return negatedIf(operator === '<>', list.length ? { kind: 'in', args: [left, ...list] } : alwaysFalse(left))
    }
    case 'AEXPR_BETWEEN':
    case 'AEXPR_NOT_BETWEEN': {
      const [low, high] = items(rexpr)
      const args = [comparison('>=', read(lexpr), read(low)), comparison('<=', read(lexpr), read(high))]
      return negatedIf(kind === 'AEXPR_NOT_BETWEEN', { kind: 'and', args })
    }
    case 'AEXPR_LIKE':
    case 'AEXPR_ILIKE':
      return negatedIf(operator.startsWith('!'), readLike(read(lexpr), rexpr, kind === 'AEXPR_ILIKE', read))
    default:
      throw new Refusal(kind === 'AEXPR_SIMILAR' ? 'SIMILAR TO' : operator)
  }
}

function readSymbol(operator: string, left: Expression | undefined, right: Expression): Expression {
  if (!left && operator === '-') return { kind: 'call', name: 'negate', args: [right] }
  if (left && operator === '||') return { kind: 'call', name: 'concat', args: [left, right] }
  if (left && Object.hasOwn(COMPARISONS, operator)) return comparison(operator as ComparisonOperator, left, right)
  const arithmetic = ARITHMETIC.find((known) => known === operator)
  if (left && arithmetic) return { kind: 'arithmetic', operator: arithmetic, args: [left, right] }
  throw new Refusal('operator', `${excerpt(operator)} has no equivalent`)
}

function items(list: Node | undefined): Node[] {
  return openNode(list, 'List', 'items').items ?? []
}

function arrayParam(node: Node | undefined, context: ParseContext): Expression[] | undefined {
  const value = node && 'ParamRef' in node ? paramValue(node.ParamRef, context) : undefined
  return Array.isArray(value) ? Array.from(value, (item) => context.term(() => readValue(item, context))) : undefined
}

/** False even for NULL. The operand stays, since an aggregate in it still makes the query a grouped one. */
function alwaysFalse(operand: Expression): Expression {
  return { kind: 'and', args: [constant('boolean', 'false'), { kind: 'is null', args: [operand] }] }
}

function readLike(subject: Expression, node: Node | undefined, ignoreCase: boolean, read: Read): Expression {
  const call = node && 'FuncCall' in node && builtInName(node.FuncCall.funcname) === 'like_escape'
  const parts = call ? (openNode(node, 'FuncCall', 'funcname', 'args', 'funcformat').args ?? []) : [node]
  const [pattern = '', escapeWith = '\\'] = parts.map((part) => patternText(read(part)))
  if (pattern === null || escapeWith === null) return comparison('=', subject, NULL)
  if (pattern.length > MAX_PATTERN_LENGTH) throw tooLarge(MAX_PATTERN_LENGTH, 'characters in a LIKE pattern')
  if ([...escapeWith].length > 1) throw new QueryError('22025', 'invalid escape string')
  return { kind: 'like', pattern, escape: escapeWith, ignoreCase, args: [subject] }
}

/** The text of a pattern such as `'%' || $1 || '%'`. */
function patternText(pattern: Expression): string | null {
  if (pattern === NULL) return null
  if (pattern.kind === 'constant' && pattern.type === 'untyped') return pattern.text
  if (pattern.kind !== 'call' || pattern.name !== 'concat') {
    throw new Refusal('computed LIKE pattern', 'it is not constant text')
  }
  const parts = pattern.args.map(patternText)
  return parts.includes(null) ? null : parts.join('')
}

function readFunctionCall(node: FuncCall, read: Read, context: ParseContext): Expression {
  const call = onlyFields(node, 'funcname', 'args', 'funcformat', 'agg_star', 'agg_distinct', 'agg_filter')
  const written = builtInName(call.funcname)
  const name = SYNONYMS.get(written) ?? written
  const args = (call.args ?? []).map(read)
  const [first, ...rest] = call.agg_star && name === 'count' ? [constant('integer', '1')] : args

  const aggregate = AGGREGATES.find((known) => known === name)
  if (aggregate && first && rest.length === 0) {
    // Each of these aggregates skips NULL, which is all that FILTER needs.
    const input: Expression = call.agg_filter ? { kind: 'case', args: [read(call.agg_filter), first, NULL] } : first
    return { kind: 'aggregate', name: aggregate, distinct: call.agg_distinct === true, args: [input] }
  }
  const isPlain = !call.agg_star && !call.agg_distinct && !call.agg_filter
  if (isPlain && name === 'now' && !first) return readValue(context.now, context)
  const scalar = args.length <= (name === 'round' ? 2 : 1) && FUNCTIONS.find((known) => known === name)
  if (isPlain && first && scalar) return { kind: 'call', name: scalar, args: [first, ...rest] }
  throw new Refusal('function', `this call of ${excerpt(written)} has no equivalent`)
}
