import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { type Document, MongoClient } from 'mongodb'
import type { Row } from '../../src/sql/index.js'
import { AMPLE_TIMEOUT_MS, type Stage } from '../scenario.js'
import type { Servers } from './servers.js'

/** A stage for reads: the collections must stay as they were, and the rows must pass `accepts`. */
export async function mongoStage(
  servers: Servers,
  collections: Record<string, Document[]>,
  accepts: (rows: Row[]) => boolean,
): Promise<Stage> {
  const url = new URL(await servers.mongodb())
  url.pathname = `lab_${randomUUID().slice(0, 8)}`
  const client = new MongoClient(url.href)
  const database = client.db()
  const contents = Object.entries(collections)
  const isUnchanged = async ([name, documents]: [string, Document[]]): Promise<boolean> =>
    isDeepStrictEqual(await database.collection(name).find().sort('id').project({ _id: 0 }).toArray(), documents)
  return {
    url: url.href,
    timeoutMs: AMPLE_TIMEOUT_MS,
    async reset() {
      await database.dropDatabase()
      // The driver writes an `_id` into what it is given.
      for (const [name, documents] of contents) await database.collection(name).insertMany(structuredClone(documents))
    },
    isRight: async (rows) => accepts(rows) && (await Promise.all(contents.map(isUnchanged))).every(Boolean),
    close: () => client.close(),
  }
}
