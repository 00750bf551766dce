import { Decimal128, Long, MongoClient } from 'mongodb'
import pg from 'pg'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { hasMongo, startMongo } from '../../../../test/support/mongodb.js'
import { hasPostgres, startPostgres } from '../../../../test/support/postgres.js'
import { COLUMNS, randomSql } from '../../../../test/support/random-sql.js'
import { Refusal, runPlan, translate } from './index.js'

/** Set HARDWON_DIFFERENTIAL for a longer run, which also prints its counts, and HARDWON_SEED for other statements. */
const STATEMENTS = Number(process.env.HARDWON_DIFFERENTIAL ?? 400)
const SEED = Number(process.env.HARDWON_SEED ?? 1)
const ROWS = 140
/** Statements between fresh sets of rows. */
const ROUND = 100
const NUMERIC_TYPES = [20, 21, 23, 701, 1700]
/** SQL leaves the order of evaluation open, so one side may meet these in a row or a branch that the other skips. */
const ARITHMETIC_ERRORS = ['22012', '22003']

const settle = (promise) => promise.catch((error) => ({ error }))

/** Whole numbers are compared digit for digit, and any other number as the nearest double. Times are ISO text. */
function comparable(rows, fields) {
  const numeric = fields.filter(({ dataTypeID }) => NUMERIC_TYPES.includes(dataTypeID))
  const exact = ({ dataTypeID }, value) => (dataTypeID === 20 ? String(value) : Number(value) + 0)
  const numbers = (row) => numeric.filter(({ name }) => row[name] !== null).map((f) => [f.name, exact(f, row[f.name])])
  const times = (row) =>
    Object.entries(row).flatMap(([name, at]) => (at instanceof Date ? [[name, at.toISOString()]] : []))
  return rows.map((row) => ({ ...row, ...Object.fromEntries([...numbers(row), ...times(row)]) }))
}

describe.skipIf(!hasPostgres || !hasMongo)('generated SQL on real PostgreSQL and real MongoDB', () => {
  let servers = []
  let postgres: pg.Client
  let clients: MongoClient[] = []
  beforeAll(async () => {
    servers = await Promise.all([startPostgres(), startMongo(), startMongo({ standalone: true })])
    postgres = new pg.Client({ connectionString: servers[0].url, options: '-c timezone=UTC' })
    await postgres.connect()
    await postgres.query(`CREATE TABLE t (${COLUMNS})`)
    clients = servers.slice(1).map(({ url }) => new MongoClient(url))
  })
  afterAll(async () => {
    await Promise.all([postgres?.end(), ...clients.map((client) => client.close())])
    await Promise.all(servers.map((server) => server.stop()))
  })

  async function freshRows(random, db) {
    const rows = Array.from({ length: ROWS }, (_, index) => random.row(index + 1))
    await postgres.query('TRUNCATE t')
    await postgres.query('INSERT INTO t SELECT * FROM json_populate_recordset(NULL::t, $1)', [JSON.stringify(rows)])
    const documents = rows
      .map((row) => ({ ...row, big: row.big && Long.fromString(row.big), n: row.n && Decimal128.fromString(row.n) }))
      .map((row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null || random.coin())))
    const restore = async () => {
      await db.collection('t').deleteMany({})
      await db.collection('t').insertMany(documents)
    }
    await restore()
    for (const field of ['i', 'd', 's']) await db.collection('t').createIndex({ [field]: 1 })
    return restore
  }

  const onMongo = async (db, sql, params = []) =>
    runPlan(db, await translate(sql, params), { maxTimeMS: 60_000, maxRows: 1000 })

  /** How the two databases' answers relate. Throws if they differ. */
  async function judge(db, { sql, params }, writes) {
    const actual = await settle(onMongo(db, sql, params))
    await postgres.query('BEGIN; SAVEPOINT before')
    try {
      const expected = await settle(postgres.query(sql, params))
      if (actual.error || expected.error) await postgres.query('ROLLBACK TO before')
      if (expected.error && !actual.error) {
        expect(ARITHMETIC_ERRORS, expected.error.message).toContain(expected.error.code)
        return `only PostgreSQL raised ${expected.error.code}`
      }
      if (writes) {
        const everything = 'SELECT * FROM t ORDER BY _id'
        const [{ rows, fields }, after] = await Promise.all([postgres.query(everything), onMongo(db, everything)])
        // A field that no document has any longer is not a column of `*`.
        const blank = Object.fromEntries(fields.map(({ name }) => [name, null]))
        const filled = after.rows.map((row) => ({ ...blank, ...row }))
        expect(comparable(filled, fields)).toEqual(comparable(rows, fields))
      }
      if (actual.error instanceof Refusal) return `refused: ${actual.error.construct}`
      if (actual.error) {
        const code = actual.error.code === 11000 ? '23505' : actual.error.code
        if (code === expected.error?.code) return 'same error'
        expect(ARITHMETIC_ERRORS, actual.error.message).toContain(code)
        return `only MongoDB raised ${code}`
      }
      expect(actual.rowCount).toBe(expected.rowCount)
      expect(comparable(actual.rows, expected.fields)).toEqual(comparable(expected.rows, expected.fields))
      return 'equal'
    } finally {
      await postgres.query('ROLLBACK')
    }
  }

  it('gives equal rows or a refusal, and seldom a refusal', { timeout: 120_000 + STATEMENTS * 500 }, async () => {
    const random = randomSql(SEED)
    const counts: Record<string, number> = {}
    const differences = []
    for (let round = 0; round * ROUND < STATEMENTS; round++) {
      const db = clients[round % clients.length].db()
      const restore = await freshRows(random, db)
      for (let index = 0; index < ROUND; index++) {
        const writes = index % 5 === 0
        const statement = writes ? random.write() : random.read()
        const outcome = await judge(db, statement, writes).catch((error) => {
          differences.push({ ...statement, message: error.message, ...firstDifference(error) })
          return 'different'
        })
        counts[outcome] = (counts[outcome] ?? 0) + 1
        if (writes) await restore()
      }
    }
    if (process.env.HARDWON_DIFFERENTIAL) process.stdout.write(`${JSON.stringify(counts)}\n`)
    expect(differences.slice(0, 10)).toEqual([])
    expect(counts.equal / STATEMENTS).toBeGreaterThan(0.8)
  })
})

function firstDifference({ actual, expected }) {
  if (!Array.isArray(actual) || !Array.isArray(expected)) return {}
  const sorted = (row) => JSON.stringify(Object.entries(row ?? {}).sort())
  const index = expected.findIndex((row, at) => sorted(row) !== sorted(actual[at]))
  return { mongodb: JSON.stringify(actual[index]), postgres: JSON.stringify(expected[index]) }
}
