import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { gatewayTo, postgresWith, sqliteWith } from '../../test/support/gateway.js'
import { openMemory } from '../../test/support/memory.js'
import { hasPostgres, startPostgres } from '../../test/support/postgres.js'
import type { Server } from '../../test/support/server.js'

const EVENTS = 500_000
/** Far too short to read every event, and ample for anything else. */
const TIGHT = { timeoutMs: 50 }
const TABLES = `CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE); INSERT INTO users VALUES (1, 'a@example.com');
  CREATE TABLE accounts (id int PRIMARY KEY, balance int CHECK (balance >= 0)); INSERT INTO accounts VALUES (1, 10);
  CREATE TABLE entries (id int, amount int); INSERT INTO entries VALUES (1, 5), (2, 7);
  CREATE TABLE events (id int, kind text);`
const FILL = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${EVENTS})
  INSERT INTO events SELECT i, 'click' FROM n`

let server: Server
beforeAll(async () => {
  if (hasPostgres) server = await startPostgres()
})
afterAll(() => server?.stop())

const DATABASES = [
  {
    name: 'SQLite',
    available: true,
    create: async () =>
      sqliteWith(`${TABLES}
        CREATE TRIGGER keep BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'entries are append-only'); END`),
    dropTrigger: 'DROP TRIGGER keep',
  },
  {
    name: 'PostgreSQL',
    available: hasPostgres,
    create: () =>
      postgresWith(
        server.url,
        `${TABLES}
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'entries are append-only'; END $$;
        CREATE TRIGGER keep BEFORE DELETE ON entries FOR EACH ROW EXECUTE FUNCTION refuse()`,
      ),
    dropTrigger: 'ALTER TABLE entries DISABLE TRIGGER keep',
  },
]

for (const { name, available, create, dropTrigger } of DATABASES) {
  describe.skipIf(!available)(`what the gateway learns on ${name}`, () => {
    async function setUp() {
      const { url, exec } = await create()
      const memory = await openMemory({ scope: undefined })
      const gateway = await gatewayTo(
        url,
        { write: true, onError: (error) => expect.soft(error).toBeUndefined() },
        memory,
      )
      let sessions = 0
      /** What a later session meets. */
      const later = (sql: string, options = {}) => gateway.query(sql, { session: `later ${sessions++}`, ...options })
      const teach = async (failing: string, verdict: string, fix: string, options = {}) => {
        expect((await gateway.query(failing, options)).verdict?.class).toBe(verdict)
        expect((await gateway.query(fix)).verdict?.class).toBe('ok')
      }
      return { url, exec, memory, gateway, later, teach }
    }
    const held = (use: RegExp) => ({ advice: { action: 'hold', fix: { use: expect.stringMatching(use) } } })
    const ran = { verdict: { class: 'ok' } }

    it('holds any query of a missing table, runs a repeat, and gives way once the table exists', async () => {
      const { gateway, later, exec } = await setUp()
      await gateway.query('SELECT * FROM customers')
      expect(await later('SELECT id FROM customers')).toEqual({ advice: expect.objectContaining({ action: 'hold' }) })
      expect((await gateway.query('SELECT 1 FROM customers', { session: 's' })).advice.action).toBe('hold')
      expect((await gateway.query('SELECT 1 FROM customers', { session: 's' })).verdict?.class).toBe('missing')
      await exec('CREATE TABLE customers (id int)')
      expect(await later('SELECT id FROM customers')).toMatchObject(ran)
    })

    it('gives way once a missing column exists', async () => {
      const { gateway, later, exec } = await setUp()
      await gateway.query('SELECT age FROM users')
      expect((await later('SELECT u.age FROM users u')).advice.action).toBe('hold')
      await exec('ALTER TABLE users ADD age int')
      expect(await later('SELECT age FROM users')).toMatchObject(ran)
    })

    it('learns an upsert, and leaves other inserts alone', async () => {
      const { later, teach } = await setUp()
      const insert = "INSERT INTO users (id, email) VALUES (1, 'b@example.com')"
      await teach(insert, 'constraint', `${insert} ON CONFLICT (id) DO UPDATE SET email = excluded.email`)
      expect(await later(insert)).toMatchObject(held(/ON CONFLICT/i))
      expect(await later("INSERT INTO users (id, email) VALUES (2, 'c@example.com')")).toMatchObject(ran)
      expect(await later("INSERT INTO users (id, email) VALUES (1, 'd@example.com')")).toMatchObject(
        held(/ON CONFLICT/i),
      )
    })

    it('learns a guarded update', async () => {
      const { later, teach } = await setUp()
      const update = 'UPDATE accounts SET balance = balance - 50 WHERE id = 1'
      await teach(update, 'constraint', `${update} AND balance >= 50`)
      expect(await later(update)).toMatchObject(held(/balance >=/))
      expect(await later('UPDATE accounts SET balance = balance + 1 WHERE id = 1')).toMatchObject(ran)
    })

    it('learns a reversing entry, until the trigger is gone', async () => {
      const { later, teach, exec } = await setUp()
      await teach('DELETE FROM entries WHERE id = 1', 'trigger', 'INSERT INTO entries VALUES (3, -5)')
      expect(await later('DELETE FROM entries WHERE id = 2')).toMatchObject(held(/INSERT/i))
      await exec(dropTrigger)
      expect(await later('DELETE FROM entries WHERE id = 2')).toMatchObject({ ...ran, rowCount: 1 })
    })

    it('learns a bound for any full read of a large table, until the table is much smaller', async () => {
      const { later, teach, exec } = await setUp()
      await exec(FILL)
      await teach('SELECT * FROM events', 'timeout', 'SELECT * FROM events LIMIT 10', TIGHT)
      const answer = await later('SELECT kind, id FROM events', TIGHT)
      expect(answer).toMatchObject(held(/LIMIT/))
      expect(answer.advice).toMatchObject({ message: expect.stringMatching(/about [45]\d\d\D/) })
      expect(await later('SELECT * FROM users')).toMatchObject(ran)
      await exec('DELETE FROM events WHERE id > 100')
      expect((await later('SELECT * FROM events', TIGHT)).verdict).toBeDefined()
    })

    it('tries a slow read again when it is given more time', async () => {
      const { later, teach, exec } = await setUp()
      await exec(FILL)
      await teach('SELECT * FROM events', 'timeout', 'SELECT * FROM events LIMIT 10', TIGHT)
      expect(await later('SELECT * FROM events', { timeoutMs: 100_000 })).toMatchObject(ran)
    })

    it('tries a slow read again once the table has a new index', async () => {
      const { later, teach, exec } = await setUp()
      await exec(FILL)
      await teach('SELECT * FROM events', 'timeout', 'SELECT * FROM events LIMIT 10', TIGHT)
      expect((await later('SELECT * FROM events', TIGHT)).advice.action).toBe('hold')
      await exec('CREATE INDEX by_id ON events (id) WHERE id < 10')
      expect((await later('SELECT * FROM events', TIGHT)).verdict).toEqual({ class: 'timeout' })
    })

    it('never holds a write because a read-only gateway was refused it', async () => {
      const { url, memory, later } = await setUp()
      const reader = await gatewayTo(url, {}, memory)
      const insert = 'INSERT INTO entries VALUES (9, 9)'
      for (const _ of [1, 2, 3, 4, 5, 6]) expect((await reader.query(insert)).rows).toBeUndefined()
      expect(await later(insert)).toMatchObject(ran)
    })
  })
}
