// `recall` against a bare FTS5 query and against the peers, all over the same texts, on disk.
import { join } from 'node:path'
import { copyOfStore, sizesFor } from './fixtures.mjs'
import { PEERS } from './peers.mjs'
import { count, duration, inScratchFolder, load, median, timed } from './support.mjs'
import { memories, phrases, SCOPE } from './workload.mjs'

const { Database } = await load('store/sqlite/driver.js')

/** A peer may take seconds for one search, so it is asked until this has passed, and at least three times. */
const PEER_MS = 3000
const PEER_ROUNDS = 3

export const fixtures = ({ quick }) => sizesFor(quick).items.map((size) => `items:${size}`)

export async function run({ quick }) {
  const rows = []
  for (const size of sizesFor(quick).items)
    rows.push(...(await inScratchFolder((folder) => measure(size, quick, folder))))
  return rows
}

async function measure(size, quick, folder) {
  const texts = memories(size)
  const words = phrases(2, 4)
  const queries = Array.from({ length: quick ? 50 : 200 }, () => [...new Set(words.next().value)])
  const { open } = await load()
  const memory = await open({ store: await copyOfStore('items', size, folder), scope: SCOPE, probes: false })
  const bare = bareIndex(join(folder, 'bare.db'), texts)
  const recall = async (query) => (await memory.recall(query.join(' '), { embeddings: false })).map(({ text }) => text)
  const [recalls, bareTimes] = [[], []]
  for (const query of queries) {
    bareTimes.push(await timed(() => bare.search(query)))
    recalls.push(await timed(() => recall(query)))
  }
  await requireFinding('recall', recall, texts)
  await memory.close()
  bare.close()

  const [work, ms] = [`recall, ${count(size)} items`, median(recalls)]
  const row = (name, other, target) => {
    return { work, measured: duration(ms), against: `${name}, ${duration(other)}`, ratio: ms / other, target }
  }
  const rows = [row('bare FTS5', median(bareTimes), 'at most 2')]
  for (const [name, start] of Object.entries(PEERS)) {
    const peer = await start(texts, folder)
    await requireFinding(name, peer.search, texts)
    rows.push(row(name, await timePeer(peer, queries, quick ? 0 : PEER_MS), 'at most 1'))
    await peer.close()
  }
  return rows
}

function bareIndex(file, texts) {
  const database = new Database(file).exec('CREATE VIRTUAL TABLE items USING fts5(text, tokenize = porter)')
  const insert = database.prepare('INSERT INTO items VALUES (?)')
  database.exec('BEGIN')
  for (const text of texts) insert.all(text)
  database.exec('COMMIT')
  const search = database.prepare('SELECT text FROM items WHERE items MATCH ? ORDER BY bm25(items) LIMIT 10')
  return { search: (query) => search.all(query.map((word) => `"${word}"`).join(' OR ')), close: () => database.close() }
}

/** A search that finds nothing is quick too. */
async function requireFinding(name, search, texts) {
  const text = texts[texts.length >> 1]
  if (!(await search(text.split(' '))).includes(text)) throw new Error(`${name} did not find a text by its own words.`)
}

async function timePeer(peer, queries, ms) {
  const times = []
  const until = performance.now() + ms
  for (const query of queries) {
    if (times.length >= PEER_ROUNDS && performance.now() > until) break
    times.push(await timed(() => peer.search(query)))
  }
  return median(times)
}
