import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON, sql } from '../../test/support/agent.js'
import { openMemory } from '../../test/support/memory.js'
import { parentScopes, userScope } from '../events/scope.js'
import type { Memory } from '../index.js'

const NO_FORCE = 'Never run `git push --force`.'
const FORCE = 'git push --force'

/** An hour ago, so that whatever a test does next is later. */
const earlier = () => ({ at: new Date(Date.now() - 3_600_000).toISOString() })

async function teachPython(memory: Memory, scope: string, context: object = earlier()) {
  const teacher = agent(memory, { scope, ...context })
  await teacher.fails('python tenant-zanzibar.py', NO_PYTHON, { exitCode: 127 })
  await teacher.works('python3 tenant-zanzibar.py')
}

async function scopesThatHold(memory: Memory, command: string, scopes: string[]) {
  const held: string[] = []
  for (const scope of scopes) if (await agent(memory, { scope }).isHeld(command)) held.push(scope)
  return held
}

it.each([
  ['support', []],
  ['support/eu/alice', ['support/eu', 'support']],
  ['example.com/team/shop', ['example.com/team', 'example.com']],
  ['example.com/team/shop mcp:a/b', ['example.com/team/shop', 'example.com/team', 'example.com']],
  ['/home/me/shop', []],
  ['C:/Users/me', []],
  ['../shop', []],
  ['postgres://db/shop', []],
  ['sqlite:/srv/shop.db', []],
  [userScope('team/ada'), []],
])('the parents of %s', (scope, parents) => {
  expect(parentScopes(scope)).toEqual(parents)
})

describe('a failure rule', () => {
  it('holds in the scopes below its own, and neither beside nor above it', async () => {
    const memory = await openMemory()
    await teachPython(memory, 'support/eu')
    const scopes = ['support', 'support/eu', 'support/eu/alice', 'support/europe', 'support/us', 'support/eu mcp:files']
    expect(await scopesThatHold(memory, 'python a.py', scopes)).toEqual(['support/eu', 'support/eu/alice'])
  })

  it('shows its fix below, and no value or error of the call that failed', async () => {
    const memory = await openMemory()
    await teachPython(memory, 'support')
    const alice = agent(memory, { scope: 'support/alice' })
    const hold = await alice.check('python a.py', { id: 'first' })
    expect(hold).toMatchObject({ action: 'hold', fix: { use: 'python3' } })
    expect(JSON.stringify(hold)).not.toMatch(/zanzibar|not found/)
    expect(await alice.check('python a.py', { id: 'first' })).toEqual(hold)
    expect(await alice.check('python a.py', { id: 'second' })).toEqual({ action: 'pass' })
    // Nothing of the rule is left below, where forgetting it would not reach.
    expect((await lines(memory.with({ scope: 'support/alice' }))).join()).not.toContain('python3')
  })

  it('shows no fix below that would name a path of the call that worked', async () => {
    const memory = await openMemory()
    for (const session of ['a', 'b', 'c']) {
      const teacher = agent(memory, { scope: 'support', session, ...earlier() })
      await teacher.fails('cat conf/app.yml', 'cat: conf/app.yml: No such file or directory', { exitCode: 1 })
      await teacher.works('cat zanzibar/conf/app.yml')
    }
    const told = async (scope: string) => JSON.stringify(await agent(memory, { scope }).advice('cat conf/app.yml'))
    expect(await told('support')).toContain('zanzibar')
    expect(await told('support/alice')).not.toContain('zanzibar')
  })

  it.each(['python b.py', 'apt-get install python-is-python3'])(
    'ends in a scope where `%s` worked',
    async (command) => {
      const memory = await openMemory({ scope: undefined })
      await teachPython(memory, 'support')
      const before = await lines(memory.with({ scope: 'support' }))
      await agent(memory, { scope: 'support/alice' }).works(command)
      const scopes = ['support', 'support/alice', 'support/bob']
      expect(await scopesThatHold(memory, 'python a.py', scopes)).toEqual(['support', 'support/bob'])
      expect(await agent(memory, { scope: 'support/alice' }).check('python a.py')).toEqual({ action: 'pass' })
      await memory.rebuild()
      expect(await scopesThatHold(memory, 'python a.py', [...scopes, 'support/alice/phone'])).toEqual([
        'support',
        'support/bob',
      ])
      expect(await lines(memory.with({ scope: 'support' }))).toEqual(before)

      await teachPython(memory, 'support', { at: new Date(Date.now() + 1000).toISOString() })
      expect(await scopesThatHold(memory, 'python a.py', scopes)).toEqual(scopes)
    },
  )

  it('gives way to the nearest copy, whether that holds or is muted', async () => {
    const memory = await openMemory({ scope: undefined })
    await teachPython(memory, 'support')
    await teachPython(memory, 'support/eu')
    const [nearest] = await memory.with({ scope: 'support/eu' }).rules()
    const alice = agent(memory, { scope: 'support/eu/alice' })
    expect(await alice.advice('python a.py')).toMatchObject({ id: nearest.id })
    await memory.mute(nearest.id)
    expect(await alice.isHeld('python a.py')).toBe(false)
  })

  it('is retested below, though every hold there was obeyed', async () => {
    const memory = await openMemory()
    const query = sql('SELECT age FROM people')
    await agent(memory, { scope: 'support', ...earlier() }).fails(query, 'no such column: age')
    let marks = ''
    for (let time = 0; time < 7; time++)
      marks += (await agent(memory, { scope: 'support/alice' }).check(query)).action[0]
    expect(marks).toBe('hhhhhpp')
    expect(await agent(memory, { scope: 'support/bob' }).isHeld(query)).toBe(true)
  })
})

describe('items', () => {
  it('are recalled below their scope, best first and once each', async () => {
    const memory = await openMemory()
    const remember = (scope: string, text: string) => memory.with({ scope }).remember({ text })
    await remember('support', 'Refunds over 100 euros need a manager.')
    await remember('support', 'Refunds take a week.')
    await remember('support/alice', 'Refunds take a week.')
    await remember('support/bob', 'Refunds for Bob need a manager too.')
    const alice = memory.with({ scope: 'support/alice' })
    expect(await alice.recall('refunds manager', { embeddings: false })).toMatchObject([
      { scope: 'support', text: 'Refunds over 100 euros need a manager.' },
      { scope: 'support/alice', text: 'Refunds take a week.' },
    ])
    expect((await alice.context('Do refunds need a manager?'))?.text).toContain('over 100 euros')
    expect(await alice.knowledge()).toMatchObject([{ scope: 'support/alice' }])
  })

  it("in a user's scope are reviewed from a folder, and hold that user's work but not an application", async () => {
    const memory = await openMemory({ scope: undefined })
    await memory.with({ scope: userScope('local') }).propose({ text: NO_FORCE })
    const [candidate] = await memory.knowledge({ status: 'candidate' })
    expect(await memory.review(candidate.id, 'promote')).toMatchObject({ status: 'active', scope: userScope('local') })

    const places = [{}, { cwd: '/srv/notes' }, { scope: 'team', cwd: '/srv/notes' }, { source: 'mcp' }]
    for (const place of places) expect(await agent(memory, place).isHeld(FORCE)).toBe(true)
    for (const place of [{ scope: 'support' }, { source: 'ada' }])
      expect(await agent(memory, place).isHeld(FORCE)).toBe(false)
    const views = [memory, memory.with({ scope: 'team', cwd: '/srv/notes' }), memory.with({ scope: 'support' })]
    const recalled = await Promise.all(views.map((view) => view.recall('git push', { embeddings: false })))
    expect(recalled.map(({ length }) => length)).toEqual([1, 1, 0])
  })

  it.each(['support', userScope('local')])('that are forgotten in %s leave no quotation below', async (scope) => {
    const memory = await openMemory({ scope: undefined })
    const { id } = await memory.with({ scope }).remember({ text: 'Never run `make wipe`, because zanzibar breaks.' })
    const alice = memory.with({ scope: 'support/alice', cwd: '/srv/alice' })
    const { message } = await agent(alice).check('make wipe')
    await alice.ingest([{ role: 'assistant', text: `I was stopped. ${message}`, session: 'monday' }])
    expect((await lines(alice)).join()).toContain('zanzibar')
    await memory.with({ scope }).forget(id)
    expect((await lines(memory)).join()).not.toContain('zanzibar')
  })

  it("in someone else's exported user scope stay theirs", async () => {
    const [theirs, ours] = [await openMemory({ scope: undefined }), await openMemory({ scope: undefined })]
    await theirs.with({ scope: userScope('local') }).remember({ text: NO_FORCE })
    expect(await ours.import(theirs.export(), { source: 'ada' })).toMatchObject({ scopes: [userScope('ada')] })
  })
})

async function lines(memory: Memory) {
  const all: string[] = []
  for await (const line of memory.export()) all.push(line)
  return all
}
