// All access to the parse tree goes through here. A node or a field that the caller does not list is refused, never skipped.
import type { CaseWhen, FuncCall, List, Node, ResTarget, SortBy, SQLValueFunction } from 'libpg-query'
import { excerpt, MAX_NAME_BYTES, Refusal, tooLarge } from '../errors.js'

/** The nodes that are opened by name. Deriving these from `Node`, a union of hundreds, stalls the type checker. */
interface Bodies {
  CaseWhen: CaseWhen
  FuncCall: FuncCall
  List: List
  ResTarget: ResTarget
  SortBy: SortBy
  SQLValueFunction: SQLValueFunction
  String: { sval?: string }
}

/** SQL's words for parts of the tree. A part that is not here is refused under the parser's name for it. */
const CONSTRUCTS: Record<string, string> = {
  JoinExpr: 'JOIN',
  fromClause: 'JOIN',
  usingClause: 'JOIN',
  SubLink: 'subquery',
  RangeSubselect: 'subquery',
  RangeFunction: 'table function',
  RangeTableSample: 'TABLESAMPLE',
  withClause: 'WITH',
  intoClause: 'SELECT INTO',
  valuesLists: 'VALUES',
  lockingClause: 'row lock',
  windowClause: 'window function',
  over: 'window function',
  agg_order: 'ordered aggregate',
  agg_within_group: 'ordered aggregate',
  GroupingSet: 'grouping set',
  GroupingFunc: 'grouping set',
  groupDistinct: 'grouping set',
  useOp: 'ORDER BY USING',
  onConflictClause: 'ON CONFLICT',
  returningClause: 'RETURNING',
  SetToDefault: 'DEFAULT',
  MultiAssignRef: 'row value',
  RowExpr: 'row value',
  A_ArrayExpr: 'array',
  arrayBounds: 'array',
  A_Indirection: 'nested field',
  indirection: 'nested field',
  A_Star: 'whole-row reference',
  CollateClause: 'COLLATE',
  typmods: 'type modifier',
  bsval: 'bit string',
  schemaname: 'schema name',
  catalogname: 'schema name',
  colnames: 'column alias list',
  CreateStmt: 'CREATE TABLE',
  IndexStmt: 'CREATE INDEX',
  ViewStmt: 'CREATE VIEW',
  AlterTableStmt: 'ALTER TABLE',
  DropStmt: 'DROP',
  TruncateStmt: 'TRUNCATE',
  MergeStmt: 'MERGE',
  ExplainStmt: 'EXPLAIN',
  TransactionStmt: 'transaction control',
  VariableSetStmt: 'SET',
  VariableShowStmt: 'SHOW',
}

/** The refusal of a node, or of one of its fields. */
export function unsupported(part: Node | string | undefined): Refusal {
  const name = typeof part === 'string' ? part : (Object.keys(part ?? {})[0] ?? 'empty clause')
  return new Refusal(CONSTRUCTS[name] ?? name)
}

/** The listed fields of a node's body, which must have no others. A listed field is one that the caller honours. */
export function onlyFields<T extends object, K extends keyof T>(body: T, ...known: K[]): Pick<T, K> {
  const other = Object.keys(body).find((key) => !known.includes(key as K) && !/location$|^rexpr_list_/.test(key))
  if (other) throw unsupported(other)
  return body
}

/** The listed fields of a node that must be a `tag`. */
export function openNode<T extends keyof Bodies, K extends keyof Bodies[T]>(
  node: Node | undefined,
  tag: T,
  ...known: K[]
): Pick<Bodies[T], K> {
  if (!node || !(tag in node)) throw unsupported(node)
  return onlyFields((node as unknown as Bodies)[tag], ...known)
}

/** One word of a dotted name. */
export function namePart(node: Node | undefined): string {
  return openNode(node, 'String', 'sval').sval ?? ''
}

/** The name of a function, operator or type, without the schema that the parser puts before built-in ones. */
export function builtInName(parts: Node[] = []): string {
  const words = parts.map(namePart)
  return (words.length === 2 && words[0] === 'pg_catalog' ? words.slice(1) : words).join('.')
}

/** A name that the parser cannot have cut short. */
export function wholeName(name = ''): string {
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) throw tooLarge(MAX_NAME_BYTES, 'bytes in a name')
  return name
}

/** A field's name, which MongoDB and its driver will take as a name and nothing more. */
export function fieldName(name = ''): string {
  if (/[$.]|^(__proto__|_bsontype)$/.test(name)) {
    throw new Refusal('field name', `${excerpt(name)} would not be read as a plain name`)
  }
  return wholeName(name)
}
