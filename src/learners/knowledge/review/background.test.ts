import { describe, expect, it } from 'vitest'
import { agent } from '../../../../test/support/agent.js'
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
  })

  it('lists the recent calls that it would hold, the most frequent first, and no look-alike', async () => {
    const memory = await openMemory()
    const calls = ['git push --force', 'git push origin --force', 'git push origin --force', 'git push']
    for (const command of [...calls, 'echo "git push --force"']) await agent(memory).works(command)
    const { id } = await memory.propose({ text: LESSON })
    expect(await memory.background(id)).toMatchObject({
      passages: [],
      wouldHold: [
        { call: 'git push origin --force', times: 2 },
        { call: 'git push --force', times: 1 },
      ],
    })
  })

  it('is refused for an id that nothing has', async () => {
    await expect((await openMemory()).background('k000000000000')).rejects.toThrow('There is no lesson')
  })
})
