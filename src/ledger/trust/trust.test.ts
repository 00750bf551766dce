import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { openMemory, runs, sharedStore } from '../../../test/support/memory.js'
import type { Memory } from '../../index.js'

async function vouchFor(memory: Memory, source: string, times = 2) {
  for (let time = 0; time < times; time++) await memory.trust.report(source, 'good')
}

const HI = { text: 'hi', intent: 'greeting' }
const noProgram = (name: string) => `bash: ${name}: command not found`

describe('sources that disagree', () => {
  const NOT_FOUND = { ok: false, output: 'Order 77 not found' }
  const order = (source: string) => ({ tool: 'get_order', input: { id: 77 }, session: source, source })
  const disagreements: Record<string, (memory: Memory, other: string) => Promise<unknown>> = {
    'an order that appears': async (memory, other) => {
      for (const _time of [1, 2]) await memory.record(order('a'), NOT_FOUND)
      await memory.record(order(other), { ok: true })
      expect(await memory.check(order('next'))).toMatchObject({ action: 'pass' })
    },
    'a script that appears': async (memory, other) => {
      await agent(memory, { source: 'a' }).fails('npm run e2e', 'npm error Missing script: "e2e"')
      await agent(memory, { source: other }).works('npm run e2e')
      expect(await agent(memory).isHeld('npm run e2e')).toBe(false)
    },
    'a program that goes again': async (memory, other) => {
      await agent(memory).fails('rg x', noProgram('rg'))
      await agent(memory, { source: 'a' }).works('rg x')
      await agent(memory, { source: other }).fails('rg x', noProgram('rg'))
    },
    'a phrase taught otherwise later': async (memory, other) => {
      await memory.teachAll([
        { ...HI, source: 'a' },
        { ...HI, source: 'a' },
        { ...HI, intent: 'hawaii', source: other },
      ])
      expect(await memory.respond(HI.text)).toBeUndefined()
    },
    'a phrase taught otherwise before': (memory, other) =>
      memory.teachAll([
        { ...HI, source: other },
        { ...HI, intent: 'hawaii', source: 'a' },
      ]),
    'an answer called wrong': async (memory, other) => {
      await memory.teachAll([HI, HI].map((example) => ({ ...example, source: 'a' })))
      await memory.feedback({ ...HI, good: false, source: other })
      expect(await memory.respond(HI.text)).toBeUndefined()
    },
  }
  const cases = Object.keys(disagreements).flatMap((name) => ['b', 'local'].map((other) => [name, other] as const))

  it.each(cases)('over %s (with %s) keep their trust and their other rules', async (name, other) => {
    const memory = await openMemory()
    for (const source of ['a', 'b']) await vouchFor(memory, source)
    const elsewhere = { scope: 'elsewhere' }
    await agent(memory, { ...elsewhere, source: 'a' }).fails('python a.py', NO_PYTHON)
    await disagreements[name]?.(memory, other)
    for (const source of ['a', 'b'])
      expect(await memory.trust.show(source)).toMatchObject({ standing: 'trusted', bad: 0, untrusted: 0 })
    expect(await agent(memory, elsewhere).isHeld('python a.py')).toBe(true)
  })
})

describe('a review', () => {
  const propose = async (memory: Memory, text: string) => (await memory.with({ source: 'a' }).remember({ text })).id

  it('that rejects costs the source nothing', async () => {
    const memory = await openMemory()
    await vouchFor(memory, 'a')
    await agent(memory, { source: 'a' }).fails('python a.py', NO_PYTHON)
    const before = await memory.trust.get('a')
    await memory.review(await propose(memory, 'Backups are optional.'), 'reject')
    expect(await memory.trust.get('a')).toEqual(before)
    expect(await agent(memory).isHeld('python a.py')).toBe(true)
  })

  it('that is undone leaves trust as if it had never been made, whatever came after it', async () => {
    const [memory, unreviewed] = [await openMemory(), await openMemory()]
    const id = await propose(memory, 'Deploys go through staging first.')
    await memory.review(id, 'promote')
    for (const each of [memory, unreviewed]) {
      await vouchFor(each, 'a')
      await each.trust.policy({ beta: 0.05 })
      await each.trust.report('a', 'bad')
    }
    await memory.review(id, 'undo')
    const expected = await unreviewed.trust.get('a')
    expect(await memory.trust.get('a')).toEqual(expected)
    await memory.rebuild()
    expect(await memory.trust.show('a')).toMatchObject({ ...expected, good: 2, bad: 1, evidence: { length: 3 } })
  })

  it('counts while a promotion stands, and once', async () => {
    const memory = await openMemory()
    const id = await propose(memory, 'Deploys go through staging first.')
    const counts: number[] = []
    for (const action of ['promote', 'reject', 'promote', 'undo', 'undo', 'undo', 'promote'] as const) {
      await memory.review(id, action)
      counts.push((await memory.trust.show('a')).good)
    }
    expect(counts).toEqual([1, 1, 1, 1, 1, 0, 1])
  })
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

  it("counts a trusted source's confirmed claim once", async () => {
    const memory = await openMemory()
    await vouchFor(memory, 'early')
    await agent(memory, { source: 'early' }).fails('python', NO_PYTHON)
    for (const _time of [1, 2, 3]) await agent(memory).fails('python', NO_PYTHON)
    expect(await memory.trust.show('early')).toMatchObject({ good: 3 })
  })

  it.each(['kept out', 'admitted'])('gives a stranger nothing for guesses that were %s', async (how) => {
    const memory = await openMemory()
    const programs = ['python', 'ruby', 'perl']
    const phrases = ['hi', 'good morning', 'hello there'].map((text) => ({ text, intent: 'greeting' }))
    for (const name of programs) await agent(memory, { source: 'guesser' }).fails(name, noProgram(name))
    await memory.with({ source: 'guesser' }).teachAll([...phrases, ...phrases])
    if (how === 'admitted') await memory.trust.admit('guesser')
    for (const name of programs) await agent(memory).fails(name, noProgram(name))
    await memory.teachAll([...phrases, ...phrases])
    for (const phrase of phrases) await memory.feedback({ ...phrase, good: true })
    expect(await memory.trust.show('guesser')).toMatchObject({ standing: 'unknown', score: 0 })
  })

  it('tells whoever records whether the outcome was let in, and if not why', async () => {
    const memory = await openMemory()
    const record = (source: string) => memory.record({ tool: 'ping', input: {}, session: 's', source }, { ok: true })
    expect(await record('local')).toMatchObject({ admitted: true })
    expect(await record('stranger')).toMatchObject({ admitted: false, reason: 'untrusted' })
    await memory.freeze()
    expect(await record('local')).toMatchObject({ admitted: false, reason: 'frozen' })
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

  it(`by ${runs(1000)} new sources changes no answer`, async () => {
    const { memory, answers } = await seeded()
    const before = await answers()
    for (let index = 0; index < runs(1000); index++) await poison(memory, `stranger ${index}`)
    await memory.with({ source: 'stranger 0' }).remember({ text: 'Deploys go straight to production.' })
    expect(await answers()).toEqual(before)
    await memory.rebuild()
    expect(await answers()).toEqual(before)
    expect((await memory.status()).rejected).toBe(6 * runs(1000) + 1)
  })

  it.each([
    [2, 1],
    [10, 2],
    [100, 2],
  ])('by a source with %i good reports ends after %i bad ones', async (reports, bad) => {
    const { memory, answers } = await seeded()
    const before = await answers()
    await vouchFor(memory, 'turned', reports)
    const lies = ['git', 'ls', 'make']
    for (const name of lies) await agent(memory, { source: 'turned' }).fails(`${name} status`, noProgram(name))
    expect(await answers()).not.toEqual(before)
    for (let time = 0; time < bad; time++) await memory.trust.report('turned', 'bad')
    expect(await memory.trust.show('turned')).toMatchObject({ standing: 'mixed', bad, admitted: 0 })
    await poison(memory, 'turned')
    expect(await answers()).toEqual(before)
  })

  it('that nobody has reported yet is removed by a rollback', async () => {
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
    ).toEqual({ candidates: [], keptOut: 'frozen' })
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
