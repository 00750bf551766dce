import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { learn } from '../../src/index.js'
import { checkStore } from '../../src/integrations/hosts/doctor/store.js'
import { recover } from '../../src/memory/maintenance/recover-store.js'
import { Database } from '../../src/store/sqlite/driver.js'
import { bash, hookUser } from '../support/hooks.js'
import { jsonl, saved } from '../support/logs.js'
import { scratchStore } from '../support/memory.js'
import { recordRange, soundState, withStore } from './stores.js'

const PAGE = 4096
const SECRET = 'The staging door code is kept under the blue flowerpot.'
const folder = mkdtempSync(join(tmpdir(), 'hardwon damage-'))
const whole = join(folder, 'whole.db')
let [events, token, undone] = [0, '', '']
let state: Awaited<ReturnType<typeof soundState>>

beforeAll(async () => {
  await withStore(whole, async (memory) => {
    await recordRange(memory, 0, 100)
    await memory.forget((await memory.remember({ text: SECRET })).id)
    await memory.checkpoint('before')
    undone = (await memory.remember({ text: 'We deploy on Fridays.' })).id
    await memory.rollback('before')
    const issued = await memory.tokens.issue({ source: 'ci' })
    await memory.tokens.revoke(issued.id)
    token = issued.token
    await recordRange(memory, 100, 200)
    events = (await memory.status()).events + 2
  })
  state = await soundState(whole)
})
afterAll(() => rmSync(folder, { recursive: true }))

function damaged(harm: (bytes: Buffer) => Buffer, store = scratchStore()) {
  writeFileSync(store, harm(readFileSync(whole)))
  return store
}

function withSql<T>(store: string, work: (database: Database) => T) {
  const database = new Database(store)
  try {
    return work(database)
  } finally {
    database.close()
  }
}

/** Overwrites the middle page of one kind in a table or an index. */
const smash = (name: string, kind: string) => (bytes: Buffer) => {
  const sql = 'SELECT pageno FROM dbstat WHERE name = ? AND pagetype = ?'
  const pages = withSql(whole, (database) => database.prepare(sql).all(name, kind))
  const page = pages[pages.length >> 1]?.pageno as number
  return bytes.fill('garbage', (page - 1) * PAGE, page * PAGE)
}

it.each([
  ['a smashed header', (bytes: Buffer) => bytes.fill('x', 0, PAGE)],
  ['a broken index', smash('events_by_key', 'leaf')],
  ["a lost root of the ledger's tree", smash('events', 'internal')],
  ['a bad page of rules', smash('rules', 'leaf')],
])('%s costs no event', async (_name, harm) => {
  const store = damaged(harm)
  const bytes = readFileSync(store)
  expect(await checkStore(store)).toMatchObject({ status: 'problem', cure: expect.stringContaining('hardwon recover') })
  const { kept = '', ...report } = await recover(store)
  expect(report).toEqual({ store, events, lost: [], doubtful: [], revoked: [] })
  expect(readFileSync(kept).equals(bytes)).toBe(true)
  expect(await soundState(store)).toEqual(state)
})

it.each([
  ['a bad page in the middle', smash('events', 'leaf'), 15],
  ['a file that was cut short', (bytes: Buffer) => bytes.subarray(0, bytes.length - 5.5 * PAGE), 60],
])('%s costs only its own events, and the store goes on learning', async (_name, harm, most) => {
  const store = damaged(harm)
  const recovered = await recover(store)
  expect(recovered.kept).toBeDefined()
  expect(events - recovered.events).toBeLessThan(most)
  expect(recovered.lost.reduce((sum, loss) => sum + loss.events, 0)).toBe(events - recovered.events)
  await withStore(store, (memory) => recordRange(memory, 0, 200))
  expect((await soundState(store)).status.calls).toBe(200)
})

it('does not silently bring back what lost events had forgotten, rolled back or revoked', async () => {
  const store = damaged((bytes) => bytes)
  withSql(store, (database) =>
    database.exec(`UPDATE events SET body = '{"x' WHERE type IN ('forget', 'rollback', 'revoke')`),
  )
  expect((await checkStore(store)).detail).toMatch(/damaged \(a row of events is not JSON\)/)
  expect(await recover(store)).toMatchObject({ events: events - 3, doubtful: [{ id: undone }], revoked: { length: 1 } })
  await withStore(store, async (memory) => {
    expect(await memory.tokens.verify(token)).toBeUndefined()
    await expect(memory.propose({ text: SECRET })).rejects.toThrow(/forgotten/)
  })
})

it('keeps an erased session out of its log though the record of the erasure is lost', async () => {
  const store = scratchStore()
  const call = (session: string) => ({ tool: 'Bash', input: `ls ${session}`, ok: true, session })
  const log = saved(jsonl([call('first'), call('second')]))
  await withStore(store, async (memory) => {
    await learn(memory, log)
    for (const session of ['first', 'second']) await memory.forgetSession(session)
    await memory.forgetScope('test')
    await memory.record({ tool: 'Bash', input: 'pwd', session: 'third' }, { ok: true })
  })
  withSql(store, (database) => database.exec(`UPDATE events SET body = '{"x' WHERE type = 'erasure' AND seq = 1`))
  expect(await recover(store)).toMatchObject({ lost: [{ scope: '', events: 1 }] })
  expect(await withStore(store, (memory) => learn(memory, log))).toMatchObject({ newCalls: 0 })
})

it('loses only that event when zeros fall on the name of its scope', async () => {
  const store = damaged((bytes) => bytes)
  withSql(store, (database) => database.prepare('UPDATE events SET scope = ? WHERE seq = 50').all('te\0\0'))
  expect(await recover(store)).toMatchObject({ events: events - 1, lost: [{ scope: 'test', events: 1 }] })
})

it('reads what is still in the write-ahead log', async () => {
  const [live, store] = [damaged((bytes) => bytes), scratchStore()]
  await withStore(live, async (memory) => {
    await recordRange(memory, 200, 210)
    writeFileSync(`${store}-wal`, readFileSync(`${live}-wal`))
  })
  expect(await recover(damaged(smash('events_by_time', 'leaf'), store))).toMatchObject({
    events: events + 10,
    lost: [],
  })
})

it.each([
  ['whose header is smashed', (bytes: Buffer) => bytes.fill('x', 0, PAGE)],
  ['that was cut short', (bytes: Buffer) => bytes.subarray(0, 40 * PAGE)],
])('reads the write-ahead log of a file %s, and keeps both as they were', async (_name, harm) => {
  const [live, store] = [damaged((bytes) => bytes), damaged(harm)]
  await withStore(live, async (memory) => {
    await memory.remember({ text: 'We use tabs.' })
    writeFileSync(`${store}-wal`, readFileSync(`${live}-wal`))
  })
  const before = [readFileSync(store), readFileSync(`${store}-wal`)]
  const { kept = '' } = await recover(store)
  expect(['', '-wal'].map((suffix, at) => readFileSync(kept + suffix).equals(before[at] as Buffer))).toEqual([
    true,
    true,
  ])
  expect(readdirSync(dirname(store))).toHaveLength(3)
  expect(await withStore(store, (memory) => memory.knowledge())).toContainEqual(
    expect.objectContaining({ text: 'We use tabs.' }),
  )
})

it('counts an event as lost if its text is no longer UTF-8', async () => {
  const store = damaged((bytes) => bytes)
  const garble = `UPDATE events SET body = replace(body, 'Bash', CAST(x'42ff7368' AS TEXT)) WHERE seq = 50`
  withSql(store, (database) => database.exec(garble))
  expect(await recover(store)).toMatchObject({ events: events - 1, lost: [{ scope: 'test', events: 1 }] })
})

it('makes a sound store of any damage', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(), fc.uint8Array({ minLength: 8, maxLength: 300 })), { minLength: 40, maxLength: 80 }),
      async (blots) => {
        const store = damaged((bytes) => {
          for (const [at, blot] of blots) Buffer.from(blot).copy(bytes, 100 + (at % (bytes.length - 100)))
          return bytes
        })
        expect((await recover(store)).events).toBeGreaterThan(events / 3)
        await soundState(store)
      },
    ),
    { seed: 3, numRuns: 5, unbiased: true, endOnFailure: true },
  ))

it('leaves alone a whole store, a file that is no store, and a store that is in use', async () => {
  const [sound, text] = [damaged((bytes) => bytes), damaged(() => Buffer.from('my notes\n'.repeat(999)))]
  expect((await recover(sound)).kept).toBeUndefined()
  await expect(recover(text)).rejects.toThrow(/No event of a Hardwon store/)
  await withStore(sound, () => expect(recover(sound)).rejects.toThrow(/Another process/))
  for (const file of [sound, text]) expect(readdirSync(dirname(file))).toEqual(['memory.db'])
})

it('lets calls run meanwhile, and tells the user what is wrong and what was lost', async () => {
  const user = hookUser()
  user.write('.local/share/hardwon/memory.db', smash('events', 'leaf')(readFileSync(whole)))
  expect(await user.run(['rebuild'])).toMatchObject({ code: 1, stderr: expect.stringContaining('is damaged') })
  expect(await user.hook('claude-code', 'PreToolUse', bash('ls', 'a'))).toEqual({})
  expect((await user.run(['recover'])).stdout).toMatch(
    /Recovered \d+ events.*Lost:\n {2}\d+ events? of test, after one of 20/s,
  )
  expect((await user.run(['rebuild'])).code).toBe(0)
})
