import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { learnedBy } from '../../../test/support/histories.js'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import { queryIn, stalling, waiters, watched } from '../../../test/support/stores.js'
import type { Memory, OpenOptions } from '../../index.js'

async function pair(options: OpenOptions = {}) {
  const store = sharedStore()
  const open = (more = {}) => openMemory({ store: watched(store), scope: undefined, ...more })
  return { store, one: await open(), other: await open(options) }
}
const fail = (memory: Memory, scope: string, source?: string) =>
  agent(memory, { scope, source }).fails('python a.py', NO_PYTHON)
const trust = async (memory: Memory, source: string) => {
  for (const _time of [1, 2]) await memory.trust.report(source, 'good')
}

describe('a writer that is stuck in a scope', () => {
  it('times out the writers of that scope, and keeps neither readers nor other scopes waiting', async () => {
    const { store, one, other } = await pair({ lockTimeoutMs: 50 })
    await fail(one, 'a')
    const release = await stalling(store, `new.scope = 'a'`)
    const stuck = fail(one, 'a')
    await waiters(store, 1)
    await expect(other.with({ scope: 'a' }).remember({ text: 'We deploy on Fridays.' })).rejects.toThrow(
      `The store ${store} is locked by another process`,
    )
    await fail(other, 'b')

    // More than the pool has connections.
    const queued = Array.from({ length: 20 }, () => fail(one, 'a'))
    await waiters(store, 6)
    expect(await agent(one, { scope: 'a' }).isHeld('python b.py')).toBe(true)
    await release()
    await Promise.all([stuck, ...queued])
    expect(await one.with({ scope: 'a' }).rules()).toMatchObject([{ failures: 22 }])
  })

  it('is waited for by a freeze, after which nothing is learned', async () => {
    const { store, one, other } = await pair()
    const release = await stalling(store, `new.scope = 'a'`)
    const stuck = fail(one, 'a')
    await waiters(store, 1)
    const atFreeze = other.freeze().then(() => other.status())
    await waiters(store, 2)
    await release()
    await stuck
    expect(await atFreeze).toMatchObject({ state: 'frozen', compiledRules: 1 })
  })

  it('has its lesson withdrawn with its source, though its scope is new', async () => {
    const { store, one, other } = await pair()
    await trust(one, 'ci')
    const release = await stalling(store, `new.type = 'call'`)
    const stuck = fail(one, 'new', 'ci')
    await waiters(store, 1)
    const report = other.trust.report('ci', 'bad')
    await waiters(store, 2)
    await release()
    await Promise.all([stuck, report])
    expect(await one.status()).toMatchObject({ calls: 0, compiledRules: 0 })
  })

  it('does not let a checkpoint miss a scope that begins while it is being made', async () => {
    const { store, one, other } = await pair()
    await fail(one, 'old')
    const release = await stalling(store, `new.type = 'checkpoint'`)
    const checkpoint = one.checkpoint('mark')
    await waiters(store, 1)
    await fail(other, 'new')
    await release()
    await checkpoint
    expect((await one.rollback('mark')).removed).toEqual([])
  })
})

it('shows a reader no rule that is active only halfway through a rebuild', async () => {
  const { one, other } = await pair()
  await fail(one, 'a')
  await agent(one, { scope: 'a' }).works('python a.py')
  let rebuilding = true
  const rebuilds = (async () => {
    for (let time = 0; time < 10; time++) await one.rebuild()
  })().finally(() => {
    rebuilding = false
  })
  const answers = new Set<boolean>()
  while (rebuilding) answers.add(await agent(other, { scope: 'a' }).isHeld('python b.py'))
  await rebuilds
  expect(answers).toEqual(new Set([false]))
})

describe('writers of several scopes', () => {
  const batch = (scopes: string[], session: string) => ({
    entries: scopes.map((scope) => ({
      type: 'call' as const,
      call: { tool: 'Bash', input: 'ls', session, scope },
      result: { ok: true },
    })),
  })

  it('do not deadlock when they take them in opposite orders', async () => {
    const { store, one, other } = await pair()
    const release = await stalling(store, 'true')
    const both = [one.logs.add('1', batch(['a', 'b'], '1')), other.logs.add('2', batch(['b', 'a'], '2'))]
    await waiters(store, 2)
    await release()
    expect(await Promise.all(both)).toMatchObject([{ newCalls: 2 }, { newCalls: 2 }])
    expect(await one.status()).toMatchObject({ events: 4 })
  })

  it('need no lock for each of very many', async () => {
    const { store, one } = await pair()
    const scopes = Array.from({ length: 100 }, (_, at) => `scope ${at}`)
    const release = await stalling(store, `new.scope = 'scope 99'`)
    const adding = one.logs.add('log', batch(scopes, 's'))
    await waiters(store, 1)
    const locks = await queryIn(
      store,
      `select from pg_locks join pg_stat_activity using (pid) where locktype = 'advisory' and application_name = current_schema`,
    )
    await release()
    expect([(await adding).newCalls, locks.length < 50]).toEqual([100, true])
  })

  it('end in the state of a rebuild, with every call counted once, whatever the owner does meanwhile', async () => {
    const { one, other } = await pair()
    for (const source of ['ci', 'bot']) await trust(one, source)
    await one.checkpoint('start')
    const client = async (number: number) => {
      const memory = number % 2 ? one : other
      for (let n = 0; n < 15; n++) {
        const caller = agent(memory, { scope: `scope ${(number + n) % 5}`, source: ['local', 'ci', 'bot'][number % 3] })
        await (n % 7 === 6
          ? caller.works(`p${n % 3}`)
          : caller.fails(`p${n % 3}`, `bash: p${n % 3}: command not found`))
      }
    }
    const owner = async () => {
      for (const verdict of ['bad', 'good', 'bad'] as const) {
        await one.freeze()
        await other.checkpoint(verdict)
        await one.resume()
        await other.trust.report('bot', verdict)
        await one.rebuild()
      }
    }
    await Promise.all([owner(), ...Array.from({ length: 12 }, (_, number) => client(number))])
    const state = async () => [
      await learnedBy(one.with({ scope: 'scope 1' })),
      await one.rules(),
      await one.trust.list(),
    ]
    const before = await state()
    await one.rebuild()
    expect(await state()).toEqual(before)
    const sources = await one.trust.list()
    expect(sources.map(({ admitted, untrusted, frozen }) => admitted + untrusted + frozen)).toEqual([60, 60, 60])
  })
})
