import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'
import { InputError } from '../../../index.js'

async function taught(intents: Record<string, string[]>) {
  const memory = await openMemory()
  await memory.teachAll(Object.entries(intents).flatMap(([intent, texts]) => texts.map((text) => ({ text, intent }))))
  return { memory, meaning: async (text: string) => (await memory.respond(text))?.intent }
}

const SHOP = {
  cancel: ['cancel my order', 'please cancel the order', 'I want to cancel this order'],
  track: ['where is my parcel', 'track my parcel', 'can you track the parcel'],
}

describe('a request that only looks like a taught one', () => {
  it.each([
    ['6 / 2', '6 - 2'],
    ['set it to 5', 'set it to -5'],
    ['🇫🇷 news', '🇩🇪 news'],
  ])('is another phrase: %s, %s', async (phrase, other) => {
    const { meaning } = await taught({ known: [phrase, phrase] })
    expect([await meaning(phrase), await meaning(other)]).toEqual(['known', undefined])
  })

  it('keeps the sign and the currency of its values', async () => {
    const { memory } = await taught({ adjust: ['adjust the balance by 5', 'please adjust my balance'] })
    const values = async (text) => (await memory.respond(`adjust the balance ${text}`))?.entities.map((e) => e.text)
    expect([await values('by -5'), await values('by -₹5'), await values('3-5')]).toEqual([['-5'], ['-₹5'], ['3', '5']])
  })

  it('gets no answer if it undoes, reverses or takes back what was taught', async () => {
    const { meaning } = await taught({
      ...SHOP,
      login: ['log in to my account', 'help me log in', 'log in now'],
      checkout: ['check out of the hotel', 'hotel check out please'],
    })
    const turned = ['stop tracking my parcel', 'undo cancel order', 'cancel my order? No!', 'log out of my account']
    for (const text of [...turned, 'check in at the hotel']) expect(await meaning(text), text).toBeUndefined()
    expect([await meaning('No, cancel my order'), await meaning('log in please')]).toEqual(['cancel', 'login'])
  })
})

describe('a phrase', () => {
  it('answers once it has been taught twice, however it is typed', async () => {
    const { memory, meaning } = await taught({ thanks: ['Many thanks'] })
    expect(await meaning('many thanks')).toBeUndefined()
    await memory.teach({ text: 'many thanks!', intent: 'thanks' })
    expect(await meaning('  ＭＡＮＹ   thanks. ')).toBe('thanks')
  })

  it('does not generalise by being repeated', async () => {
    const { meaning } = await taught({ reset: Array(20).fill('reset my password') })
    expect(await meaning('password')).toBeUndefined()
  })

  it('abstains when its teaching conflicts, even if its words are sure', async () => {
    const { memory, meaning } = await taught({ ...SHOP, cancel: [...SHOP.cancel, 'cancel my order'] })
    expect(await memory.teach({ text: 'cancel my order', intent: 'refund' })).toMatchObject({ conflicts: ['cancel'] })
    expect(await meaning('cancel my order')).toBeUndefined()
  })

  it.each(['👍', '???', 'c++', '__proto__', 'constructor'])('may be %s', async (text) => {
    const { meaning } = await taught({ [text]: [text, text] })
    expect(await meaning(text)).toBe(text)
    expect(await meaning('c')).toBeUndefined()
  })
})

describe('a rule about words', () => {
  it('answers requests never seen, and says what it asked of them', async () => {
    const { memory, meaning } = await taught(SHOP)
    expect(await memory.respond('could you cancel that order')).toMatchObject({ intent: 'cancel', pattern: 'cancel' })
    expect(await meaning('tracking parcels')).toBe('track')
  })

  it.each([
    ['is mostly about something else', 'in what order did the kings of France cancel feudal dues'],
    ['shares only filler', 'can you help my brother'],
    ['asks for two things', 'cancel the order and track the parcel'],
    ['is empty', ' '],
    ['is too long to be routine', 'cancel my order '.repeat(100)],
  ])('abstains from a request that %s', async (_why, text) => {
    expect(await (await taught(SHOP)).meaning(text)).toBeUndefined()
  })

  it('retires when counter-examples arrive', async () => {
    const { memory } = await taught(SHOP)
    const { id = '' } = (await memory.respond('cancel')) ?? {}
    await memory.teachAll(['cancel my flight', 'cancel the flight'].map((text) => ({ text, intent: 'flight' })))
    expect(await memory.respond('cancel')).toBeUndefined()
    expect(await memory.why(id)).toMatchObject({
      status: 'retired',
      support: 3,
      against: 2,
      examples: SHOP.cancel.map((text) => ({ text, source: 'local' })),
      counterExamples: [{ text: 'cancel my flight' }, { text: 'cancel the flight' }],
    })
  })

  it('holds for any value of an entity, and hands the values over', async () => {
    const { memory } = await taught({ pay: ['send $5 to a@example.com', 'send $7.50 to b@example.org'] })
    expect(await memory.respond('send €120 to Kim@example.net')).toMatchObject({
      intent: 'pay',
      entities: [
        { type: 'money', text: '€120' },
        { type: 'email', text: 'Kim@example.net' },
      ],
    })
  })

  it.each([
    [['取消我的订单', '我想取消订单', '帮我取消订单'], '请取消订单', '不要取消订单'],
    [['注文をキャンセルして', '注文のキャンセルをお願いします'], '注文をキャンセルしたい', '注文をキャンセルしないで'],
    [['ยกเลิกคำสั่งซื้อ', 'ช่วยยกเลิกคำสั่งซื้อ'], 'ขอยกเลิกคำสั่งซื้อ', 'อย่ายกเลิกคำสั่งซื้อ'],
    [
      ['Bestellung stornieren', 'meine Bestellung stornieren'],
      'die Bestellung stornieren',
      'Bestellung nicht stornieren',
    ],
    [SHOP.cancel, 'no, cancel my order', 'don’t cancel my order'],
    [SHOP.cancel, 'cancel the order now', 'I do not want you to cancel my order'],
    [['turn on the lights', 'turn the lights on'], 'turn on my lights', 'turn off the lights'],
    [['lock the front door', 'lock my front door'], 'lock front door', 'unlock the front door'],
    [["don't cancel my order", 'do not cancel the order'], 'never cancel my order', 'cancel my order'],
  ])('taught %j, answers %s and not %s', async (examples, alike, reversed) => {
    const { meaning } = await taught({ intent: examples })
    expect([await meaning(alike), await meaning(reversed)]).toEqual(['intent', undefined])
  })

  it('is listed and counted', async () => {
    const { memory } = await taught(SHOP)
    const all = await memory.reflexes()
    expect(await memory.status()).toMatchObject({ reflexes: all.length, compiledRules: all.length })
    expect(await memory.reflexes({ intent: 'track', limit: 1 })).toMatchObject([{ pattern: 'parcel', support: 3 }])
  })
})

describe('a reply', () => {
  it('is shared by an intent while its examples agree, and kept by its own phrase when they do not', async () => {
    const { memory } = await taught(SHOP)
    await memory.teach({ text: 'cancel my order', intent: 'cancel', response: 'Done.', procedure: 'k1' })
    expect(await memory.respond('cancel order')).toMatchObject({ response: 'Done.', procedure: 'k1' })
    await memory.teach({ text: 'please cancel the order', intent: 'cancel', response: 'Gladly.' })
    expect(await memory.respond('cancel order')).not.toHaveProperty('response')
    expect(await memory.respond('cancel my order')).toMatchObject({ response: 'Done.' })
  })

  it('is replaced by teaching the phrase again', async () => {
    const memory = await openMemory()
    for (const response of ['At nine.', 'At ten.'])
      await memory.teach({ text: 'when do you open', intent: 'hours', response })
    expect(await memory.respond('when do you open')).toMatchObject({ response: 'At ten.' })
  })
})

describe('teaching', () => {
  it.each([
    [null, /must be an object/],
    [{ text: ' ', intent: 'a' }, /text must be a string/],
    [{ text: 'a', intent: 7 }, /intent must be a string/],
    [{ text: 'a'.repeat(1001), intent: 'a' }, /longer than 1000/],
    [{ text: 'a', intent: 'a', response: {} }, /response must be a string/],
  ])('refuses %j, and stores none of its batch', async (example, cause) => {
    const memory = await openMemory()
    await expect(memory.teach(example as never)).rejects.toThrow(cause)
    await expect(memory.teachAll([{ text: 'fine', intent: 'fine' }, example as never])).rejects.toThrow(InputError)
    expect(await memory.status()).toMatchObject({ events: 0 })
  })

  it('keeps no secret', async () => {
    const memory = await openMemory()
    const secret = `ghp_${'a1B2'.repeat(9)}`
    const { id = '' } = await memory.teach({
      text: `log in with ${secret}`,
      intent: 'login',
      response: `Using ${secret}`,
    })
    const kept = JSON.stringify(await memory.why(id))
    expect(kept).toContain('log in with')
    expect(kept).not.toContain(secret)
  })

  it('stays in its scope', async () => {
    const { memory } = await taught(SHOP)
    expect(await memory.with({ scope: 'other' }).respond('cancel my order')).toBeUndefined()
  })
})
