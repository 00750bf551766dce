// Does one job on a store, and says on standard output what has been acknowledged. At a chosen SQL statement it kills
// itself, or asks to be killed and goes on, so that the signal may also land within a statement or a commit.
import { readFileSync, writeSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import Database from 'better-sqlite3'
import { callAt } from './workload.mjs'

const { library, job, store, file, fatal, killer } = JSON.parse(process.argv[2])
const { open, learn } = await import(pathToFileURL(library).href)
const say = (line) => writeSync(1, `${line}\n`)
const lines = () => readFileSync(file, 'utf8').split('\n')

let statements = 0
const prototype = Object.getPrototypeOf(new Database(':memory:').prepare('SELECT 1'))
for (const method of ['run', 'all', 'get']) {
  const original = prototype[method]
  prototype[method] = function (...values) {
    if (++statements === fatal) killer === 'self' ? process.kill(process.pid, 'SIGKILL') : say('now')
    return original.apply(this, values)
  }
}

const memory = await open({ store, home: 'test', probes: false })
const jobs = {
  migration: () => memory.status(),
  async record() {
    for (let index = 0; index < 300; index++) {
      const { call, result } = callAt(index)
      await memory.record(call, result)
      say(`acknowledged ${call.id}`)
    }
  },
  learn: () => learn(memory, file),
  rollback: () => memory.rollback('halfway'),
  restore: () => memory.import(lines()),
  import: () => memory.import(lines(), { source: 'ada' }),
  prune: () => memory.prune({ days: 0 }),
}
await jobs[job]()
say('finished')
await memory.close()
say(`statements ${statements}`)
