// The agent's settings are used as `@mastra/core` 1.85 uses them. `npm run test:frameworks` runs Mastra itself.
import { randomUUID } from 'node:crypto'
import { expect, it, vi } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'
import { BAD, BROKEN_MEMORIES, HOLD, NOTE, shell, taughtMemory } from '../../../test/support/tools.js'
import { withHardwon } from './mastra.js'

const TOOLS = { shell: { hasSuspendSchema: false }, forecast: { parameters: { jsonSchema: { properties: {} } } } }

function runOf(options) {
  const { hooks, inputProcessors, defaultOptions } = withHardwon({}, options)
  const [[processor], state, sendSignal] = [inputProcessors, {}, vi.fn()]
  const messages = [{ id: randomUUID(), role: 'user', content: { parts: [{ type: 'text', text: 'Run it.' }] } }]
  const step = () => processor.processInputStep({ messages, tools: TOOLS, state, sendSignal })
  return {
    messages,
    step,
    sendSignal,
    /** What the model reads of a call. */
    async call(input, toolName = 'shell', output = shell(input)) {
      await step()
      const context = { toolCallId: randomUUID(), getMessages: () => messages }
      const held = await hooks.beforeToolCall({ toolName, input, context }).catch(({ message }) => message)
      if (held) return held
      await hooks.afterToolCall({ toolName, input, context, output })
      const content = [{ type: 'tool-result', toolCallId: context.toolCallId, output: { type: 'json', value: output } }]
      const prompt = [{ role: 'tool', content }]
      return (processor.processLLMRequest({ prompt, state })?.prompt ?? prompt)[0].content[0].output.value
    },
    end: () =>
      defaultOptions.onIterationComplete({
        iteration: 2,
        isFinal: true,
        finishReason: 'stop',
        toolCalls: [],
        messages,
      }),
  }
}

it('holds a call once in each run, and gives its repeat a note', async () => {
  const memory = await taughtMemory()
  for (const run of [runOf({ memory }), runOf({ memory })]) {
    expect(await run.call(BAD)).toMatch(HOLD)
    expect(await run.call(BAD)).toMatch(NOTE)
  }
})

it('makes a turn go on once, and tells the model why', async () => {
  const memory = await openMemory()
  await memory.remember({ text: 'Test it.', bindings: [{ type: 'check', when: 'finish', passed: 'make test' }] })
  const run = runOf({ memory })
  await run.call({ command: 'touch a.py' })
  expect(await run.end()).toEqual({ continue: true })
  for (const _time of [1, 2]) await run.step()
  expect(run.sendSignal.mock.calls).toEqual([[{ type: 'reactive', contents: expect.stringContaining('make test') }]])
  expect(await run.end()).toBeUndefined()
})

it.each([
  [{}, { fields: { city: { errors: ['Required'] } } }, 'tool `forecast` without `city` is refused'],
  [
    { days: '2' },
    { fields: { days: { errors: ['Expected number, received string'] } } },
    '`forecast days as string` has',
  ],
  [{ lang: 'nb' }, { errors: ["Unrecognized key(s) in object: 'lang'"] }, '`forecast lang` is not accepted'],
])("blames the right part of %j from zod 3's messages", async (input, validationErrors, claim) => {
  const memory = await openMemory()
  const output = { error: true, message: 'Tool input validation failed for forecast.', validationErrors }
  await runOf({ memory }).call(input, 'forecast', output)
  expect(await memory.rules()).toMatchObject([{ claim: expect.stringContaining(claim) }])
})

it("records only the latest step's calls that were not approved", async () => {
  const memory = await openMemory()
  const run = runOf({ memory })
  const denied = (toolCallId) => ({
    toolInvocation: { state: 'output-denied', toolName: 'shell', toolCallId, args: BAD },
  })
  const start = { type: 'step-start' }
  run.messages.push({ role: 'assistant', content: { parts: [denied('a'), start, denied('b'), start] } })
  await run.step()
  expect((await memory.status()).verdicts).toEqual({ declined: 1 })
})

it.each(Object.entries(BROKEN_MEMORIES))('runs calls and ends turns when the store is %s', async (_how, broken) => {
  const onError = vi.fn()
  const run = runOf({ memory: broken(), onError })
  expect([await run.call(BAD), await run.end()]).toEqual([shell(BAD), undefined])
  expect(onError).toHaveBeenCalled()
})
