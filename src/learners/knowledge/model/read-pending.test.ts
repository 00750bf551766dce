import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliUser } from '../../../../test/support/cli.js'
import { openMemory } from '../../../../test/support/memory.js'
import { modelServer } from '../../../../test/support/model-server.js'
import { modelExtractor, readPending } from '../../../evaluation/extraction/index.js'

const said = (text, session = 's') => ({ role: 'user', text, session }) as const
const chores = (count) => Array.from({ length: count }, (_, index) => said(`Look at ticket ${index}.`, `s${index}`))
const GERMAN = 'Nie freitags ausliefern, sonst brennt das Wochenende.'
const LESSON = {
  type: 'lesson',
  trigger: 'freitags ausliefern',
  consequence: 'brennt das Wochenende',
  content: 'Nie freitags ausliefern',
}

async function setUp(turns, script) {
  const [memory, server] = [await openMemory(), await modelServer(script)]
  await memory.ingest(turns)
  const run = (options = {}) =>
    readPending(memory, modelExtractor({ env: {}, baseUrl: server.url, onError() {}, ...options }))
  return { memory, server, run }
}

test('a finding waits for review, and its turn is not sent again', async () => {
  const { memory, run } = await setUp([said(GERMAN)], () => [LESSON])
  expect(await run()).toMatchObject({ read: 1, calls: 1, candidates: 1 })
  expect(await memory.knowledge()).toMatchObject([{ status: 'candidate', extractor: 'llm/1:default' }])
  expect(await run()).toMatchObject({ read: 0, calls: 0 })
})

test('turns that fail stay pending, and do not block those behind them', async () => {
  let isBroken = true
  const { run } = await setUp([...chores(120), said(GERMAN)], ({ question }) =>
    isBroken && question.includes('ticket') ? 'oops' : [LESSON],
  )
  expect(await run({ maxCalls: 200 })).toMatchObject({ read: 1, failed: 120, calls: 121, errors: [{ kind: 'reply' }] })
  isBroken = false
  expect(await run({ maxCalls: 200 })).toMatchObject({ read: 120, failed: 0 })
})

test('a run stops at its cap, and the next goes on from there', async () => {
  const { run } = await setUp(chores(5), () => [])
  expect(await run({ maxCalls: 3 })).toMatchObject({ read: 3, failed: 0, stopped: { kind: 'cap' } })
  expect(await run({ maxCalls: 2 })).not.toHaveProperty('stopped')
})

test.each([
  [401, 1],
  [500, 3],
])('a server that answers %i is given up after %i calls', async (status, calls) => {
  const { run } = await setUp(chores(9), () => ({ status, message: 'no' }))
  expect(await run()).toMatchObject({ calls, read: 0, stopped: expect.anything() })
})

test('what the rules found is not proposed again in other words', async () => {
  const turn = said('Never deploy on Fridays, because nobody is on call.')
  const duplicate = {
    type: 'lesson',
    trigger: 'deploy',
    consequence: 'because nobody is on call',
    content: 'No Friday deploys',
  }
  const { memory, run } = await setUp([turn], () => [duplicate])
  expect(await run()).toMatchObject({ read: 1, candidates: 0 })
  expect(await memory.knowledge()).toHaveLength(1)
})

test('learn asks a model only with --mode llm, and a failure shows in its exit code', async () => {
  const [user, server] = [cliUser(), await modelServer(() => [LESSON])]
  writeFileSync(join(user.home, 'log.jsonl'), JSON.stringify(said(GERMAN)))
  const env = { HARDWON_LLM_BASE_URL: server.url }
  await user.run(['learn', 'log.jsonl'], { env })
  expect(server.requests).toEqual([])
  const keyless = await user.run(['learn', 'log.jsonl', '--mode', 'llm'], {
    env: { ...env, HARDWON_LLM_PROVIDER: 'anthropic' },
  })
  expect(keyless).toMatchObject({ code: 1, stderr: expect.stringContaining('no API key') })
  expect(await user.json(['learn', 'log.jsonl', '--mode', 'llm'], { env })).toMatchObject({
    candidates: 1,
    model: { read: 1 },
  })
})
