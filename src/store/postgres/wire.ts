import type pg from 'pg'
import { Failure } from './errors.js'
import type { Row } from './long-keys.js'
import type { Statement } from './statement.js'

/**
 * Sends a statement without waiting for the answers to earlier ones. Those sent in one turn of the event loop leave
 * in one write.
 */
export function send(client: pg.PoolClient, { text, name }: Statement, values: unknown[]): Promise<Row[]> {
  const { stream } = client.connection
  if (!stream.writableCorked) {
    stream.cork()
    process.nextTick(() => stream.uncork())
  }
  return new Promise((resolve, reject) => {
    client.query({ text, name, values }, (error, result) => (error ? reject(new Failure(error)) : resolve(result.rows)))
  })
}
