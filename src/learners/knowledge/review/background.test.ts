import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'

const LESSON = 'Never run `git push --force`, because it rewrites shared history.'
const user = (text: string, session = 'one') => ({ role: 'user' as const, text, session })
const assistant = (text: string, session = 'one') => ({ role: 'assistant' as const, text, session })

describe("an item's background", () => {
  it('has the turns around its quote, from its own session, with the quote marked', async () => {
    const memory = await openMemory()
    const { candidates } = await memory.ingest([
      assistant('Too early to matter.'),
      user('Is the branch ready?'),
      assistant('Another conversation.', 'two'),
      assistant('I will push it.'),
      user(`Wait 🙂 a moment. ${LESSON} Thanks.`),
      assistant('Understood.'),
      user('Too late to matter.'),
    ])
    const { passages } = await memory.background(candidates[0]?.id ?? '')
    const turns = passages.flatMap((passage) => passage.turns)
    expect(turns.map(({ text }) => text.slice(0, 4))).toEqual(['Is t', 'I wi', 'Wait', 'Unde'])
    expect(turns.flatMap(({ text, marks }) => marks.map(({ start, end }) => text.slice(start, end)))).toEqual([LESSON])
  })

  it('has a passage for each session that said it, and no turn twice', async () => {
    const memory = await openMemory()
    const { candidates } = await memory.ingest([user(LESSON), assistant('Yes.'), user(`Again. ${LESSON}`)])
    await memory.ingest([user(LESSON, 'two')])
    const { passages } = await memory.background(candidates[0]?.id ?? '')
    expect(passages.map(({ session, turns }) => [session, turns.map(({ marks }) => marks.length)])).toEqual([
      ['one', [1, 0, 1]],
      ['two', [1]],
    ])
    const [{ id, evidence }] = await memory.knowledge()
    const one = await memory.background(id, { turn: evidence.at(-1).event })
    expect(one.passages.map(({ session }) => session)).toEqual(['two'])
  })

  it('is refused for an id that nothing has', async () => {
    await expect((await openMemory()).background('k000000000000')).rejects.toThrow('There is no lesson')
  })
})
