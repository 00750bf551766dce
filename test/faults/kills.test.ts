import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { learn } from '../../src/index.js'
import { Database } from '../../src/store/sqlite/driver.js'
import { built } from '../support/cli.js'
import { bytesOf } from '../support/contents.js'
import { exported } from '../support/maintenance.js'
import { scratchStore } from '../support/memory.js'
import { jobsOn } from './jobs.mjs'
import { recordRange, soundState, stateOf, withStore } from './stores.js'
import { logOf } from './workload.mjs'

/** `npm run test:kills` runs the full number. */
const KILLS = process.env.npm_lifecycle_event === 'test:kills' ? 100 : 16
const JOBS = ['record', 'learn', 'migration', 'rollback', 'restore', 'import', 'prune', 'forget'] as const
/** These leave a store as it was or as they would have, and nothing in between. */
const ATOMIC = ['migration', 'rollback', 'restore', 'prune', 'forget']

type Job = (typeof JOBS)[number]

const folder = mkdtempSync(join(tmpdir(), 'hardwon kills-'))
const [used, large, log, backup] = ['used.db', 'large.db', 'log.jsonl', 'export.jsonl'].map((name) =>
  join(folder, name),
) as [string, string, string, string]
const SECRET = 'The quokka vault opens with the blue key.'
let secretId = ''

beforeAll(async () => {
  writeFileSync(log, logOf(1100))
  await withStore(used, async (memory) => {
    await recordRange(memory, 0, 250)
    await memory.checkpoint('halfway')
    await recordRange(memory, 250, 500)
    writeFileSync(backup, (await exported(memory)).join('\n'))
  })
  copyFileSync(used, large)
  secretId = (await withStore(large, (memory) => memory.remember({ text: SECRET }))).id
  // Free pages make the store large enough to be scrubbed in steps.
  new Database(large).exec('CREATE TABLE padding AS SELECT zeroblob(5e6); DROP TABLE padding').close()
})
afterAll(() => rmSync(folder, { recursive: true }))

const inputOf = (job: Job) => (job === 'learn' ? log : job === 'forget' ? secretId : backup)

function storeFor(job: Job) {
  const store = scratchStore()
  if (job === 'rollback' || job === 'prune') copyFileSync(used, store)
  if (job === 'forget') copyFileSync(large, store)
  return store
}

async function run(job: Job, store: string, death = {}) {
  const orders = { library: built('index.js'), job, store, file: inputOf(job), ...death }
  const child = spawn(process.execPath, [join(import.meta.dirname, 'victim.mjs'), JSON.stringify(orders)], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const said: string[] = []
  createInterface(child.stdout).on('line', (line) => (line === 'now' ? child.kill('SIGKILL') : said.push(line)))
  const [code, signal] = await once(child, 'close')
  expect(signal ?? code).toBeOneOf(['SIGKILL', 0])
  const values = (name: string) =>
    said.filter((line) => line.startsWith(name)).map((line) => line.slice(name.length + 1))
  return {
    isInterrupted: !said.includes('finished'),
    acknowledged: values('acknowledged'),
    statements: Number(values('statements')[0]),
  }
}

/** Kills a job at or just after a statement. A signal that comes too late does not count, and is sent again sooner. */
async function interrupt(job: Job, fatal: number, killer: 'self' | 'parent') {
  const store = storeFor(job)
  const { isInterrupted, acknowledged } = await run(job, store, { fatal, killer })
  return isInterrupted ? { store, acknowledged } : interrupt(job, Math.ceil(fatal * 0.9) - 1, 'self')
}

/** The events that jobs carry over. Those that they make themselves differ in their times and ids. */
const claimsOf = async (store: string) =>
  (await withStore(store, exported)).filter((line) => /^{"scope.*?"type":"(?:call|turn|candidate)"/.test(line))

it.each(JOBS)(
  'kill -9 during %s loses nothing that was acknowledged, tears nothing, and a second run finishes the job',
  async (job) => {
    const reference = storeFor(job)
    const before = await soundState(storeFor(job))
    const { statements } = await run(job, reference)
    const [after, claims] = [await soundState(reference), await claimsOf(reference)]
    expect(claims.length > 0).toBe(job !== 'migration')

    const kills = Math.ceil((KILLS - JOBS.indexOf(job)) / JOBS.length)
    const jitter = fc.sample(fc.noBias(fc.nat(999)), { seed: JOBS.indexOf(job), numRuns: kills })
    for (const [round, thousandths] of jitter.entries()) {
      const fatal = 1 + Math.floor((statements * (round + thousandths / 1000)) / kills)
      const { store, acknowledged } = await interrupt(job, fatal, round % 2 === 0 ? 'parent' : 'self')
      const state = await soundState(store)
      if (ATOMIC.includes(job)) expect([before, after]).toContainEqual(state)
      if (job === 'forget') expect((await bytesOf(store)).includes('quokka')).toBe(state.knowledge.length > 0)
      const stored = (await claimsOf(store)).join()
      expect(acknowledged.filter((id) => !stored.includes(`"id":"${id}"`))).toEqual([])

      const resumed = await withStore(store, async (memory) => {
        await jobsOn(memory, { learn, file: inputOf(job), acknowledge() {} })[job]()
        return stateOf(memory)
      })
      expect(resumed).toEqual(after)
      expect(await claimsOf(store)).toEqual(claims)
    }
  },
  KILLS * 20_000,
)
