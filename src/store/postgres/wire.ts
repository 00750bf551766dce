import type { Socket } from 'node:net'
import type pg from 'pg'
import { Failure } from './errors.js'
import type { Row } from './long-keys.js'
import type { Statement } from './statement.js'

/**
 * A plan that was made for an empty table scans a whole scope, and PostgreSQL would keep it until the table is next
 * analysed: a minute later at best, and never during an import. Planning again this seldom costs next to nothing.
 */
const PLAN_LIFETIME = 2000
const statementsSent = new WeakMap<pg.PoolClient, number>()

export function socketOf(client: pg.Client | pg.PoolClient): Socket {
  return client.connection.stream as Socket
}

/**
 * Sends a statement without waiting for the answers to earlier ones. Those sent in one turn of the event loop leave
 * in one write.
 */
export function send(client: pg.PoolClient, { text, name }: Statement, values: unknown[]): Promise<Row[]> {
  const socket = socketOf(client)
  if (!socket.writableCorked) {
    socket.cork()
    process.nextTick(() => socket.uncork())
  }
  const sent = (statementsSent.get(client) ?? 0) + 1
  statementsSent.set(client, sent)
  if (sent % PLAN_LIFETIME === 0) client.query('discard plans', () => {})
  return new Promise((resolve, reject) => {
    client.query({ text, name, values }, (error, result) => (error ? reject(new Failure(error)) : resolve(result.rows)))
  })
}
