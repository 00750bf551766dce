import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { connectTo, gatewayTo, PATIENTLY, poolOf, postgresWith } from '../../../test/support/gateway.js'
import { openMemory } from '../../../test/support/memory.js'
import { hasPgBouncer, startPgBouncer } from '../../../test/support/pgbouncer.js'
import { hasPostgres, startPostgres } from '../../../test/support/postgres.js'
import type { Server } from '../../../test/support/server.js'
import { backendInTransaction, IDENTITY } from './backend.js'
import { ConnectionPool } from './connections.js'

const SWALLOWS = 'BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN PERFORM pg_sleep(60); END'
const STATE = `SELECT pg_backend_pid() AS pid, current_setting('work_mem') AS memory,
  current_setting('statement_timeout') AS timeout, to_regclass('scratch') AS "table",
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) AS locks`

describe.skipIf(!hasPostgres || !hasPgBouncer)('behind PgBouncer in transaction mode', () => {
  let server: Server
  let pooler: Server
  beforeAll(async () => {
    server = await startPostgres()
    pooler = await startPgBouncer(server.url)
  })
  afterAll(() => Promise.all([pooler?.stop(), server?.stop()]))

  async function pooled() {
    const database = await postgresWith(server.url, 'CREATE TABLE items (id int)')
    const sleeper = () =>
      database.value("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
    return { ...database, sleeper, url: new URL(new URL(database.url).pathname, pooler.url).href }
  }

  it.for([
    ['in a transaction', `DO $$ ${SWALLOWS} $$`],
    ['outside one', `DO $$ BEGIN COMMIT; ${SWALLOWS}; END $$`],
  ] as const)('the gateway ends an overdue statement %s', async ([, sql]) => {
    const { url, sleeper } = await pooled()
    const gateway = await gatewayTo(url, { write: true })
    expect((await gateway.query(sql, { timeoutMs: 1000 })).verdict).toEqual({ class: 'timeout' })
    await expect.poll(sleeper, PATIENTLY).toBeUndefined()
  })

  it('the gateway sees a wait that began too late for the lock timeout', async () => {
    const { url, exec } = await pooled()
    await exec('SELECT pg_advisory_lock(7)')
    const gateway = await gatewayTo(url, { timeoutMs: 2000 })
    expect((await gateway.query('SELECT pg_sleep(0.6), pg_advisory_xact_lock(7)')).verdict).toEqual({ class: 'lock' })
  })

  it('the gateway spares a backend that has gone on to another client', async () => {
    const { url, sleeper, exec } = await pooled()
    const [first, second] = [await connectTo(url), await connectTo(url)]
    const [[pid, startedAt]] = (await first.query({ text: `SELECT ${IDENTITY}`, rowMode: 'array' })).rows
    const sleeping = second.query('SELECT pg_sleep(60)').catch(({ code }) => code)
    expect(await vi.waitUntil(sleeper, PATIENTLY)).toBe(pid)
    const pool = new ConnectionPool(url)
    expect(await pool.terminate(backendInTransaction(pid, startedAt))).toBe(false)
    await Promise.all([pool.close(), exec(`SELECT pg_cancel_backend(${pid})`)])
    expect(await sleeping).toBe('57014')
  })

  it.for(['a URL', 'a pool'])('the gateway on %s leaves nothing on a backend for its next client', async (kind) => {
    const { url } = await pooled()
    const other = await connectTo(url)
    const { rows } = await other.query(STATE)
    const gateway = await gatewayTo(kind === 'a URL' ? url : poolOf(url), { write: true })
    const verdicts = {
      "SELECT set_config('work_mem', '77MB', false), pg_advisory_lock(1)": true,
      'CREATE TEMPORARY TABLE scratch (id int)': true,
      'SELECT pg_advisory_lock(n), 1 / (2 - n) FROM generate_series(1, 2) n': false,
      'VACUUM items': true,
    }
    for (const [sql, works] of Object.entries(verdicts)) {
      expect((await gateway.query(sql)).error === undefined, sql).toBe(works)
      expect((await other.query(STATE)).rows, sql).toEqual(rows)
    }
  })

  it('a store learns, and holds no lock beyond a transaction', async () => {
    const { url, value } = await pooled()
    const store = `${url}?prepared_statements=false`
    const [here, there] = [await openMemory({ store }), await openMemory({ store })]
    await Promise.all([agent(here).fails('python a.py', NO_PYTHON), agent(there).works('ls')])
    expect(await agent(there).isHeld('python b.py')).toBe(true)
    await Promise.all([here.close(), there.close()])
    const own = '(SELECT oid FROM pg_database WHERE datname = current_database())'
    expect(await value(`SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory' AND database = ${own}`)).toBe(0)
  })
})
