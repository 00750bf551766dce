import { randomUUID } from 'node:crypto'
import { MongoClient } from 'mongodb'
import { type Database, readOnlyError, type SqlStatement, type TableState } from '../database.js'
import type { Rows } from '../rows.js'
import { CONNECT_TIMEOUT_MS, GRACE_MS, watchForLocks, withTimeout } from '../timeouts.js'
import { hostAndPort, invalidUrl, refuseAmbiguousUrl } from '../url.js'
import { refuseUnsupportedVerb, verbOf } from '../verb.js'
import { listCollections, loadCollectionState } from './catalog.js'
import { fromMongoError, mongoConnectionError } from './errors.js'
import { type QueryPlan, runPlan, translate } from './translator/index.js'

/** An INSERT creates its collection, so it must not be held because a read found none. */
const MADE_BY_INSERT: TableState = { definition: 'made by the insert' }

/** MongoDB, through the official driver and the SQL translator. */
export function mongoDatabase(url: string, write: boolean): Database {
  // Tells this gateway's operations from everyone else's.
  const appName = `hardwon ${randomUUID()}`
  const client = createClient(url, appName)
  const db = client.db()
  const { srvHost, hosts, credentials } = client.options
  const where = srvHost ?? hosts.map(({ host, port, socketPath }) => hostAndPort(socketPath ?? host ?? '', port)).sort()
  const name = `mongodb://${where}/${db.databaseName}`

  const connected = async <T>(work: () => Promise<T>): Promise<T> => {
    await client.connect().catch((error) => Promise.reject(mongoConnectionError(error, name, url)))
    return work().catch((error) => Promise.reject(fromMongoError(error, { url })))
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
      return await withTimeout(timeoutMs + GRACE_MS, runPlan(db, plan, { maxTimeMS: timeoutMs, maxRows }))
    } catch (error) {
      throw fromMongoError(error, { url, writes: plan.writes, wasWaiting: watch.wasWaiting() })
    } finally {
      watch.stop()
    }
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
      return connected(() => execute(plan, statement))
    },
    async loadTableState(table, { sql }) {
      const state = await connected(() => loadCollectionState(db, table))
      return state ?? (write && verbOf(sql, 'postgres') === 'insert' ? MADE_BY_INSERT : undefined)
    },
    tables: () => connected(() => listCollections(db)),
    close: () => client.close(),
  }
}

function createClient(url: string, appName: string): MongoClient {
  refuseAmbiguousUrl(url)
  const timeout = /[?&]serverSelectionTimeoutMS=/i.test(url) ? {} : { serverSelectionTimeoutMS: CONNECT_TIMEOUT_MS }
  try {
    return new MongoClient(url, { appName, ...timeout })
  } catch {
    // The driver's errors quote the URL.
    throw invalidUrl()
  }
}
