import { appendFileSync } from 'node:fs'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent, NO_PYTHON } from '../../../../test/support/agent.js'
import { cliUser } from '../../../../test/support/cli.js'
import { bytesOf } from '../../../../test/support/contents.js'
import { learnedBy } from '../../../../test/support/histories.js'
import { startServer } from '../../../../test/support/http.js'
import { claude, jsonl, saved } from '../../../../test/support/logs.js'
import { exported } from '../../../../test/support/maintenance.js'
import { onPostgres, openMemory, sharedStore } from '../../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../../test/support/remote.js'
import { AccessError, learn, type Memory, NotFoundError } from '../../../index.js'
import { openAs } from '../../open.js'

const WORD = 'zanzibar'
const RULE = 'Never run `git push --force` here, because it wipes the history.'
const noProgram = (name: string) => `bash: ${name}: command not found`
const said = (session: string, text: string) => ({ role: 'user' as const, session, text })

async function opened({ scope }: { scope?: string } = { scope: 'test' }) {
  const store = sharedStore()
  const memory = await openMemory({ store, scope })
  /** Looks at the files while the store is open, and checks that the ledger is sound and gives the state. */
  async function expectGone(...words: string[]) {
    const bytes = await bytesOf(store)
    for (const word of words) expect(bytes.includes(word), word).toBe(false)
    const copy = await openMemory({ scope })
    await copy.import(await exported(memory))
    expect(await learnedBy(copy)).toEqual(await learnedBy(memory))
  }
  return { store, memory, expectGone }
}

async function lastCallOf(memory: Memory, search: string) {
  const [rule] = await memory.rules({ search })
  const explanation = await memory.why(rule?.id ?? '')
  return explanation.kind === 'rule' ? explanation : Promise.reject(new Error('No rule.'))
}

describe('forgetting a call', () => {
  it('takes its copies, its holds and the advice that quoted it, and leaves the rule to its other calls', async () => {
    const { memory, expectGone } = await opened()
    await agent(memory).fails('python a.py', NO_PYTHON)
    const [one, other] = [agent(memory), agent(memory)]
    const call = one.call(`python ${WORD}.py`, { id: 'second try' })
    expect(await memory.check({ ...call, id: 'first try' })).toMatchObject({ action: 'hold' })
    await memory.record(call, { ok: false, inferred: true, output: `${WORD}: ${NO_PYTHON}` })
    await memory.record(call, { ok: false, exitCode: 127, output: `${WORD}: ${NO_PYTHON}` })
    const hold = await other.check('python c.py')
    await other.fails('python c.py', hold.action === 'hold' ? hold.message : '', { declined: true })
    await one.works('ls kept')

    const id = (await lastCallOf(memory, 'python')).evidence[1]?.id ?? ''
    expect(await memory.forget(id)).toMatchObject({ ids: [id] })
    await expectGone(WORD)
    await expect(memory.why(id)).rejects.toThrow(NotFoundError)
    expect(await memory.rules()).toMatchObject([{ failures: 1, status: 'active' }])
    expect((await exported(memory)).join()).toContain('ls kept')
    expect(await memory.forget(id)).toEqual({ ids: [id], events: 0 })
  })

  it('takes the fix that it gave, from the rule and from the holds of other sessions', async () => {
    const { memory, expectGone } = await opened()
    const one = agent(memory)
    await one.fails('zanzibra run', noProgram('zanzibra'))
    await one.works(`${WORD} run`)
    expect(await agent(memory).check('zanzibra stop')).toMatchObject({ message: expect.stringContaining(WORD) })
    await memory.forget((await lastCallOf(memory, 'zanzibra')).fixes[0]?.evidence ?? '')
    await expectGone(WORD)
    expect(await agent(memory).advice('zanzibra stop')).toMatchObject({ action: 'hold' })
  })

  it('keeps it out of a log that is read later, with the attempt that was held', async () => {
    const { memory, expectGone } = await opened()
    const command = `${WORD} --now`
    const input = { command }
    await memory.record({ tool: 'Bash', input, session: 's1', cwd: '/app' }, { ok: false, output: noProgram(WORD) })
    await memory.forget((await lastCallOf(memory, WORD)).evidence[0]?.id ?? '')
    const log = saved(
      jsonl([
        claude.call('toolu_01HeldAttempt0000000001', command),
        claude.result('toolu_01HeldAttempt0000000001', 'Hardwon held this call: no. (hardwon why r1)', true),
        claude.call('toolu_01SecondAttempt00000002', command),
        claude.result('toolu_01SecondAttempt00000002', noProgram(WORD), true),
        claude.call('toolu_01AnotherCall0000000003', 'ls'),
        claude.result('toolu_01AnotherCall0000000003', ''),
      ]),
    )
    expect(await learn(memory, log)).toMatchObject({ newCalls: 1 })
    await expectGone(WORD)
  })

  it('erases nothing if two scopes have its id, until one is named', async () => {
    const { memory, expectGone } = await opened({})
    // The hashes of these names begin alike.
    const [one, other] = [memory.with({ scope: 'customer-2879' }), memory.with({ scope: 'customer-4273' })]
    await agent(one).fails('ruby', noProgram('ruby'))
    await agent(other).fails(WORD, noProgram(WORD))
    const id = (await lastCallOf(other, WORD)).evidence[0]?.id ?? ''
    await expect(memory.forget(id)).rejects.toThrow(/each have the id/)
    await other.forget(id)
    await expectGone(WORD)
    expect(await one.rules()).toHaveLength(1)
  })

  it("takes it out of the user's refusal, and the lesson that named it", async () => {
    const { memory, expectGone } = await opened()
    const one = agent(memory)
    const { tool, input, session } = one.call(`${WORD} purge`)
    await one.fails(`${WORD} purge`, noProgram(WORD))
    const { candidates } = await memory.ingest([
      { ...said(session, 'Never run that again.'), refused: { tool, input } },
    ])
    const id = (await lastCallOf(memory, WORD)).evidence[0]?.id ?? ''
    expect(await memory.forget(id)).toMatchObject({ ids: [id, candidates[0]?.id] })
    await expectGone(WORD)
  })
})

describe('forgetting a session', () => {
  it('takes all that it did, said and taught, in every scope, even if rolled back, and leaves the rest', async () => {
    const { memory, expectGone } = await opened({})
    const session = 'chat of madagascar'
    const [shop, desk] = [memory.with({ scope: 'shop' }), memory.with({ scope: 'desk' })]
    await agent(shop).fails('python a.py', NO_PYTHON)
    await agent(shop, { session }).check(`python ${WORD}.py`)
    await agent(shop, { session }).fails('rg todo', `${WORD}: ${noProgram('rg')}`)
    await agent(shop).check('rg other')
    const { candidates } = await shop.ingest([said(session, RULE.replace('history', `history of ${WORD}`))])
    const id = candidates[0]?.id ?? ''
    await shop.review(id, 'edit', {
      text: `No forced pushes, for ${WORD}.`,
      bindings: [{ type: 'forbid', command: 'git push --force' }],
    })
    await shop.review(id, 'promote')
    expect(await agent(shop).check('git push --force')).toMatchObject({ id })
    await desk.checkpoint('before')
    await agent(desk, { session }).works(`ls ${WORD}`)
    await desk.remember({ text: `The key is with ${WORD}.`, session })
    await desk.rollback('before')
    await memory.tidy({ budgetMs: 10_000 })

    expect((await memory.forgetSession(session)).ids).toContain(id)
    await desk.undoRollback()
    await expectGone(WORD, 'madagascar')
    expect((await shop.rules()).map(({ culprit }) => culprit.name)).toEqual(['python'])
    expect(await memory.forgetSession(session)).toEqual({ ids: [], events: 0 })
  })

  it('leaves active an item that another session told too', async () => {
    const { memory, expectGone } = await opened()
    const { candidates } = await memory.ingest([said(WORD, RULE)])
    await memory.review(candidates[0]?.id ?? '', 'promote')
    await memory.ingest([said('other', RULE)])
    expect((await memory.forgetSession(WORD)).ids).toEqual([])
    expect(await memory.knowledge()).toMatchObject([{ status: 'active', evidence: [{ session: 'other' }] }])
    await expectGone(WORD)
  })

  it("can be kept to one source's, and names what it cannot find", async () => {
    const memory = await openMemory()
    for (const source of ['local', 'ci']) await agent(memory, { session: 's', source }).works(`ls of-${source}`)
    await memory.forgetSession('s', { source: 'ci' })
    expect((await exported(memory)).join().match(/of-\w+/g)).toEqual(['of-local'])
    await expect(memory.forgetSession('t')).rejects.toThrow('There is no session t.')
    await expect(memory.forgetSession('')).rejects.toThrow('The session must be')
  })

  it('keeps out what its log, a resumed log or a late delivery brings, and lets it go on', async () => {
    const { memory, expectGone } = await opened()
    const records = (sessionId: string) => [
      claude.user(`We deploy to ${WORD}.`, { sessionId }),
      claude.call('toolu_01StoredCall00000000001', `ls ${WORD}`, { sessionId }),
      claude.result('toolu_01StoredCall00000000001', '', false, { sessionId }),
    ]
    const log = saved(jsonl(records('madagascar')))
    await learn(memory, log)
    await memory.forgetSession('madagascar')
    await expectGone(WORD, 'madagascar')

    const inSession = { sessionId: 'madagascar' }
    const now = { ...inSession, timestamp: new Date().toISOString() }
    appendFileSync(
      log,
      jsonl([
        claude.assistant(`Never stored: ${WORD}.`, inSession),
        claude.call('toolu_01LaterCall000000000002', 'pwd', now),
        claude.result('toolu_01LaterCall000000000002', '', false, now),
      ]),
    )
    expect(await learn(memory, [log, saved(jsonl(records('resumed')))])).toMatchObject({ newCalls: 1 })
    const late = agent(memory, { session: 'madagascar', at: '2026-03-01T10:00:00Z' }).call(`cat ${WORD}`)
    await memory.record(late, { ok: true }, { delivery: 'spooled' })
    await expectGone(WORD)
  })
})

describe('forgetting a scope', () => {
  it('leaves no byte of it, not even its name, and its logs do not bring it back', async () => {
    const { memory, expectGone } = await opened({})
    const [gone, kept] = [memory.with({ scope: 'madagascar' }), memory.with({ scope: 'kept' })]
    await agent(kept).fails('python a.py', NO_PYTHON)
    const place = { cwd: `/home/${WORD}` }
    const records = jsonl([
      claude.user(RULE.replace('history', `history of ${WORD}`), place),
      claude.call('toolu_01StoredCall00000000001', WORD, place),
      claude.result('toolu_01StoredCall00000000001', noProgram(WORD), true, place),
    ])
    const log = saved(records)
    const undated = jsonl([{ tool: 'Bash', input: `cat ${WORD}`, ok: true, session: 'u' }])
    expect(await learn(gone, [log, saved(undated)])).toMatchObject({ newCalls: 2 })
    await gone.remember({ text: `The key is with ${WORD}.` })
    await gone.teachAll(Array.from({ length: 520 }, () => ({ text: `open ${WORD}`, intent: 'open' })))
    await memory.checkpoint('all')
    await gone.rebuild()
    await memory.tidy({ budgetMs: 10_000 })

    const { events } = await gone.status()
    expect(await memory.forgetScope('madagascar')).toEqual({ ids: [], events })
    await expectGone(WORD, 'madagascar')
    expect(await learn(gone, [log, saved(records), saved(undated)])).toMatchObject({ newCalls: 0, candidates: 0 })
    expect((await memory.status()).scopes).toEqual(['kept'])
    expect(await agent(kept).isHeld('python b.py')).toBe(true)
    expect(await memory.forgetScope('madagascar')).toEqual({ ids: [], events: 0 })

    await agent(gone).fails('ruby', noProgram('ruby'))
    expect(await gone.status()).toMatchObject({ events: 1, compiledRules: 1 })
  })

  it.each(['open', 'export'])(
    'answers nothing once begun, and after a kill is finished by the next %s',
    async (next) => {
      const store = sharedStore()
      // A hook's memory takes up no pending work by itself.
      const asHook = async () => {
        const memory = await openAs({ caller: 'hook' }, { store, scope: 'madagascar', probes: false })
        onTestFinished(() => memory.close())
        return memory
      }
      const [victim, witness] = [await asHook(), await asHook()]
      await agent(victim).fails(WORD, noProgram(WORD))
      await victim.teachAll(Array.from({ length: 520 }, () => ({ text: `open ${WORD}`, intent: 'open' })))
      // Every step ends after its first batch.
      let now = performance.now()
      const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 50))
      onTestFinished(() => clock.mockRestore())
      const outcome = victim.forgetScope('madagascar').catch((error) => error.message)
      await vi.waitUntil(async () => (await witness.rules()).length === 0, { interval: 1, timeout: 60_000 })
      await victim.close()
      clock.mockRestore()
      expect(await outcome).toContain('has been closed')
      expect((await witness.status()).scopes).toEqual(['madagascar'])

      if (next === 'export') expect((await exported(witness)).join()).not.toContain(WORD)
      else await openMemory({ store })
      await vi.waitUntil(async () => !/zanzibar|madagascar/.test(await bytesOf(store)), {
        interval: 200,
        timeout: 60_000,
      })
    },
  )

  it('fails an export that is under way', async () => {
    const memory = await openMemory()
    await agent(memory).works('ls')
    const read = async () => {
      for await (const line of memory.export()) if (line.includes('"ls"')) await memory.forgetScope('test')
    }
    await expect(read()).rejects.toThrow(/forgotten/)
  })
})

describe('forgetting in all scopes', () => {
  const teachings = {
    async rule(memory: Memory) {
      await agent(memory).fails(WORD, noProgram(WORD))
      return (await memory.rules())[0]?.id
    },
    reflex: async (memory: Memory) => (await memory.teach({ text: `close my ${WORD}`, intent: 'close' })).id,
  }

  it.each(['rule', 'reflex'] as const)('takes the copies of a %s that are barred or rolled back', async (kind) => {
    const { memory, expectGone } = await opened({})
    const id = await teachings[kind](memory.with({ scope: 'home' }))
    const [barred, undone] = [memory.with({ scope: 'barred', source: 'guest' }), memory.with({ scope: 'undone' })]
    await teachings[kind](barred)
    await agent(barred).fails('ruby', noProgram('ruby'))
    await undone.checkpoint('before')
    await teachings[kind](undone)
    await undone.rollback('before')
    await memory.forget(id ?? '')
    await expectGone(WORD)
    await memory.trust.admit('guest')
    expect(await memory.rules()).toMatchObject([{ culprit: { name: 'ruby' } }])
  })

  it.each([0, 1])('takes the same words, whether they were remembered or extracted (%i)', async (which) => {
    const { memory, expectGone } = await opened({})
    const text = RULE.replace('history', `history of ${WORD}`)
    const { candidates } = await memory.with({ scope: 'a' }).ingest([said('s', text)])
    const ids = [candidates[0]?.id, (await memory.with({ scope: 'b' }).remember({ text })).id]
    await memory.forget(ids[which] ?? '')
    await expectGone(WORD)
  })
})

it('is for an owner, within reach, and works through a server', async () => {
  const server = await startServer({ store: sharedStore() })
  clientHome()
  const memory = await openRemote(server, { scope: undefined })
  for (const scope of ['a', 'b']) await agent(memory.with({ scope }), { session: 's' }).fails('python', NO_PYTHON)
  const as = async (role: string) =>
    openRemote(await server.issue({ source: role, role, scopes: ['a'] }), { scope: 'a' })
  const [reviewer, owner] = [await as('reviewer'), await as('owner')]
  const callIn = async (scope: string) => (await lastCallOf(memory.with({ scope }), 'python')).evidence[0]?.id ?? ''
  const id = await callIn('a')
  for (const act of [() => reviewer.forget(id), () => reviewer.forgetSession('s'), () => reviewer.forgetScope('a')])
    await expect(act()).rejects.toThrow(AccessError)
  await expect(owner.forgetScope('b')).rejects.toThrow(AccessError)
  await expect(owner.forget(await callIn('b'))).rejects.toThrow(NotFoundError)
  expect(await owner.forgetSession('s')).toEqual({ ids: [], events: 1 })
  await owner.forgetScope('a')
  expect(await memory.status()).toMatchObject({ scopes: ['b'], calls: 1 })
  await expect(memory.forgetScope('c')).rejects.toThrow('There is no scope c.')
})

if (!onPostgres)
  it('takes exactly one thing to erase on the command line', async () => {
    const { store, run } = cliUser()
    const memory = await openMemory({ store })
    await agent(memory, { session: 's' }).works('ls')
    for (const args of [
      ['--scope', 'test'],
      ['some-id', '--session', 's'],
      ['--whole-scope', 'test', '--source', 'ci'],
    ])
      expect((await run(['forget', ...args])).code).not.toBe(0)
    expect((await run(['forget', '--session', 's'])).stdout).toBe('Forgot the session s, and erased it from 1 event.\n')
    expect((await run(['forget', '--whole-scope', 'test'])).stdout).toContain('Forgot the scope test')
    expect((await memory.status()).events).toBe(0)
  })
