import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'

async function taught(intents: Record<string, string[]>) {
  const memory = await openMemory()
  await memory.teachAll(Object.entries(intents).flatMap(([intent, texts]) => texts.map((text) => ({ text, intent }))))
  const meanings = async (texts: string[]) =>
    Object.fromEntries(await Promise.all(texts.map(async (text) => [text, (await memory.respond(text))?.intent])))
  const expectAll = async (texts: string[], intent?: string) =>
    expect(await meanings(texts)).toStrictEqual(Object.fromEntries(texts.map((text) => [text, intent])))
  return { memory, expectAll }
}

const CANCEL = ['cancel my order', 'please cancel the order', 'I want to cancel my order', 'cancel order 12']
const ABOUT_CANCELLING = {
  questions: [
    'why did you cancel my order?',
    'should I cancel my order',
    'did you cancel my order',
    'Have you cancelled my order?',
    'who cancelled my order',
    'is my order cancelled?',
    'when will you cancel my order',
    'are you going to cancel my order?',
    'does it cost anything to cancel my order',
    'can you tell me why you cancel my order',
    'could you check whether you cancelled my order',
    'do I need to cancel my order?',
    'tell me about cancelling my order',
    'what does cancel my order mean',
    'fee to cancel my order',
    'deadline for cancelling my order',
    'ok to cancel my order?',
    'confirm you cancelled my order',
    'I need proof of cancelling my order',
  ],
  reports: [
    'my order was cancelled',
    'I cancelled my order',
    'you cancelled my order!',
    'order cancelled',
    'I want to see my cancelled order',
    'my order got canceled',
    'I tried to cancel my order',
    'I will cancel my order',
    'the app cancels my order',
    'Amazon cancelled my order',
    'thanks for cancelling my order',
    "I can't cancel my order",
    'unable to cancel my order',
  ],
  conditions: [
    'if it is late, cancel my order',
    'cancel my order unless it has shipped',
    'cancel my order when it is late',
    'what if I cancel my order',
    'suppose I cancel my order',
    'before you cancel my order',
    'I might cancel my order',
    'maybe cancel my order',
    'remind me to cancel my order',
    "I'm thinking about cancelling my order",
  ],
  refusals: [
    'I never asked to cancel my order',
    'no need to cancel my order',
    'avoid cancelling my order',
    'cancel my order, or not',
  ],
  hearsay: ['she said, cancel my order', 'they told me to cancel my order', 'my wife wants to cancel my order'],
}

describe.each([
  ['alone', CANCEL],
  ['with a question and a report', [...CANCEL, 'how do I cancel my order', 'it is broken, cancel my order']],
])('an action taught %s', (_how, cancel) => {
  it.each(Object.entries(ABOUT_CANCELLING))('does not answer %s about it', async (_kind, texts) => {
    await (await taught({ cancel })).expectAll(texts, undefined)
  })

  it('answers a request, however polite', async () => {
    const { expectAll } = await taught({ cancel })
    await expectAll(
      [
        'could you cancel my order?',
        'hi, can you please cancel my order',
        'would you mind cancelling my order?',
        "I'd like to cancel my order",
        'I need my order cancelled',
        'my order needs to be cancelled',
        'can I get my order cancelled?',
        'cancel my order if possible',
        'please cancel my order, if you can',
        'cancel my order, thanks',
        'cancel the order I placed',
        'cancel my order because it is late',
        'it is late, cancel my order',
      ],
      'cancel',
    )
  })
})

it('answers the questions and reports that an intent was taught as, and no request for their action', async () => {
  const { expectAll } = await taught({
    balance: ['what is my balance', "what's my account balance?", 'how much is my balance'],
    stolen: ['my card was stolen', 'my credit card got stolen', 'I think my card is stolen'],
    complaint: ['why was my booking cancelled', 'my booking was cancelled', 'you cancelled my booking'],
  })
  await expectAll(['what is the balance of my account?', 'where is my account balance', 'account balance'], 'balance')
  await expectAll(['our card has been stolen'], 'stolen')
  await expectAll(['why was the booking cancelled?', 'the booking got cancelled'], 'complaint')
  await expectAll(['cancel my booking', 'could you cancel my booking'], undefined)
})

it.each([
  [
    ['取消我的订单', '我想取消订单', '帮我取消订单'],
    ['为什么取消我的订单', '我的订单被取消了', '如果取消订单'],
  ],
  [['Bestellung stornieren', 'meine Bestellung stornieren'], ['warum meine Bestellung stornieren']],
])('taught %j, does not answer %j', async (cancel, texts) => {
  await (await taught({ cancel })).expectAll(texts, undefined)
})

describe('a value', () => {
  const entities = async (value: string) =>
    (await (await taught({ cancel: CANCEL })).memory.respond(`cancel my order ${value}`))?.entities

  it.each([
    'A-991',
    'a991',
    'ORD-2026-01-15',
    '991-B',
    'INV/26/7',
    'x_12',
    '112-3345-9',
    '1Z999AA1',
    '9f1c2ab0-77de-4c1a-b2aa-0e5d11c3f9a2',
  ])('is one identifier: %s', async (text) => expect(await entities(`${text}.`)).toEqual([{ type: 'id', text }]))

  it.each([
    ['2026-01-15', 'date'],
    ['a-991@example.com', 'email'],
    ['https://example.com/A-991', 'url'],
  ])('is no identifier: %s', async (text, type) => expect(await entities(text)).toEqual([{ type, text }]))
})

describe('a response', () => {
  async function replyTo(request: string, response: string, ...texts: string[]) {
    const { memory } = await taught({ cancel: CANCEL })
    await memory.teachAll(texts.map((text) => ({ text, intent: 'cancel', response, procedure: 'k1' })))
    const answer = await memory.respond(request)
    expect(answer).toMatchObject({ intent: 'cancel', procedure: 'k1' })
    return answer?.response
  }

  it.each([
    ['Order A-991 is cancelled.', ['cancel my order A-991']],
    ['Order 991 is cancelled.', ['cancel it', 'cancel my order A-991', 'cancel that']],
    ['We wrote to kim@example.com.', ['cancel my order for kim@example.com']],
    ['Done, Priya.', ['cancel my order, this is priya']],
    ['Priya, it is done.', ['cancel the order for Priya']],
    ['You get $84.20 back on Friday.', ['cancel my order 991']],
  ])('that is about one request stays with it: %s', async (response, texts) => {
    expect(await replyTo('cancel my order 552', response, ...texts)).toBeUndefined()
    expect(await replyTo(texts.at(-1) ?? '', response, ...texts)).toBe(response)
  })

  it.each([
    ['Your order has been cancelled.', ['cancel my order 991']],
    ['Refunds take 5 days.', ['cancel my order 991', 'cancel my order 17']],
    ['Order 552 is cancelled.', ['please cancel order 552']],
  ])('that holds for this request too is shared: %s', async (response, texts) => {
    expect(await replyTo('cancel my order 552', response, ...texts)).toBe(response)
  })
})
