import type { Node, SelectStmt } from 'libpg-query'
import { QueryError } from '../../../database.js'
import { distinctNames } from '../../../rows.js'
import { excerpt, MAX_SORT_KEYS, Refusal, tooLarge } from '../errors.js'
import {
  type Expression,
  expressionKey,
  fieldsOf,
  type NamedExpression,
  NULL,
  type Ordering,
  type Select,
} from '../statement.js'
import type { ParseContext } from './context.js'
import { readExpression, readWhere, unqualified } from './expression.js'
import { fieldName, namePart, onlyFields, openNode, unsupported } from './tree.js'

/** A selected column, or `*`. Its node is kept so that each reference to it is read, and counted, afresh. */
type Target = (NamedExpression & { node: Node | undefined }) | '*'

const CLAUSES = [
  'op',
  'distinctClause',
  'targetList',
  'fromClause',
  'whereClause',
  'groupClause',
  'havingClause',
  'sortClause',
  'limitOffset',
  'limitCount',
  'limitOption',
] as const

export function readSelect(node: SelectStmt, context: ParseContext): Select {
  if (node.op !== 'SETOP_NONE') throw new Refusal(String(node.op).replace('SETOP_', ''))
  const select = onlyFields(node, ...CLAUSES)
  const { distinctClause, targetList = [], groupClause = [], sortClause = [] } = select
  if (select.limitOption === 'LIMIT_OPTION_WITH_TIES') throw new Refusal('WITH TIES')
  if (distinctClause?.some((key) => Object.keys(key).length > 0)) throw new Refusal('DISTINCT ON')
  if (sortClause.length > MAX_SORT_KEYS) throw tooLarge(MAX_SORT_KEYS, 'keys in ORDER BY')
  readFrom(select.fromClause, context)

  const targets = targetList.map((target) => readTarget(target, context))
  return {
    kind: 'select',
    everyField: targets.includes('*'),
    columns: columnsOf(targets),
    distinct: distinctClause !== undefined,
    where: readWhere(select.whereClause, context),
    groupBy: groupClause.map((key) => readGroupKey(key, targets, context)),
    having: readWhere(select.havingClause, context),
    orderBy: sortClause.map((key) => readOrdering(key, targets, context)),
    offset: readCount(select.limitOffset, 'OFFSET', context),
    limit: readCount(select.limitCount, 'LIMIT', context),
  }
}

function readFrom([table, ...others]: Node[] = [], context: ParseContext): void {
  if (!table) throw new Refusal('SELECT without FROM')
  if (others.length > 0) throw new Refusal('JOIN')
  if (!('RangeVar' in table)) throw unsupported(table)
  context.useTable(table.RangeVar)
}

function readTarget(target: Node, context: ParseContext): Target {
  const { name, val: node } = openNode(target, 'ResTarget', 'name', 'val')
  if (node && 'ColumnRef' in node && 'A_Star' in (unqualified(node.ColumnRef, context) ?? {})) return '*'
  const value = readExpression(node, context)
  return { name: name ?? columnName(node), value, node }
}

/** A row is an object, so `sum(a), sum(b)` become `sum` and `sum_2`, as on the other databases. */
function columnsOf(targets: Target[]): NamedExpression[] {
  if (targets.length === 0) throw new Refusal('empty select list')
  const columns = targets.filter((target) => target !== '*')
  const names = distinctNames(columns.map(({ name }) => name))
  return columns.map(({ name, value }, at) => ({ name: names[at] ?? name, value }))
}

function readOrdering(key: Node, targets: Target[], context: ParseContext): Ordering {
  const { node, sortby_dir, sortby_nulls } = openNode(key, 'SortBy', 'node', 'sortby_dir', 'sortby_nulls')
  const descending = sortby_dir === 'SORTBY_DESC'
  return {
    value: readExpression(byPosition(node, targets, 'ORDER BY') ?? byName(node, targets) ?? node, context),
    descending,
    nullsFirst: sortby_nulls === 'SORTBY_NULLS_DEFAULT' ? descending : sortby_nulls === 'SORTBY_NULLS_FIRST',
  }
}

function readGroupKey(key: Node, targets: Target[], context: ParseContext): { value: Expression; alias?: Expression } {
  const named = byName(key, targets)
  if (!named) return { value: readExpression(byPosition(key, targets, 'GROUP BY') ?? key, context) }
  const value: Expression = { kind: 'field', name: fieldName(columnName(key)) }
  const alias = readExpression(named, context)
  return fieldsOf(alias).includes(value.name) ? { value } : { value, alias }
}

function byName(key: Node | undefined, targets: Target[]): Node | undefined {
  const [name, ...path] = key && 'ColumnRef' in key ? (key.ColumnRef.fields ?? []) : []
  if (!name || path.length > 0) return undefined
  const [first, ...others] = targets
    .filter((target) => target !== '*')
    .filter((target) => target.name === namePart(name))
  if (first && others.some(({ value }) => expressionKey(value) !== expressionKey(first.value))) {
    throw new Refusal('duplicate column name', `two different columns are named ${excerpt(first.name)}`)
  }
  return first?.node
}

function byPosition(key: Node | undefined, targets: Target[], clause: string): Node | undefined {
  if (!key || !('A_Const' in key)) return undefined
  if (!key.A_Const.ival) throw new QueryError('42601', `non-integer constant in ${clause}`)
  const position = key.A_Const.ival.ival ?? 0
  const target = targets[position - 1]
  if (target === '*' || targets.slice(0, position).includes('*')) {
    throw new Refusal('position after *', 'the fields of a collection have no order')
  }
  if (!target) throw new QueryError('42P10', `${clause} position ${position} is not in select list`)
  return target.node
}

/** A value of LIMIT or OFFSET. NULL means that there is none. */
function readCount(node: Node | undefined, clause: 'LIMIT' | 'OFFSET', context: ParseContext): number | undefined {
  const count = node ? readExpression(node, context) : NULL
  if (count === NULL) return undefined
  if (count.kind !== 'constant' || !/^-?\d{1,19}$/.test(count.text)) {
    throw new Refusal(`computed ${clause}`, 'it is not a whole number')
  }
  if (Number(count.text) >= 0) return Math.min(Number(count.text), Number.MAX_SAFE_INTEGER)
  throw new QueryError(clause === 'LIMIT' ? '2201W' : '2201X', `${clause} must not be negative`)
}

/** The name that PostgreSQL gives a column with no alias. */
function columnName(node: Node | undefined): string {
  const fallback = node && 'TypeCast' in node ? namePart(node.TypeCast.typeName?.names?.at(-1)) : undefined
  return ownName(node) ?? fallback ?? (node && 'CaseExpr' in node ? 'case' : '?column?')
}

/** A name that carries through a cast, or through the ELSE of a CASE. */
function ownName(node: Node | undefined): string | undefined {
  if (!node) return undefined
  if ('ColumnRef' in node) return namePart(node.ColumnRef.fields?.at(-1))
  if ('FuncCall' in node) return namePart(node.FuncCall.funcname?.at(-1))
  if ('TypeCast' in node) return ownName(node.TypeCast.arg)
  if ('CaseExpr' in node) return ownName(node.CaseExpr.defresult)
  if ('CoalesceExpr' in node) return 'coalesce'
  if ('MinMaxExpr' in node) return node.MinMaxExpr.op === 'IS_GREATEST' ? 'greatest' : 'least'
  if ('SQLValueFunction' in node) return 'current_timestamp'
  return 'A_Expr' in node && node.A_Expr.kind === 'AEXPR_NULLIF' ? 'nullif' : undefined
}
