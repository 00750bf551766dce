// Does one job on a store, and says on standard output what has been acknowledged. At a chosen SQL statement it kills
// itself, or asks to be killed and goes on, so that the signal may also land within a statement or a commit.
import { writeSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { jobsOn } from './jobs.mjs'

const { library, job, store, file, fatal, killer } = JSON.parse(process.argv[2])
const { open, learn } = await import(pathToFileURL(library).href)
const { Database } = await import(new URL('store/sqlite/driver.js', pathToFileURL(library)).href)
const say = (line) => writeSync(1, `${line}\n`)

let statements = 0
const { prepare } = Database.prototype
Database.prototype.prepare = function (...args) {
  const statement = prepare.apply(this, args)
  const all = (...values) => {
    if (++statements === fatal) killer === 'self' ? process.kill(process.pid, 'SIGKILL') : say('now')
    return statement.all(...values)
  }
  return { ...statement, all }
}

const memory = await open({ store, home: 'test', probes: false })
await jobsOn(memory, { learn, file, acknowledge: (id) => say(`acknowledged ${id}`) })[job]()
say('finished')
await memory.close()
say(`statements ${statements}`)
