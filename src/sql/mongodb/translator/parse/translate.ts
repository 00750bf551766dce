import { type DeleteStmt, hasSqlDetails, type InsertStmt, type Node, parse, type UpdateStmt } from 'libpg-query'
import { QueryError } from '../../../database.js'
import { excerpt, MAX_EXPRESSION_DEPTH, MAX_SIGNS, MAX_SQL_LENGTH, Refusal, tooLarge } from '../errors.js'
import { type Delete, fieldsOf, type Insert, type QueryPlan, type Update } from '../statement.js'
import { checkedText, ParseContext } from './context.js'
import { readExpression, readWhere } from './expression.js'
import { readSelect } from './select.js'
import { fieldName, onlyFields, openNode, unsupported } from './tree.js'

/** The parser quotes the rest of the SQL after an open quote, which may be long. */
const MESSAGE_LENGTH = 200
const SIGNS = /[~!@#^&|`?+\-*/%<>=]+/g

/**
 * Reads one SQL statement and binds its parameters, without touching a database.
 * @throws Refusal for a construct that cannot be translated exactly.
 * @throws QueryError for SQL that is wrong in PostgreSQL too; bad syntax has the code 42601.
 */
export async function translate(sql: string, params: readonly unknown[] = []): Promise<QueryPlan> {
  const context = new ParseContext(params)
  const statement = readStatement(await parseOne(sql), context)
  const { collection, qualifier, fields, paramsUsed } = context
  if (paramsUsed < params.length) {
    throw new QueryError('08P01', `${params.length} parameters were given, but the statement takes ${paramsUsed}`)
  }
  return { collection, writes: statement.kind !== 'select', qualifier, fields: [...fields], statement }
}

async function parseOne(sql: string): Promise<Node> {
  if (sql.length > MAX_SQL_LENGTH) throw tooLarge(MAX_SQL_LENGTH, 'characters of SQL')
  if (sql.match(SIGNS)?.some((run) => run.length > MAX_SIGNS)) throw tooLarge(MAX_SIGNS, 'operator signs in a row')
  const { stmts = [] } = checkedText(sql).trim() ? await parse(sql).catch(throwParseError) : {}
  if (stmts.length > 1) throw new QueryError('42601', 'cannot run more than one statement in a call')
  if (!stmts[0]?.stmt) throw new QueryError('42601', 'the statement is empty')
  return stmts[0].stmt
}

function throwParseError(error: unknown): never {
  if (!hasSqlDetails(error)) throw error
  if (/^(stack depth|memory exhausted)/.test(error.message))
    throw tooLarge(MAX_EXPRESSION_DEPTH, 'levels of expression')
  throw new QueryError('42601', error.message.slice(0, MESSAGE_LENGTH).replace(/\s+/g, ' '))
}

function readStatement(node: Node, context: ParseContext): QueryPlan['statement'] {
  if ('SelectStmt' in node) return readSelect(node.SelectStmt, context)
  if ('InsertStmt' in node) return readInsert(node.InsertStmt, context)
  if ('UpdateStmt' in node) return readUpdate(node.UpdateStmt, context)
  if ('DeleteStmt' in node) return readDelete(node.DeleteStmt, context)
  throw unsupported(node)
}

/** An INSERT of listed values into listed fields. */
function readInsert(node: InsertStmt, context: ParseContext): Insert {
  const { relation, cols, selectStmt, override } = onlyFields(node, 'relation', 'cols', 'selectStmt', 'override')
  context.useTable(relation)
  if (override !== 'OVERRIDING_NOT_SET') throw new Refusal('OVERRIDING')
  if (!selectStmt) throw new Refusal('DEFAULT')
  if (!('SelectStmt' in selectStmt && selectStmt.SelectStmt.valuesLists)) throw new Refusal('INSERT ... SELECT')
  if (!cols) throw new Refusal('INSERT without column names', 'the fields of a collection have no order')

  const targets = cols.map((column) => openNode(column, 'ResTarget', 'name'))
  const names = targetNames(targets, context)
  const { valuesLists = [] } = onlyFields(selectStmt.SelectStmt, 'valuesLists', 'limitOption', 'op')
  return { kind: 'insert', rows: valuesLists.map((row) => readRow(row, names, context)) }
}

function readUpdate(node: UpdateStmt, context: ParseContext): Update {
  const { relation, targetList = [], whereClause } = onlyFields(node, 'relation', 'targetList', 'whereClause')
  context.useTable(relation)
  const targets = targetList.map((target) => openNode(target, 'ResTarget', 'name', 'val'))
  const names = targetNames(targets, context)
  if (names.includes('_id')) throw new Refusal('UPDATE of _id', 'a document keeps its _id for life')
  const set = names.map((name, index) => ({ name, value: readExpression(targets[index]?.val, context) }))
  return { kind: 'update', set, where: readWhere(whereClause, context) }
}

function readDelete(node: DeleteStmt, context: ParseContext): Delete {
  const { relation, whereClause } = onlyFields(node, 'relation', 'whereClause')
  context.useTable(relation)
  return { kind: 'delete', where: readWhere(whereClause, context) }
}

function targetNames(targets: { name?: string }[], context: ParseContext): string[] {
  const names = new Set<string>()
  for (const name of targets.map((target) => fieldName(target.name))) {
    if (names.has(name)) throw new QueryError('42701', `column ${excerpt(name)} specified more than once`)
    names.add(name)
    context.fields.add(name)
  }
  return [...names]
}

function readRow(row: Node, names: string[], context: ParseContext): Insert['rows'][number] {
  const { items = [] } = openNode(row, 'List', 'items')
  if (items.length !== names.length) {
    throw new QueryError('42601', `INSERT has ${items.length} expressions for ${names.length} target columns`)
  }
  return names.map((name, index) => {
    const value = readExpression(items[index], context)
    const [field] = fieldsOf(value)
    if (field) throw new QueryError('42703', `column ${excerpt(field)} does not exist`)
    return { name, value }
  })
}
