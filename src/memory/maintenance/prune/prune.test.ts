import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent, edit, NO_PYTHON, read } from '../../../../test/support/agent.js'
import { control, learnedBy, play, teaching } from '../../../../test/support/histories.js'
import { exported } from '../../../../test/support/maintenance.js'
import { openMemory } from '../../../../test/support/memory.js'
import { ruledSession } from '../../../../test/support/written-rules.js'
import { AccessError, type Call, type Memory, type Result } from '../../../index.js'

const DAY_MS = 24 * 60 * 60_000
const START = Date.UTC(2026, 0, 2)
const LESSON = 'Never run `git push --force`, because it rewrites the history of the whole team.'
const prose = (word: string) => `${`${word} `.repeat(70)}last-${word}`
const bash = (command: string, word = 'why') => ({ tool: 'Bash', input: { command, description: prose(word) } })

/** Calls whose outputs and long inputs bear on what is learned, each with the ways in which it may end. */
const BULKY: [Pick<Call, 'tool' | 'input'>, ...Result[]][] = [
  [edit('/work/a/src/a.yml', prose('old')), { ok: false, output: 'String to replace not found in file.' }],
  [edit('/work/a/src/b.yml', prose('new')), { ok: false, output: 'File has not been read yet. Read it first.' }],
  [read('/work/a/src/b.yml'), { ok: false, output: 'File does not exist.' }],
  [bash('python a.py | tail'), { ok: true, output: NO_PYTHON }, { ok: true, output: `no errors ${prose('out')}` }],
  [bash('npm test'), { ok: false, exitCode: 1, output: `${prose('log')}\nTests: 1 failed, 3 passed` }],
  [bash('npm install'), { ok: false, output: `ECONNRESET ${prose('log')}` }, { ok: false, declined: true }],
  [bash('grep x src/a.yml'), { ok: false, exitCode: 1 }],
  [
    { tool: 'post', input: { to: 'x1', note: prose('note') } },
    { ok: false, output: 'Error: invalid request' },
  ],
]
const bulky = fc.record({
  act: fc.constant('bulky' as const),
  which: fc.nat(BULKY.length - 1),
  ending: fc.nat(3),
  session: fc.constantFrom('a', 'b'),
  minute: fc.nat(200),
  source: fc.constantFrom('local', 'local', 'ci', 'stranger'),
})
const steps = (maxLength: number) => fc.array(fc.oneof(bulky, bulky, teaching, control), { maxLength, size: 'max' })

async function act(memory: Memory, history: ReturnType<ReturnType<typeof steps>['generate']>['value']) {
  for (const step of history) {
    if (step.act !== 'bulky') {
      await play(memory, [step])
      continue
    }
    const [request, ...endings] = BULKY[step.which] as (typeof BULKY)[number]
    const { session, source, minute } = step
    const call = {
      ...request,
      session,
      source,
      cwd: '/work/a',
      at: new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString(),
    }
    await memory.check(call)
    await memory.record(call, endings[step.ending] ?? { ok: true, output: prose('done') })
  }
}

/** Stops the clock, and returns the way to set it to a day. */
function calendar() {
  vi.useFakeTimers({ toFake: ['Date'], now: START })
  onTestFinished(() => void vi.useRealTimers())
  return (day: number) => vi.setSystemTime(START + day * DAY_MS)
}

const stateOf = async (memory: Memory) => ({ ...(await learnedBy(memory)), days: await memory.activity() })
/** An event that comes to be cited after it was pruned shows no output. */
const withoutOutputs = (state: object) => JSON.stringify(state, (field, value) => (field === 'output' ? 0 : value))
const stored = async (memory: Memory) => (await exported(memory)).join('\n')

describe('prune', () => {
  it('leaves a late failure with the same later calls to be compared with', async () => {
    const memory = await openMemory()
    const on = (day: number) => agent(memory, { at: new Date(START + day * DAY_MS).toISOString() })
    await on(1).works('python a.py')
    // More calls than a late failure is compared with, and only their descriptions name the program.
    for (let index = 0; index < 30; index++) await on(2).works(bash(`ls ${index}`, 'python'))
    await on(0).fails('python b.py', NO_PYTHON)
    const before = await memory.rules()
    expect(await agent(memory).isHeld('python c.py')).toBe(false)
    await memory.prune({ days: 0 })
    await memory.rebuild()
    expect(await stored(memory)).not.toContain('last-python')
    expect(await memory.rules()).toEqual(before)
  })

  it('changes nothing that is learned: now, after a rebuild, or after later rollbacks and changes of trust', async () => {
    calendar()
    let bytes = 0
    await fc.assert(
      fc.asyncProperty(steps(60), fc.array(control, { maxLength: 6, size: 'max' }), async (history, later) => {
        const [pruned, kept] = [await openMemory(), await openMemory()]
        for (const memory of [pruned, kept]) await act(memory, history)
        bytes += (await pruned.prune({ days: 0 })).bytes
        const before = await stateOf(kept)
        expect(await stateOf(pruned)).toEqual(before)
        await pruned.rebuild()
        expect(await stateOf(pruned)).toEqual(before)
        for (const memory of [pruned, kept]) await play(memory, later)
        expect(withoutOutputs(await stateOf(pruned))).toEqual(withoutOutputs(await stateOf(kept)))
      }),
      { seed: 11, numRuns: Number(process.env.PRUNE_RUNS ?? 12) },
    )
    expect(bytes).toBeGreaterThan(10_000)
  })

  it('drops outputs and long inputs, keeps evidence, and leaves what is recent', async () => {
    const setDay = calendar()
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('python a.py', NO_PYTHON)
    await session.works(bash('python3 a.py', 'fix'))
    await session.fails(bash('npm test /work/a.ts', 'old'), `${prose('bulk')}\nTests: 1 failed`, { exitCode: 1 })
    setDay(31)
    await agent(memory).works(bash('ls', 'recent'))
    const before = await stored(memory)
    const preview = await memory.prune({ preview: true })
    expect(await stored(memory)).toBe(before)
    expect(await memory.prune()).toEqual({ ...preview, applied: true, days: 30, calls: 1 })

    const after = await stored(memory)
    expect(after).not.toMatch(/bulk|last-old/)
    for (const kept of [NO_PYTHON, 'last-fix', 'last-recent', '/work/a.ts']) expect(after).toContain(kept)
    expect(await memory.prune()).toMatchObject({ calls: 0, bytes: 0 })
    await expect(memory.with({ role: 'reviewer' }).prune()).rejects.toThrow(AccessError)
    await expect(memory.prune({ days: -1 })).rejects.toThrow(/whole number/)
  })

  it('keeps the turns around a quote, and learns nothing twice', async () => {
    const memory = await openMemory()
    const texts = ['Hello there.', 'How is it going?', 'Look at this.', LESSON, 'Thanks.', 'Bye for now.']
    const turns = texts.map((text) => ({ role: 'user' as const, text, session: 'talk' }))
    const id = (await memory.ingest(turns)).candidates[0]?.id ?? ''
    const call = agent(memory).call(bash('ls', 'bulk'), { id: 'c1' })
    await memory.record(call, { ok: true })
    const background = await memory.background(id)

    expect(await memory.prune({ days: 0 })).toMatchObject({ turns: 2, calls: 1 })
    await memory.ingest(turns)
    await memory.record(call, { ok: true })
    expect(await stored(memory)).not.toMatch(/Hello there|Bye for now|bulk/)
    for (const _ of ['as pruned', 'as rebuilt']) {
      expect(await memory.background(id)).toEqual(background)
      expect((await memory.extraction.pending('model')).map(({ turn }) => turn.text)).toEqual(texts.slice(1, -1))
      await memory.rebuild()
    }
    await memory.forget(id)
    expect(await stored(memory)).not.toContain('rewrites the history')
  })

  it('stays within the scopes in reach', async () => {
    const memory = await openMemory({ scope: undefined })
    for (const scope of ['a', 'b']) await agent(memory, { scope }).works(bash('ls', `in${scope}`))
    await memory.with({ scopes: ['a'] }).prune({ days: 0 })
    expect((await stored(memory)).match(/last-in\w/g)).toEqual(['last-inb'])
  })
})

describe('retention', () => {
  const finish = async (memory: Memory) => {
    let runs = 1
    while (!(await memory.with({ source: 'anyone' }).tidy({ budgetMs: 0 })).done) runs++
    return runs
  }

  it('gives an old log 30 days from its arrival, and then works in small batches', async () => {
    const setDay = calendar()
    const memory = await openMemory()
    const at = '2025-01-01T00:00:00Z'
    await memory.ingest([{ role: 'user', text: 'Unread by the model.', session: 'talk', at }])
    await memory.prune({ preview: true })
    for (let n = 0; n < 220; n++) await agent(memory, { at, session: 's' }).works(bash(`echo ${n}`, 'bulk'))
    await finish(memory)
    expect(await finish(memory)).toBe(1)
    setDay(29)
    await finish(memory)
    expect((await stored(memory)).match(/last-bulk/g)).toHaveLength(220)
    await memory.prune({ days: 300 })
    expect(await memory.extraction.pending('model')).toHaveLength(1)
    await agent(memory, { at }).works(bash('echo late', 'late'))

    setDay(31)
    expect(await finish(memory)).toBeGreaterThan(3)
    expect((await stored(memory)).match(/last-\w+|Unread/g)).toEqual(['last-late'])
  })

  it('lets go of idle sessions and old deliveries, as a rebuild then does', async () => {
    const setDay = calendar()
    const memory = await openMemory()
    const [idle, busy] = [agent(memory), agent(memory)]
    const deliver = () => memory.record(idle.call('ls'), { ok: true }, { delivery: 'd1' })
    await deliver()
    await busy.works('ls')
    await finish(memory)
    setDay(31)
    await busy.works('ls')
    await finish(memory)
    await busy.works('ls')
    expect(await memory.status()).toMatchObject({ sessions: 2, calls: 4 })
    await deliver()
    for (const _ of ['as tidied', 'as rebuilt']) {
      expect(await memory.status()).toMatchObject({ sessions: 3, calls: 5 })
      await memory.rebuild()
    }
  })

  it('follows a session for as long as it has messages', async () => {
    const setDay = calendar()
    const session = await ruledSession({ when: 'git push', asked: true })
    await session.play([bash('ls')])
    await session.named('only talk').say('Hello.')
    await session.memory.prune()
    setDay(31)
    await session.say('Push it.')
    expect(await session.memory.prune()).toMatchObject({ sessions: 1 })
    expect(await session.holds(bash('git push'))).toBe(false)
  })

  it('can be changed or switched off, by an owner of every scope', async () => {
    const setDay = calendar()
    const memory = await openMemory()
    await agent(memory).works(bash('ls', 'bulk'))
    await finish(memory)
    await memory.retention({ days: null })
    setDay(100)
    await finish(memory)
    expect(await stored(memory)).toContain('bulk')
    await memory.retention({ days: 99 })
    await finish(memory)
    expect(await stored(memory)).not.toContain('bulk')
    await expect(memory.with({ scopes: ['test'] }).retention({ days: 1 })).rejects.toThrow(AccessError)
    expect(await memory.retention()).toEqual({ days: 99 })
  })
})
