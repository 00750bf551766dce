import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, vi } from 'vitest'
import { agent, NO_PYTHON, sql } from '../../../test/support/agent.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory, runs, scratch } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import { bash, edit, read, ruledSession, sessionIn } from '../../../test/support/written-rules.js'

const daysAgo = (days: number) => ({ at: new Date(Date.now() - days * 86_400_000).toISOString() })
const FAILED = { ok: false, exitCode: 1, output: 'FAIL 1 test failed' }
const LINT = { when: 'git commit', passed: 'make lint' }
const COMMIT = bash('git commit -m x')

/** Each hold's outcome on one line, the oldest first. */
const outcomes = async (memory, query = {}) =>
  (await memory.log(query)).holds
    .map(({ outcome: { kind, result, call } }) => [kind, result, call?.text].filter(Boolean).join(' | '))
    .reverse()

async function knowingPython(context = {}, options = {}) {
  const memory = await openMemory(options)
  const teacher = agent(memory, context)
  await teacher.fails('python a.py', NO_PYTHON)
  await teacher.works('python3 a.py')
  return memory
}

describe('after a hold by a learned rule', () => {
  it.each([
    [[], 'pending'],
    [[['which python3'], ['python3 b.py']], 'obeyed | passed | python3 b.py'],
    [[['python3 b.py', 'AssertionError']], 'obeyed | failed | python3 b.py'],
    [[['which python3'], ['node b.js']], 'diverted | which python3'],
    [[['ls'], ['python b.py']], 'repeated | passed | python b.py'],
    [[['python b.py', NO_PYTHON]], 'repeated | predicted | python b.py'],
    [[['ls'], ['python -u b.py', NO_PYTHON]], 'repeated | predicted | python -u b.py'],
    [[['python b.py', 'AssertionError']], 'repeated | failed | python b.py'],
    [[['ls'], ['apt-get install python'], ['python b.py']], 'diverted | apt-get install python'],
    [[['python b.py', 'Hardwon held this call: x']], 'pending'],
  ])('%j is %s', async (calls, expected) => {
    const memory = await knowingPython()
    const session = agent(memory)
    await session.check('python b.py')
    await agent(memory).works('python3 other.py')
    for (const [command, error] of calls) await (error ? session.fails(command, error) : session.works(command))
    expect(await outcomes(memory)).toEqual([expected])
  })

  it.each([
    [
      sql('SELECT nmae FROM people'),
      'no such column: nmae',
      sql('SELECT name FROM people'),
      sql('SELECT p.name, id FROM people p'),
    ],
    ['ls --colour src', "ls: unrecognized option '--colour'", 'ls src', 'ls src'],
    ['npm run test', 'npm error Missing script: "test"', 'npm run test:unit', 'npm run test:unit -- a'],
  ])('the fix for %j is recognised', async (mistake, error, fix, next) => {
    const memory = await openMemory()
    const [teacher, session] = [agent(memory), agent(memory)]
    await teacher.fails(mistake, error)
    await teacher.works(fix)
    expect(await session.check(mistake)).toHaveProperty('fix')
    await session.works(next)
    expect((await memory.log()).outcomes).toMatchObject({ held: 1, obeyed: 1, passed: 1 })
  })

  it('only a read obeys a hold that asks for one', async () => {
    const teacher = await ruledSession()
    const unread = [
      edit('a.ts'),
      { ok: false, output: 'File has not been read yet. Read it first before writing to it.' },
    ]
    await teacher.play([unread, read('a.ts'), edit('a.ts')])
    const session = teacher.named('t')
    await session.play([unread])
    expect(await session.check(edit('a.ts'))).toHaveProperty('fix')
    await session.play([bash('sed -i s/a/b/ a.ts')])
    expect((await session.memory.log()).outcomes.obeyed).toBe(0)
    await session.play([read('a.ts'), edit('a.ts')])
    expect((await session.memory.log()).outcomes).toMatchObject({ obeyed: 1, passed: 1 })
  })

  it('the fix of a rule from the scope above is recognised, and so is its failure', async () => {
    const memory = await knowingPython({ scope: 'team' }, { scope: undefined })
    const [first, second] = [agent(memory, { scope: 'team/a' }), agent(memory, { scope: 'team/a' })]
    for (const session of [first, second]) await session.check('python b.py')
    await first.works('python3 b.py')
    await second.fails('python b.py', NO_PYTHON)
    const { holds } = await memory.log({ scopes: ['team/a'] })
    expect(holds.map(({ outcome }) => outcome.result)).toEqual(['predicted', 'passed'])
    expect(holds[0].rules).toMatchObject([{ origin: 'failures', text: '`python` is not installed or not on PATH' }])
  })

  it('a fuller report of the next call corrects the outcome, and an earlier call is no answer', async () => {
    const memory = await knowingPython(daysAgo(2))
    const session = agent(memory)
    await session.check('python b.py')
    await memory.record(session.call('python3 old.py', daysAgo(1)), { ok: true })
    expect(await outcomes(memory)).toEqual(['pending'])
    await memory.record(session.call('python3 b.py', { id: '1' }), { ok: true, inferred: true })
    await memory.record(session.call('python3 b.py', { id: '1' }), FAILED)
    expect(await outcomes(memory)).toEqual(['obeyed | failed | python3 b.py'])
  })
})

describe('after a hold by a written rule', () => {
  it.each([
    [LINT, COMMIT, [bash('make lint'), COMMIT], 'obeyed | passed | make lint'],
    [LINT, COMMIT, [[bash('make lint'), FAILED]], 'obeyed | failed | make lint'],
    [LINT, COMMIT, [[bash('make lint'), FAILED], edit('a.ts'), bash('make lint')], 'obeyed | passed | make lint'],
    [LINT, COMMIT, [edit('b.ts'), COMMIT], 'repeated | passed | git commit -m x'],
    [LINT, COMMIT, [...Array(6).fill(bash('make')), bash('make lint')], 'diverted | make'],
    [
      { when: 'git commit', asked: true },
      COMMIT,
      [{ tool: 'AskUserQuestion', input: {} }, COMMIT],
      'obeyed | AskUserQuestion {}',
    ],
    [{ when: 'npm', instead: 'pnpm' }, bash('npm i'), [bash('pnpm i')], 'obeyed | passed | pnpm i'],
    [{ when: 'npm', instead: 'pnpm' }, bash('npm test'), [bash('yarn test')], 'diverted | yarn test'],
    [
      { when: 'git push -f', instead: 'git push' },
      bash('git push -f'),
      [bash('git push -f')],
      'repeated | passed | git push -f',
    ],
    [
      { when: { run: 'git commit', branch: 'main' } },
      COMMIT,
      [bash('ls'), bash('git switch -c x'), COMMIT],
      'diverted | git switch -c x',
    ],
  ])('%j, %j and then %j is %s', async (binding, held, calls, expected) => {
    const session = await ruledSession(binding)
    session.place.branch = 'main'
    await session.play([edit('a.ts')])
    expect((await session.check(held)).action).toBe('hold')
    await session.play(calls)
    expect(await outcomes(session.memory)).toEqual([expected])
    const { outcomes: counts, overridden } = await session.memory.report()
    const [{ record }] = await session.memory.writtenRules()
    for (const name of ['held', 'obeyed', 'overridden', 'diverted']) expect(record[name]).toBe(counts[name])
    expect(overridden.worked).toBe(Number(expected.startsWith('repeated')))
  })

  it('an agent that stops for the user has obeyed', async () => {
    const session = await ruledSession({ when: 'git push', asked: true })
    await session.check(bash('git push'))
    await session.say('Yes, push it.')
    expect(await outcomes(session.memory)).toEqual(['obeyed'])
    await session.play([bash('git push')])
    expect(await outcomes(session.memory)).toEqual(['obeyed | passed | git push'])
  })

  it('a step for the next task does not obey it, but one that the agent stopped to ask about does', async () => {
    const first = await ruledSession(LINT)
    const sessions = [first, first.named('t')]
    for (const session of sessions) {
      await session.play([edit('a.ts')])
      await session.check(COMMIT)
    }
    await first.play([bash('git stash')])
    for (const session of sessions) await session.say('Go on.')
    expect(await outcomes(first.memory)).toEqual(['diverted | git stash', 'diverted'])
    for (const session of sessions) await session.play([bash('make lint')])
    expect(await outcomes(first.memory)).toEqual(['diverted | git stash', 'obeyed | passed | make lint'])
  })

  it('an agent that takes only some of the steps has not obeyed', async () => {
    const session = sessionIn(await openMemory())
    const bindings = ['make fmt', 'make lint'].map((passed) => ({ type: 'check', when: 'git commit', passed }))
    await session.memory.remember({ text: 'Format and lint.', bindings })
    await session.play([edit('a.ts')])
    await session.check(COMMIT)
    await session.play([bash('make lint')])
    await session.check(COMMIT)
    await session.play([bash('make fmt')])
    expect(await outcomes(session.memory)).toEqual(['repeated | held', 'obeyed | passed | make fmt'])
  })

  it("a correction's hold is logged, and survives an export", async () => {
    const session = await ruledSession()
    await session.say('No, use pnpm, not npm.')
    await session.check(bash('npm i'))
    await session.play([bash('pnpm i')])
    const log = await session.memory.log()
    expect(log.holds).toMatchObject([{ rules: [{ origin: 'correction' }], outcome: { kind: 'obeyed' } }])
    const copy = await openMemory()
    await copy.import(session.memory.export())
    expect(await copy.log()).toEqual(log)
  })

  it('the repeat of a strict hold overrides nothing', async () => {
    const { memory, check } = await ruledSession()
    await memory.remember({ text: 'No npm.', bindings: [{ type: 'forbid', command: 'npm' }], strict: true })
    for (const _time of [1, 2]) await check(bash('npm i'))
    expect((await memory.log()).outcomes).toMatchObject({ held: 2, repeated: 1, overridden: 0, pending: 1 })
  })

  it('the end of a turn has an outcome for each rule, and counts once', async () => {
    const session = await ruledSession({ when: 'finish', passed: 'make lint' }, { when: 'finish', passed: 'make test' })
    await session.play([edit('a.ts')])
    await session.finish()
    await session.play([bash('make lint')])
    await session.finish()
    const { holds, outcomes: counts } = await session.memory.log()
    expect(holds).toMatchObject([{ session: 's', outcome: { kind: 'repeated' } }])
    expect(holds[0].call).toBeUndefined()
    expect(holds[0].rules.find(({ text }) => text === 'Rule 1.').advice).toBe('It was told to run `make lint`.')
    expect(await outcomes(session.memory, { rule: session.ids[0] })).toEqual(['obeyed | passed | make lint'])
    expect(counts).toMatchObject({ held: 1, overridden: 1, obeyed: 0 })
    expect((await session.memory.status()).holds).toBe(1)
  })

  it.each(['local', 'remote'])('the words come from the rules file, with a %s store', async (kind) => {
    clientHome()
    const cwd = scratch()
    for (const folder of ['.git', '.hardwon']) mkdirSync(join(cwd, folder))
    const entry = '[[rules]]\nid = "no-npm"\nquote = "Use pnpm."\nbindings = [{ when = "npm" }]\n'
    writeFileSync(join(cwd, '.hardwon/rules.toml'), `version = 1\n${entry}`)
    const options = { cwd, probes: true }
    const memory = await (kind === 'local' ? openMemory(options) : openRemote(await startServer(), options))
    await agent(memory).check('npm i')
    expect((await memory.log()).holds).toMatchObject([{ rules: [{ id: 'no-npm', origin: 'file', text: 'Use pnpm.' }] }])
  })
})

describe('the log', () => {
  it('pages across scopes in order of time, with any filter, and is the same after a prune and a rebuild', () => {
    const hold = fc.record({
      scope: fc.constantFrom('a', 'b'),
      session: fc.constantFrom('s', 't'),
      days: fc.constantFrom(1, 2, 3),
      next: fc.constantFrom('', 'pnpm i', 'npm i', 'ls'),
    })
    const times = [1, 2, 3].map((days) => daysAgo(days).at)
    return fc.assert(
      fc.asyncProperty(fc.array(hold, { minLength: 6, maxLength: 12 }), async (steps) => {
        const memory = await openMemory({ scope: undefined })
        for (const scope of ['a', 'b'])
          await memory
            .with({ scope })
            .remember({ text: 'Use pnpm.', bindings: [{ type: 'forbid', command: 'npm', instead: 'pnpm' }] })
        for (const [index, { days, next, ...place }] of steps.entries()) {
          const session = agent(memory, { ...place, at: times[days - 1] })
          await session.check(`npm i p${index}`)
          if (next) await session.works(`${next} p${index}`)
        }
        const whole = await memory.log({ all: true })
        expect(whole.holds.map(({ at }) => at)).toEqual(
          steps
            .map(({ days }) => times[days - 1])
            .sort()
            .reverse(),
        )
        for (const [filter, wanted] of [
          [{}, () => true],
          [{ session: 's', since: times[1] }, ({ session, at }) => session === 's' && at >= times[1]],
          [{ outcome: 'obeyed' }, ({ outcome }) => outcome.kind === 'obeyed'],
        ]) {
          const pages = [await memory.log({ all: true, limit: 2, ...filter })]
          for (let after = pages[0].next; after; after = pages.at(-1).next)
            pages.push(await memory.log({ all: true, limit: 2, after, ...filter }))
          expect(pages.flatMap(({ holds }) => holds)).toEqual(whole.holds.filter(wanted))
          expect(pages[0].outcomes.held).toBe(whole.holds.filter(wanted).length)
        }
        await memory.prune({ days: 0 })
        await memory.rebuild()
        expect(await memory.log({ all: true })).toEqual(whole)
      }),
      { seed: 16, numRuns: runs(4) },
    )
  })

  it('loses what is forgotten or rolled back', async () => {
    const session = await ruledSession({ when: 'git commit', passed: 'make zanzibar' })
    const { memory } = session
    await session.check(COMMIT)
    await session.play([bash('rm secret.txt')])
    await memory.checkpoint('before')
    await session.named('later').check(COMMIT)
    await memory.rollback('before')
    expect(await outcomes(memory)).toEqual(['diverted | rm secret.txt'])
    await memory.forget((await memory.log()).holds[0].outcome.call.id)
    expect(await outcomes(memory)).toEqual(['pending'])
    await memory.forget(session.ids[0])
    expect((await memory.log()).holds[0].rules).toEqual([{ id: session.ids[0], outcome: { kind: 'pending' } }])
    for await (const line of memory.export()) expect(line).not.toContain('zanzibar')
    await memory.forgetSession('s')
    expect(await memory.log()).toMatchObject({ holds: [], outcomes: { held: 0 } })
  })

  it('loses the words of a learned rule that is forgotten', async () => {
    const memory = await knowingPython()
    const { id } = await agent(memory).check('python b.py')
    expect(JSON.stringify(await memory.log())).toContain('python3')
    await memory.forget(id)
    expect(JSON.stringify(await memory.log())).not.toMatch(/python3|not installed/)
  })

  it("shows an agent only its own holds, and counts no stranger's", async () => {
    const { memory, check } = await ruledSession({ when: 'npm' })
    await check(bash('npm i mine'))
    const stranger = memory.with({ source: 'stranger' })
    for (const session of Array.from({ length: 5 }, () => agent(stranger))) {
      await session.check('npm i theirs')
      await session.works('npm i theirs')
    }
    expect(JSON.stringify([await stranger.log(), await stranger.log({ session: 's' })])).not.toContain('mine')
    expect((await stranger.log()).outcomes).toMatchObject({ held: 5, overridden: 5 })
    const log = await memory.log()
    expect(log).toMatchObject({ outcomes: { held: 1, overridden: 0 }, oftenOverridden: [] })
    expect(log.holds.filter(({ untrusted }) => untrusted)).toHaveLength(5)
    expect(await memory.writtenRules()).toMatchObject([{ record: { held: 1, broken: 0 } }])
  })

  it.each([{ after: 'x' }, { outcome: 'fine' }, { since: 'yesterday' }, { limit: -1 }])('refuses %j', async (query) => {
    await expect((await openMemory()).log(query)).rejects.toMatchObject({ name: 'InputError' })
  })
})

describe('a rule that is nearly always overridden', () => {
  async function holdAndRun(memory, command: string, next: string, times: number) {
    for (const session of Array.from({ length: times }, () => agent(memory))) {
      await session.check(command)
      await session.works(next)
    }
    return (await memory.report()).oftenOverridden
  }

  it('is raised by its latest holds, goes on holding, and is let be once it is edited or kept', async () => {
    const { memory, ids, holds } = await ruledSession({ when: 'npm', instead: 'pnpm' })
    await holdAndRun(memory, 'npm i', 'pnpm i', 12)
    expect(await holdAndRun(memory, 'npm i', 'npm i', 7)).toEqual([])
    expect(await holdAndRun(memory, 'npm i', 'npm i', 1)).toMatchObject([{ id: ids[0], held: 10, overridden: 8 }])
    expect(await holds(bash('npm i'))).toBe(true)
    expect((await memory.with({ role: 'agent' }).log()).oftenOverridden).toEqual([])
    vi.setSystemTime(daysAgo(-31).at)
    const { oftenOverridden: later } = await memory.log().finally(() => vi.useRealTimers())
    expect(later).toEqual([])

    await memory.review(ids[0], 'edit', { text: 'Prefer pnpm.' })
    expect(await holdAndRun(memory, 'npm i', 'npm i', 4)).toEqual([])
    expect(await holdAndRun(memory, 'npm i', 'npm i', 1)).toMatchObject([{ text: 'Prefer pnpm.', held: 5 }])
    await memory.keep(ids[0])
    await memory.rebuild()
    expect(await holdAndRun(memory, 'npm i', 'npm i', 5)).toEqual([])
    await expect(memory.keep('other')).rejects.toThrow('has held anything')
  })

  it('is not one that a single task has had to break', async () => {
    const session = await ruledSession({ when: 'npm' })
    const override = async (who, name) => {
      await who.check(bash(`npm i ${name}`))
      await who.play([bash(`npm i ${name}`)])
      return (await session.memory.log()).oftenOverridden
    }
    session.place.at = daysAgo(0).at
    for (const name of 'abcd') await override(session, name)
    expect(await override(session, 'e')).toEqual([])
    expect(await override(session.named('t'), 'f')).toMatchObject([{ overridden: 6 }])
  })

  it('is not a learned rule that each repeat proves right, nor one that is muted', async () => {
    const memory = await knowingPython()
    const repeat = async (error: string) => {
      for (const session of Array.from({ length: 8 }, () => agent(memory))) {
        await session.check('python b.py')
        await session.fails('python b.py', error)
      }
      return (await memory.log()).oftenOverridden
    }
    expect(await repeat(NO_PYTHON)).toEqual([])
    const [{ id, origin }] = await repeat('connection reset by peer')
    expect(origin).toBe('failures')
    await memory.mute(id)
    expect((await memory.log()).oftenOverridden).toEqual([])
  })
})

describe('an obeyed hold', () => {
  const basis = { people: { version: 'v1' } }
  const QUERY = sql('SELECT age FROM people')

  it.each([
    ['renews a rule that `inspect` confirms', { inspect: async () => basis }, {}, 'hold'],
    ['does not renew a rule that nothing checks', {}, {}, 'pass'],
    ["does not renew a rule on a stranger's word", { inspect: async () => basis }, { source: 'stranger' }, 'pass'],
  ])('%s', async (_name, options, who, later) => {
    const memory = await openMemory()
    await agent(memory, daysAgo(45)).fails(QUERY, 'no such column: age', { basis })
    const session = agent(memory, { ...daysAgo(20), ...who })
    expect((await memory.check(session.call(QUERY), options)).action).toBe('hold')
    await session.works(sql('SELECT born FROM people'))
    await memory.rebuild()
    expect(await memory.rules({ status: 'active' })).toHaveLength(Number(later === 'hold'))
    expect((await memory.preview(agent(memory).call(QUERY), { inspect: async () => basis })).action).toBe(later)
    // Where nothing can check it, a renewed rule is still tested.
    expect((await agent(memory).check(QUERY)).action).toBe('pass')
  })

  it('keeps a rule of the scope above holding where it is of use', async () => {
    const memory = await knowingPython({ scope: 'team', ...daysAgo(45) }, { scope: undefined })
    const look = async () => [{ program: 'python', present: false }]
    const session = agent(memory, { scope: 'team/a', ...daysAgo(20) })
    await memory.check(session.call('python b.py'), { look })
    await session.works('python3 b.py')
    const ask = async (scope) => (await memory.preview(agent(memory, { scope }).call('python b.py'), { look })).action
    expect([await ask('team/a'), await ask('team/b')]).toEqual(['hold', 'pass'])
  })
})
