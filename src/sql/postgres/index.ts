import pg from 'pg'
import {
  type Ask,
  CATALOGUE_TIMEOUT_MS,
  CODES,
  type Database,
  GRACE_MS,
  QueryError,
  readOnlyError,
  type Statement,
  withDoubt,
} from '../database.js'
import type { Rows } from '../rows.js'
import { Overdue, watchForLocks, within } from '../timeouts.js'
import { refusePointless, verbOf } from '../verb.js'
import { otherDefinitions, stateOf, tablesOf } from './catalog.js'
import { Connections } from './connections.js'
import { failureOf } from './errors.js'
import { exchange, type Mode, mayLiftReadOnly, scriptOf, settingsOf } from './statement.js'

/** The statement cannot run in a transaction block, or is a procedure that commits. */
const NEEDS_NO_TRANSACTION = ['25001', '2D000']
/** Sets `deadlock_timeout` to what it is, which only a role that may set it can do. */
const TRY_DEADLOCK_TIMEOUT = `SELECT setting, pg_catalog.set_config(name, setting, true)
  FROM pg_catalog.pg_settings WHERE name = 'deadlock_timeout'`

/** PostgreSQL, through `pg`. A statement costs one round trip. */
export function openPostgres(url: string, write: boolean): Database {
  const connections = new Connections(url)
  const runner = new Runner(connections)
  const ask: Ask = async <T>(sql: string, ...params: unknown[]) => {
    const { rows } = await runner.run({ sql, params, timeoutMs: CATALOGUE_TIMEOUT_MS, maxRows: Infinity }, 'read')
    return rows as T[]
  }
  return {
    name: connections.name,
    user: connections.user,
    dialect: 'PostgreSQL',
    async run(statement) {
      refusePointless(verbOf(statement.sql, 'postgres'))
      if (!write && mayLiftReadOnly(statement.sql)) throw readOnlyError()
      return runner.run(statement, write ? 'write' : 'read').catch((error: QueryError) => {
        if (!NEEDS_NO_TRANSACTION.includes(error.code)) throw error
        if (!write) throw readOnlyError()
        return runner.run(statement, 'bare')
      })
    },
    stateOf: (table) => stateOf(ask, table),
    otherDefinitions: () => otherDefinitions(ask),
    tables: () => tablesOf(ask),
    close: () => connections.close(),
  }
}

class Runner {
  private deadlockTimeout: { ms?: number } | undefined

  constructor(private readonly connections: Connections) {}

  async run(statement: Statement, mode: Mode): Promise<Rows> {
    const { connections } = this
    const { timeoutMs } = statement
    const write = mode !== 'read'
    const client = await connections.acquire()
    const started = performance.now()
    const watch = watchForLocks(timeoutMs, () => connections.isBlocked(client))
    try {
      const rows = await within(timeoutMs + GRACE_MS, this.send(client, statement, mode))
      void connections.release(client, false)
      return rows
    } catch (error) {
      const wasWaiting = watch.wasWaiting()
      if (error instanceof Overdue) {
        const wasRunning = await connections.terminate(client)
        client.release(true)
        const message = `The server had not answered ${GRACE_MS} ms after the timeout, so the connection was ended.`
        const code = wasWaiting ? CODES.lock : CODES.timeout
        // Silence alone may be the network's fault, and must not become a rule about the statement.
        throw new QueryError(wasRunning ? code : CODES.connectionLost, withDoubt(message, write))
      }
      const failure = failureOf(error, { ranOutOfTime: performance.now() - started >= timeoutMs, wasWaiting, write })
      await connections.release(client, true)
      throw failure
    } finally {
      watch.stop()
    }
  }

  private async send(client: pg.PoolClient, statement: Statement, mode: Mode): Promise<Rows> {
    this.deadlockTimeout ??= await settableDeadlockTimeout(client)
    const settings = settingsOf(statement.timeoutMs, mode, this.deadlockTimeout.ms)
    if (mode === 'bare') await client.query(settings)
    const { rows, afterword: transactionId } = await exchange(client, scriptOf(statement, mode, settings))
    if (transactionId !== null) throw readOnlyError()
    return rows
  }
}

async function settableDeadlockTimeout(client: pg.PoolClient): Promise<{ ms?: number }> {
  try {
    const { rows } = await client.query<{ setting: string }>(TRY_DEADLOCK_TIMEOUT)
    return { ms: Number(rows[0]?.setting) }
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.severity !== 'FATAL') return {}
    throw error
  }
}
