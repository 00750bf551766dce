// The model is scripted, so these prove the plumbing alone.

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'
import { openMemory } from '../../../test/support/memory.js'
import { modelServer } from '../../../test/support/model-server.js'
import { modelExtractor, readPending } from '../../evaluation/extraction/index.js'
import { CallBudget } from '../../learners/knowledge/model/client.js'
import { GroupWriter } from './word-groups.js'

const SAID = 'I prefer short commit subjects.'
const TEXT = 'Keep the subject of a commit short.'
const turns = (text, ...sessions) => sessions.map((session) => ({ role: 'user', text, session }))
const entry = (question, text = TEXT) =>
  `[[rules]]\ngroups = ["${/group (\w+)/.exec(question)?.[1]}"]\ntext = "${text}"\n`
const finding = [{ type: 'preference', quote: 'short commit subjects', content: 'Commit subjects should be short.' }]

async function setUp(script) {
  const [memory, server] = [await openMemory(), await modelServer(script)]
  await memory.ingest(turns(`${SAID} PASSWORD=hunter2hunter2`, 'a', 'b'))
  const options = { env: {}, baseUrl: server.url }
  const word = (maxCalls?) => new GroupWriter(new CallBudget(maxCalls), options).word([memory])
  const texts = async () => (await memory.knowledge()).map(({ text }) => text)
  return { memory, server, options, word, texts }
}

test('a group is worded once, without its secrets, after one request to mend an error', async () => {
  const { server, word, texts } = await setUp(({ body, question }) =>
    question.includes('errors') ? entry(body.messages[1].content) : entry(question, 'Run `commitlint`.'),
  )
  expect(await word()).toMatchObject({ calls: 2, failed: 0, wordings: [{ item: { extractor: 'wording/1:default' } }] })
  expect(server.requests[1].question).toContain('has `commitlint`')
  expect(JSON.stringify(server.requests)).not.toContain('hunter2')
  expect(await word()).toMatchObject({ calls: 0 })
  expect(await texts()).toEqual([TEXT])
})

test('a group that is no lesson stays in the queue, and is not sent again', async () => {
  const { word, texts } = await setUp(() => 'NONE')
  expect([await word(), await word()]).toMatchObject([{ calls: 1, skipped: 1 }, { calls: 0 }])
  expect(await texts()).toEqual([SAID])
})

test.each([
  ['an error', () => ({ status: 500, message: 'down' })],
  ['prose', () => 'I cannot help with that.'],
  ['nothing', () => ''],
  ['a reply that is cut off', (question) => ({ cutOff: entry(question) })],
])('after %s the next run tries again', async (_, fail) => {
  let isBroken = true
  const { word, texts } = await setUp(({ question }) => (isBroken ? fail(question) : entry(question)))
  expect(await word()).toMatchObject({ failed: 1, skipped: 0, wordings: [] })
  isBroken = false
  await word()
  expect(await texts()).toEqual([TEXT])
})

test("the model's findings in single turns do not multiply a group, whenever they were made", async () => {
  const { memory, options, word, texts } = await setUp(({ question }) =>
    question.startsWith('Message') ? finding : entry(question),
  )
  await word()
  expect(await readPending(memory, modelExtractor(options))).toMatchObject({ read: 2, candidates: 0 })
  expect(await texts()).toEqual([TEXT])

  const early = await openMemory()
  await early.ingest(turns(SAID, 'a'))
  const [[turn], [item]] = [await early.extraction.pending('model'), await early.knowledge()]
  await early.extraction.complete(turn.id, 'model', [{ ...item, id: 'other', text: finding[0].content }])
  await early.ingest(turns(SAID, 'b'))
  expect(await early.knowledge()).toHaveLength(2)
  await early.proposeWording({ groups: [item.id], text: TEXT })
  expect(await early.knowledge()).toMatchObject([{ text: TEXT, evidence: [{}, {}] }])
})

test('learn --mode llm has one cap for groups and turns, and the skill can word the group again', async () => {
  const [user, server] = [cliUser(), await modelServer(({ question }) => entry(question))]
  const log = turns(SAID, 'a', 'b').map((turn) => JSON.stringify(turn))
  writeFileSync(join(user.home, 'log.jsonl'), log.join('\n'))
  const env = { HARDWON_LLM_BASE_URL: server.url }
  const learned = await user.run(['learn', 'log.jsonl', '--mode', 'llm', '--max-calls', '1'], { env })
  expect(learned.stdout).toMatch(/Keep the subject of a commit short\. \(2 tellings\)\nThe cap of 1 model calls/)
  expect(server.requests).toHaveLength(1)

  const listed = (await user.run(['rules', 'groups'])).stdout
  const input = entry(listed, 'Write short subjects.') + entry(listed)
  const proposed = await user.run(['rules', 'propose', '-'], { input })
  expect(proposed.stdout).toMatch(/2 tellings, as candidate \w+, in place of .*stdin:4: error: The entry at line 1/s)
  expect(proposed.code).toBe(1)
})
