import { hasSqlDetails, type Node, parse } from 'libpg-query'
import { SqlError } from '../errors.js'
import { MAX_DEPTH, MAX_SIGNS, MAX_SQL_LENGTH, tooLarge } from '../limits.js'
import type { Plan, Statement } from '../statement.js'
import { Context, checkedText } from './context.js'
import { readSelect } from './select.js'
import { unknown } from './tree.js'
import { readDelete, readInsert, readUpdate } from './write.js'

/** The parser quotes the rest of the SQL after an open quote, which may be long. */
const MESSAGE_LENGTH = 200
const SIGNS = /[~!@#^&|`?+\-*/%<>=]+/g

/**
 * Reads one SQL statement and binds its parameters, without touching a database.
 * @throws Refusal for a construct that cannot be translated exactly.
 * @throws SqlError for SQL that is wrong in PostgreSQL too; bad syntax has the code 42601.
 */
export async function translate(sql: string, params: readonly unknown[] = []): Promise<Plan> {
  const context = new Context(params)
  const statement = readStatement(await parseOne(sql), context)
  const { collection, qualifier, fields, paramsUsed } = context
  if (paramsUsed < params.length) {
    throw new SqlError('08P01', `${params.length} parameters were given, but the statement takes ${paramsUsed}`)
  }
  return { collection, writes: statement.kind !== 'select', qualifier, fields: [...fields], statement }
}

async function parseOne(sql: string): Promise<Node> {
  if (sql.length > MAX_SQL_LENGTH) throw tooLarge(MAX_SQL_LENGTH, 'characters of SQL')
  if (sql.match(SIGNS)?.some((run) => run.length > MAX_SIGNS)) throw tooLarge(MAX_SIGNS, 'operator signs in a row')
  const { stmts = [] } = checkedText(sql).trim() ? await parse(sql).catch(explain) : {}
  if (stmts.length > 1) throw new SqlError('42601', 'cannot run more than one statement in a call')
  if (!stmts[0]?.stmt) throw new SqlError('42601', 'the statement is empty')
  return stmts[0].stmt
}

function explain(error: unknown): never {
  if (!hasSqlDetails(error)) throw error
  if (/^(stack depth|memory exhausted)/.test(error.message)) throw tooLarge(MAX_DEPTH, 'levels of expression')
  throw new SqlError('42601', error.message.slice(0, MESSAGE_LENGTH).replace(/\s+/g, ' '))
}

function readStatement(node: Node, context: Context): Statement {
  if ('SelectStmt' in node) return readSelect(node.SelectStmt, context)
  if ('InsertStmt' in node) return readInsert(node.InsertStmt, context)
  if ('UpdateStmt' in node) return readUpdate(node.UpdateStmt, context)
  if ('DeleteStmt' in node) return readDelete(node.DeleteStmt, context)
  throw unknown(node)
}
