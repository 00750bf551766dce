import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { bytesOf, rowsOf } from '../../../test/support/contents.js'
import { learnedBy } from '../../../test/support/histories.js'
import { exported } from '../../../test/support/maintenance.js'
import { onPostgres, openMemory, sharedStore } from '../../../test/support/memory.js'
import { queryIn } from '../../../test/support/stores.js'
import type { Memory } from '../../index.js'
import { openAs } from '../../memory/open.js'
import { Database } from '../../store/sqlite/driver.js'

const SECRET = 'The quokka vault opens with the blue key.'
const missing = (program: string) => `bash: ${program}: command not found`

/** Makes every step end after a few events, whatever the speed of the machine. */
function shortSteps() {
  let now = performance.now()
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 3))
  onTestFinished(() => clock.mockRestore())
}

/** A memory that, like a hook's, does pending work only in `tidy`. */
async function openAsHook(store: string) {
  const memory = await openAs({ caller: 'hook' }, { store, scope: 'test', probes: false, lockTimeoutMs: 60_000 })
  onTestFinished(() => memory.close())
  return memory
}

async function stocked() {
  const store = sharedStore()
  const memory = await openAsHook(store)
  const session = agent(memory)
  await session.fails('python a.py', missing('python'))
  await session.works('python3 a.py')
  await memory.trust.report('ci', 'good')
  await memory.trust.report('ci', 'good')
  await memory.checkpoint('start')
  for (let n = 0; n < 30; n++) await agent(memory).fails(`tool${n}`, missing(`tool${n}`))
  for (const source of ['ci', 'guest'])
    await agent(memory, { source }).fails(`${source}-tool`, missing(`${source}-tool`))
  await agent(memory).fails('./unlock', `Error: ${SECRET}`)
  await memory.ingest([{ role: 'user', text: `Good morning. ${SECRET}`, session: 'talk' }])
  await memory.teach({ text: 'close my account', intent: 'close' })
  const ids = {
    fact: (await memory.remember({ text: SECRET })).id,
    rule: (await memory.rules({ search: 'tool7' }))[0]?.id ?? '',
    reflex: (await memory.teach({ text: 'close my account', intent: 'close' })).id ?? '',
  }
  return { store, memory, ids }
}

type Ids = Awaited<ReturnType<typeof stocked>>['ids']

async function execute(store: string, sql: string) {
  if (onPostgres) await queryIn(store, sql)
  else new Database(store).exec(sql).close()
}

const generations = async (store: string) =>
  (await rowsOf(store, ['SELECT DISTINCT scope FROM rules']).then((rows) => JSON.stringify(rows))).match(/"scope"/g)

/** Begins an operation, and closes its memory as soon as `hasBegun`, as if the process had been killed. */
async function abandon(
  store: string,
  operation: (memory: Memory) => Promise<unknown>,
  hasBegun: () => Promise<unknown>,
) {
  const memory = await openAsHook(store)
  const outcome = operation(memory).catch((error) => error.message)
  await vi.waitUntil(hasBegun, { interval: 1, timeout: 60_000 })
  await memory.close()
  expect(await outcome).toContain('has been closed')
}

describe('while a scope is rebuilt', () => {
  const operations: Record<string, (memory: Memory, ids: Ids) => Promise<unknown>> = {
    rebuild: (memory) => memory.rebuild(),
    'forgetting a fact': (memory, { fact }) => memory.forget(fact),
    'forgetting a rule': (memory, { rule }) => memory.forget(rule),
    'forgetting a reflex': (memory, { reflex }) => memory.forget(reflex),
    admission: (memory) => memory.trust.admit('guest'),
    withdrawal: (memory) => memory.trust.report('ci', 'bad'),
  }

  it.each(Object.keys(operations))('for %s, holds are given and outcomes reach the new state', async (name) => {
    const { store, memory, ids } = await stocked()
    const other = await openAsHook(store)
    shortSteps()
    let isDone = false
    const done = operations[name]?.(memory, ids).finally(() => (isDone = true))
    const taught: string[] = []
    for (; !isDone; await new Promise((resolve) => setTimeout(resolve, 20))) {
      expect(await agent(other).check('python b.py')).toMatchObject({ action: 'hold' })
      taught.push(`late${taught.length}`)
      await agent(other).fails(`${taught.at(-1)}`, missing(`${taught.at(-1)}`))
    }
    await done
    vi.restoreAllMocks()
    expect(taught.length).toBeGreaterThan(1)
    expect((await memory.rules({ search: 'late' })).map(({ culprit }) => culprit.name).sort()).toEqual(taught.sort())
    expect(await generations(store)).toHaveLength(1)
    const learned = await learnedBy(other)
    await memory.rebuild()
    expect(await learnedBy(other)).toEqual(learned)
  })

  it('two processes that take turns arrive at what one would', async () => {
    const { store, memory } = await stocked()
    for (let n = 0; n < 40; n++) await agent(memory).fails(`tool${n % 3}`, missing(`tool${n % 3}`))
    const learned = [await learnedBy(memory), await memory.activity()]
    await execute(store, 'UPDATE generations SET version = 0')
    const workers = [memory, memory, await openAsHook(store)]
    shortSteps()
    for (let turn = 0; !(await workers[turn % 3]?.tidy({ budgetMs: 0 }))?.done; turn++);
    expect([await learnedBy(memory), await memory.activity()]).toEqual(learned)
  })

  it('items keep their vectors, but for one that has lost words', async () => {
    const { store, memory, ids } = await stocked()
    const { id } = await memory.remember({ text: 'We deploy on Fridays.' })
    await execute(store, `INSERT INTO vectors SELECT scope, id, 'AAAA' FROM terms`)
    const other = await memory.remember({ text: 'Backups are hourly.' })
    await execute(
      store,
      `INSERT INTO vectors SELECT scope, id, 'BBBB' FROM terms WHERE id = '${other.id}';
      UPDATE terms SET terms = terms || ' gone' WHERE id = '${other.id}'`,
    )
    await memory.forget(ids.fact)
    const vectors = JSON.stringify(await rowsOf(store, ['SELECT id, vector FROM vectors']))
    expect(vectors.match(/\{"id".*?\}/g)).toEqual([JSON.stringify({ id, vector: 'AAAA' })])
  })

  it('two processes may work on it, and a later request starts it afresh', async () => {
    const { store, memory, ids } = await stocked()
    const other = await openAsHook(store)
    shortSteps()
    const rebuilt = memory.rebuild()
    await vi.waitUntil(async () => (await generations(store))?.length === 2, { interval: 1, timeout: 60_000 })
    await Promise.all([rebuilt, other.forget(ids.fact), memory.forget(ids.rule), other.trust.admit('guest')])
    expect(await bytesOf(store)).not.toMatch(/quokka|tool7/)
    expect(await memory.rules({ search: 'guest-tool' })).toHaveLength(1)
    expect(await generations(store)).toHaveLength(1)
  })

  it('a rollback lists what it changed, and not what was learned meanwhile', async () => {
    const { store, memory } = await stocked()
    const other = await openAsHook(store)
    const previewed = await memory.rollback('start', { preview: true })
    shortSteps()
    const rolledBack = memory.rollback('start')
    await vi.waitUntil(async () => (await generations(store))?.length === 2, { interval: 1, timeout: 60_000 })
    await agent(other).fails('late', missing('late'))
    expect(await rolledBack).toEqual({ ...previewed, applied: true })
    expect(await memory.rules({ search: 'late' })).toHaveLength(1)
  })
})

describe('an erasure whose process has gone', () => {
  it('shows the words nowhere from its first transaction, and is finished by tidying', async () => {
    const { store, memory, ids } = await stocked()
    const [quoting] = await memory.rules({ search: 'unlock' })
    shortSteps()
    await abandon(
      store,
      (owner) => owner.forget(ids.fact),
      async () => (await memory.recall('vault')).length === 0,
    )
    expect(JSON.stringify(await rowsOf(store, ['SELECT body FROM rules']))).toContain('quokka')
    for (let isDone = false; !isDone; isDone = (await memory.tidy({ budgetMs: 0 })).done) {
      const shown = [memory.rules(), memory.why(quoting?.id ?? ''), memory.knowledge(), memory.report()]
      expect(JSON.stringify(await Promise.all(shown))).not.toContain('quokka')
    }
    expect(await bytesOf(store)).not.toContain('quokka')
  })

  it('keeps the words out of the note on a failure', async () => {
    const { store, memory } = await stocked()
    const words = 'make the quokka vault ready'
    const { id } = await memory.remember({ text: words })
    const session = agent(memory)
    const fail = () => session.fails('./deploy', 'Error: Cannot find module left-pad')
    await fail()
    await session.works(words)
    await session.works('./deploy')
    expect(JSON.stringify(await fail())).toContain('quokka')
    shortSteps()
    await abandon(
      store,
      (owner) => owner.forget(id),
      async () => (await memory.recall('ready')).length === 0,
    )
    expect(JSON.stringify(await fail())).not.toContain('quokka')
  })

  it('stops a rule and a reflex at once, and is finished before an export', async () => {
    const { store, memory, ids } = await stocked()
    expect(await memory.respond('close my account')).toBeDefined()
    shortSteps()
    await abandon(
      store,
      (owner) => owner.forget(ids.rule),
      async () => (await memory.rules({ search: 'tool7' })).length === 0,
    )
    await abandon(
      store,
      (owner) => owner.forget(ids.reflex),
      async () => !(await memory.respond('close my account')),
    )
    expect(await memory.reflexes()).toEqual([])
    expect((await exported(memory)).join()).not.toMatch(/tool7|close my account/)
  })
})

describe('what older learners derived', () => {
  /** The index calls every rule retired, and one rule is missing. */
  async function outdated() {
    const { store, memory } = await stocked()
    const learned = await learnedBy(memory)
    const sql = `UPDATE generations SET version = 0; UPDATE rules SET profile = '["retired",0,0]';
      DELETE FROM rules WHERE words LIKE '%tool9%'`
    await execute(store, sql)
    return { store, memory, learned }
  }

  it('goes on answering, with counts that agree, and no call waits for its rebuild', async () => {
    const { memory } = await outdated()
    expect(await agent(memory).check('python b.py')).toMatchObject({ action: 'hold' })
    await agent(memory).works('tool3')
    const [rules, counts] = [await memory.rules(), (await memory.status()).rules]
    expect(counts).toMatchObject({ retired: 1 })
    for (const status of ['active', 'watching', 'retired'] as const) {
      const listed = rules.filter((rule) => rule.status === status)
      expect(await memory.rulePage({ status, limit: 100 })).toMatchObject({ rules: listed, total: counts[status] })
      expect(listed).toHaveLength(counts[status])
    }
    expect(await memory.rules({ search: 'tool9' })).toEqual([])
  })

  it('is replaced a step at a time by the hooks that tidy', async () => {
    const { store, memory, learned } = await outdated()
    shortSteps()
    let hooks = 0
    for (let isDone = false; !isDone; hooks++) {
      const hook = await openAsHook(store)
      isDone = (await hook.tidy({ budgetMs: 0 })).done
      await hook.close()
    }
    expect(hooks).toBeGreaterThan(3)
    expect(await learnedBy(memory)).toMatchObject({ rules: learned.rules, advice: learned.advice })
  })

  it('is replaced while a program has the store open', async () => {
    const { store, learned } = await outdated()
    const memory = await openMemory({ store })
    await vi.waitFor(async () => expect((await learnedBy(memory)).rules).toEqual(learned.rules), { timeout: 60_000 })
  })
})

it('forgets every copy within reach, and only its own for a memory with a scope', async () => {
  const store = sharedStore()
  const all = await openMemory({ store, scope: undefined })
  const scopes = ['a', 'b', 'c'].map((scope) => all.with({ scope }))
  const ids: string[][] = []
  for (const memory of scopes) {
    for (const program of ['zanzibar', 'jq']) await agent(memory).fails(`${program} up`, missing(program))
    for (const _ of [1, 2]) await memory.teach({ text: 'open the burrow', intent: 'burrow' })
    const { id } = await memory.remember({ text: SECRET })
    ids.push([id, (await memory.rules({ search: 'zanzibar' }))[0]?.id ?? '', (await memory.reflexes())[0]?.id ?? ''])
  }
  for (const id of ids[0] ?? []) await scopes[0]?.forget(id)
  expect(await all.status()).toMatchObject({
    knowledge: 2,
    compiledRules: 5 + (await all.reflexes({ all: true })).length,
  })
  expect(await scopes[2]?.respond('open the burrow')).toBeDefined()
  for (const id of ids[1] ?? []) await all.forget(id)
  expect(await bytesOf(store)).not.toMatch(/quokka|zanzibar|burrow/)
  expect(await all.rules({ all: true })).toHaveLength(3)
})
