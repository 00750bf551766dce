// What version 7 of the AI SDK does differently. `npm test` has the rest, on version 6.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { generateText, stepCountIs, streamText, tool } from 'ai'
import { withHardwon } from 'hardwon/ai'
import {
  BAD,
  COMMAND,
  claims,
  FORECAST,
  GOOD,
  HOLD,
  NOTE,
  openMemory,
  outcomes,
  REFUSED,
  scripted,
  shell,
  taughtMemory,
} from './support.mjs'

const ASK = [{ role: 'user', content: 'Run it.' }]
const toolsOf = (execute = shell) => ({
  shell: tool({ inputSchema: COMMAND, execute }),
  forecast: tool({ inputSchema: FORECAST, execute: () => 'sunny' }),
})

for (const start of [generateText, streamText]) {
  async function run(tools, steps, { messages = ASK, ...more } = {}) {
    const { model, seen } = scripted(steps)
    const result = await start({ model, tools, messages, stopWhen: stepCountIs(9), ...more })
    const parts = []
    for await (const part of result.fullStream ?? []) parts.push(part)
    const request = (await result.steps).at(-1).content.find(({ type }) => type === 'tool-approval-request')
    const history = [...messages, ...(await result.responseMessages)]
    const answer = (approved) => [
      ...history,
      { role: 'tool', content: [{ type: 'tool-approval-response', approvalId: request.approvalId, approved }] },
    ]
    return { seen: seen(), parts, answer }
  }

  for (const toolApproval of [undefined, { shell: 'approved' }, () => 'not-applicable']) {
    test(`${start.name} holds once and adds a note, with toolApproval ${typeof toolApproval}`, async (t) => {
      const tools = withHardwon(toolsOf(), { memory: await taughtMemory(t) })
      const { seen } = await run(tools, [BAD, BAD], { toolApproval })
      assert.match(seen[0], HOLD)
      assert.match(seen[1], NOTE)
    })
  }

  test(`${start.name} checks a call only once the user has approved it`, async (t) => {
    const memory = await taughtMemory(t)
    const [tools, toolApproval] = [withHardwon(toolsOf(), { memory }), { shell: 'user-approval' }]
    const asked = await run(tools, [BAD], { toolApproval })
    assert.deepEqual(await outcomes(memory), [])
    const held = await run(tools, [BAD], { toolApproval, messages: asked.answer(true) })
    assert.match(held.seen[0], HOLD)
    assert.match((await run(tools, [], { toolApproval, messages: held.answer(true) })).seen[1], NOTE)
    assert.deepEqual(await outcomes(memory), ['repeated predicted'])
  })

  test(`${start.name} records a refused call as declined, and does not take the next for its repeat`, async (t) => {
    const memory = await taughtMemory(t)
    const tools = withHardwon(toolsOf(), { memory })
    const statuses = ['denied', 'user-approval']
    const asked = await run(tools, [BAD, BAD], { toolApproval: () => statuses.shift() })
    const { seen } = await run(tools, [BAD], { messages: asked.answer(false) })
    assert.deepEqual(seen.slice(0, 2), ['execution-denied', 'execution-denied'])
    assert.match(seen[2], HOLD)
    assert.equal((await memory.status()).verdicts.declined, 2)
  })

  test(`${start.name} learns from invalid arguments and unknown tools, in any step`, async (t) => {
    for (const [call, claim] of REFUSED) {
      for (const steps of [1, 2]) {
        const memory = await openMemory(t)
        await run(withHardwon(toolsOf(), { memory }), [call], { stopWhen: stepCountIs(steps) })
        assert.deepEqual([await claims(memory), (await memory.status()).calls], [[claim], 1])
      }
    }
    const tools = withHardwon(toolsOf(), { memory: await openMemory(t) })
    await run(tools, [REFUSED[2][0], ['forecast', { city: 'Oslo' }]])
    assert.match((await run(tools, [REFUSED[2][0]])).seen[0], /Hardwon note.* without `lang`/)
  })

  test(`${start.name} still holds with telemetry off`, async (t) => {
    const tools = withHardwon(toolsOf(), { memory: await taughtMemory(t) })
    assert.match((await run(tools, [BAD], { telemetry: { isEnabled: false } })).seen[0], HOLD)
  })

  if (start === streamText) {
    test('streamText passes on the stream that an ordinary function returns', async (t) => {
      async function* progress(input) {
        yield 'started'
        yield shell(input)
      }
      const tools = toolsOf((input) => progress(input))
      const outputs = async (given) =>
        (await run(given, [GOOD])).parts.flatMap(({ type, output }) => (type === 'tool-result' ? [output] : []))
      const unwrapped = await outputs(tools)
      assert.equal(unwrapped[0], 'started')
      assert.deepEqual(await outputs(withHardwon(tools, { memory: await openMemory(t) })), unwrapped)
    })
  }
}
