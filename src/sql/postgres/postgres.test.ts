import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { gatewayTo, PATIENTLY, postgresWith } from '../../../test/support/gateway.js'
import { hasPostgres, startPostgres } from '../../../test/support/postgres.js'
import type { Server } from '../../../test/support/server.js'

const SHOP = `CREATE TABLE items (id int PRIMARY KEY, name text NOT NULL DEFAULT 'new');
  INSERT INTO items SELECT g FROM generate_series(1, 20) g;
  CREATE SEQUENCE tickets;
  CREATE FUNCTION add_item(n int) RETURNS int LANGUAGE sql AS 'INSERT INTO items VALUES (n) RETURNING id'`

describe.skipIf(!hasPostgres)('the gateway on PostgreSQL', () => {
  let server: Server
  beforeAll(async () => {
    server = await startPostgres()
  })
  afterAll(() => server?.stop())
  const shop = () => postgresWith(server.url, SHOP)

  it('lets no write through without `write`, whatever came before on the connection', async () => {
    const { url, value } = await shop()
    const gateway = await gatewayTo(url)
    const attempts = {
      'INSERT INTO items VALUES (99)': 'permission',
      'WITH gone AS (DELETE FROM items RETURNING id) SELECT * FROM gone': 'permission',
      'SELECT add_item(99)': 'permission',
      "SELECT nextval('tickets')": 'permission',
      'SELECT * INTO copy FROM items': 'permission',
      'EXPLAIN ANALYZE DELETE FROM items': 'permission',
      'SELECT lo_create(0)': 'permission',
      'VACUUM items': 'permission',
      "SELECT set_config('transaction_read_only', 'off', true), add_item(99)": 'permission',
      'DO $$ BEGIN COMMIT; INSERT INTO items VALUES (99); END $$': 'permission',
      'DO $$ BEGIN RESET transaction_read_only; INSERT INTO items VALUES (99); END $$': /permission|usage/,
      "SELECT set_config('transaction_read_only', NULL, true), setval('tickets', 500)": 'permission',
      "DO $$ BEGIN RESET transaction_read_only; PERFORM nextval('tickets'); END $$": 'permission',
      'SHOW transaction_read_only': 'ok',
      'COMMIT; INSERT INTO items VALUES (99)': 'usage',
      'SELECT 1; COMMIT; INSERT INTO items VALUES (99)': 'usage',
      'SET TRANSACTION READ WRITE': 'usage',
      '; /* a /* nested */ comment */ COPY items TO STDOUT': 'usage',
      "SELECT set_config('default_transaction_read_only', 'off', false)": 'ok',
      'DELETE FROM items': 'permission',
    }
    for (const [sql, verdict] of Object.entries(attempts))
      expect((await gateway.query(sql)).verdict?.class, sql).toMatch(verdict)
    expect(await value('SELECT count(*)::int FROM items')).toBe(20)
    expect(await value('SELECT count(*)::int FROM pg_largeobject_metadata')).toBe(0)
    expect(await value('SELECT is_called FROM tickets')).toBe(false)
  })

  it('leaves no setting, temporary table or advisory lock for the next call', async () => {
    const { url, value } = await shop()
    const gateway = await gatewayTo(url, { write: true })
    await gateway.query("SELECT set_config('search_path', 'nowhere', false), pg_advisory_lock(1)")
    await gateway.query('CREATE TEMPORARY TABLE items (id int)')
    const counts = await Promise.all([1, 2, 3, 4].map(() => gateway.query('SELECT count(*) FROM items')))
    expect(counts.map(({ rows }) => rows)).toEqual(Array(4).fill([{ count: 20 }]))
    await expect.poll(() => value('SELECT pg_try_advisory_lock(1)'), PATIENTLY).toBe(true)
  })

  it('runs statements that refuse a transaction, and reports a constraint that fails at the commit', async () => {
    const { url, exec } = await shop()
    await exec('CREATE TABLE orders (item int REFERENCES items DEFERRABLE INITIALLY DEFERRED)')
    const gateway = await gatewayTo(url, { write: true })
    expect((await gateway.query('CREATE INDEX CONCURRENTLY ON items (name)')).verdict).toEqual({ class: 'ok' })
    expect((await gateway.query('INSERT INTO orders VALUES (99)')).error?.code).toBe('23503')
    expect((await gateway.query('BEGIN')).error?.message).toMatch(/^BEGIN cannot run here/)
  })

  it('announces the cap, and lets a capped write do all its work', async () => {
    const { url, value } = await shop()
    const gateway = await gatewayTo(url, { write: true, maxRows: 3 })
    expect(await gateway.query('SELECT id FROM items ORDER BY id')).toMatchObject({
      rows: [{ id: 1 }, { id: 2 }, { id: 3 }],
      rowCount: 20,
      truncated: true,
      notice: expect.stringContaining('3 of 20'),
    })
    expect(await gateway.query('SELECT id FROM items LIMIT 3')).toMatchObject({ rowCount: 3, truncated: false })
    await gateway.query('SELECT add_item(g) FROM generate_series(101, 110) g')
    expect(await value('SELECT count(*)::int FROM items')).toBe(30)
    expect(await gateway.query("UPDATE items SET name = 'x'")).toMatchObject({ rows: [], rowCount: 30 })
  })

  it('does not let the cap hide a timeout or an error in a later row', async () => {
    const gateway = await gatewayTo((await shop()).url, { maxRows: 3, timeoutMs: 300 })
    expect((await gateway.query('SELECT generate_series(1, 2000000000)')).verdict).toEqual({ class: 'timeout' })
    const failed = await gateway.query('SELECT 1 / (20 - id) FROM items', { timeoutMs: 10_000 })
    expect([failed.error?.code, failed.rows]).toEqual(['22012', undefined])
  })

  it('keeps fewer rows when they are huge', async () => {
    const gateway = await gatewayTo((await shop()).url, { timeoutMs: 60_000 })
    const { rows, truncated } = await gateway.query("SELECT repeat('x', 4000000) FROM generate_series(1, 6)")
    expect([rows?.length, truncated]).toEqual([4, true])
  })

  it('gives every value exactly, as JSON', async () => {
    const gateway = await gatewayTo(`${(await shop()).url}?options=-c%20datestyle=SQL,DMY%20-c%20timezone=UTC`)
    const { rows } = await gateway.query(`SELECT 1 AS id, 2 AS id, 9007199254740993 AS big, 12.50 AS price,
      0.12345678901234567890 AS fine, 'NaN'::float AS nan, date '2024-02-29' AS day, true AS "__proto__",
      timestamp '2024-02-29 01:02:03.123456' AS local, timestamptz '2024-02-29 01:00+01' AS instant,
      '\\x00ff'::bytea AS bytes, '{"n": 9007199254740993, "s": "1e999"}'::jsonb AS doc, ARRAY[[1, NULL]] AS grid, NULL AS "null"`)
    expect(JSON.stringify(rows)).toBe(
      '[{"id":1,"id_2":2,"big":"9007199254740993","price":12.5,"fine":"0.12345678901234567890","nan":"NaN",' +
        '"day":"2024-02-29","__proto__":true,"local":"2024-02-29T01:02:03.123456","instant":"2024-02-29T00:00:00Z",' +
        '"bytes":"\\\\x00ff","doc":{"n":"9007199254740993","s":"1e999"},"grid":[[1,null]],"null":null}]',
    )
  })

  it('gives every digit of a float, whatever the server prefers', async () => {
    const gateway = await gatewayTo(`${(await shop()).url}?options=-c%20extra_float_digits%3D-3`)
    expect((await gateway.query('SELECT 1234567::float4 AS n')).rows).toEqual([{ n: 1234567 }])
  })

  it('binds parameters as values', async () => {
    const gateway = await gatewayTo((await shop()).url)
    const text = `'; DROP TABLE items; -- "\\`
    const params = [text, [text, null], 2n ** 62n, Buffer.from([1]), { a: [1] }]
    const sql = 'SELECT $1::text AS a, $2::text[] AS b, $3::bigint AS c, $4::bytea AS d, $5::jsonb AS e'
    expect((await gateway.query(sql, { params })).rows).toEqual([
      { a: text, b: [text, null], c: '4611686018427387904', d: '\\x01', e: { a: [1] } },
    ])
    expect((await gateway.query('SELECT $1::int')).verdict).toEqual({ class: 'usage' })
    expect((await gateway.query('-- nothing')).rows).toEqual([])
  })

  it('describes tables, partitions and views', async () => {
    const { url, exec } = await shop()
    await exec(`CREATE INDEX by_name ON items (name); CREATE VIEW "Names" AS SELECT name FROM items;
      CREATE TABLE log (day int) PARTITION BY LIST (day); CREATE TABLE log1 PARTITION OF log DEFAULT;
      INSERT INTO log VALUES (1), (2); ANALYZE`)
    const { tables } = await (await gatewayTo(url)).schema()
    expect(tables.map(({ name, kind, rows }) => [name, kind, rows])).toEqual([
      ['"Names"', 'view', undefined],
      ['items', 'table', 20],
      ['log', 'table', 2],
    ])
    expect(tables[1]).toMatchObject({
      columns: [
        { name: 'id', type: 'integer', nullable: false },
        { name: 'name', type: 'text', nullable: false, default: "'new'::text" },
      ],
      indexes: [expect.stringContaining('by_name')],
      constraints: expect.arrayContaining(['CONSTRAINT items_pkey PRIMARY KEY (id)']),
    })
  })
})
