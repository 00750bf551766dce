// The gateway, with a memory on disk, against each bare driver. Both take turns on the same query.
// On MongoDB the bare driver also runs the translator's own pipeline, which parts the translation's cost from the rest.
// Usage: node bench/gateway.mjs [postgres] [sqlite] [mongodb]
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { MongoClient } from 'mongodb'
import pg from 'pg'
import { load, median } from './support.mjs'
import { testServer } from './test-servers.mjs'

const { Database } = await load('store/sqlite/driver.js')
const { open } = await load()
const { openGateway } = await load('sql/index.js')

const ROWS = 400_000
const SLOW_MS = 20
const ROUNDS = { slow: 200, key: 2000 }
/** Failures that the memory has learned before the timing, so that the check has rules to look through. */
const RULES = 100
const BY_KEY = 'SELECT id, name FROM items WHERE id = $1'
const SCAN = "SELECT count(*) AS n FROM items WHERE id <= $1 AND name <> 'none'"
const FILL = `CREATE TABLE items (id INTEGER PRIMARY KEY, name text);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ROWS})
  INSERT INTO items SELECT i, 'item ' || i FROM n`

const folder = mkdtempSync(join(tmpdir(), 'hardwon-bench-'))

/** Each gives the URL, the bare driver's form of both queries, and the way to stop. */
const DATABASES = {
  async postgres() {
    const server = await (await testServer('postgres')).startPostgres()
    const client = new pg.Client(server.url)
    await client.connect()
    await client.query(`${FILL}; ANALYZE`)
    const bare = (sql) => async (id) => (await client.query(sql, [id])).rows
    return { url: server.url, byKey: bare(BY_KEY), scan: bare(SCAN), stop: () => client.end().then(server.stop) }
  },
  async sqlite() {
    const file = join(folder, 'items.db')
    const database = new Database(file).exec(FILL)
    const bare = (sql) => async (id) => database.prepare(sql).all({ $1: id })
    return { url: `sqlite:${file}`, byKey: bare(BY_KEY), scan: bare(SCAN), stop: () => database.close() }
  },
  async mongodb() {
    const server = await (await testServer('mongodb')).startMongo({ standalone: true })
    const client = new MongoClient(server.url)
    const items = client.db().collection('items')
    await items.insertMany(Array.from({ length: ROWS / 4 }, (_, at) => ({ id: at + 1, name: `item ${at + 1}` })))
    await items.createIndex({ id: 1 }, { unique: true })
    return {
      url: server.url,
      translated: async (sql, id) => {
        const { pipeline, collation } = await commandOf(server.url, sql, id)
        return () => items.aggregate(pipeline, { collation, allowDiskUse: true }).toArray()
      },
      byKey: (id) => items.find({ id }, { projection: { _id: 0 } }).toArray(),
      scan: (id) =>
        items.aggregate([{ $match: { id: { $lte: id }, name: { $nin: ['none', null] } } }, { $count: 'n' }]).toArray(),
      stop: () => client.close().then(server.stop),
    }
  },
}

/** The last command that the translator sends for a read: its pipeline, without the sampling before it. */
async function commandOf(url, sql, id) {
  const { runPlan, translate } = await load('sql/mongodb/translator/index.js')
  const client = new MongoClient(url, { monitorCommands: true })
  const commands = []
  client.on('commandStarted', ({ command }) => commands.push(command))
  try {
    await runPlan(client.db(), await translate(sql, [id]), { maxTimeMS: 10_000, maxRows: 1000 })
    return commands.findLast((command) => command.pipeline)
  } finally {
    await client.close()
  }
}

/** The median time of each arm. The arms take turns at going first, and the first tenth of the rounds warms up. */
async function race(rounds, arms) {
  const times = arms.map(() => [])
  for (let round = 0; round < rounds * 1.1; round++) {
    for (let turn = 0; turn < arms.length; turn++) {
      const arm = (round + turn) % arms.length
      const started = performance.now()
      await arms[arm](round + 1)
      if (round >= rounds * 0.1) times[arm].push(performance.now() - started)
    }
  }
  return times.map(median)
}

/** How many rows the bare driver scans in about 20 ms. */
async function calibrate(scan) {
  let extent = 20_000
  for (const _ of [1, 2, 3]) extent = Math.round((extent * SLOW_MS) / (await race(10, [() => scan(extent)]))[0])
  return extent
}

async function measure(name) {
  const { url, byKey, scan, translated, stop } = await DATABASES[name]()
  const memory = await open({ store: join(folder, `${name}-memory.db`) })
  const gateways = [await openGateway(memory, url), await openGateway(undefined, url)]
  const through = (sql, fixed) =>
    gateways.map((gateway) => async (id) => {
      const answer = await gateway.query(sql, { params: [fixed ?? id] })
      if (answer.rows?.length !== 1) throw new Error(JSON.stringify(answer))
    })
  const report = (query, [bare, gateway, alone, pipeline]) => ({
    database: name,
    query,
    'bare ms': Number(bare.toFixed(3)),
    'gateway ms': Number(gateway.toFixed(3)),
    ratio: Number((gateway / bare).toFixed(3)),
    'ratio with no memory': Number((alone / bare).toFixed(3)),
    ...(pipeline && {
      'pipeline / bare': Number((pipeline / bare).toFixed(3)),
      'gateway / pipeline': Number((gateway / pipeline).toFixed(3)),
    }),
  })
  const pipelineArm = async (sql, id) => (translated ? [await translated(sql, id)] : [])
  try {
    for (let rule = 0; rule < RULES; rule++)
      await gateways[0].query(`SELECT * FROM gone${rule}`, { session: 'earlier' })
    const key = await race(ROUNDS.key, [byKey, ...through(BY_KEY), ...(await pipelineArm(BY_KEY, 1))])
    const extent = await calibrate(scan)
    const slow = await race(ROUNDS.slow, [
      () => scan(extent),
      ...through(SCAN, extent),
      ...(await pipelineArm(SCAN, extent)),
    ])
    return [report(`${SLOW_MS} ms scan`, slow), report('by key', key)]
  } finally {
    await Promise.all(gateways.map((gateway) => gateway.close()))
    await memory.close()
    await stop()
  }
}

try {
  const results = []
  const chosen = process.argv.slice(2)
  for (const name of chosen.length > 0 ? chosen : Object.keys(DATABASES)) results.push(...(await measure(name)))
  console.table(results)
} finally {
  rmSync(folder, { recursive: true })
}
