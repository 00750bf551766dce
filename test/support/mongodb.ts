import { mkdtempSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { MongoClient } from 'mongodb'
import { findProgram, launch, type Server, shouldRun } from './server.js'

const MISSING = 'MongoDB was not found. Run .ci/servers.sh, or set HARDWON_MONGODB_BIN to the folder of mongod.'
const OPTIONS = [
  '--bind_ip=127.0.0.1',
  '--nounixsocket',
  '--wiredTigerCacheSizeGB=0.25',
  '--setParameter=diagnosticDataCollectionEnabled=false',
]
const POLL_MS = 25

const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
const mongod = findProgram('mongod', 'HARDWON_MONGODB_BIN', [join(cache, 'hardwon/mongodb/bin')])

/** For `describe.skipIf(!hasMongo)`. Always true in CI, where a missing server is a failure. */
export const hasMongo = shouldRun(mongod, MISSING)

/**
 * An empty MongoDB server of the caller's own; the URL names the database `test`.
 * It is a replica set of one, so it has transactions, unless `standalone` is set.
 */
export async function startMongo({ standalone = false } = {}): Promise<Server> {
  if (!mongod) throw new Error(MISSING)
  const folder = mkdtempSync(join(tmpdir(), 'hardwon-mongodb-'))
  const server = await launch({
    program: mongod,
    args: (port) => [`--dbpath=${folder}`, `--port=${port}`, ...OPTIONS, ...(standalone ? [] : ['--replSet=test'])],
    url: (port) => `mongodb://127.0.0.1:${port}/test?directConnection=true`,
    ready: 'Waiting for connections',
    signal: 'KILL',
    folder,
  })
  try {
    if (!standalone) await elect(server.url)
    return server
  } catch (error) {
    await server.stop()
    throw error
  }
}

async function elect(url: string) {
  const client = new MongoClient(url)
  try {
    const admin = client.db('admin')
    const members = [{ _id: 0, host: new URL(url).host }]
    await admin.command({ replSetInitiate: { _id: 'test', members, writeConcernMajorityJournalDefault: false } })
    while (!(await admin.command({ hello: 1 })).isWritablePrimary) await new Promise((go) => setTimeout(go, POLL_MS))
  } finally {
    await client.close()
  }
}
