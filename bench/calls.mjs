// `check` and `record` as an agent meets them: each call is checked and then recorded, in a store on disk.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { copyOfStore, sizesFor } from './fixtures.mjs'
import { PEERS } from './peers.mjs'
import { count, duration, inScratchFolder, load, median, timed } from './support.mjs'
import { memories, phrases, SCOPE, take, workload } from './workload.mjs'

const { Database } = await load('store/sqlite/driver.js')

/** The stores take turns by blocks. A figure is the median of the blocks' means, so it includes the log's checkpoints. */
const BLOCK = 500
const RECORD_TARGETS = { 'server-memory': 'at least 20' }

export const fixtures = ({ quick }) => sizesFor(quick).events.map((size) => `events:${size}`)

export function run({ quick }) {
  return inScratchFolder(async (folder) => {
    const { events, items } = sizesFor(quick)
    const [small, large, insert] = await timeStores(events, quick ? 4 : 16, folder)
    const peers = await timePeers(items[0], quick ? 5 : 15, folder)
    const [fastest] = peers.toSorted((a, b) => a.search - b.search)
    const row = (work, ms, other, otherMs, ratio, target = '') => {
      return { work, measured: duration(ms), against: `${other}, ${duration(otherMs)}`, ratio, target }
    }
    const [few, many, held] = [`${count(events[0])} events`, `${count(events[1])} events`, count(items[0])]
    return [
      row(
        `check, ${few}`,
        small.check,
        `${fastest.name}'s search of ${held}`,
        fastest.search,
        fastest.search / small.check,
        'at least 100',
      ),
      row(`check, ${many}`, large.check, few, small.check, large.check / small.check, 'at most 1.5'),
      ...peers.map(({ name, add }) =>
        row(`record, ${few}`, small.record, `${name}'s add to ${held}`, add, add / small.record, RECORD_TARGETS[name]),
      ),
      row(`record, ${few}`, small.record, 'a bare SQLite insert', insert, small.record / insert),
      row(`record, ${many}`, large.record, few, small.record, large.record / small.record, 'at most 1.5'),
      { work: `store, ${many}`, measured: `${count(large.bytes)} bytes an event`, against: '', target: '' },
    ]
  })
}

async function timeStores(sizes, blocks, folder) {
  const { open } = await load()
  const stores = []
  for (const size of sizes) {
    const store = await copyOfStore('events', size, folder)
    const bytes = Math.round(statSync(store).size / size)
    const memory = await open({ store, scope: SCOPE, probes: false })
    stores.push({ store, bytes, memory, calls: workload(2, size), check: [], record: [], holds: 0 })
  }
  const bare = bareStore(join(folder, 'bare.db'), stores[0].store)
  const inserts = []
  for (let block = 0; block < blocks; block++) {
    for (const store of stores) await timeBlock(store)
    inserts.push((await timed(bare.insertBlock)) / BLOCK)
  }
  bare.close()
  for (const { memory } of stores) await memory.close()
  if (stores.some(({ holds }) => holds === 0)) throw new Error('No call was held, so no rule was at work.')
  // The first half warms up.
  const figure = (times) => median(times.slice(blocks / 2))
  return [
    ...stores.map(({ bytes, check, record }) => ({ bytes, check: figure(check), record: figure(record) })),
    figure(inserts),
  ]
}

async function timeBlock(store) {
  let [checking, recording] = [0, 0]
  for (const { call, result } of take(store.calls, BLOCK)) {
    const started = performance.now()
    const { action } = await store.memory.check(call)
    const checked = performance.now()
    await store.memory.record(call, result)
    recording += performance.now() - checked
    checking += checked - started
    if (action === 'hold') store.holds++
  }
  store.check.push(checking / BLOCK)
  store.record.push(recording / BLOCK)
}

/** One table with no index, as durable as the store, which takes the store's own rows, one a transaction. */
function bareStore(file, store) {
  const source = new Database(store, { readonly: true })
  const bodies = source.prepare('SELECT body FROM events LIMIT ?').all(BLOCK)
  source.close()
  const database = new Database(file)
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE events (body TEXT)')
  const insert = database.prepare('INSERT INTO events VALUES (?)')
  return { insertBlock: () => bodies.map(({ body }) => insert.all(body)), close: () => database.close() }
}

async function timePeers(size, rounds, folder) {
  const texts = memories(size + rounds)
  const results = []
  for (const [name, start] of Object.entries(PEERS)) {
    const peer = await start(texts.slice(0, size), folder)
    const [adds, searches, queries] = [[], [], phrases(2, 4)]
    for (const text of texts.slice(size)) adds.push(await timed(() => peer.add(text)))
    for (let round = 0; round < rounds; round++) searches.push(await timed(() => peer.search(queries.next().value)))
    await peer.close()
    results.push({ name, add: median(adds), search: median(searches) })
  }
  return results
}
