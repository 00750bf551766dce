import type pg from 'pg'
import {
  type CatalogQuery,
  CODES,
  catalogQuery,
  type Database,
  QueryError,
  readOnlyError,
  type Settings,
  type SqlStatement,
  withUnknownEffect,
} from '../database.js'
import type { PostgresPool } from '../options.js'
import type { Rows } from '../rows.js'
import { GRACE_MS, NoAnswerError, watchForLocks, withTimeout } from '../timeouts.js'
import { refuseUnsupportedVerb, verbOf } from '../verb.js'
import type { Backend } from './backend.js'
import { listPostgresTables, loadOtherDefinitions, loadPostgresTableState } from './catalog.js'
import { ConnectionPool } from './connections.js'
import { fromPostgresError, isServerError } from './errors.js'
import { mayLeaveState, refuseEscape } from './session-state.js'
import { type Mode, mayLiftReadOnly, send } from './statement.js'

/** The statement cannot run in a transaction block, or is a procedure that commits. */
const NEEDS_NO_TRANSACTION = ['25001', '2D000']
/** Sets `deadlock_timeout` to what it is, which only a role that may set it can do. */
const TRY_DEADLOCK_TIMEOUT = `SELECT setting, pg_catalog.set_config(name, setting, true)
  FROM pg_catalog.pg_settings WHERE name = 'deadlock_timeout'`

/** PostgreSQL, through `pg`. A statement costs one round trip. */
export function postgresDatabase(source: string | PostgresPool, write: boolean): Database {
  const pool = new ConnectionPool(source)
  let deadlockTimeout: { ms?: number } | undefined

  async function run(statement: SqlStatement, mode: Mode, isDirty: boolean): Promise<Rows> {
    const { timeoutMs } = statement
    const mayWrite = mode !== 'read'
    const client = await pool.acquire()
    const started = performance.now()
    let backend: Backend | undefined
    const onBackend = (found: Backend): void => {
      backend = found
      pool.noteBackend(client, found)
    }
    const watch = watchForLocks(timeoutMs, () => pool.isBlocked(backend))
    const exchange = async (): Promise<Rows> => {
      deadlockTimeout ??= await loadDeadlockTimeout(client)
      const [isExclusive, resets] = [pool.isExclusive(client), pool.resetsAtOnce(client, isDirty)]
      return send(client, statement, { mode, deadlockMs: deadlockTimeout.ms, isExclusive, resets, onBackend })
    }
    try {
      const rows = await withTimeout(timeoutMs + GRACE_MS, exchange())
      void pool.release(client, { failed: false, isDirty })
      return rows
    } catch (error) {
      const wasWaiting = watch.wasWaiting()
      if (error instanceof NoAnswerError) {
        const wasRunning = await pool.terminate(backend)
        pool.discard(client)
        const message = `The server had not answered ${GRACE_MS} ms after the timeout, so the connection was ended.`
        const code = wasWaiting ? CODES.lock : CODES.timeout
        // Unless the statement was seen running, the network may be at fault, so this must not become a rule.
        throw new QueryError(wasRunning ? code : CODES.connectionLost, withUnknownEffect(message, mayWrite))
      }
      const ranOutOfTime = performance.now() - started >= timeoutMs
      await pool.release(client, { failed: true, isDirty })
      throw fromPostgresError(error, { ranOutOfTime, wasWaiting, write: mayWrite })
    } finally {
      watch.stop()
    }
  }

  const catalog = (settings?: Settings): CatalogQuery =>
    catalogQuery((statement) => run({ ...statement, settings }, 'read', false))
  return {
    name: pool.name,
    user: pool.user,
    dialect: 'PostgreSQL',
    async run(statement) {
      const { sql, settings } = statement
      const verb = verbOf(sql, 'postgres')
      refuseUnsupportedVerb(verb)
      if (settings) refuseEscape(sql, verb)
      if (!write && mayLiftReadOnly(sql)) throw readOnlyError()
      const isDirty = mayLeaveState(sql, verb)
      return run(statement, write ? 'write' : 'read', isDirty).catch((error: QueryError) => {
        // Settings last only for a transaction.
        if (settings || !NEEDS_NO_TRANSACTION.includes(error.code)) throw error
        if (!write) throw readOnlyError()
        return run(statement, 'bare', isDirty)
      })
    },
    loadTableState: (table, { settings }) => loadPostgresTableState(catalog(settings), table),
    loadOtherDefinitions: () => loadOtherDefinitions(catalog()),
    tables: (settings) => listPostgresTables(catalog(settings)),
    close: () => pool.close(),
  }
}

/** The server's setting, which is missing if the role may not change it. */
async function loadDeadlockTimeout(client: pg.PoolClient): Promise<{ ms?: number }> {
  try {
    const { rows } = await client.query<{ setting: string }>(TRY_DEADLOCK_TIMEOUT)
    return { ms: Number(rows[0]?.setting) }
  } catch (error) {
    if (isServerError(error) && error.severity !== 'FATAL') return {}
    throw error
  }
}
