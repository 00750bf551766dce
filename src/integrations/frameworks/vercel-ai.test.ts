import { randomUUID } from 'node:crypto'
import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { describe, expect, it, vi } from 'vitest'
import { z } from 'zod'
import { FORECAST, INVALID_FORECASTS } from '../../../test/support/forecast.js'
import { openMemory } from '../../../test/support/memory.js'
import {
  BAD,
  BROKEN_MEMORIES,
  GOOD,
  HOLD,
  NOT_FOUND,
  NOTE,
  shell,
  taughtMemory,
  throwingShell,
} from '../../../test/support/tools.js'
import { HoldError, withHardwon } from './vercel-ai.js'

const usage = { inputTokens: {}, outputTokens: {} }
const toolsOf = (execute, more = {}) => ({
  shell: tool({ inputSchema: z.object({ command: z.string() }), execute, ...more }),
})

/** An input for the shell, or a tool's name with its input. */
function callOf(given) {
  const [toolName, input] = Array.isArray(given) ? given : ['shell', given]
  return { toolName, input: typeof input === 'string' ? input : JSON.stringify(input) }
}

/** A model that makes these calls, one a step, and then stops. */
function scripted(inputs, idOf = (step) => `call_${step}`) {
  let step = 0
  const next = () => {
    const input = inputs[step++]
    const content = input ? [{ type: 'tool-call', toolCallId: idOf(step), ...callOf(input) }] : []
    return { content, usage, warnings: [], finishReason: { unified: input ? 'tool-calls' : 'stop' } }
  }
  return new MockLanguageModelV3({
    doGenerate: async () => next(),
    doStream: async () => {
      const { content, finishReason } = next()
      return { stream: simulateReadableStream({ chunks: [...content, { type: 'finish', finishReason, usage }] }) }
    },
  })
}

const outputsIn = ({ prompt }) => prompt.filter(({ role }) => role === 'tool').map(({ content }) => content[0].output)

async function run(tools, inputs, { idOf, ...more } = {}) {
  const model = scripted(inputs, idOf)
  const { steps, response } = await generateText({
    model,
    tools,
    prompt: more.messages ? undefined : 'Run it.',
    stopWhen: stepCountIs(9),
    ...more,
  })
  const parts = steps.flatMap(({ content }) => content).filter(({ type }) => type !== 'tool-call')
  return { seen: outputsIn(model.doGenerateCalls.at(-1)), parts, messages: response.messages }
}

async function stream(tools, inputs) {
  const model = scripted(inputs)
  const parts = []
  for await (const part of streamText({ model, tools, prompt: 'Run it.', stopWhen: stepCountIs(9) }).fullStream)
    if (part.type === 'tool-result' || part.type === 'tool-error') parts.push(part)
  return { seen: outputsIn(model.doStreamCalls.at(-1)), parts }
}

async function* streamingShell(input) {
  yield { progress: 'started' }
  yield shell(input)
}

const KINDS = {
  'an ordinary function': shell,
  'an async function': async (input) => shell(input),
  'a function that throws': throwingShell,
  'an async function that throws': async (input) => throwingShell(input),
  'a generator': streamingShell,
  'a function that returns a stream': (input) => streamingShell(input),
  'a generator that throws': async function* (input) {
    yield 'started'
    yield throwingShell(input)
  },
}

describe.each(Object.entries(KINDS))('a tool that is %s', (_kind, execute) => {
  it.each([run, stream])('behaves as it did unwrapped while there is nothing to say (%o)', async (drive) => {
    const wrapped = withHardwon(toolsOf(execute), { memory: await openMemory() })
    const [before, after] = [await drive(toolsOf(execute), [BAD, GOOD]), await drive(wrapped, [BAD, GOOD])]
    expect(before.seen).toHaveLength(2)
    expect(after).toEqual(before)
  })

  it.each([run, stream])('learns, holds the next run, and lets the repeat fail with a note (%o)', async (drive) => {
    const tools = withHardwon(toolsOf(execute), { memory: await openMemory() })
    await drive(tools, [BAD, GOOD])
    const { seen, parts } = await drive(tools, [BAD, BAD])
    expect(seen[0]).toEqual({ type: 'error-text', value: expect.stringMatching(HOLD) })
    expect(parts[0].error).toBeInstanceOf(HoldError)
    expect(seen[1].value).toContain(NOT_FOUND)
    expect(seen[1].value).toMatch(NOTE)
  })
})

it('gives the application the result and the error class that the tool gave', async () => {
  const returned = await run(withHardwon(toolsOf(shell), { memory: await taughtMemory() }), [BAD, BAD])
  expect(returned.parts[1].output).toEqual(shell(BAD))
  const thrown = await run(withHardwon(toolsOf(throwingShell), { memory: await taughtMemory() }), [BAD, BAD])
  expect(thrown.parts[1].error).toBeInstanceOf(RangeError)
})

it("adds a note to what the tool's own toModelOutput made, and keeps its hooks", async () => {
  const onInputAvailable = vi.fn()
  const toModelOutput = () => ({ type: 'content', value: [{ type: 'text', text: 'mine' }] })
  const tools = withHardwon(toolsOf(shell, { toModelOutput, onInputAvailable }), { memory: await taughtMemory() })
  const { seen } = await run(tools, [BAD, BAD])
  expect(seen[1].value.map(({ text }) => text)).toEqual(['mine', expect.stringMatching(NOTE)])
  expect(onInputAvailable).toHaveBeenCalledTimes(2)
})

it('changes nothing in shadow mode, and logs what it would have held', async () => {
  const memory = await taughtMemory()
  const tools = withHardwon(toolsOf(shell), { memory, shadow: true })
  expect(await run(tools, [BAD, GOOD])).toEqual(await run(toolsOf(shell), [BAD, GOOD]))
  expect((await memory.log()).holds).toMatchObject([{ outcome: { kind: 'shadow', result: 'predicted' } }])
})

it('leaves alone a tool with no execute', () => {
  const tools = toolsOf(undefined)
  expect(withHardwon(tools).shell).toBe(tools.shell)
})

it('holds every conversation once, though all have the same prompt', async () => {
  const tools = withHardwon(toolsOf(shell), { memory: await taughtMemory() })
  for (const idOf of [undefined, undefined, () => randomUUID(), () => randomUUID()])
    expect((await run(tools, [BAD], { idOf })).seen[0].value).toMatch(HOLD)
})

it('lets a repeat run when every call has the same id', async () => {
  const tools = withHardwon(toolsOf(shell), { memory: await taughtMemory() })
  expect((await run(tools, [BAD, BAD], { idOf: () => 'call_0' })).parts[1].output).toEqual(shell(BAD))
})

it('lets a repeat run in a later turn, served by a new process', async () => {
  const memory = await taughtMemory()
  const idOf = () => randomUUID()
  const first = await run(withHardwon(toolsOf(shell), { memory }), [BAD], { idOf })
  vi.resetModules()
  const restarted = await import('./vercel-ai.js')
  const messages = [{ role: 'user', content: 'Run it.' }, ...first.messages, { role: 'user', content: 'Try anyway.' }]
  const { parts } = await run(restarted.withHardwon(toolsOf(shell), { memory }), [BAD], { idOf, messages })
  expect(parts[0].output).toEqual(shell(BAD))
})

it('lets a repeat run when old messages are trimmed away', async () => {
  const tools = withHardwon(toolsOf(shell), { memory: await taughtMemory() })
  const call = (id) => ({ role: 'assistant', content: [{ type: 'tool-call', toolCallId: id }] })
  const [a, b, c] = [randomUUID(), randomUUID(), randomUUID()]
  await expect(tools.shell.execute(BAD, { toolCallId: b, messages: [call(a)] })).rejects.toThrow(HOLD)
  expect(await tools.shell.execute(BAD, { toolCallId: c, messages: [call(b)] })).toEqual(shell(BAD))
})

it('still asks for approval, and stores no hold for a call that is waiting', async () => {
  const memory = await taughtMemory()
  const { events } = await memory.status()
  const { parts } = await run(withHardwon(toolsOf(shell, { needsApproval: true }), { memory }), [BAD])
  expect(parts.map(({ type }) => type)).toEqual(['tool-approval-request'])
  expect((await memory.status()).events).toBe(events)
})

it('records a call that the user refused as declined', async () => {
  const memory = await taughtMemory()
  const tools = withHardwon(toolsOf(shell, { needsApproval: true }), { memory })
  const { parts, messages } = await run(tools, [BAD])
  const content = [{ type: 'tool-approval-response', approvalId: parts[0].approvalId, approved: false }]
  await run(tools, [], { messages: [{ role: 'user', content: 'Run it.' }, ...messages, { role: 'tool', content }] })
  expect((await memory.status()).verdicts.declined).toBe(1)
})

it('ends an aborted run as it did unwrapped, and learns nothing from it', async () => {
  const memory = await openMemory()
  const abortedRun = (wrap) => {
    const controller = new AbortController()
    const execute = async (_input, { abortSignal }) => {
      controller.abort(new Error('timed out'))
      abortSignal.throwIfAborted()
    }
    return run(wrap(toolsOf(execute)), [BAD], { abortSignal: controller.signal }).catch((error) => error)
  }
  expect(await abortedRun((tools) => withHardwon(tools, { memory }))).toEqual(await abortedRun((tools) => tools))
  expect((await memory.status()).events).toBe(0)
})

it('does not start a tool whose run was aborted during the check', async () => {
  const execute = vi.fn()
  const controller = new AbortController()
  const tools = withHardwon(toolsOf(execute), { memory: await openMemory() })
  const result = tools.shell.execute(GOOD, { toolCallId: '1', messages: [], abortSignal: controller.signal })
  controller.abort(new Error('stop'))
  await expect(result).rejects.toThrow('stop')
  expect(execute).not.toHaveBeenCalled()
})

it("closes a tool's stream when its reader stops", async () => {
  const closed = vi.fn()
  async function* execute() {
    try {
      yield* [1, 2]
    } finally {
      closed()
    }
  }
  const tools = withHardwon(toolsOf(execute), { memory: await openMemory() })
  for await (const _ of tools.shell.execute(GOOD, { toolCallId: '1', messages: [] })) break
  expect(closed).toHaveBeenCalledOnce()
})

it.each(Object.entries(BROKEN_MEMORIES))('runs calls when the store is %s', async (_how, broken) => {
  const onError = vi.fn()
  const tools = withHardwon(toolsOf(throwingShell), { memory: broken(), onError })
  expect(await run(tools, [BAD, GOOD])).toEqual(await run(toolsOf(throwingShell), [BAD, GOOD]))
  expect(onError).toHaveBeenCalled()
})

describe('a call that the SDK refuses', () => {
  const forecastTools = (inputSchema = FORECAST) => ({ forecast: tool({ inputSchema, execute: async () => 'sunny' }) })
  const forecast = (input) => ['forecast', input]
  const claims = async (memory) => (await memory.rules()).map((rule) => `${rule.class}: ${rule.claim}`)

  it.each(INVALID_FORECASTS)('is blamed on the right part of %j', async (input, claim) => {
    const memory = await openMemory()
    await run(withHardwon(forecastTools(), { memory }), [forecast(input)])
    expect(await claims(memory)).toEqual([expect.stringContaining(`usage: ${claim}`)])
  })

  it.each([run, stream])("gets a note with the fix, and none of another caller's values (%o)", async (drive) => {
    const tools = withHardwon(forecastTools(), { memory: await openMemory() })
    const first = [forecast({ city: 'Oslo', lang: 'nb' }), forecast({ city: 'Oslo' })]
    expect(await drive(tools, first)).toEqual(await drive(forecastTools(), first))
    const later = [forecast({ city: 'Lima', lang: 'es' }), forecast({ city: 'Lima' })]
    const [{ seen }, unwrapped] = [await drive(tools, later), await drive(forecastTools(), later)]
    expect(seen[0].value.split('\n\n')).toEqual([
      unwrapped.seen[0].value,
      expect.stringMatching(/^Hardwon note.* without `lang`/),
    ])
    expect(seen[0].value).not.toMatch(/Oslo|\bnb\b/)
    expect(seen[1].value).toBe('sunny')
  })

  it.each([run, stream])('is blamed on the tool if there is no such tool (%o)', async (drive) => {
    const memory = await openMemory()
    await drive(withHardwon(forecastTools(), { memory }), [['weather', { city: 'Oslo' }]])
    expect(await claims(memory)).toEqual(['missing: tool `weather` is not available'])
  })

  it('is not blamed on a command, which never ran', async () => {
    const memory = await openMemory()
    const calls = [{ command: 'make test', timeout: '5' }, ['bash', { command: 'make test' }]]
    const inputSchema = z.object({ command: z.string(), timeout: z.number() })
    await run(withHardwon(toolsOf(shell, { inputSchema }), { memory }), calls)
    expect((await memory.status()).verdicts).toEqual({ declined: 1, missing: 1 })
    expect(await claims(memory)).toEqual(['missing: tool `bash` is not available'])
  })

  it("is recorded once in a run's last step", async () => {
    const memory = await openMemory()
    const tools = withHardwon(forecastTools(), { memory })
    await run(tools, [forecast({})], { stopWhen: stepCountIs(1) })
    const model = scripted([forecast({ days: 1 }), forecast({ days: 2 })])
    await streamText({ model, tools, prompt: 'Run it.', stopWhen: stepCountIs(2) }).consumeStream()
    expect(await memory.status()).toMatchObject({ calls: 3, failures: 3 })
  })

  it('goes to the scope of its own run, and nowhere from a run with no wrapped tool', async () => {
    const memory = await openMemory({ scope: undefined })
    const tools = withHardwon(forecastTools(), { memory, scope: (call) => call.experimental_context })
    const runs = ['alice', 'bob'].map((name) => run(tools, [forecast({})], { experimental_context: name }))
    await Promise.all([...runs, run(forecastTools(), [forecast({}), ['weather', {}]])])
    expect(await memory.status()).toMatchObject({ scopes: ['alice', 'bob'], calls: 2 })
  })

  it('is not recorded if it was repaired, cut short, or made to a tool that is not active', async () => {
    const memory = await openMemory()
    const tools = withHardwon(forecastTools(), { memory })
    const experimental_repairToolCall = async ({ toolCall }) => ({ ...toolCall, input: '{"city":"Oslo"}' })
    await run(tools, [forecast({})], { experimental_repairToolCall })
    await run(tools, [forecast('{"city":"Os')])
    await run(tools, [forecast({ city: 'Oslo' })], { activeTools: [] })
    expect(await memory.status()).toMatchObject({ calls: 1, failures: 0 })
  })

  it('never holds a call that the SDK accepts, as with a new schema or in an agent that has the tool', async () => {
    const options = { memory: await openMemory(), session: 'chat' }
    const calls = [forecast({ days: 1 }), ['weather', { city: 'Oslo' }]]
    await run(withHardwon(forecastTools(), options), calls)
    const newer = { ...forecastTools(FORECAST.partial()), weather: forecastTools().forecast }
    expect((await run(withHardwon(newer, options), calls)).seen.map(({ value }) => value)).toEqual(['sunny', 'sunny'])
  })
})
