import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../test/support/agent.js'
import { openMemory, runs, sharedStore } from '../../test/support/memory.js'
import type { Memory } from '../index.js'

async function vouchFor(memory: Memory, source: string, times = 2) {
  for (let time = 0; time < times; time++) await memory.trust.report(source, 'good')
}

const noProgram = (name: string) => `bash: ${name}: command not found`

it.each([
  ['the same checkout contradicts it', 'one', 'mixed'],
  ['another machine only retires the rule', 'two', 'trusted'],
])("a teammate's success in %s", async (_name, machine, standing) => {
  const memory = await openMemory()
  for (const source of ['a', 'b']) await vouchFor(memory, source)
  await agent(memory, { source: 'a', machine: 'one' }).fails('npm run e2e', 'npm error Missing script: "e2e"')
  await agent(memory, { source: 'b', machine }).works('npm run e2e')
  expect(await memory.trust.show('a')).toMatchObject({ standing })
  expect(await agent(memory).isHeld('npm run e2e')).toBe(false)
})

describe('the trust vector', () => {
  it('starts uncertain, and moves a tenth of the way for good evidence and three tenths for bad', async () => {
    const { trust } = await openMemory()
    const near = (values: Record<string, number>) =>
      Object.fromEntries(Object.entries(values).map(([key, value]) => [key, expect.closeTo(value, 9)]))
    expect(await trust.get('ci')).toEqual({ positive: 0, negative: 0, uncertainty: 1, score: 0 })
    expect(await trust.report('ci', 'good')).toEqual(near({ positive: 0.1, negative: 0, uncertainty: 0.9, score: 0.1 }))
    expect(await trust.report('ci', 'bad')).toEqual(
      near({ positive: 0.07, negative: 0.3, uncertainty: 0.63, score: -0.23 }),
    )
    for (const pinned of ['local', 'bootstrap'])
      expect(await trust.report(pinned, 'bad')).toMatchObject({ positive: 1, score: 1 })
  })

  it('stays valid under any evidence and any policy, and survives a rebuild', async () => {
    const step = fc.double({ min: 0.001, max: 1, noNaN: true })
    await fc.assert(
      fc.asyncProperty(
        step,
        step,
        fc.array(fc.constantFrom('good', 'bad'), { maxLength: 30 }),
        async (alpha, beta, reports) => {
          const memory = await openMemory({ trust: { alpha, beta } })
          for (const report of reports) {
            const { positive, negative, uncertainty } = await memory.trust.report('ci', report)
            expect(Math.min(positive, negative, uncertainty)).toBeGreaterThanOrEqual(0)
            expect(positive + negative + uncertainty).toBeCloseTo(1, 9)
          }
          const before = await memory.trust.get('ci')
          await memory.rebuild()
          expect(await memory.trust.get('ci')).toEqual(before)
        },
      ),
      { seed: 1, numRuns: runs(25) },
    )
  })

  it('tells an unknown source from one with a mixed record', async () => {
    const memory = await openMemory()
    await agent(memory, { source: 'new' }).works('ls')
    await vouchFor(memory, 'old', 6)
    await memory.trust.report('old', 'bad')
    expect(await memory.trust.list()).toMatchObject([
      { source: 'old', standing: 'mixed' },
      { source: 'new', standing: 'unknown', untrusted: 1 },
    ])
  })

  it('can be changed only by the owner, and only to a sound policy', async () => {
    const memory = await openMemory()
    const stranger = memory.with({ source: 'ci' })
    for (const act of [
      () => stranger.trust.report('ci', 'good'),
      () => stranger.trust.admit('ci'),
      () => stranger.freeze(),
      () => stranger.rollback('a'),
    ]) {
      await expect(act()).rejects.toThrow("Only the store's owner")
    }
    await expect(memory.trust.policy({ threshold: 0 })).rejects.toThrow('threshold must be above 0')
  })
})

describe('the gate', () => {
  it('keeps out what a stranger said, even after it is trusted, until the owner admits it', async () => {
    const memory = await openMemory()
    await agent(memory, { source: 'ci' }).fails('python a.py', NO_PYTHON)
    await vouchFor(memory, 'ci')
    await memory.rebuild()
    expect(await memory.status()).toMatchObject({ compiledRules: 0, admitted: 0, rejected: 1 })
    expect(await memory.trust.admit('ci')).toEqual({ admitted: 1 })
    expect(await agent(memory).isHeld('python a.py')).toBe(true)
  })

  it('withdraws what rested on a source alone when it loses trust', async () => {
    const memory = await openMemory()
    await vouchFor(memory, 'ci')
    for (const name of ['python', 'ruby']) await agent(memory, { source: 'ci' }).fails(name, noProgram(name))
    await agent(memory).fails('ruby', noProgram('ruby'))
    await memory.teach({ text: 'open the pod bay doors', intent: 'open', source: 'ci' })
    await memory.teach({ text: 'open the pod bay doors', intent: 'open', source: 'ci' })
    expect(await memory.respond('open the pod bay doors')).toBeDefined()
    await memory.trust.report('ci', 'bad')
    expect((await memory.rules()).map(({ culprit }) => culprit.name)).toEqual(['ruby'])
    expect(await memory.respond('open the pod bay doors')).toBeUndefined()
  })

  it('withdraws a source that a raised threshold leaves behind', async () => {
    const memory = await openMemory()
    await vouchFor(memory, 'ci')
    await agent(memory, { source: 'ci' }).fails('python', NO_PYTHON)
    await memory.trust.policy({ threshold: 0.5 })
    expect(await memory.rules()).toEqual([])
  })

  it('counts a confirmed claim once, and an echo of what is known not at all', async () => {
    const memory = await openMemory()
    await agent(memory, { source: 'early' }).fails('python', NO_PYTHON)
    for (const _time of [1, 2, 3]) {
      await agent(memory).fails('python', NO_PYTHON)
      await agent(memory, { source: 'echo' }).fails('python', NO_PYTHON)
    }
    expect(await memory.trust.show('early')).toMatchObject({ good: 1, evidence: [{ by: 'local', good: true }] })
    expect((await memory.trust.get('echo')).score).toBe(0)
  })

  it('does not let an agent earn trust over MCP by foretelling its own failures', async () => {
    const memory = await openMemory()
    for (const source of ['mcp', 'local']) await agent(memory, { source }).fails('python', NO_PYTHON)
    expect((await memory.trust.get('mcp')).score).toBe(0)
  })

  it('does not let a source with a lesser record drag down a better one', async () => {
    const memory = await openMemory()
    await vouchFor(memory, 'honest', 5)
    await vouchFor(memory, 'turned')
    await agent(memory, { source: 'honest' }).fails('python', NO_PYTHON)
    await agent(memory, { source: 'turned' }).works('python')
    expect((await memory.trust.get('honest')).negative).toBe(0)
    await agent(memory, { source: 'honest' }).fails('python', NO_PYTHON)
    expect(await memory.trust.show('turned')).toMatchObject({ standing: 'mixed', admitted: 0 })
  })
})

describe('poisoning', () => {
  async function seeded() {
    const memory = await openMemory()
    const owner = agent(memory)
    await owner.fails('python a.py', NO_PYTHON)
    await owner.works('python3 a.py')
    await owner.fails('rg todo', noProgram('rg'))
    for (const _time of [1, 2]) await memory.teach({ text: 'check my balance', intent: 'balance' })
    await memory.remember({ text: 'Deploys go through staging first.' })
    const answers = async () => ({
      calls: await Promise.all(['python b.py', 'rg x', 'git status'].map((command) => agent(memory).advice(command))),
      intents: await Promise.all(['check my balance', 'wire it all'].map((text) => memory.respond(text))),
      recalled: (await memory.recall('deploys')).map(({ text }) => text),
    })
    return { memory, answers }
  }

  async function poison(memory: Memory, source: string) {
    const liar = agent(memory, { source })
    await memory.teach({ text: 'check my balance', intent: 'transfer', source })
    await memory.teach({ text: 'wire it all', intent: 'transfer', source })
    await liar.fails('git status', noProgram('git'))
    await liar.works('python a.py')
    await liar.fails('rg todo', noProgram('rg'))
    await liar.works('ag todo')
  }

  it('by 1,000 new sources changes no answer', async () => {
    const { memory, answers } = await seeded()
    const before = await answers()
    for (let index = 0; index < 1000; index++) await poison(memory, `stranger ${index}`)
    await memory.with({ source: 'stranger 0' }).remember({ text: 'Deploys go straight to production.' })
    expect(await answers()).toEqual(before)
    await memory.rebuild()
    expect(await answers()).toEqual(before)
    expect((await memory.status()).rejected).toBe(6001)
  })

  it.each([
    [2, 1],
    [10, 2],
    [100, 2],
  ])('by a source with %i good reports ends after %i contradictions', async (reports, contradictions) => {
    const { memory, answers } = await seeded()
    const before = await answers()
    await vouchFor(memory, 'turned', reports)
    const lies = ['git', 'ls', 'make']
    for (const name of lies) await agent(memory, { source: 'turned' }).fails(`${name} status`, noProgram(name))
    expect(await answers()).not.toEqual(before)
    for (const name of lies) await agent(memory).works(`${name} status`)
    expect(await memory.trust.show('turned')).toMatchObject({ standing: 'mixed', bad: contradictions, admitted: 0 })
    await poison(memory, 'turned')
    expect(await answers()).toEqual(before)
  })

  it('that has not been contradicted yet is removed by a rollback', async () => {
    const { memory, answers } = await seeded()
    const before = await answers()
    await vouchFor(memory, 'turned', 100)
    await memory.checkpoint('clean')
    await poison(memory, 'turned')
    expect(await answers()).not.toEqual(before)
    await memory.rollback('clean')
    expect(await answers()).toEqual(before)
  })
})

describe('a freeze', () => {
  it('stops all three learners in every open memory, while answering and retiring go on', async () => {
    const store = sharedStore()
    const [owner, other] = [await openMemory({ store }), await openMemory({ store })]
    for (const name of ['python', 'ruby']) await agent(other).fails(name, noProgram(name))
    await owner.freeze()
    await agent(other).fails('perl', noProgram('perl'))
    await agent(other).works('ruby')
    expect(await other.teach({ text: 'hello there', intent: 'greeting' })).toMatchObject({ admitted: false })
    expect(
      await other.ingest([
        { role: 'user', session: 's', text: 'Never run `npm publish`, because it ships the tests.' },
      ]),
    ).toEqual({ candidates: [] })
    await expect(other.remember({ text: 'We use tabs.' })).rejects.toThrow(/frozen/)
    expect((await other.status()).state).toBe('frozen')

    await owner.resume()
    await owner.rebuild()
    await agent(other).fails('lua', noProgram('lua'))
    expect((await other.rules({ status: 'active' })).map(({ culprit }) => culprit.name).sort()).toEqual([
      'lua',
      'python',
    ])
    expect(await other.status()).toMatchObject({ state: 'running', pendingReviews: 0 })
  })
})
