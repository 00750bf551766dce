import { randomUUID } from 'node:crypto'
import { Binary, BSON, Decimal128, Long, MongoClient, ObjectId, UUID } from 'mongodb'
import { type Database, readOnlyError, type SqlStatement, type TableState } from '../database.js'
import { fromBytes, fromDecimal, fromFloat, fromInteger, type Json, RowCollector, type Rows } from '../rows.js'
import { CONNECT_TIMEOUT_MS, GRACE_MS, watchForLocks, withTimeout } from '../timeouts.js'
import { hostAndPort, invalidUrl, refuseAmbiguousUrl } from '../url.js'
import { refuseUnsupportedVerb, verbOf } from '../verb.js'
import { listCollections, loadCollectionState } from './catalog.js'
import { fromMongoError, mongoConnectionError } from './errors.js'
import { type PlanResult, type QueryPlan, runPlan, translate } from './translator/index.js'

/** An INSERT creates its collection, so it must not be held because a read found none. */
const MADE_BY_INSERT: TableState = { definition: 'made by the insert' }

/** MongoDB, through the official driver and the SQL translator. */
export function mongoDatabase(url: string, write: boolean): Database {
  // Tells this gateway's operations from everyone else's.
  const appName = `hardwon ${randomUUID()}`
  const client = clientOf(url, appName)
  const db = client.db()
  const { srvHost, hosts, credentials } = client.options
  const where = srvHost ?? hosts.map(({ host, port, socketPath }) => hostAndPort(socketPath ?? host ?? '', port)).sort()
  const name = `mongodb://${where}/${db.databaseName}`

  const connect = async (): Promise<void> => {
    await client.connect().catch((error) => Promise.reject(mongoConnectionError(error, name, url)))
  }

  /** An operation that waits for a lock until its time is up reports only a timeout. */
  const isBlocked = async ({ collection }: QueryPlan): Promise<boolean> => {
    const waiting = { $or: [{ waitingForLock: true }, { writeConflicts: { $gt: 0 } }] }
    const ours = { appName, ns: { $in: [collection, '$cmd'].map((each) => `${db.databaseName}.${each}`) } }
    const pipeline = [{ $currentOp: {} }, { $match: { ...ours, ...waiting } }, { $limit: 1 }]
    return (await client.db('admin').aggregate(pipeline, { timeoutMS: GRACE_MS }).toArray()).length > 0
  }

  const execute = async (plan: QueryPlan, { timeoutMs, maxRows }: SqlStatement): Promise<Rows> => {
    const watch = watchForLocks(timeoutMs, () => isBlocked(plan))
    try {
      return rowsOf(await withTimeout(timeoutMs + GRACE_MS, runPlan(db, plan, { maxTimeMS: timeoutMs, maxRows })))
    } catch (error) {
      throw fromMongoError(error, { url, writes: plan.writes, wasWaiting: watch.wasWaiting() })
    } finally {
      watch.stop()
    }
  }

  const connected = async <T>(work: () => Promise<T>): Promise<T> => {
    await connect()
    return work().catch((error) => Promise.reject(fromMongoError(error, { url })))
  }

  return {
    name,
    user: credentials?.username,
    dialect: 'MongoDB',
    async run(statement) {
      const { sql, params } = statement
      refuseUnsupportedVerb(verbOf(sql, 'postgres'))
      const plan = await translate(sql, params).catch((error) => Promise.reject(fromMongoError(error, { url })))
      if (plan.writes && !write) throw readOnlyError()
      await connect()
      return execute(plan, statement)
    },
    async loadTableState(table, sql) {
      const state = await connected(() => loadCollectionState(db, table))
      return state ?? (write && verbOf(sql, 'postgres') === 'insert' ? MADE_BY_INSERT : undefined)
    },
    tables: () => connected(() => listCollections(db)),
    close: () => client.close(),
  }
}

function clientOf(url: string, appName: string): MongoClient {
  refuseAmbiguousUrl(url)
  const timeout = /[?&]serverSelectionTimeoutMS=/i.test(url) ? {} : { serverSelectionTimeoutMS: CONNECT_TIMEOUT_MS }
  try {
    return new MongoClient(url, { appName, ...timeout })
  } catch {
    // The driver's errors quote the URL.
    throw invalidUrl()
  }
}

function rowsOf(result: PlanResult): Rows {
  const valuesOf = (row: Record<string, unknown>): Json[] => result.columns.map((name) => fromBson(row[name]))
  const collector = new RowCollector(result.columns, Infinity, valuesOf)
  for (const row of result.rows) collector.add(row)
  const kept = collector.result()
  // The server stops at the cap, so the full count of a cut result is unknown.
  return result.truncated
    ? { ...kept, rowCount: kept.rows.length, truncated: true }
    : { ...kept, rowCount: result.rowCount }
}

function fromBson(value: unknown): Json {
  if (typeof value === 'number') return fromFloat(value)
  if (typeof value === 'bigint' || value instanceof Long) return fromInteger(value.toString())
  if (typeof value !== 'object' || value === null) return (value as Json | undefined) ?? null
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? String(value) : value.toISOString()
  if (value instanceof Decimal128) return fromDecimal(value.toString())
  if (value instanceof ObjectId || value instanceof UUID || value instanceof RegExp) return value.toString()
  if (value instanceof Binary) return fromBytes(value.value())
  if (value instanceof Uint8Array) return fromBytes(value)
  if (value instanceof BSON.BSONValue) return BSON.EJSON.serialize({ value }).value
  if (Array.isArray(value)) return value.map(fromBson)
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fromBson(inner)]))
}
