import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { gatewayTo, postgresWith } from '../../../test/support/gateway.js'
import { openMemory } from '../../../test/support/memory.js'
import { hasPostgres, startPostgres } from '../../../test/support/postgres.js'
import type { Server } from '../../../test/support/server.js'

const SCHEMA = `CREATE TYPE mood AS ENUM ('glad'); CREATE TYPE pair AS (a int); CREATE TABLE people (name text, mood mood);
  CREATE FUNCTION one() RETURNS int LANGUAGE sql AS $$ SELECT 1 $$`

describe.skipIf(!hasPostgres)('what the gateway learns on PostgreSQL', () => {
  let server: Server
  beforeAll(async () => {
    server = await startPostgres()
  })
  afterAll(() => server?.stop())
  let sessions = 0
  const later = (gateway, sql: string) => gateway.query(sql, { session: `later ${sessions++}` })

  it.each([
    ['user', 'tenant = current_user', (url: URL, name: string) => Object.assign(url, { username: name })],
    [
      'setting',
      "tenant = current_setting('app.tenant')",
      (url: URL, name: string) => Object.assign(url, { username: 'north', search: `options=-c app.tenant=${name}` }),
    ],
  ])('from rows is kept from a %s that may not see them', async (_kind, policy, as) => {
    const { url } = await postgresWith(
      server.url,
      `DO $$ BEGIN CREATE ROLE north LOGIN; CREATE ROLE south LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;
      CREATE TABLE orders (tenant text, ref text); INSERT INTO orders VALUES ('north', 'zanzibar'), ('south', '7');
      ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON orders USING (${policy});
      GRANT SELECT ON orders TO north, south`,
    )
    const memory = await openMemory({ scope: undefined })
    const north = await gatewayTo(as(new URL(url), 'north').href, {}, memory)
    const south = await gatewayTo(as(new URL(url), 'south').href, {}, memory)
    const cast = 'SELECT ref::int FROM orders'
    expect((await later(north, cast)).error.message).toContain('zanzibar')
    expect(await later(south, cast)).toMatchObject({ rows: [{ ref: 7 }] })
    const { advice } = await later(north, cast)
    expect(advice).toMatchObject({ action: 'hold', message: expect.stringContaining('22P02') })
    expect(advice.message).not.toContain('zanzibar')
    await later(north, 'SELECT total FROM orders')
    expect((await later(south, 'SELECT total FROM orders')).advice.action).toBe('hold')
  })

  it.each([
    ["INSERT INTO people (mood) VALUES ('calm')", "ALTER TYPE mood ADD VALUE 'calm'"],
    ["SELECT 'calm'::mood", "ALTER TYPE mood RENAME VALUE 'glad' TO 'calm'"],
    ['SELECT (null::pair).b', 'ALTER TYPE pair ADD ATTRIBUTE b int'],
    ["SELECT nextval('tickets')", 'CREATE SEQUENCE tickets'],
    ['SELECT twice(2)', 'CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql AS $$ SELECT 2 * n $$'],
    ['SELECT abs(name) FROM people', 'CREATE FUNCTION abs(text) RETURNS int LANGUAGE sql AS $$ SELECT 1 $$'],
  ])('of %j gives way after %j from outside', async (sql, migration) => {
    const { url, exec } = await postgresWith(server.url, SCHEMA)
    const gateway = await gatewayTo(url, { write: true }, await openMemory({ scope: undefined }))
    await later(gateway, sql)
    expect((await later(gateway, sql)).advice.action).toBe('hold')
    await exec(migration)
    expect((await later(gateway, sql)).verdict).toEqual({ class: 'ok' })
  })

  it('outlasts a schema that is made again as it was', async () => {
    const reset = `DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${SCHEMA}`
    const { url, exec } = await postgresWith(server.url, reset)
    const gateway = await gatewayTo(url, {}, await openMemory({ scope: undefined }))
    await later(gateway, 'SELECT age FROM people')
    await exec(reset)
    expect((await later(gateway, 'SELECT age FROM people')).advice.action).toBe('hold')
  })
})
