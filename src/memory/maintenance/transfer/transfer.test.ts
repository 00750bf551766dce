import { createHash } from 'node:crypto'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../../test/support/agent.js'
import { control, learnedBy, play, teaching } from '../../../../test/support/histories.js'
import { exported } from '../../../../test/support/maintenance.js'
import { openMemory, runs } from '../../../../test/support/memory.js'
import { AccessError, type Memory } from '../../../index.js'

const LESSON = 'Never run `git push --force`, because it rewrites the history of the whole team.'
const whole = () => openMemory({ scope: undefined, home: 'test' })
const says = (memory: Memory, text: string) => memory.ingest([{ role: 'user', text, session: 'talk' }])

/** An export with its events changed, and a trailer that matches. */
function forged(lines: string[], change: (record: ReturnType<typeof JSON.parse>) => void) {
  const records = lines.slice(0, -1).map((line) => JSON.parse(line))
  for (const record of records.slice(1)) change(record)
  const body = records.map((record) => JSON.stringify(record))
  const sha256 = createHash('sha256').update(body.join('')).digest('hex')
  return [...body, JSON.stringify({ ...JSON.parse(lines.at(-1) ?? ''), sha256 })]
}

async function taught(memory: Memory) {
  const session = agent(memory)
  await session.fails('npm run tests', 'npm error Missing script: "tests"')
  await session.works('npm run test')
  await session.fails('python a.py', NO_PYTHON)
  const { candidates } = await says(memory, LESSON)
  await memory.review(candidates[0]?.id ?? '', 'promote')
  for (const _ of [1, 2, 3]) await memory.teach({ text: 'check my balance', intent: 'balance' })
  return memory
}

describe('an export of my own', () => {
  it('restores any history line for line, and with it all that was learned', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.oneof(teaching, teaching, control), { maxLength: 40, size: 'max' }),
        async (steps) => {
          const [original, copy] = [await whole(), await whole()]
          await play(original, steps)
          const lines = await exported(original)
          await copy.import(lines)
          expect(await exported(copy)).toEqual(lines)
          expect(await learnedBy(copy)).toEqual(await learnedBy(original))
          expect(await copy.trust.list()).toEqual(await original.trust.list())
          expect(await copy.import(lines)).toMatchObject({ events: 0, known: lines.length - 2 })
        },
      ),
      { seed: 7, numRuns: runs(12) },
    ))

  it('carries tokens only when an owner of every scope exports the whole store', async () => {
    const memory = await taught(await whole())
    await agent(memory, { scope: 'other' }).works('echo private')
    const { token } = await memory.tokens.issue({ source: 'ci', vouch: true })
    const copy = await whole()
    await copy.import(memory.export())
    expect(await copy.tokens.verify(token)).toMatchObject({ source: 'ci' })

    for (const narrow of [memory.with({ scope: 'test' }), memory.with({ scopes: ['test'] })]) {
      const lines = await exported(narrow)
      expect(lines.join()).not.toMatch(/"hash"|echo private/)
      const part = await whole()
      expect(await part.import(lines)).toMatchObject({ scopes: ['test'] })
      expect(await part.trust.get('ci')).toEqual(await memory.trust.get('ci'))
    }
    await expect(exported(memory.with({ role: 'reviewer' }))).rejects.toThrow(AccessError)
    await expect(copy.with({ scopes: ['test'] }).import([])).rejects.toThrow(AccessError)
  })

  it('is the ledger of one instant, though writers go on while it is read', async () => {
    const memory = await whole()
    const call = (id: number) => ({ tool: 'Bash', input: { command: `echo ${id}` }, session: 's', id: `c${id}` })
    for (let id = 0; id < 210; id++) await memory.record(call(id), { ok: true, inferred: true })
    const before = await exported(memory)
    const during: string[] = []
    for await (const line of memory.export()) {
      if (during.push(line) !== 3) continue
      await memory.record(call(205), { ok: true })
      await memory.record(call(205), { ok: true, output: 'richer still' })
      await agent(memory, { scope: 'later' }).works('ls')
    }
    expect(during).toEqual(before)
  })

  it('fails rather than hand over what was forgotten meanwhile', async () => {
    const memory = await taught(await whole())
    await agent(memory, { scope: 'written last' }).works('ls')
    for (const scope of ['test', 'written last']) {
      const reading = async () => {
        for await (const line of memory.export())
          if (line.includes(`"${scope}","seq":1,`)) await memory.forget((await memory.rules())[0]?.id ?? '')
      }
      await expect(reading()).rejects.toThrow(/forgotten during the export/)
    }
  })

  it('is refused whole when a line is lost, changed or malformed', async () => {
    const lines = await exported(await taught(await whole()))
    const copy = await whole()
    const faults: [string[], RegExp][] = [
      [[], /is empty/],
      [lines.slice(1), /not what `hardwon export` writes/],
      [lines.with(0, '{"format":"hardwon-export","version":99}'), /upgrade Hardwon/],
      [lines.slice(0, -1), /cut short/],
      [[...lines.slice(0, 3), lines[3]?.slice(0, 50) ?? ''], /Line 4 .* cut short/],
      [lines.toSpliced(2, 1), /Line 3 .* event 3 where 2/],
      [lines.map((line) => line.replace('a.py', 'b.py')), /checksum/],
      [[...lines, ...lines], /after its end/],
      [forged(lines, ({ body }) => delete body.result), /Line 2 .*body\.result/],
      [forged(lines, (event) => Object.assign(event.body, { amends: event.seq })), /Line 2 .* does not come before/],
      [forged(lines, (event) => Object.assign(event, { type: 'freeze' })), /Line 2 .*"freeze"/],
      [lines.with(1, lines[1]?.replace('"npm run tests"', '['.repeat(1e5) + ']'.repeat(1e5)) ?? ''), /too deeply/],
    ]
    for (const [given, message] of faults) await expect(copy.import(given)).rejects.toThrow(message)
    expect(await copy.status()).toMatchObject({ events: 0, scopes: [] })
  })

  it('never enters a store that is in use', async () => {
    const lines = await exported(await taught(await whole()))
    for (const [scope, message] of [
      ['test', /scope test has a different history.*--source/],
      ['other', /in use.*--source/],
    ] as const) {
      const mine = await whole()
      await agent(mine, { scope, at: '2026-01-01' }).works('ls')
      await expect(mine.import(lines)).rejects.toThrow(message)
      expect((await mine.status()).events).toBe(1)
    }
    const served = await whole()
    await served.tokens.issue({ source: 'ci' })
    await expect(served.import(lines)).rejects.toThrow(/has tokens.*issue tokens afterwards/)
  })
})

describe("someone else's export", () => {
  it('counts for nothing until it is admitted, and then brings no authority', async () => {
    const theirs = await taught(await whole())
    await theirs.tokens.issue({ source: 'mallory', role: 'owner', vouch: true })
    await theirs.checkpoint('theirs')
    await theirs.freeze()
    const mine = await whole()
    await says(mine, 'Good morning.')
    expect(await mine.import(theirs.export(), { source: 'ada' })).toMatchObject({ trusted: false, events: 8 })
    expect(await mine.status()).toMatchObject({ state: 'running', compiledRules: 0, knowledge: 0, rejected: 8 })

    await mine.trust.admit('ada')
    expect(await agent(mine).fixFor('npm run tests')).toMatchObject({ use: 'test' })
    expect(await agent(mine).isHeld('python a.py')).toBe(false)
    expect(await mine.respond('check my balance')).toMatchObject({ intent: 'balance' })
    const [item] = await mine.knowledge({ status: 'candidate' })
    expect(item).toMatchObject({ source: 'ada', status: 'candidate' })
    expect((await mine.background(item?.id ?? '')).passages[0]?.turns).toMatchObject([{ text: LESSON }])
    expect([await mine.tokens.list(), await mine.checkpoints()]).toEqual([[], []])
    expect((await mine.trust.list()).map(({ source }) => source)).toEqual(['local', 'ada'])
    await expect(mine.import(theirs.export(), { source: 'local' })).rejects.toThrow(/always trusted/)
  })

  it('is withdrawn by a bad report, though its source was admitted and never trusted', async () => {
    const mine = await whole()
    await mine.import((await taught(await whole())).export(), { source: 'ada' })
    await mine.trust.admit('ada')
    expect((await mine.status()).compiledRules).toBeGreaterThan(0)
    await mine.trust.report('ada', 'bad')
    expect(await mine.status()).toMatchObject({ compiledRules: 0, admitted: 0 })
  })

  it('comes in once, and a later export adds only what is new', async () => {
    const [theirs, mine] = [await taught(await whole()), await whole()]
    const call = agent(theirs).call('make docs | tail', { id: 'c1' })
    await theirs.record(call, { ok: true, inferred: true })
    await mine.import(theirs.export(), { source: 'ada' })
    await theirs.record(call, { ok: false, output: "make: *** No rule to make target 'docs'.  Stop." })
    expect(await mine.import(theirs.export(), { source: 'ada' })).toMatchObject({ events: 1, known: 9 })
    await mine.trust.admit('ada')
    expect((await mine.status()).verdicts).toEqual((await theirs.status()).verdicts)
  })

  it('leaves out what they rolled back, barred or rejected, and what I forgot', async () => {
    const theirs = await taught(await whole())
    await agent(theirs, { source: 'stranger' }).works('echo barred')
    await theirs.review((await theirs.propose({ text: 'We deploy rejected builds.' })).id, 'reject')
    await theirs.checkpoint('before')
    await agent(theirs).works('echo undone')
    await theirs.rollback('before')
    const mine = await whole()
    await mine.forget((await says(mine, LESSON)).candidates[0]?.id ?? '')
    await mine.forget((await mine.teach({ text: 'check my balance', intent: 'balance' })).id ?? '')
    await mine.import(theirs.export(), { source: 'ada' })
    const stored = (await exported(mine)).join()
    expect(stored).toContain('npm run tests')
    expect(stored).not.toMatch(/echo barred|echo undone|rejected builds|rewrites the history|my balance/)
  })

  it('is checked, bounded and redacted like anything else from outside', async () => {
    const lines = forged(await exported(await taught(await whole())), (event) => {
      event.at = '2999-01-01T00:00:00.000Z'
      if (event.type === 'call') event.body.result.output = `PGPASSWORD=hunter2hunter2 ${'x'.repeat(50_000)}`
      if (event.type === 'candidate') Object.assign(event.body.item, { status: 'active', strict: true })
    })
    const mine = await whole()
    await mine.import(lines, { source: 'ada' })
    expect((await exported(mine)).join()).not.toMatch(/hunter2|x{5000}|2999-|strict|"active"/)
  })

  it('goes into the named scope, and into none that is out of reach', async () => {
    const lines = await exported(await taught(await whole()))
    const mine = await whole()
    await expect(mine.with({ scopes: ['a'] }).import(lines, { source: 'ada' })).rejects.toThrow(AccessError)
    await mine.with({ scope: 'a', scopes: ['a'] }).import(lines, { source: 'ada' })
    expect((await mine.status()).scopes).toEqual(['a'])
  })
})
