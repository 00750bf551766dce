import { describe, expect, it, onTestFinished } from 'vitest'
import { agent, heldAmong, sql } from '../../../test/support/agent.js'
import { openMemory } from '../../../test/support/memory.js'
import { Database } from '../../store/sqlite/driver.js'

/** A memory, and a guarded tool on a real database. */
async function music() {
  const database = new Database(':memory:')
  onTestFinished(() => void database.close())
  database.exec(`CREATE TABLE singer (singer_id INTEGER PRIMARY KEY, name TEXT UNIQUE);
    CREATE TABLE song (id INTEGER, singer_id INTEGER, title TEXT, age INTEGER)`)
  const memory = await openMemory()
  const tool = memory.guard('sql', (query: string) => database.prepare(query).all())
  const run = async (...queries: string[]) => {
    for (const query of queries) await tool(query).catch(() => {})
  }
  const held = async (queries: string[]) =>
    (
      await heldAmong(
        memory,
        queries.map((query) => sql(query)),
      )
    ).map((call) => call.input.query)
  return { memory, run, held }
}

describe('a missing table', () => {
  it('is held in any query, with the table that worked', async () => {
    const { memory, run, held } = await music()
    await run('SELECT name FROM singers', 'SELECT name FROM sqlite_master', 'SELECT name FROM singer')
    const uses = [
      'select count(*) from song join singers s using (singer_id)',
      'DELETE FROM `singers`',
      'SELECT 1 FROM song, singers',
    ]
    const lookAlikes = [
      "SELECT 'FROM singers' FROM song -- FROM singers",
      'WITH singers AS (SELECT 1) SELECT * FROM singers',
      'SELECT * FROM singer AS singers',
      'CREATE TABLE singers (id INT)',
      'CREATE TABLE singers (id INT); SELECT * FROM singers',
    ]
    expect(await held([...uses, ...lookAlikes])).toEqual(uses)
    expect(await agent(memory).fixFor(sql('SELECT 1 FROM singers'))).toMatchObject({ use: 'singer' })
  })

  it('is let go once it has been created', async () => {
    const { run, held } = await music()
    await run('SELECT * FROM album', 'CREATE TABLE album (id INT)')
    expect(await held(['SELECT * FROM album'])).toEqual([])
  })

  it('is missing from one database only', async () => {
    const memory = await openMemory()
    const on = (database: string) => ({ tool: 'query', input: { sql: 'SELECT * FROM album', database } })
    await agent(memory).fails(on('staging'), 'no such table: album')
    expect(await heldAmong(memory, [on('staging'), on('production')])).toEqual([on('staging')])
  })
})

describe('a missing column', () => {
  it('is followed through aliases, and only for its own table', async () => {
    const { memory, run, held } = await music()
    await run('SELECT a.id FROM singer a', 'SELECT a.singer_id FROM singer a')
    const uses = [
      'SELECT id FROM singer',
      'SELECT 1 FROM song x JOIN singer AS y ON y.ID = x.singer_id',
      'UPDATE singer SET id = 2',
    ]
    const lookAlikes = [
      'SELECT a.id FROM song a JOIN singer b USING (singer_id)',
      'SELECT id FROM song JOIN singer USING (singer_id)',
      'SELECT singer_id AS id FROM singer ORDER BY id',
      'SELECT id FROM (SELECT singer_id AS id FROM singer) s',
      'SELECT 1 FROM song WHERE EXISTS (SELECT 1 FROM singer WHERE singer_id = id)',
    ]
    expect(await held([...uses, ...lookAlikes])).toEqual(uses)
    expect(await agent(memory).fixFor(sql('SELECT id FROM singer'))).toMatchObject({ use: 'singer_id' })
  })

  it('that no table of a join has, each of them lacks', async () => {
    const { run, held } = await music()
    await run('SELECT genre FROM singer JOIN song USING (singer_id)')
    expect(await held(['SELECT genre FROM song', 'SELECT genre FROM song, album'])).toEqual(['SELECT genre FROM song'])
  })

  it('keeps the case that PostgreSQL keeps', async () => {
    const memory = await openMemory()
    await agent(memory).fails(sql('SELECT userId FROM post'), 'column "userid" does not exist', { code: '42703' })
    expect(await heldAmong(memory, [sql('SELECT USERID FROM post'), sql('SELECT "userId" FROM post')])).toHaveLength(1)
  })
})

describe('a wall', () => {
  it('of one duplicate key does not condemn other inserts, and offers the upsert', async () => {
    const { memory, run, held } = await music()
    const insert = (name: string) => `INSERT INTO singer (name) VALUES ('${name}')`
    await run(insert('alto'), insert('alto'))
    expect(await held([insert('alto')])).toEqual([])
    await run(`${insert('alto')} ON CONFLICT DO NOTHING`)
    const again = "INSERT INTO singer (singer_id, name) VALUES (9, 'alto')"
    expect(await held([again, insert('bass'), `${insert('alto')} ON CONFLICT DO NOTHING`])).toEqual([again])
    expect((await agent(memory).advice(sql(again))).message).toContain('ON CONFLICT DO NOTHING')
    await run('DELETE FROM singer')
    expect(await held([again])).toEqual([])
  })

  it('of time is only noted until a bound has worked, and the bound comes with its warning', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    const basis = { events: { version: 'v1', rows: 5_040_000 } }
    const { advice } = await session.fails(sql('SELECT id FROM events'), 'canceling statement', {
      code: '57014',
      basis,
    })
    expect(advice).toMatchObject({ action: 'note', message: expect.stringContaining('report the limit') })
    expect(await session.isHeld(sql('SELECT id FROM events'))).toBe(false)
    await session.works(sql('SELECT id FROM events LIMIT 100'))
    const scan = sql('SELECT kind, at FROM events ORDER BY at')
    expect((await agent(memory).advice(scan)).message).toMatch(/about 5M rows.*`LIMIT`, which cuts the result short/)
    expect(await heldAmong(memory, [sql('SELECT id FROM events WHERE id = 1'), sql('SELECT id FROM users')])).toEqual(
      [],
    )

    const checkAt = (rows: number) =>
      memory.check(agent(memory).call(scan), { inspect: async () => ({ events: { version: 'v1', rows } }) })
    expect((await checkAt(4_000_000)).action).toBe('hold')
    expect((await checkAt(1000)).action).toBe('pass')
    expect(await memory.rules()).toMatchObject([{ status: 'watching' }])
  })

  it.each([
    ['entries are never removed', true],
    ['cannot delete from ledger', true],
    ['order 1 has shipped', false],
  ])('of a trigger that says %j covers other rows: %s', async (error, covers) => {
    const session = agent(await openMemory())
    await session.fails(sql('DELETE FROM ledger WHERE id = 1'), error, { code: 'P0001' })
    await session.works(sql('INSERT INTO ledger (amount) VALUES (-5)'))
    expect(await session.isHeld(sql('DELETE FROM ledger WHERE id = 2'))).toBe(covers)
  })

  it('is not got round by asking for less', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    const join = sql('SELECT name FROM singer JOIN song USING (singer_id)')
    await session.fails(join, 'JOIN cannot run on MongoDB', { code: 'translation_refusal' })
    await session.works(sql('SELECT name FROM singer'))
    expect(await memory.rules()).toMatchObject([{ status: 'watching', fix: undefined }])
  })
})
