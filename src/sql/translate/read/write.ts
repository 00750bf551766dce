import type { DeleteStmt, InsertStmt, Node, UpdateStmt } from 'libpg-query'
import { quoted, Refusal, SqlError } from '../errors.js'
import { type Delete, fieldsOf, type Insert, type Update } from '../statement.js'
import type { Context } from './context.js'
import { readExpression, readWhere } from './expression.js'
import { fieldName, only, open } from './tree.js'

/** An INSERT of listed values into listed fields. */
export function readInsert(node: InsertStmt, context: Context): Insert {
  const { relation, cols, selectStmt, override } = only(node, 'relation', 'cols', 'selectStmt', 'override')
  context.useTable(relation)
  if (override !== 'OVERRIDING_NOT_SET') throw new Refusal('OVERRIDING')
  if (!selectStmt) throw new Refusal('DEFAULT')
  if (!('SelectStmt' in selectStmt && selectStmt.SelectStmt.valuesLists)) throw new Refusal('INSERT ... SELECT')
  if (!cols) throw new Refusal('INSERT without column names', 'the fields of a collection have no order')

  const names = targetNames(
    cols.map((column) => open(column, 'ResTarget', 'name').name),
    context,
  )
  const { valuesLists = [] } = only(selectStmt.SelectStmt, 'valuesLists', 'limitOption', 'op')
  return { kind: 'insert', rows: valuesLists.map((row) => readRow(row, names, context)) }
}

/** An UPDATE of one collection. */
export function readUpdate(node: UpdateStmt, context: Context): Update {
  const { relation, targetList = [], whereClause } = only(node, 'relation', 'targetList', 'whereClause')
  context.useTable(relation)
  const targets = targetList.map((target) => open(target, 'ResTarget', 'name', 'val'))
  const names = targetNames(
    targets.map(({ name }) => name),
    context,
  )
  if (names.includes('_id')) throw new Refusal('UPDATE of _id', 'a document keeps its _id for life')
  const set = names.map((name, index) => ({ name, value: readExpression(targets[index]?.val, context) }))
  return { kind: 'update', set, where: readWhere(whereClause, context) }
}

/** A DELETE from one collection. */
export function readDelete(node: DeleteStmt, context: Context): Delete {
  const { relation, whereClause } = only(node, 'relation', 'whereClause')
  context.useTable(relation)
  return { kind: 'delete', where: readWhere(whereClause, context) }
}

function targetNames(written: (string | undefined)[], context: Context): string[] {
  const names = new Set<string>()
  for (const name of written.map((each) => fieldName(each))) {
    if (names.has(name)) throw new SqlError('42701', `column ${quoted(name)} specified more than once`)
    names.add(name)
    context.fields.add(name)
  }
  return [...names]
}

function readRow(row: Node, names: string[], context: Context): Insert['rows'][number] {
  const { items = [] } = open(row, 'List', 'items')
  if (items.length !== names.length) {
    throw new SqlError('42601', `INSERT has ${items.length} expressions for ${names.length} target columns`)
  }
  return names.map((name, index) => {
    const value = readExpression(items[index], context)
    const [field] = fieldsOf(value)
    if (field) throw new SqlError('42703', `column ${quoted(field)} does not exist`)
    return { name, value }
  })
}
