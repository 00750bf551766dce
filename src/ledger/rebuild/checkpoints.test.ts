import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { bytesOf } from '../../../test/support/contents.js'
import { control, learnedBy, play, teaching } from '../../../test/support/histories.js'
import { openMemory, runs, sharedStore } from '../../../test/support/memory.js'
import type { Memory } from '../../index.js'
import type { RollbackResult } from './checkpoints.js'

const learn = (memory: Memory, name: string, context = {}) =>
  agent(memory, context).fails(name, `bash: ${name}: command not found`)
const known = async (memory: Memory) => (await memory.rules()).map(({ culprit }) => culprit.name).sort()

describe('a rollback', () => {
  it('returns to the state at the checkpoint, and undoing it to the state before', async () => {
    const early = fc.array(fc.oneof({ weight: 5, arbitrary: teaching }, { weight: 1, arbitrary: control }), {
      maxLength: 25,
    })
    // Forgets and lost trust outlast a rollback, so they are left out here and tested below.
    const keepsTrust = teaching.filter(
      (step) => ('call' in step ? step.call.source : 'source' in step && step.source) !== 'ci',
    )
    const later = fc.oneof(
      { weight: 6, arbitrary: keepsTrust },
      { weight: 1, arbitrary: control.filter(({ act }) => act !== 'forget' && act !== 'report') },
    )
    await fc.assert(
      fc.asyncProperty(early, fc.array(later, { minLength: 5, maxLength: 25 }), async (before, after) => {
        const memory = await openMemory({ trust: { beta: 0.0001 } })
        await play(memory, before)
        await memory.checkpoint('here')
        const atCheckpoint = await learnedBy(memory)
        await play(memory, after)
        const atEnd = await learnedBy(memory)
        await memory.rollback('here')
        expect(await learnedBy(memory)).toEqual(atCheckpoint)
        await memory.undoRollback()
        expect(await learnedBy(memory)).toEqual(atEnd)
      }),
      { seed: 5, numRuns: runs(40) },
    )
  })

  it('is seen at once by another open memory, and a preview changes nothing', async () => {
    const store = sharedStore()
    const [owner, other] = [await openMemory({ store }), await openMemory({ store })]
    await learn(owner, 'python')
    await owner.checkpoint('good')
    await learn(other, 'ruby')
    await learn(other, 'perl', { scope: 'elsewhere' })
    await other.bootstrap([{ text: 'hello', intent: 'greeting' }])
    await other.remember({ text: 'We use tabs.' })
    const preview = await owner.rollback('good', { preview: true })
    expect(preview.removed.map(({ kind }) => kind).sort()).toEqual(['fact', 'reflex', 'rule'])
    expect(await other.respond('hello')).toBeDefined()
    expect(await owner.rollback('good')).toEqual({ ...preview, applied: true })
    expect([await known(other), await other.respond('hello'), await other.recall('tabs')]).toEqual([
      ['python'],
      undefined,
      [],
    ])
    expect(await known(other.with({ scope: 'elsewhere' }))).toEqual(['perl'])
    await learn(other, 'lua')
    await owner.undoRollback()
    expect(await known(other)).toEqual(['lua', 'python', 'ruby'])
  })

  it('keeps what was forgotten forgotten, and lost trust lost', async () => {
    const store = sharedStore()
    const memory = await openMemory({ store })
    for (const _time of [1, 2]) await memory.trust.report('ci', 'good')
    await learn(memory, 'secretive')
    const [rule] = await memory.rules()
    await learn(memory, 'ruby', { source: 'ci' })
    const fact = await memory.remember({ text: 'The vault is behind the painting.' })
    await memory.bootstrap([{ text: 'open sesame', intent: 'unlock' }])
    const [reflex] = await memory.reflexes()
    await memory.checkpoint('before')
    for (const { id } of [rule, fact, reflex]) await memory.forget(id)
    await memory.trust.report('ci', 'bad')
    await memory.rollback('before')
    expect(await memory.status()).toMatchObject({ compiledRules: 0, knowledge: 0 })
    expect((await memory.trust.get('ci')).score).toBeLessThan(0)
    expect(await bytesOf(store)).not.toMatch(/secretive|painting|sesame/)
  })

  it('covers every scope, new ones too, when the memory names none', async () => {
    const memory = await openMemory({ scope: undefined })
    await learn(memory, 'python', { scope: 'old' })
    await memory.checkpoint('before')
    for (const scope of ['old', 'new']) await learn(memory, 'ruby', { scope })
    expect(await memory.checkpoints()).toMatchObject([{ name: 'before', eventsSince: 2 }])
    expect(await memory.rollback('before')).toMatchObject({ scopes: ['new', 'old'] })
    expect(await known(memory)).toEqual(['python'])
    await memory.undoRollback()
    expect(await known(memory)).toEqual(['python', 'ruby', 'ruby'])
  })

  it('lists what it leaves in another form as changed, and says how', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('touch /etc/motd', "touch: cannot touch '/etc/motd': Permission denied")
    await session.works('sudo touch /etc/motd')
    await learn(memory, 'ruby')
    const [[motd], [ruby]] = [await memory.rules({ search: 'motd' }), await memory.rules({ search: 'ruby' })]
    const bindings = (command: string) => [{ type: 'check' as const, when: command }]
    const npm = await memory.remember({ text: 'Keep off npm.', bindings: bindings('npm install') })
    const tabs = await memory.remember({ text: 'We use tabs.' })
    const euros = await memory.propose({ text: 'Invoices are in euros.' })
    await memory.bootstrap([{ text: 'hello', intent: 'greet', response: 'Hello.' }])
    await memory.checkpoint('before')

    await memory.approve(motd.id)
    await memory.mute(ruby.id)
    await memory.review(npm.id, 'edit', { bindings: bindings('npm'), strict: true })
    await memory.review(tabs.id, 'edit', { text: 'We use spaces.' })
    await memory.review(euros.id, 'promote')
    await memory.bootstrap([{ text: 'hello', intent: 'greet', response: 'Hi.' }])
    const [reflex] = await memory.reflexes()
    const hows = ({ removed, restored, changed }: RollbackResult) => {
      expect([removed, restored]).toEqual([[], []])
      return Object.fromEntries(changed.map(({ id, how }) => [id, how]))
    }
    const preview = await memory.rollback('before', { preview: true })
    expect(hows(preview)).toEqual({
      [motd.id]: expect.stringContaining('its fix waits for approval'),
      [ruby.id]: expect.stringMatching(/^unmuted/),
      [npm.id]: expect.stringMatching(/^its binding now holds .*`npm install`; no longer Strict$/),
      [tabs.id]: 'reworded to "We use tabs."',
      [euros.id]: 'a candidate again',
      [reflex.id]: 'another answer',
    })
    expect(await memory.rollback('before')).toEqual({ ...preview, applied: true })
    expect(hows(await memory.undoRollback())).toMatchObject({
      [motd.id]: expect.stringMatching(/offers the fix: .*sudo/),
      [ruby.id]: expect.stringMatching(/^muted/),
      [euros.id]: 'promoted',
    })
  })

  it('shows on its checkpoint until it is undone, though another has the same name', async () => {
    const memory = await openMemory({ scope: undefined })
    await learn(memory, 'python', { scope: 'shop' })
    const first = await memory.checkpoint('here')
    const second = await memory.with({ scope: 'shop' }).checkpoint('here')
    expect([first.scopes, second.scopes]).toEqual([undefined, ['shop']])
    await memory.rollback(first.id)
    expect(await memory.checkpoints()).toEqual([
      { ...first, eventsSince: 2, rolledBackAt: expect.any(String) },
      { ...second, eventsSince: 1 },
    ])
    await memory.undoRollback()
    expect((await memory.checkpoints()).filter(({ rolledBackAt }) => rolledBackAt)).toEqual([])
  })

  it('refuses a checkpoint with a blank name', async () => {
    const memory = await openMemory()
    for (const name of [' ', '\t\n', '\u200b'])
      await expect(memory.checkpoint(name)).rejects.toThrow('must not be blank')
    expect(await memory.checkpoints()).toEqual([])
  })

  it('names the checkpoint that it cannot find', async () => {
    const memory = await openMemory()
    await expect(memory.rollback('nowhere')).rejects.toThrow('There is no checkpoint "nowhere".')
    await expect(memory.undoRollback()).rejects.toThrow('no rollback to undo')
  })
})
