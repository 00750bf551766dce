import { randomBytes } from 'node:crypto'

/** The empty database on the shared server that the others are copies of. */
export const TEMPLATE = 'blank'
/** Opening a store reads the catalog of its whole database, which every store adds a hundred rows to. */
const STORES_PER_DATABASE = 40

const freshName = () => `test_${randomBytes(8).toString('hex')}`

/** The URL of a store that does not exist yet, in a schema of its own in a PostgreSQL database. */
export const freshStore = (url: string) => `${url}?schema=${freshName()}`

let stores = 0
let database: Promise<string>

/** Like `freshStore`, in a database of the same server that has few other stores. */
export async function freshStoreBeside(url: string) {
  if (stores++ % STORES_PER_DATABASE === 0) database = createDatabase(url)
  return freshStore(await database)
}

async function createDatabase(url: string) {
  // Loading it says that tests are skipped where there is no PostgreSQL, which a test on SQLite should not.
  const { query } = await import('./postgres.js')
  const name = freshName()
  await query(url, `create database ${name} template ${TEMPLATE}`)
  return new URL(name, url).href
}
