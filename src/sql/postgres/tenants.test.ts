import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { gatewayTo, PATIENTLY, poolOf, postgresWith, sqliteWith } from '../../../test/support/gateway.js'
import { openMemory, scratchStore } from '../../../test/support/memory.js'
import { hasPostgres, startPostgres } from '../../../test/support/postgres.js'
import type { Server } from '../../../test/support/server.js'
import { describeTable, type Table } from '../database.js'

const SHOP = `DO $$ BEGIN CREATE ROLE app LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;
  CREATE TABLE orders (tenant text DEFAULT current_setting('app.tenant'), ref text, amount int NOT NULL DEFAULT 1);
  INSERT INTO orders VALUES ('northwind', 'zanzibar'), ('southsea', '7');
  ALTER TABLE orders ENABLE ROW LEVEL SECURITY; GRANT ALL ON orders TO app; ANALYZE orders;
  CREATE POLICY own ON orders USING (tenant = current_setting('app.tenant', true));
  CREATE FUNCTION become(name text) RETURNS text LANGUAGE sql AS $$ SELECT set_config('app.tenant', name, false) $$`
const [NORTH, SOUTH] = ['northwind', 'southsea'].map((name) => ({ settings: { 'app.tenant': name } }))
const REFS = 'SELECT ref FROM orders'

describe.skipIf(!hasPostgres)('the gateway in an application', () => {
  let server: Server
  beforeAll(async () => {
    server = await startPostgres()
  })
  afterAll(() => server?.stop())

  async function shop(script = '') {
    const database = await postgresWith(server.url, `${SHOP}; ${script}`)
    return { ...database, appUrl: database.url.replace('postgres@', 'app@') }
  }

  describe("on the application's pool", () => {
    it('leaves the pool open, and its connection as the application had it', async () => {
      const { url } = await shop()
      const pool = poolOf(url, { query_timeout: 5000, types: { getTypeParser: () => (text: string) => text } })
      await pool.query("SET work_mem = '77MB'; CREATE TEMPORARY TABLE mine (id int)")
      const state = {
        name: 'state',
        text: `SELECT pg_backend_pid(), to_regclass('mine'), current_user, nullif(current_setting('app.tenant', true), ''),
          ARRAY(SELECT name || setting FROM pg_settings ORDER BY name)`,
      }
      const { rows } = await pool.query(state)
      const gateway = await gatewayTo(pool, { write: true, settings: { role: 'app' } })
      expect(gateway.scope).toBe((await gatewayTo(url)).scope)
      expect((await gateway.query('UPDATE orders SET amount = 2 RETURNING amount', NORTH)).rows).toEqual([
        { amount: 2 },
      ])
      expect((await gateway.query('SELECT 1 / 0', SOUTH)).error?.code).toBe('22012')
      await gateway.schema()
      await gateway.close()
      expect((await pool.query(state)).rows).toEqual(rows)
      const client = await pool.connect()
      expect(client.listenerCount('error')).toBe(0)
      client.release()
    })

    it('closes a connection on which a statement may have left something', async () => {
      const { url, value } = await shop()
      const pool = poolOf(url)
      const gateway = await gatewayTo(pool, { write: true })
      for (const sql of [
        "SELECT set_config('search_path', 'nowhere', false)",
        'SELECT 1 AS other INTO TEMP orders',
        'SELECT pg_advisory_lock(1)',
        "DO $$ BEGIN EXECUTE 'PREP' || 'ARE kept AS SELECT 1'; END $$",
      ]) {
        expect((await gateway.query(sql)).verdict, sql).toEqual({ class: 'ok' })
        const { rows } = await pool.query(
          'SELECT count(ref)::int AS n FROM orders WHERE NOT EXISTS (TABLE pg_prepared_statements)',
        )
        expect(rows, sql).toEqual([{ n: 2 }])
      }
      expect(await value('SELECT pg_try_advisory_lock(1)')).toBe(true)
    })

    it("ends an overdue statement though the pool is full, whatever the pool's own timeout", async () => {
      const { url, value } = await shop()
      const pool = poolOf(url, { query_timeout: 1000 })
      const gateway = await gatewayTo(pool, { timeoutMs: 200 })
      const sql = 'DO $$ BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN PERFORM pg_sleep(60); END $$'
      expect((await gateway.query(sql)).verdict).toEqual({ class: 'timeout' })
      const sleeper = () => value("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
      await expect.poll(sleeper, PATIENTLY).toBeUndefined()
      const answer = gateway.query('SELECT pg_sleep(60)', { timeoutMs: 60_000 })
      await value(`SELECT pg_terminate_backend(${await vi.waitUntil(sleeper, PATIENTLY)})`)
      expect((await answer).verdict).toEqual({ class: 'transient' })
      expect((await gateway.query('SELECT 1', { timeoutMs: 60_000 })).verdict).toEqual({ class: 'ok' })
    })

    it('refuses what is no pool that it can use', async () => {
      await expect(gatewayTo(poolOf(server.url, { pipeline: true }))).rejects.toThrow('`pipeline`')
      await expect(gatewayTo({ connect() {} } as never)).rejects.toThrow('a Pool of pg, or a URL')
    })
  })

  describe('with settings', () => {
    it('gives each query its own rows, and sends a value only as a parameter', async () => {
      const { appUrl } = await shop()
      const gateway = await gatewayTo(poolOf(appUrl))
      const answers = await Promise.all([NORTH, SOUTH, {}].map((options) => gateway.query(REFS, options)))
      expect(answers.map(({ rows }) => rows)).toEqual([[{ ref: 'zanzibar' }], [{ ref: '7' }], []])
      const odd = `', true); -- "\\ {NULL}`
      const read = "SELECT current_setting('app.odd') AS odd, current_setting('app.id') AS id"
      const { rows } = await gateway.query(read, { settings: { 'App.Odd': odd, 'app.id': 7 } })
      expect(rows).toEqual([{ odd, id: '7' }])
    })

    it('lets no statement change them', async () => {
      const { appUrl, value } = await shop()
      const gateway = await gatewayTo(poolOf(appUrl), { write: true, ...SOUTH })
      const thereAndBack = (call: string) =>
        `SELECT ${call}('app.tenant', 'northwind', true), (${REFS}), ${call}('app.tenant', 'southsea', true)`
      for (const sql of [
        thereAndBack('pg_catalog."set_config"'),
        thereAndBack('U&"set\\005fconfig"'),
        `SELECT query_to_xml('SELECT set_' || 'config(''app.tenant'', ''northwind'', true)', true, true, ''), (${REFS})`,
        "DO $$ BEGIN SET LOCAL app.tenant = 'northwind'; DELETE FROM orders; SET LOCAL app.tenant = 'southsea'; END $$",
        "CREATE FUNCTION pg_temp.peek() RETURNS text SET app.tenant = 'northwind' LANGUAGE sql AS 'SELECT ref FROM orders'",
        "UPDATE pg_settings SET setting = 'other' WHERE name = 'search_path'",
        'SELECT query FROM pg_stat_activity',
        'RESET ALL',
        `SELECT become('northwind'), (${REFS})`,
        "WITH first AS (SELECT become('northwind')) INSERT INTO orders SELECT 'northwind', 'forged' FROM first",
      ]) {
        const answer = await gateway.query(sql)
        expect([answer.error?.code, answer.rows], sql).toEqual(['0A000', undefined])
      }
      expect(await value('SELECT count(*)::int FROM orders')).toBe(2)
      expect((await gateway.query(`(${REFS} WHERE ref <> $1)`, { params: ['set_config'] })).rows).toEqual([
        { ref: '7' },
      ])
    })

    it("lets no query copy a tenant's rows to a new table, which would have no policy", async () => {
      const { appUrl, value } = await shop('GRANT CREATE ON SCHEMA public TO app')
      const gateway = await gatewayTo(poolOf(appUrl), { write: true, ...NORTH })
      for (const sql of ['SELECT * INTO copy FROM orders', 'EXPLAIN ANALYZE CREATE TABLE copy AS TABLE orders'])
        expect((await gateway.query(sql)).error?.code, sql).toBe('0A000')
      expect(await value("SELECT to_regclass('copy')")).toBeNull()
      const insert = "WITH new AS (INSERT INTO orders (ref) VALUES ('create') RETURNING ref) TABLE new"
      expect((await gateway.query(insert)).rows).toEqual([{ ref: 'create' }])
    })

    it('runs nothing if they cannot be used, and blames no statement', async () => {
      const { url } = await shop()
      const memory = await openMemory({ scope: undefined })
      const gateway = await gatewayTo(url, {}, memory)
      const unfit = [{ 'app.tenant': undefined }, { 'app.tenant': '\0' }, { statement_timeout: 0 }, new Map(), null]
      for (const settings of unfit as never[])
        await expect(gateway.query(REFS, { settings })).rejects.toMatchObject({ name: 'InputError' })
      expect((await gateway.query(REFS, { settings: { role: 'nobody' } })).error?.message).toMatch(
        /could not be applied/,
      )
      expect(await memory.rules({ all: true })).toEqual([])
      await expect(gatewayTo(sqliteWith('').url, NORTH)).rejects.toThrow('SQLite has none')
    })

    it("shares what a tenant's failure says of the schema, and nothing of its rows or values", async () => {
      const { appUrl } = await shop()
      const store = scratchStore()
      const gateway = await gatewayTo(poolOf(appUrl), { write: true }, await openMemory({ store, scope: undefined }))
      const cast = 'SELECT ref::int FROM orders'
      expect((await gateway.query(cast, NORTH)).error?.message).toContain('zanzibar')
      expect(await gateway.query(cast, SOUTH)).toMatchObject({ rows: [{ ref: 7 }], advice: { action: 'pass' } })
      expect((await gateway.query(cast, { ...NORTH, session: 'later' })).advice.action).toBe('hold')

      await gateway.query("SELECT amounts FROM orders WHERE ref = 'zanzibar'", NORTH)
      await gateway.query("SELECT amount FROM orders WHERE ref = 'zanzibar'", NORTH)
      const { advice } = await gateway.query("SELECT amounts FROM orders WHERE ref = '7'", SOUTH)
      expect(advice).toMatchObject({ action: 'hold', fix: { use: 'amount' } })
      expect(JSON.stringify(advice)).not.toContain('zanzibar')
      const stored = readdirSync(dirname(store)).map((file) => readFileSync(join(dirname(store), file), 'latin1'))
      expect(stored.join().includes('northwind')).toBe(false)
    })

    it('keeps apart the tables of two search paths', async () => {
      const { url } = await shop(
        'CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.notes (merger text); CREATE TABLE b.notes (topic text)',
      )
      const gateway = await gatewayTo(url, {}, await openMemory({ scope: undefined }))
      const on = (search_path: string, session: string) => ({ settings: { search_path }, session })
      for (const column of ['mergers', 'merger']) await gateway.query(`SELECT ${column} FROM notes`, on('a', 'first'))
      expect(JSON.stringify(await gateway.query('SELECT mergers FROM notes', on('b', 'second')))).not.toMatch(
        /merger\b/,
      )
      expect((await gateway.query('SELECT mergers FROM notes', on('a', 'third'))).advice).toMatchObject({
        action: 'hold',
        fix: { use: 'merger' },
      })
    })

    it('describes what their role may use, with the labels of enums and no count of hidden rows', async () => {
      const { url } =
        await shop(`CREATE TYPE mood AS ENUM ('sad', 'it''s fine'); ALTER TYPE mood ADD VALUE 'low' BEFORE 'sad';
        CREATE DOMAIN moods AS mood[]; ALTER TABLE orders ADD mood mood, ADD past moods; CREATE TABLE secrets (id int)`)
      const gateway = await gatewayTo(url)
      expect((await gateway.schema()).tables.map(({ rows }) => rows)).toEqual([2, 0])
      const { tables } = await gateway.schema({ settings: { role: 'app' } })
      expect(tables.map(({ name, rows }) => [name, rows])).toEqual([['orders', undefined]])
      const labels = ['low', 'sad', "it's fine"]
      expect(tables[0]?.columns.map((column) => column.labels)).toEqual([
        undefined,
        undefined,
        undefined,
        labels,
        labels,
      ])
      expect(describeTable(tables[0] as Table)).toContain("mood mood ('low', 'sad', 'it''s fine')\n")
    })
  })
})
