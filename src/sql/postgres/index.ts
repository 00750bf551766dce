import pg from 'pg'
import {
  CODES,
  catalogQuery,
  type Database,
  QueryError,
  readOnlyError,
  type SqlStatement,
  withUnknownEffect,
} from '../database.js'
import type { Rows } from '../rows.js'
import { GRACE_MS, NoAnswerError, watchForLocks, withTimeout } from '../timeouts.js'
import { refuseUnsupportedVerb, verbOf } from '../verb.js'
import { listPostgresTables, loadOtherDefinitions, loadPostgresTableState } from './catalog.js'
import { ConnectionPool } from './connections.js'
import { fromPostgresError } from './errors.js'
import { type Mode, mayLiftReadOnly, send } from './statement.js'

/** The statement cannot run in a transaction block, or is a procedure that commits. */
const NEEDS_NO_TRANSACTION = ['25001', '2D000']
/** Sets `deadlock_timeout` to what it is, which only a role that may set it can do. */
const TRY_DEADLOCK_TIMEOUT = `SELECT setting, pg_catalog.set_config(name, setting, true)
  FROM pg_catalog.pg_settings WHERE name = 'deadlock_timeout'`

/** PostgreSQL, through `pg`. A statement costs one round trip. */
export function postgresDatabase(url: string, write: boolean): Database {
  const pool = new ConnectionPool(url)
  let deadlockTimeout: { ms?: number } | undefined

  async function run(statement: SqlStatement, mode: Mode): Promise<Rows> {
    const { timeoutMs } = statement
    const mayWrite = mode !== 'read'
    const client = await pool.acquire()
    const started = performance.now()
    const watch = watchForLocks(timeoutMs, () => pool.isBlocked(client))
    const exchange = async (): Promise<Rows> => {
      deadlockTimeout ??= await loadDeadlockTimeout(client)
      return send(client, statement, mode, deadlockTimeout.ms)
    }
    try {
      const rows = await withTimeout(timeoutMs + GRACE_MS, exchange())
      void pool.release(client, false)
      return rows
    } catch (error) {
      const wasWaiting = watch.wasWaiting()
      if (error instanceof NoAnswerError) {
        const wasRunning = await pool.terminate(client)
        client.release(true)
        const message = `The server had not answered ${GRACE_MS} ms after the timeout, so the connection was ended.`
        const code = wasWaiting ? CODES.lock : CODES.timeout
        // Unless the statement was seen running, the network may be at fault, so this must not become a rule.
        throw new QueryError(wasRunning ? code : CODES.connectionLost, withUnknownEffect(message, mayWrite))
      }
      const ranOutOfTime = performance.now() - started >= timeoutMs
      await pool.release(client, true)
      throw fromPostgresError(error, { ranOutOfTime, wasWaiting, write: mayWrite })
    } finally {
      watch.stop()
    }
  }

  const query = catalogQuery((statement) => run(statement, 'read'))
  return {
    name: pool.name,
    user: pool.user,
    dialect: 'PostgreSQL',
    async run(statement) {
      refuseUnsupportedVerb(verbOf(statement.sql, 'postgres'))
      if (!write && mayLiftReadOnly(statement.sql)) throw readOnlyError()
      return run(statement, write ? 'write' : 'read').catch((error: QueryError) => {
        if (!NEEDS_NO_TRANSACTION.includes(error.code)) throw error
        if (!write) throw readOnlyError()
        return run(statement, 'bare')
      })
    },
    loadTableState: (table) => loadPostgresTableState(query, table),
    loadOtherDefinitions: () => loadOtherDefinitions(query),
    tables: () => listPostgresTables(query),
    close: () => pool.close(),
  }
}

/** The server's setting, which is missing if the role may not change it. */
async function loadDeadlockTimeout(client: pg.PoolClient): Promise<{ ms?: number }> {
  try {
    const { rows } = await client.query<{ setting: string }>(TRY_DEADLOCK_TIMEOUT)
    return { ms: Number(rows[0]?.setting) }
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.severity !== 'FATAL') return {}
    throw error
  }
}
