import fc from 'fast-check'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { control, learnedBy, play, teaching } from '../../../test/support/histories.js'
import { openMemory } from '../../../test/support/memory.js'
import type { Memory, OpenOptions } from '../../index.js'

// What the owner does is dated by the clock.
beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: new Date('2026-01-02') }))
afterEach(() => void vi.useRealTimers())

/** Does the same to a new store of each kind, and returns what they agree on. */
async function onBoth<T>(work: (memory: Memory) => Promise<T>, options: OpenOptions = {}) {
  const [sqlite, postgres] = [await openMemory({ ...options, store: ':memory:' }), await openMemory(options)]
  const expected = await work(sqlite)
  expect(await work(postgres)).toEqual(expected)
  await postgres.close()
  return expected
}

it('learns the same rules, knowledge and reflexes from the same history', async () => {
  const step = fc.oneof({ weight: 6, arbitrary: teaching }, { weight: 1, arbitrary: control })
  const learned = { rules: 0, knowledge: 0, reflexes: 0 }
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 80 }), async (steps) => {
      const state = await onBoth(async (memory) => {
        await play(memory, steps)
        return { ...(await learnedBy(memory)), reflexes: await memory.reflexes(), trust: await memory.trust.list() }
      })
      for (const kind of ['rules', 'knowledge', 'reflexes'] as const) learned[kind] += state[kind].length
    }),
    { seed: 7, numRuns: 10, endOnFailure: true },
  )
  expect(Math.min(...Object.values(learned))).toBeGreaterThan(5)
})

it('recalls the same items in the same order', async () => {
  const word = fc.constantFrom(
    ...'cache cache cache build build deploy staging tea zebra café 数据库 C++ 42'.split(' '),
  )
  const texts = (numRuns: number, maxLength: number) =>
    fc.sample(fc.array(word, { minLength: 1, maxLength }), { seed: maxLength, numRuns }).map((words) => words.join(' '))
  const recalled = await onBoth(async (memory) => {
    for (const [at, text] of texts(150, 8).entries()) await memory.remember({ text: `${text} n${at}` })
    return Promise.all(texts(40, 3).map(async (query) => (await memory.recall(query)).map(({ text }) => text)))
  })
  expect(recalled.flat()).toHaveLength(400)
})

it('keeps any name and any text as it is, however long', async () => {
  const unit = fc.oneof(
    fc.integer({ min: 0x4e00, max: 0x9fff }).map(String.fromCharCode),
    fc.constantFrom('\uffff', '\uffff#', '\uffff0041', "'", '\\', '%', '$1', 'a', 'B'),
  )
  const long = fc.string({ unit, minLength: 900, maxLength: 900 }).map((text) => text.slice(0, 999))
  const name = fc.oneof(long, fc.string({ unit, minLength: 1 }))
  await fc.assert(
    fc.asyncProperty(name, name, async (scope, other) => {
      const { held, sources } = await onBoth(
        async (whole) => {
          const memory = whole.with({ scope })
          for (const _time of [1, 2]) await memory.trust.report(other, 'good')
          const caller = agent(memory, { source: other, session: other, machine: other })
          const call = { tool: other, input: { [other]: 'a\0\ud800' } }
          for (const _time of [1, 2, 3]) await caller.fails(call, `refused \0 \udc00 ${other}`)
          await agent(whole, { scope: `${scope}2`, session: 's' }).works('ls')
          await memory.teach({
            text: `open \0 \ud800 ${other.slice(0, 400)}`,
            intent: other.slice(0, 200),
            source: other,
          })
          await memory.remember({ text: `Never run \`${other} \0\`, because \ud800 burns.` })
          await whole.checkpoint(other)
          await whole.rebuild()
          return {
            held: await caller.isHeld(call),
            rules: await memory.rules(),
            reflexes: await memory.reflexes(),
            recalled: await memory.recall(`burns \0 ${other}`),
            sources: (await whole.trust.list()).map(({ source }) => source),
            scopes: (await whole.rollback(other, { preview: true })).scopes.sort(),
          }
        },
        { scope: undefined },
      )
      expect([held, sources]).toEqual([true, ['local', other]])
    }),
    { seed: 3, numRuns: 6, endOnFailure: true },
  )
})

it('tells apart names that differ only in half a character', async () => {
  const memory = await openMemory({ scope: undefined })
  const scopes = ['a\ud800', 'a\ud801', 'a\ufffd']
  for (const scope of scopes) await agent(memory, { scope }).works('ls')
  await memory.checkpoint('mark')
  expect((await memory.rollback('mark')).scopes.sort()).toEqual(scopes)
})
