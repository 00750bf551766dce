import { randomUUID } from 'node:crypto'
import { MongoClient, ObjectId } from 'mongodb'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { hasMongo, startMongo } from '../../../../test/support/mongodb.js'
import { runPlan, translate } from './index.js'

const numbered = (count: number, make = (_id: number) => ({})) =>
  Array.from({ length: count }, (_, _id) => ({ _id, ...make(_id) }))

describe.skipIf(!hasMongo)('runPlan', () => {
  let servers = []
  const clients: Record<string, MongoClient> = {}
  beforeAll(async () => {
    servers = await Promise.all([startMongo(), startMongo({ standalone: true })])
    clients['replica set'] = new MongoClient(servers[0].url)
    clients.standalone = new MongoClient(servers[1].url, { monitorCommands: true })
  })
  afterAll(async () => {
    await Promise.all(Object.values(clients).map((client) => client.close()))
    await Promise.all(servers.map((server) => server.stop()))
  })

  async function table(documents, { server = 'standalone', ...options } = {}) {
    const db = clients[server].db(randomUUID())
    const collection = await db.createCollection('t', options)
    if (documents.length > 0) await collection.insertMany(documents)
    const run = async (sql, params = [], limits = {}) =>
      runPlan(db, await translate(sql, params), { maxTimeMS: 60_000, maxRows: 1000, ...limits })
    const rows = async (sql, params = []) => (await run(sql, params)).rows
    return { db, collection, run, rows, stored: () => collection.find().sort('_id').toArray() }
  }

  it('says when it cut rows, and only then', async () => {
    const { run } = await table(numbered(3))
    expect(await run('SELECT * FROM t', [], { maxRows: 2 })).toMatchObject({ rowCount: 2, truncated: true })
    expect(await run('SELECT * FROM t', [], { maxRows: 3 })).toMatchObject({ rowCount: 3, truncated: false })
  })

  it('gives one row of aggregates over no rows, and tells an empty collection from a missing one', async () => {
    const { rows } = await table([])
    expect(await rows('SELECT count(*), sum(a), avg(a), max(a) FROM t')).toEqual([
      { count: 0, sum: null, avg: null, max: null },
    ])
    await expect(rows('SELECT * FROM typo')).rejects.toMatchObject({ code: '42P01' })
  })

  it('does not fail on constants in a branch that is never taken', async () => {
    const { rows } = await table([{ a: 1 }])
    const unreached = ['4 % 0', '4 / 0', '4.5 / 0', "length(CASE WHEN false THEN '' END)", 'NULLIF(1.5, 1.5) / 2']
    for (const value of unreached) {
      expect(await rows(`SELECT CASE WHEN a = 2 THEN ${value} END AS v FROM t GROUP BY 1`)).toEqual([{ v: null }])
    }
  })

  it('divides by the type of the whole field, even when its only fraction is in a row that is not read', async () => {
    const { rows, collection } = await table(numbered(150, () => ({ a: 7 })))
    expect(await rows('SELECT a / 2 AS half FROM t WHERE _id = 1')).toEqual([{ half: 3 }])
    await collection.insertOne({ _id: 999, a: 0.1 })
    expect(await rows('SELECT a / 2 AS half FROM t WHERE _id = 1')).toEqual([{ half: 3.5 }])
    expect(await rows('SELECT _id FROM t WHERE a = 0.1')).toEqual([{ _id: 999 }])
  })

  it.each([
    ['mixed types', '9'],
    ['NaN or infinity', Number.NaN],
  ])('refuses %s rather than leave out a row, even behind an index', async (construct, a) => {
    const { rows, collection } = await table([...numbered(150, () => ({ a: 1 })), { _id: 999, a }])
    await collection.createIndex({ a: 1 })
    await expect(rows('SELECT _id FROM t WHERE a > 5')).rejects.toMatchObject({ construct })
    await expect(rows('SELECT a FROM t ORDER BY a NULLS FIRST LIMIT 200')).rejects.toMatchObject({ construct })
  })

  it('selects arrays and objects, but compares neither them nor unlike types', async () => {
    const { rows } = await table([{ _id: 1, tags: ['a'], home: { city: 'x' }, name: '5' }])
    expect(await rows('SELECT tags, home FROM t WHERE tags IS NOT NULL')).toEqual([
      { tags: ['a'], home: { city: 'x' } },
    ])
    await expect(rows("SELECT _id FROM t WHERE tags = 'a'")).rejects.toMatchObject({ construct: 'non-SQL type' })
    await expect(rows('SELECT _id FROM t WHERE name = 5')).rejects.toMatchObject({ construct: 'type mismatch' })
  })

  it('reads quoted text as the type of the field that it meets', async () => {
    const _id = new ObjectId()
    const { rows, run, stored } = await table([{ _id, at: new Date(0), n: 1 }])
    await run("UPDATE t SET at = '2024-02-29 12:00+02', n = '5' WHERE _id = $1", [_id.toHexString()])
    expect(await stored()).toEqual([{ _id, at: new Date('2024-02-29T10:00Z'), n: 5 }])
    expect(await rows("SELECT _id FROM t WHERE at > '2024-02-29'")).toEqual([{ _id: _id.toHexString() }])
    await expect(rows("SELECT _id FROM t WHERE at > '2024-02-30'")).rejects.toMatchObject({
      construct: 'type mismatch',
    })
  })

  it('never rounds a value to fit a field of whole numbers', async () => {
    const { run, stored } = await table([{ _id: 1, price: 3 }])
    await expect(run('UPDATE t SET price = price * 1.5')).rejects.toMatchObject({
      construct: 'fraction in a whole-number field',
    })
    await run('INSERT INTO t (_id, price) VALUES (2, 9.99)')
    expect((await stored()).map(({ price }) => price)).toEqual([3, 9.99])
  })

  it('does not pass off a misspelt field as NULL, unless a later document has it', async () => {
    const { rows } = await table([...Array.from({ length: 100 }, () => ({ total: 1, createdAt: 1 })), { totals: 5 }])
    for (const sql of ['SELECT sum(totl) FROM t', 'SELECT total FROM t WHERE created_at IS NULL', 'SELECT id FROM t'])
      await expect(rows(sql)).rejects.toMatchObject({ code: '42703' })
    expect(await rows('SELECT max(totals) AS most FROM t')).toEqual([{ most: 5 }])
  })

  it('does not pass off a field whose case was folded as NULL', async () => {
    const { rows } = await table([{ createdAt: 1 }])
    await expect(rows('SELECT createdAt FROM t')).rejects.toMatchObject({ code: '42703' })
    expect(await rows('SELECT "createdAt", absent FROM t')).toEqual([{ createdAt: 1, absent: null }])
  })

  it('groups by a field before an alias of the same name', async () => {
    const { rows } = await table(numbered(4, (_id) => ({ a: _id })))
    expect(await rows('SELECT a % 2 AS odd FROM t GROUP BY odd')).toHaveLength(2)
    expect(await rows('SELECT a % 2 AS a FROM t GROUP BY a')).toHaveLength(4)
  })

  it("ignores the collection's collation, and refuses letter case that depends on the locale", async () => {
    const { rows } = await table([{ s: 'a' }, { s: 'B' }, { s: 'É' }], { collation: { locale: 'en', strength: 1 } })
    expect(await rows("SELECT s FROM t WHERE s <> 'A' ORDER BY s")).toEqual([{ s: 'B' }, { s: 'a' }, { s: 'É' }])
    await expect(rows("SELECT s FROM t WHERE s ILIKE 'é'")).rejects.toMatchObject({
      construct: 'non-ASCII letter case',
    })
  })

  it('takes lists, pattern parts and escapes from parameters', async () => {
    const { rows } = await table([{ s: '$a%' }, { s: 'a'.repeat(20_000) }, { s: null }])
    expect(await rows('SELECT s FROM t WHERE s = ANY($1)', [['$a%', '$s']])).toEqual([{ s: '$a%' }])
    expect(await rows('SELECT count(*) FROM t WHERE s <> ALL($1)', [[]])).toEqual([{ count: 3 }])
    expect(await rows("SELECT s FROM t WHERE s LIKE '%' || $1 ESCAPE '!'", ['a!%'])).toEqual([{ s: '$a%' }])
    expect(await rows('SELECT s FROM t WHERE s LIKE $1', [`${'%a'.repeat(200)}%b`])).toEqual([])
  })

  it('runs wide statements, and refuses one that would nest too deeply for the server', async () => {
    const { rows } = await table([{ a: 1 }])
    const chain = Array.from({ length: 500 }, (_, index) => `a = ${index}`).join(' OR ')
    expect(await rows(`SELECT a FROM t WHERE ${chain}`)).toEqual([{ a: 1 }])
    const answers = []
    for (let depth = 1; depth < 39; depth++) {
      const sql = `SELECT ${'(1 + '.repeat(depth)}a${')'.repeat(depth)} AS n FROM t`
      answers.push(
        await rows(sql).then(
          ([{ n }]) => n - depth,
          (error) => error.construct ?? error.message,
        ),
      )
    }
    expect(answers.filter((answer) => answer !== 1 && answer !== 'oversized statement')).toEqual([])
  })

  it.each([
    'WHERE _id = 7',
    'WHERE a = 7',
    'WHERE 3 > a',
    'WHERE a BETWEEN 5 AND 9',
    'WHERE a IN (1, 2) AND a % 2 = 0',
    "WHERE a = 1 OR s = 'k2'",
    "WHERE s LIKE 'k99%'",
    'WHERE x = 7 AND y = 1',
    'WHERE a > 500 ORDER BY a LIMIT 5',
    'ORDER BY _id DESC LIMIT 5',
  ])('reads a few of 2,000 documents through an index for %s', async (clause) => {
    const { db, collection, rows } = await table(numbered(2000, (n) => ({ a: n, s: `k${n}`, x: n, y: n % 2 })))
    await collection.createIndexes([{ key: { a: 1 } }, { key: { s: 1 } }, { key: { x: 1, y: 1 } }])
    const sent = []
    const listen = ({ command }) => sent.push(command)
    db.client.on('commandStarted', listen)
    expect(await rows(`SELECT * FROM t ${clause}`)).not.toEqual([])
    db.client.off('commandStarted', listen)
    expect(sent).toHaveLength(2)
    const explained = await collection.aggregate(sent[1].pipeline).explain('executionStats')
    const { totalDocsExamined, totalKeysExamined } = (explained.stages?.[0].$cursor ?? explained).executionStats
    expect(Math.max(totalDocsExamined, totalKeysExamined)).toBeLessThan(50)
  })

  describe.each(['replica set', 'standalone'])('on a %s server', (server) => {
    it('computes SET from the old values, and counts rows that matched without changing', async () => {
      const { run, stored } = await table(
        [
          { _id: 1, a: 1, b: 2 },
          { _id: 2, a: 3, b: 3 },
        ],
        { server },
      )
      expect(await run('UPDATE t SET a = b, b = a')).toMatchObject({ rowCount: 2 })
      expect((await stored())[0]).toEqual({ _id: 1, a: 2, b: 1 })
    })

    it.each([
      ['UPDATE t SET b = 6 / (2 - a)', { code: '22012' }],
      ['DELETE FROM t WHERE 6 / (2 - a) > 0', { code: '22012' }],
      ['INSERT INTO t (_id, a) VALUES (7, 7), (1, 8), (9, 9)', { code: 11000 }],
      ['INSERT INTO t (_id, a) VALUES (7, 7), (NULL, 8)', { code: '23502' }],
      ['UPDATE t SET a = 9', server === 'standalone' ? { construct: 'multi-row UPDATE' } : { code: 11000 }],
    ])('changes nothing when a later row fails: %s', async (sql, error) => {
      const documents = numbered(3, (a) => ({ a }))
      const { run, stored, collection } = await table(documents, { server })
      await collection.createIndex({ a: 1 }, { unique: true })
      await expect(run(sql)).rejects.toMatchObject(error)
      expect(await stored()).toEqual(documents)
    })
  })

  it('says so when a write with no transaction stops part-way', async () => {
    const { run, stored, collection } = await table([
      { _id: 1, s: 'a' },
      { _id: 2, s: 'a'.repeat(9_000_000) },
    ])
    await expect(run('UPDATE t SET copy = s')).rejects.toMatchObject({ name: 'PartialWrite' })
    expect(await collection.countDocuments({ copy: 'a' })).toBe(1)
    expect(await stored()).toHaveLength(2)
  })

  it('reports a row that another transaction holds as a conflict', async () => {
    const { db, run, collection } = await table([{ _id: 1, a: 1 }], { server: 'replica set' })
    await db.client.withSession(async (session) => {
      session.startTransaction()
      await collection.updateOne({ _id: 1 }, { $set: { a: 2 } }, { session })
      await expect(run('UPDATE t SET a = 3', [], { maxTimeMS: 1500 })).rejects.toMatchObject({ code: 112 })
    })
  })
})
