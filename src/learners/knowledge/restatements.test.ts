import { expect, test } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'

const BARE = 'Never run `make reset`.'
const EXPLAINED = "Don't run `make reset`, because it drops the fixtures."

async function openChat(sessionOf = (count: number) => `s${count}`) {
  const memory = await openMemory()
  let count = 0
  const say = async (text: string) => {
    const at = new Date(Date.now() + ++count).toISOString()
    return (await memory.ingest([{ role: 'user', text, session: sessionOf(count), at }])).candidates
  }
  return { memory, say, listed: (status) => memory.knowledge({ status }) }
}

test.each([
  ['several sessions', undefined],
  ['one session', () => 's'],
])('a rule told in %s is one candidate, in the words that give the reason', async (_, sessionOf) => {
  const { say, listed } = await openChat(sessionOf)
  const tellings = [BARE, EXPLAINED, 'Never use `make reset`, it wipes the data.', 'Do not run `make reset`!']
  for (const text of tellings) await say(text)
  const [item, ...others] = await listed('candidate')
  expect(item).toMatchObject({ kind: 'lesson', text: EXPLAINED, consequence: 'it drops the fixtures' })
  expect(item.evidence.map(({ quote }) => quote)).toEqual(tellings)
  expect(others).toEqual([])
})

test('a rule that binds no call merges by its words', async () => {
  const { say, listed } = await openChat()
  await say('Never deploy on Fridays.')
  await say('never deploy on fridays, because nobody is on call')
  await say('Never deploy on Mondays, because the queue is full.')
  expect((await listed('candidate')).map(({ kind, evidence }) => [kind, evidence.length]).sort()).toEqual([
    ['lesson', 1],
    ['lesson', 2],
  ])
})

test('a reason for an active rule is reviewed, and then takes its place for good', async () => {
  const { memory, say, listed } = await openChat()
  const [bare] = await say(BARE)
  await memory.review(bare.id, 'promote')
  const [explained] = await say(EXPLAINED)
  expect(await say('Never use `make reset`, it wipes the data.')).toEqual([])
  expect(await listed('active')).toMatchObject([{ text: BARE }])
  await memory.review(explained.id, 'promote')
  await say(BARE)
  expect(await listed('active')).toMatchObject([{ text: EXPLAINED, evidence: { length: 4 } }])
  expect(await listed('candidate')).toEqual([])
})

test('forgetting a merged rule erases every telling', async () => {
  const { memory, say } = await openChat()
  const [{ id }] = await say(BARE)
  await say(EXPLAINED)
  await memory.forget(id)
  expect(await memory.knowledge()).toEqual([])
  expect(await say(EXPLAINED)).toEqual([])
})
