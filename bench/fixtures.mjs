// Large stores, filled through the public API and kept between runs. Run as a program, this fills those that it names:
// node bench/fixtures.mjs events:10000 items:10000
import { hash } from 'node:crypto'
import * as fs from 'node:fs'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { inScratchFolder, load } from './support.mjs'
import { memories, SCOPE, take, workload } from './workload.mjs'

const { Database } = await load('store/sqlite/driver.js')

const CACHE = join(tmpdir(), `hardwon-bench-fixtures-${userInfo().username}`)
/** Enough of each kind to meet every tool and every mistake of the workload. */
const SAMPLES = { events: 1000, items: 50 }
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g
const BATCH = 5000

const FILLERS = {
  async events(memory, count) {
    const calls = workload(1)
    for (let done = 0; done < count; done += BATCH) {
      const entries = take(calls, Math.min(BATCH, count - done)).map(({ call, result }) => {
        return { type: 'call', call, result, occurrence: 0, place: { file: 'workload' } }
      })
      const { newCalls, problems } = await memory.logs.add('workload', { entries })
      if (newCalls !== entries.length) throw new Error(`Calls were not stored: ${problems[0]?.reason}`)
    }
  },
  async items(memory, count) {
    for (const text of memories(count)) await memory.remember({ text })
  },
}

/** The sizes at which stores are measured. */
export function sizesFor(quick) {
  return quick
    ? { events: [1000, 10_000], items: [500, 2000] }
    : { events: [10_000, 1_000_000], items: [10_000, 100_000] }
}

/** A copy, in `folder`, of a store with this many `events` or `items`. */
export async function copyOfStore(kind, count, folder) {
  const copy = join(folder, `${kind}-${count}.db`)
  fs.copyFileSync(await filledStore(kind, count), copy, fs.constants.COPYFILE_FICLONE)
  // Or else the disk would be busy with it during the measurement.
  const file = fs.openSync(copy, 'r+')
  fs.fsyncSync(file)
  fs.closeSync(file)
  return copy
}

async function filledStore(kind, count) {
  const name = `${kind}-${count}-`
  const store = join(CACHE, `${name}${await versionOf(kind)}.db`)
  if (fs.existsSync(store)) return store
  fs.mkdirSync(CACHE, { recursive: true, mode: 0o700 })
  for (const stale of fs.readdirSync(CACHE)) if (stale.startsWith(name)) fs.rmSync(join(CACHE, stale))
  const unfinished = `${store}.${process.pid}`
  await fill(unfinished, kind, count)
  fs.renameSync(unfinished, store)
  return store
}

async function fill(store, kind, count) {
  const { open } = await load()
  const memory = await open({ store, scope: SCOPE, probes: false })
  await FILLERS[kind](memory, count)
  await memory.close()
}

/** A hash of all that a small store of this kind holds. A kept store is stale once this build would write another. */
function versionOf(kind) {
  return inScratchFolder(async (folder) => {
    await fill(join(folder, 'sample.db'), kind, SAMPLES[kind])
    const database = new Database(join(folder, 'sample.db'))
    const tables = database
      .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")
      .all()
      .map(({ name }) => name)
    const rows = ['sqlite_schema', ...tables].map((table) => database.prepare(`SELECT * FROM "${table}"`).all())
    const version = database.pragma('user_version')
    database.close()
    return hash('sha256', JSON.stringify([version, rows]).replace(TIME, '')).slice(0, 16)
  })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [kind, count] of process.argv.slice(2).map((name) => name.split(':')))
    await filledStore(kind, Number(count))
}
