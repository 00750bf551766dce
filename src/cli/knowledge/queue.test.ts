import { expect, test } from 'vitest'
import { open } from '../../index.js'
import { loadQueue, renderWaiting } from './queue.js'

test('what holds nothing and was said once is minor, unless it was taught or proposed in so many words', async () => {
  const memory = await open({ store: ':memory:', scope: 'shop', probes: false })
  const say = (session: string, text: string) => memory.ingest([{ role: 'user', session, text }])
  const written = ['Never run `make wipe`.', 'Always keep functions short.', 'Always name things in English.']
  await memory.ingestInstructions({ file: 'AGENTS.md', text: written.map((line) => `- ${line}\n`).join('') })
  await say('a', 'Always name things in English.')
  await say('b', 'Never round prices early, because the totals drift.')
  await say('c', 'My name is Robin.')
  for (const session of ['d', 'e']) await say(session, 'I live in Lisbon.')
  await memory.propose({ text: 'The staging box is slow.' })

  const queue = await loadQueue(memory)
  expect(queue.minor.map(({ text }) => text).sort()).toEqual(['Always keep functions short.', 'My name is Robin.'])
  expect(renderWaiting(queue)).toBe('5 candidates wait for you: `hardwon review` (--minor adds 2 that hold nothing).')
  expect(await memory.knowledge({ status: 'candidate' })).toHaveLength(7)
  expect(await loadQueue(memory, ['elsewhere'])).toEqual({ waiting: [], minor: [] })
  await memory.close()
})
