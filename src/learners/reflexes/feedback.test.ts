import { describe, expect, it } from 'vitest'
import { bytesOf } from '../../../test/support/contents.js'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import type { Memory } from '../../index.js'

const CANCELS = ['cancel my order', 'please cancel the order', 'I want to cancel this order']
const cancels = (source?: string) => CANCELS.map((text) => ({ text, intent: 'cancel', source }))
const HI = { text: 'hi', intent: 'greeting' }

async function trust(memory: Memory, ...sources: string[]) {
  for (const source of [...sources, ...sources]) await memory.trust.report(source, 'good')
}
const scoreOf = async (memory: Memory, source: string) => (await memory.trust.get(source)).score

describe('feedback', () => {
  it('retires every young rule behind a wrong answer', async () => {
    const memory = await openMemory()
    await memory.teachAll(cancels())
    const { id = '' } = (await memory.respond('cancel order')) ?? {}
    const { retired } = await memory.feedback({ text: 'cancel order', intent: 'cancel', good: false })
    expect(retired).toContain(id)
    expect(await memory.respond('cancel that order')).toBeUndefined()
    expect(await memory.why(id)).toMatchObject({ status: 'retired', record: { right: 0, wrong: 1 } })
  })

  it('lets a proven rule outlive one wrong answer, which it never gives again', async () => {
    const memory = await openMemory()
    await memory.teachAll(cancels())
    for (let n = 0; n < 10; n++) await memory.feedback({ text: 'cancel order', intent: 'cancel', good: true })
    await memory.feedback({ text: 'order cancelled?', intent: 'cancel', good: false })
    expect(await memory.respond('order cancelled?')).toBeUndefined()
    expect(await memory.respond('cancel that order')).toMatchObject({ intent: 'cancel' })
  })

  it('settles a conflict, unless the memory is frozen', async () => {
    const memory = await openMemory()
    await memory.teachAll([HI, HI, { text: 'hi', intent: 'hawaii' }])
    await memory.freeze()
    await memory.feedback({ text: 'hi', intent: 'hawaii', good: false })
    expect(await memory.respond('hi')).toBeUndefined()
    await memory.resume()
    await memory.feedback({ text: 'hi', intent: 'hawaii', good: false })
    expect(await memory.respond('hi')).toMatchObject({ intent: 'greeting' })
  })

  it('retires while frozen, but never on the word of a stranger', async () => {
    const memory = await openMemory()
    await memory.teachAll([HI, HI])
    await memory.freeze()
    expect(await memory.feedback({ ...HI, good: false, source: 'stranger' })).toMatchObject({ reason: 'untrusted' })
    expect(await memory.feedback({ ...HI, good: true })).toMatchObject({ admitted: false, reason: 'frozen' })
    expect(await memory.respond('hi')).toBeDefined()
    expect(await memory.feedback({ ...HI, good: false })).toMatchObject({ admitted: true })
    expect(await memory.respond('hi')).toBeUndefined()
  })

  it('counts once for each source behind the answer', async () => {
    const memory = await openMemory()
    await trust(memory, 'desk')
    await memory.teachAll(cancels('desk'))
    for (let n = 0; n < 3; n++) await memory.feedback({ text: 'cancel order', intent: 'cancel', good: true })
    expect(await scoreOf(memory, 'desk')).toBeCloseTo(1 - 0.9 ** 3)
  })
})

describe('a source', () => {
  it('gains trust when another confirms its example, and none by copying', async () => {
    const memory = await openMemory()
    await trust(memory, 'first', 'copier')
    await memory.teachAll(['first', 'copier'].map((source) => ({ ...HI, source })))
    expect(await scoreOf(memory, 'first')).toBeCloseTo(1 - 0.9 ** 3)
    expect(await scoreOf(memory, 'copier')).toBeCloseTo(1 - 0.9 ** 2)
  })
})

describe('forgetting', () => {
  it('erases the examples behind a reflex, for good', async () => {
    const store = sharedStore()
    const memory = await openMemory({ store })
    const seeds = ['open the zanzibar vault', 'unseal zanzibar vault'].map((text) => ({ text, intent: 'vault' }))
    await memory.bootstrap([HI, ...seeds])
    await memory.teach({ text: 'zanzibar vault, now', intent: 'vault', source: 'stranger' })
    await memory.feedback({ text: 'zanzibar vault', intent: 'vault', good: true })
    await memory.checkpoint('before')
    await memory.forget((await memory.respond('zanzibar vault'))?.id ?? '')
    await memory.rollback('before')
    expect(await memory.bootstrap(seeds)).toEqual(seeds.map(() => ({ admitted: false, reason: 'forgotten' })))
    expect(await memory.reflexes()).toMatchObject([{ pattern: '"hi"' }])
    await memory.close()
    expect(await bytesOf(store)).not.toContain('zanzibar')
  })

  it('takes one mistaken example out, which the owner may teach again', async () => {
    const memory = await openMemory()
    const [, , mistake] = await memory.teachAll([HI, HI, { text: 'hi', intent: 'hawaii' }])
    await memory.forget(mistake?.id ?? '')
    expect(await memory.respond('hi')).toMatchObject({ intent: 'greeting' })
    expect(await memory.teach({ text: 'hi', intent: 'hawaii' })).toMatchObject({ admitted: true })
  })
})
