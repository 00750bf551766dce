import { Binary, Decimal128, Long, MongoClient, ObjectId } from 'mongodb'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { gatewayTo, PATIENTLY } from '../../../test/support/gateway.js'
import { openMemory } from '../../../test/support/memory.js'
import { hasMongo, startMongo } from '../../../test/support/mongodb.js'
import type { Server } from '../../../test/support/server.js'

describe.skipIf(!hasMongo)('the gateway on MongoDB', () => {
  let server: Server
  let client: MongoClient
  let databases = 0
  beforeAll(async () => {
    server = await startMongo()
    client = new MongoClient(server.url)
  })
  afterAll(async () => {
    await client?.close()
    await server?.stop()
  })

  async function shop(options = {}) {
    const db = client.db(`shop${databases++}`)
    const items = await db.createCollection('items', { validator: { stock: { $gte: 0 } } })
    await items.createIndex({ id: 1 }, { unique: true })
    await items.insertMany([1, 2, 3, 4, 5].map((id) => ({ id, stock: 10 })))
    const url = server.url.replace('/test', `/${db.databaseName}`)
    return { db, items, url, gateway: await gatewayTo(url, options, await openMemory({ scope: undefined })) }
  }

  it('reads under an announced cap, and writes only with `write`', async () => {
    const { gateway, items, url } = await shop({ maxRows: 2 })
    expect(gateway.scope).toBe(`mongodb://localhost:${new URL(url).port}${new URL(url).pathname}`)
    expect(await gateway.query('SELECT id FROM items WHERE id > $1 ORDER BY id', { params: [1] })).toMatchObject({
      rows: [{ id: 2 }, { id: 3 }],
      truncated: true,
      notice: expect.stringContaining('incomplete'),
    })
    expect((await gateway.query('DELETE FROM items')).verdict).toEqual({ class: 'permission' })
    const writer = await gatewayTo(url, { write: true, maxRows: 2 })
    expect(await writer.query('UPDATE items SET stock = 3')).toMatchObject({ rowCount: 5, truncated: false })
    expect(await items.countDocuments({ stock: 3 })).toBe(5)
  })

  it('names the columns as the other databases do, even with no rows', async () => {
    const { gateway } = await shop()
    expect((await gateway.query('SELECT stock, id AS "1" FROM items WHERE id = 9')).columns).toEqual(['stock', '1'])
    expect((await gateway.query('SELECT sum(id), sum(stock) FROM items')).rows).toEqual([{ sum: 15, sum_2: 50 }])
  })

  it('does not hold the insert that creates a collection which a read found missing', async () => {
    const { gateway } = await shop({ write: true })
    await gateway.query('SELECT a FROM notes')
    expect((await gateway.query('SELECT a FROM notes', { session: 'later' })).advice.action).toBe('hold')
    expect((await gateway.query('INSERT INTO notes (a) VALUES (1)')).rowCount).toBe(1)
    expect((await gateway.query('SELECT a FROM notes', { session: 'last' })).rows).toEqual([{ a: 1 }])
  })

  it('changes nothing on the word of a misspelt field, and still fills in a new one', async () => {
    const { gateway, items } = await shop({ write: true })
    for (const sql of ['DELETE FROM items WHERE stok IS NULL', 'UPDATE items SET id = stok WHERE id = 1'])
      expect((await gateway.query(sql)).error?.message, sql).toContain('"stok"')
    expect(await items.distinct('id')).toEqual([1, 2, 3, 4, 5])
    expect((await gateway.query('UPDATE items SET sold = 0 WHERE sold IS NULL')).rowCount).toBe(5)
  })

  it('names the class of each error', async () => {
    const { gateway } = await shop({ write: true })
    const verdicts = {
      'INSERT INTO items (id, stock) VALUES (1, 1)': 'constraint',
      'INSERT INTO items (id, stock) VALUES (9, -1)': 'constraint',
      'SELECT * FROM items a JOIN items b ON a.id = b.id': 'translation_refusal',
      'SELECT count(*) FROM itens': 'missing',
      'SELEC 1': 'usage',
      COMMIT: 'usage',
      'SELECT * FROM items WHERE id = 99': 'ok',
    }
    for (const [sql, verdict] of Object.entries(verdicts))
      expect((await gateway.query(sql)).verdict?.class, sql).toBe(verdict)
  })

  it('tells a slow read from a write that waits behind a transaction', async () => {
    const { gateway, db, items } = await shop({ write: true })
    const spin = { $reduce: { input: { $range: [0, 50_000] }, initialValue: 0, in: { $add: ['$$value', '$stock'] } } }
    await db.collection('many').insertMany(Array.from({ length: 5000 }, () => ({ stock: 1 })))
    await db.createCollection('slow', { viewOn: 'many', pipeline: [{ $project: { total: spin } }] })
    expect((await gateway.query('SELECT * FROM slow', { timeoutMs: 200 })).verdict).toEqual({ class: 'timeout' })

    const session = client.startSession()
    onTestFinished(() => session.endSession())
    session.startTransaction()
    await items.updateOne({ id: 1 }, { $set: { stock: 1 } }, { session })
    const update = 'UPDATE items SET stock = 2 WHERE id = 1'
    expect((await gateway.query(update, { timeoutMs: 1000 })).verdict).toEqual({ class: 'lock' })
    await session.commitTransaction()
    expect(await gateway.query(update)).toMatchObject({ rowCount: 1, advice: { action: 'pass' } })
  })

  it("sees an insert that waits for the collection's lock", async () => {
    const { url, db, items } = await shop()
    const session = client.startSession()
    session.startTransaction()
    await items.updateOne({ id: 1 }, { $set: { stock: 1 } }, { session })
    // Queued behind the transaction, it makes every later write of the collection wait too.
    const change = db.command({ collMod: 'items', validationLevel: 'moderate' })
    const waiting = () => client.db('admin').command({ currentOp: 1, waitingForLock: true })
    await vi.waitUntil(async () => (await waiting()).inprog.length > 0, PATIENTLY)
    const writer = await gatewayTo(url, { write: true, timeoutMs: 1000 })
    const { verdict } = await writer.query('INSERT INTO items (id, stock) VALUES (9, 1)')
    await session.endSession()
    await change
    expect(verdict).toEqual({ class: 'lock' })
  })

  it('learns the equivalent of a refused query', async () => {
    const { gateway } = await shop()
    const refused = 'SELECT id FROM items WHERE id = 1 UNION SELECT id FROM items WHERE id = 2'
    expect((await gateway.query(refused)).verdict).toEqual({ class: 'translation_refusal' })
    expect((await gateway.query('SELECT DISTINCT id FROM items WHERE id = 1 OR id = 2')).rowCount).toBe(2)
    expect((await gateway.query(refused, { session: 'later' })).advice).toMatchObject({
      action: 'hold',
      message: expect.stringContaining('id = ? OR id = ?'),
    })
  })

  it('steers nowhere from a JOIN, though part of it was read instead', async () => {
    const { gateway, db } = await shop()
    await db.collection('orders').insertOne({ item: 1 })
    const join = 'SELECT items.id, orders.item FROM items JOIN orders ON orders.item = items.id'
    await gateway.query(join)
    await gateway.query('SELECT id FROM items')
    const { verdict, advice } = await gateway.query(join, { session: 'later' })
    expect([verdict?.class, advice.action, 'fix' in advice]).toEqual(['translation_refusal', 'note', false])
  })

  it('gives way once a missing collection exists', async () => {
    const { gateway, db } = await shop()
    await gateway.query('SELECT * FROM Orders')
    expect((await gateway.query('SELECT * FROM Orders', { session: 'second' })).advice.action).toBe('hold')
    await db.collection('orders').insertOne({ item: 1 })
    expect((await gateway.query('SELECT item FROM Orders', { session: 'third' })).rows).toEqual([{ item: 1 }])
  })

  it("gives BSON's values as JSON", async () => {
    const { gateway, db } = await shop()
    const _id = new ObjectId()
    const inner = { big: Long.fromString('9007199254740993'), bytes: new Binary(Buffer.from([0, 255])) }
    await db.collection('odd').insertOne({ _id, price: new Decimal128('12.50'), at: new Date(0), list: [inner] })
    expect((await gateway.query('SELECT _id, price, at, list FROM odd')).rows).toEqual([
      {
        _id: _id.toHexString(),
        price: 12.5,
        at: '1970-01-01T00:00:00.000Z',
        list: [{ big: '9007199254740993', bytes: '\\x00ff' }],
      },
    ])
  })

  it('describes collections from their documents', async () => {
    expect((await (await shop()).gateway.schema()).tables).toMatchObject([
      {
        name: 'items',
        rows: 5,
        columns: [{ name: '_id', type: 'objectId' }, { name: 'id', type: 'int' }, { name: 'stock' }],
        indexes: expect.arrayContaining([expect.stringContaining('"unique":true')]),
        constraints: [expect.stringContaining('$gte')],
      },
    ])
  })

  it('reports a wrong password and a server that has gone, without the password', async () => {
    const stranger = await gatewayTo(server.url.replace('//', '//me:hunter2@'))
    const refused = await stranger.query('SELECT * FROM items')
    expect(refused.verdict).toEqual({ class: 'permission' })
    expect(JSON.stringify([refused, stranger.scope])).not.toContain('hunter2')

    const own = await startMongo({ standalone: true })
    onTestFinished(() => own.stop())
    const gateway = await gatewayTo(`${own.url}&serverSelectionTimeoutMS=1000`, { write: true })
    expect((await gateway.query('INSERT INTO items (id) VALUES (1)')).rowCount).toBe(1)
    await own.stop()
    for (const _ of [1, 2]) expect((await gateway.query('SELECT * FROM items')).verdict).toEqual({ class: 'transient' })
  })
})
