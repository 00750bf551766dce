import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { type AddressInfo, connect, createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { connectTo, gatewayTo, PATIENTLY, postgresWith } from '../../../test/support/gateway.js'
import { openMemory, scratchStore } from '../../../test/support/memory.js'
import { hasPostgres, startPostgres } from '../../../test/support/postgres.js'
import type { Server } from '../../../test/support/server.js'

const BANK = `CREATE TABLE accounts (id int PRIMARY KEY, balance int CHECK (balance >= 0));
  INSERT INTO accounts VALUES (1, 10), (2, 10);
  CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'accounts stay open'; END $$;
  CREATE TRIGGER stay_open BEFORE DELETE ON accounts FOR EACH ROW EXECUTE FUNCTION refuse()`
const UPDATE = 'UPDATE accounts SET balance = balance + 1 WHERE id = 1'

describe.skipIf(!hasPostgres)('verdicts on PostgreSQL', () => {
  let server: Server
  beforeAll(async () => {
    server = await startPostgres()
  })
  afterAll(() => server?.stop())

  async function bank() {
    const database = await postgresWith(server.url, BANK)
    const gateway = await gatewayTo(database.url, { write: true }, await openMemory())
    const find = (state: string) =>
      database.value(`SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND ${state}`)
    const backend = (state: string) => vi.waitUntil(() => find(state), PATIENTLY)
    return { ...database, gateway, find, backend }
  }

  it('names the class of each error', async () => {
    const { gateway } = await bank()
    const verdicts = {
      'INSERT INTO accounts VALUES (1, 0)': 'constraint',
      'UPDATE accounts SET balance = -1': 'constraint',
      'DELETE FROM accounts': 'trigger',
      'SELECT * FROM acounts': 'missing',
      'SELECT owner FROM accounts': 'missing',
      'SELEC 1': 'usage',
    }
    for (const [sql, verdict] of Object.entries(verdicts))
      expect((await gateway.query(sql)).verdict?.class, sql).toBe(verdict)
    expect((await gateway.query('SELECT pg_sleep(30)', { timeoutMs: 100 })).verdict?.class).toBe('timeout')
    expect((await gateway.query('INSERT INTO accounts VALUES (2, 0)')).error?.message).toMatch(
      /Key \(id\)=\(2\) already exists.*accounts_pkey/s,
    )
  })

  it('calls a wait for a lock a lock, and never holds the statement for it', async () => {
    const { gateway, url } = await bank()
    const other = await connectTo(url)
    await other.query(`BEGIN; ${UPDATE}`)
    for (const _ of [1, 2, 3]) {
      expect(await gateway.query(UPDATE, { timeoutMs: 500 })).toMatchObject({
        verdict: { class: 'lock' },
        advice: { action: 'note' },
      })
    }
    await other.query('COMMIT')
    expect(await gateway.query(UPDATE)).toMatchObject({ rowCount: 1, advice: { action: 'pass' } })
  })

  it('sees a wait that began too late for the lock timeout', async () => {
    const { gateway, exec } = await bank()
    await exec('SELECT pg_advisory_lock(7)')
    const { error } = await gateway.query('SELECT pg_sleep(0.6), pg_advisory_xact_lock(7)', { timeoutMs: 2000 })
    expect(error).toEqual({ code: '55P03', message: expect.stringContaining('waiting for another transaction') })
  })

  it("takes someone else's cancel for no outcome", async () => {
    const { gateway, backend, exec } = await bank()
    const answer = gateway.query('SELECT pg_sleep(60)', { timeoutMs: 60_000 })
    await exec(`SELECT pg_cancel_backend(${await backend("wait_event = 'PgSleep'")})`)
    expect(await answer).toMatchObject({ verdict: { class: 'declined' }, advice: { action: 'pass' } })
  })

  it('names a real deadlock, and lets the same statement run again', async () => {
    const { gateway, url, backend } = await bank()
    const both = 'UPDATE accounts SET balance = 0 WHERE id IN (SELECT id FROM accounts ORDER BY id FOR UPDATE)'
    const contender = await connectTo(url)
    for (const session of ['first', 'second']) {
      await contender.query("BEGIN; SET LOCAL deadlock_timeout = '1min'; UPDATE accounts SET balance = 5 WHERE id = 2")
      const victim = gateway.query(both, { session })
      await backend("wait_event_type = 'Lock'")
      await contender.query(`${UPDATE}; COMMIT`)
      expect(await victim).toMatchObject({ error: { code: '40P01' }, verdict: { class: 'deadlock' } })
      expect(await gateway.query(both, { session })).toMatchObject({ rowCount: 2, advice: { action: 'pass' } })
    }
  })

  it('orders its three timeouts, and does without the first for a role that may not set it', async () => {
    const { gateway, url, exec } = await bank()
    await exec('CREATE ROLE clerk LOGIN')
    const clerk = await gatewayTo(url.replace('postgres@', 'clerk@'), { timeoutMs: 1000 })
    const sql = `SELECT concat_ws(' ', current_setting('deadlock_timeout'), current_setting('lock_timeout'),
      current_setting('statement_timeout')) AS limits`
    expect((await gateway.query(sql, { timeoutMs: 1000 })).rows).toEqual([{ limits: '500ms 800ms 1s' }])
    expect((await clerk.query(sql)).rows).toEqual([{ limits: '1s 800ms 1s' }])
    expect((await clerk.query('SELECT * FROM accounts')).verdict).toEqual({ class: 'permission' })
  })

  it('ends a statement that swallows its timeout', async () => {
    const { gateway, find } = await bank()
    const sql = 'DO $$ BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN PERFORM pg_sleep(60); END $$'
    expect((await gateway.query(sql, { timeoutMs: 200 })).verdict).toEqual({ class: 'timeout' })
    await expect.poll(() => find("wait_event = 'PgSleep'"), PATIENTLY).toBeUndefined()
  })

  it('connects again after a connection is lost', async () => {
    const { gateway, backend, exec } = await bank()
    const answer = gateway.query('SELECT pg_sleep(60)', { timeoutMs: 60_000 })
    await exec(`SELECT pg_terminate_backend(${await backend("wait_event = 'PgSleep'")})`)
    expect((await answer).verdict).toEqual({ class: 'transient' })
    expect((await gateway.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }])
  })

  it('takes a network that falls silent for a lost connection, not for a slow statement', async () => {
    const { url } = await bank()
    let silent = false
    const relay = createServer((near) => {
      if (silent) return void near.destroy()
      const far = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {})
      near.on('close', () => far.destroy())
      near.on('data', (bytes) => {
        silent ||= bytes.includes(UPDATE)
        if (!silent) far.write(bytes)
      })
      far.pipe(near.on('error', () => {}))
    })
    await once(relay.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void relay.close())
    const gateway = await gatewayTo(url.replace(/:\d+/, `:${(relay.address() as AddressInfo).port}`), { write: true })
    const { verdict, error } = await gateway.query(UPDATE, { timeoutMs: 100 })
    expect(verdict).toEqual({ class: 'transient' })
    expect(error?.message).toMatch(/had not answered.*took effect is unknown/s)
  })

  it('says that a password is needed, and takes one from the URL', async () => {
    const { url, exec, value } = await bank()
    const rules = String(await value('SHOW hba_file'))
    writeFileSync(rules, `host all teller 127.0.0.1/32 scram-sha-256\n${readFileSync(rules)}`)
    await exec("CREATE ROLE teller LOGIN PASSWORD 'hunter2'; SELECT pg_reload_conf()")
    const gateway = await gatewayTo(url.replace('postgres@', 'teller@'))
    await expect
      .poll(async () => (await gateway.query('SELECT 1')).error?.message, PATIENTLY)
      .toMatch('needs a password')
    const known = await gatewayTo(url.replace('postgres@', 'teller:hunter2@'))
    expect((await known.query('SELECT 1')).verdict).toEqual({ class: 'ok' })
  })

  it('blames no query for a connection that fails, and keeps the password out of everything', async () => {
    const own = await startPostgres()
    const store = scratchStore()
    const memory = await openMemory({ store, scope: undefined })
    const url = own.url.replace('postgres@', 'postgres:hunter%402%2Fsecret@')
    const gateway = await gatewayTo(url, {}, memory)
    const stranger = await gatewayTo(url.replace('postgres:hunter', 'nobody:hunter'), {}, memory)
    const answers = [await stranger.query('SELECT 1'), await gateway.query('SELECT * FROM nothing')]
    await own.stop()
    answers.push(await gateway.query('SELECT 1'), await gateway.query('SELECT 1'))

    expect(answers.map(({ verdict }) => verdict?.class)).toEqual(['permission', 'missing', 'transient', 'transient'])
    expect(gateway.scope).toBe(`postgres://localhost:${new URL(url).port}/postgres`)
    expect(await memory.rules({ all: true })).toHaveLength(1)
    const stored = readdirSync(dirname(store)).map((file) => readFileSync(join(dirname(store), file), 'latin1'))
    expect(stored.join()).toContain(gateway.scope)
    expect([JSON.stringify(answers), ...stored].join().includes('hunter')).toBe(false)
  })
})
