import fc from 'fast-check'
import { expect, it } from 'vitest'
import { openMemory, runs } from '../../../test/support/memory.js'
import type { Memory } from '../../index.js'

const RUNS = { seed: 6, numRuns: runs(30) }

const text = fc
  .array(fc.constantFrom('cancel', 'order', 'my', 'not', '42', '订单'), { minLength: 1, maxLength: 3 })
  .map((words) => words.join(' '))
const example = fc.record({ text, intent: fc.constantFrom('a', 'a', 'a', 'b') })
const source = fc.constantFrom('local', 'local', 'bootstrap', 'desk', 'stranger')
const response = fc.constantFrom(undefined, 'yes', 'no')

type Step = (memory: Memory) => Promise<unknown>
const step = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.tuple(example, source, response).map(
      ([example, source, response]): Step =>
        (memory) =>
          memory.teach({ ...example, source, response }),
    ),
  },
  {
    weight: 3,
    arbitrary: fc.tuple(example, source, fc.boolean()).map(
      ([example, source, good]): Step =>
        (memory) =>
          memory.feedback({ ...example, source, good }),
    ),
  },
  fc.constantFrom<Step>(
    (memory) => memory.freeze(),
    (memory) => memory.resume(),
    (memory) => memory.resume(),
    (memory) => memory.trust.report('desk', 'good'),
    (memory) => memory.rollback('start'),
    async (memory) => Promise.all((await memory.reflexes({ limit: 1 })).map(({ id }) => memory.forget(id))),
  ),
)

async function withMemory<T>(work: (memory: Memory) => Promise<T>) {
  const memory = await openMemory()
  return work(memory).finally(() => memory.close())
}

it('holds the same reflexes and answers after a rebuild', async () => {
  let answered = 0
  const history = fc.array(step, { minLength: 15, maxLength: 40 })
  await fc.assert(
    fc.asyncProperty(history, fc.array(text, { minLength: 8 }), (steps, questions) =>
      withMemory(async (memory) => {
        const state = async () => ({
          reflexes: await Promise.all((await memory.reflexes({ limit: 999 })).map(({ id }) => memory.why(id))),
          answers: await Promise.all(questions.map((question) => memory.respond(question))),
        })
        for (let n = 0; n < 3; n++) await memory.trust.report('desk', 'good')
        await memory.checkpoint('start')
        for (const take of steps) await take(memory)
        const incremental = await state()
        await memory.rebuild()
        expect(await state()).toEqual(incremental)
        answered += incremental.answers.filter(Boolean).length
      }),
    ),
    RUNS,
  )
  expect(answered).toBeGreaterThan(runs(20))
})

it('answers the same whatever the order of teaching', async () => {
  const examples = fc.array(example, { minLength: 10, maxLength: 30 })
  await fc.assert(
    fc.asyncProperty(examples, fc.array(text, { minLength: 8 }), async (examples, questions) => {
      const answersAfter = (lessons: typeof examples) =>
        withMemory(async (memory) => {
          await memory.teachAll(lessons)
          return Promise.all(questions.map(async (question) => (await memory.respond(question))?.intent))
        })
      expect(await answersAfter(examples.toReversed())).toEqual(await answersAfter(examples))
    }),
    RUNS,
  )
})

it('answers any text that it was taught twice', async () => {
  const anyText = fc.string({ unit: 'binary', minLength: 1, maxLength: 60 }).filter((text) => text.trim() !== '')
  await fc.assert(
    fc.asyncProperty(anyText, (text) =>
      withMemory(async (memory) => {
        await memory.teachAll(Array(2).fill({ text, intent: 'it' }))
        expect(await memory.respond(text)).toMatchObject({ intent: 'it' })
      }),
    ),
    RUNS,
  )
})
