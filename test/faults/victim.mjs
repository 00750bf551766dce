// Does one job on a store, and says on standard output what has been acknowledged. At a chosen SQL statement it kills
// itself, or asks to be killed and goes on, so that the signal may also land within a statement or a commit.
import { writeSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import Database from 'better-sqlite3'
import { jobsOn } from './jobs.mjs'

const { library, job, store, file, fatal, killer } = JSON.parse(process.argv[2])
const { open, learn } = await import(pathToFileURL(library).href)
const say = (line) => writeSync(1, `${line}\n`)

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
await jobsOn(memory, { learn, file, acknowledge: (id) => say(`acknowledged ${id}`) })[job]()
say('finished')
await memory.close()
say(`statements ${statements}`)
