import { AIMessage, ToolMessage } from '@langchain/core/messages'
import { StructuredTool } from '@langchain/core/tools'
import { Command, interrupt, MemorySaver } from '@langchain/langgraph'
import { ToolNode } from '@langchain/langgraph/prebuilt'
import { createAgent, createMiddleware, FakeToolCallingModel, tool, toolRetryMiddleware } from 'langchain'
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
import { HoldError, hardwonMiddleware, withHardwon } from './langchain.js'

const schema = z.object({ command: z.string() })
const toolsOf = (execute, more) => [tool(execute, { name: 'shell', description: 'Runs.', schema, ...more })]
const forecastTools = (schema = FORECAST) => toolsOf(() => 'sunny', { name: 'forecast', schema })
const callOf = (args, index = 0, name = 'shell') => ({ type: 'tool_call', name, args, id: `call_${index}` })
const ASK = { messages: [{ role: 'user', content: 'Run it.' }] }

function agentOf({ calling, ...setup }, inputs) {
  const model = new FakeToolCallingModel({
    toolCalls: [...inputs.map((args, index) => [callOf(args, index, calling)]), []],
  })
  return createAgent({ model, ...setup })
}

/** Without stack frames, which LangChain puts in some messages. */
const answersIn = ({ messages }) =>
  messages.filter(ToolMessage.isInstance).map(({ content, status, name, tool_call_id, artifact }) => ({
    ...{ status, name, tool_call_id, artifact },
    content: typeof content === 'string' ? content.replace(/\n {4}at .*/g, '') : content,
  }))

const run = async (setup, inputs, config) => answersIn(await agentOf(setup, inputs).invoke(ASK, config))

const KINDS = {
  'returns its failure': shell,
  throws: throwingShell,
  streams: async function* (input) {
    yield 'started'
    return shell(input)
  },
}
const WAYS = {
  'wrapped tools': (tools, options) => ({ tools: withHardwon(tools, options) }),
  middleware: (tools, options) => ({ tools, middleware: [hardwonMiddleware(options)] }),
}

describe.each(Object.entries(WAYS))('with %s', (_way, setUp) => {
  it.each(Object.entries(KINDS))(
    'a tool that %s is unchanged while there is nothing to say',
    async (_kind, execute) => {
      const inputs = [{ command: 5 }, BAD, GOOD]
      const before = await run({ tools: toolsOf(execute) }, inputs)
      expect(before).toHaveLength(3)
      expect(await run(setUp(toolsOf(execute), { memory: await openMemory() }), inputs)).toEqual(before)
    },
  )

  it.each(Object.entries(KINDS))(
    'a tool that %s is held in the next run, and its repeat gets a note',
    async (_kind, execute) => {
      const setup = setUp(toolsOf(execute), { memory: await openMemory() })
      await run(setup, [BAD, GOOD])
      const [held, repeated] = await run(setup, [BAD, BAD])
      expect(held).toMatchObject({ status: 'error', tool_call_id: 'call_0', content: expect.stringMatching(HOLD) })
      expect(repeated.content).toContain(NOT_FOUND)
      expect(repeated.content).toMatch(NOTE)
    },
  )

  it('JSON stays JSON beside a note, and an artifact is kept', async () => {
    const tools = toolsOf((input) => [shell(input), { log: 1 }], { responseFormat: 'content_and_artifact' })
    const [, { content, artifact }] = await run(setUp(tools, { memory: await taughtMemory() }), [BAD, BAD])
    expect(JSON.parse(content)).toEqual({ ...shell(BAD), hardwon: expect.stringMatching(NOTE) })
    expect(artifact).toEqual({ log: 1 })
  })

  it('each conversation is held once, and a thread is one conversation', async () => {
    const setup = setUp(toolsOf(shell), { memory: await taughtMemory() })
    const first = async (thread_id) => (await run(setup, [BAD], { configurable: { thread_id } }))[0].content
    expect([await first(), await first(), await first('a')]).toEqual(Array(3).fill(expect.stringMatching(HOLD)))
    expect(await first('a')).toContain('"exitCode":127')
  })

  it('an interrupt pauses the run, and only the resumed call is recorded', async () => {
    const memory = await openMemory()
    const tools = toolsOf(() => `said ${interrupt('Sure?')}`)
    const agent = agentOf({ ...setUp(tools, { memory }), checkpointer: new MemorySaver() }, [GOOD])
    const config = { configurable: { thread_id: 'a' } }
    expect((await agent.invoke(ASK, config)).__interrupt__).toMatchObject([{ value: 'Sure?' }])
    expect((await memory.status()).events).toBe(0)
    expect(answersIn(await agent.invoke(new Command({ resume: 'yes' }), config))[0].content).toBe('said yes')
    expect((await memory.status()).events).toBe(1)
  })

  it('an abort ends the run, and teaches nothing', async () => {
    const memory = await openMemory()
    const controller = new AbortController()
    const tools = toolsOf(() => new Promise(() => controller.abort(new Error('timed out'))))
    await expect(run(setUp(tools, { memory }), [BAD], { signal: controller.signal })).rejects.toThrow('timed out')
    expect((await memory.status()).events).toBe(0)
  })

  it.each(INVALID_FORECASTS.slice(0, 4))('the invalid input %j is blamed on its field', async (input, claim) => {
    const memory = await openMemory()
    await run({ ...setUp(forecastTools(), { memory }), calling: 'forecast' }, [input])
    expect(await memory.rules()).toMatchObject([{ class: 'usage', claim }])
  })

  it('invalid input is held in the next run, and its repeat gets a note, until the schema accepts it', async () => {
    const memory = await openMemory()
    const ask = (inputs, schema) => run({ ...setUp(forecastTools(schema), { memory }), calling: 'forecast' }, inputs)
    const invalid = { city: 'Oslo', lang: 'nb' }
    await ask([invalid, { city: 'Oslo' }])
    const [held, repeated] = await ask([invalid, invalid])
    expect(held.content).toMatch(/^Hardwon held.* without `lang`/)
    expect(repeated.content).toMatch(/Hardwon note.* without `lang`/)
    expect(await ask([invalid], FORECAST.loose())).toMatchObject([{ content: 'sunny' }])
  })

  it('a Command is passed on', async () => {
    const messages = [new ToolMessage({ tool_call_id: 'call_0', content: 'updated' })]
    const tools = toolsOf(() => new Command({ update: { messages } }))
    expect(await run(setUp(tools, { memory: await openMemory() }), [GOOD])).toMatchObject([{ content: 'updated' }])
  })

  it('middleware that retries still sees the error', async () => {
    const execute = vi.fn().mockRejectedValueOnce(new Error('busy')).mockResolvedValue('ran')
    const { tools, middleware = [] } = setUp(toolsOf(execute), { memory: await openMemory() })
    const retry = toolRetryMiddleware({ initialDelayMs: 0 })
    expect(await run({ tools, middleware: [...middleware, retry] }, [GOOD])).toMatchObject([{ content: 'ran' }])
  })

  it('a tool whose answer ends the run is never held', async () => {
    const tools = toolsOf(shell, { returnDirect: true })
    expect(await run(setUp(tools, { memory: await taughtMemory() }), [BAD])).toEqual(await run({ tools }, [BAD]))
  })

  it.each(Object.entries(BROKEN_MEMORIES))('calls run when the store is %s', async (_how, broken) => {
    const onError = vi.fn()
    const tools = toolsOf(throwingShell)
    expect(await run(setUp(tools, { memory: broken(), onError }), [BAD, GOOD])).toEqual(
      await run({ tools }, [BAD, GOOD]),
    )
    expect(onError).toHaveBeenCalled()
  })
})

it("wrapped tools leave it to other middleware whether a tool's error ends the run", async () => {
  const middleware = [createMiddleware({ name: 'pass', wrapToolCall: (request, handler) => handler(request) })]
  for (const tools of [toolsOf(throwingShell), withHardwon(toolsOf(throwingShell), { memory: await openMemory() })])
    await expect(run({ tools, middleware }, [BAD])).rejects.toThrow(NOT_FOUND)
})

it('middleware learns of an unknown tool, and does not hold it in an agent that has it', async () => {
  const memory = await openMemory()
  const setup = { middleware: [hardwonMiddleware({ memory, session: 'chat' })], calling: 'forecast' }
  await run({ ...setup, tools: toolsOf(shell) }, [{ city: 'Oslo' }])
  expect(await memory.rules()).toMatchObject([{ class: 'missing', claim: 'tool `forecast` is not available' }])
  expect(await run({ ...setup, tools: forecastTools() }, [{ city: 'Oslo' }])).toMatchObject([{ content: 'sunny' }])
})

it("works in LangGraph's ToolNode, where a hold is a message even if errors are not", async () => {
  const tools = withHardwon(toolsOf(throwingShell), { memory: await taughtMemory() })
  const node = new ToolNode(tools, { handleToolErrors: false })
  const state = { messages: [new AIMessage({ content: '', tool_calls: [callOf(BAD)] })] }
  expect(answersIn(await node.invoke(state))[0].content).toMatch(HOLD)
  await expect(node.invoke(state)).rejects.toThrow(RangeError)
})

it("passes a streaming tool's events on", async () => {
  const handleToolEvent = vi.fn()
  const [wrapped] = withHardwon(toolsOf(KINDS.streams), { memory: await openMemory() })
  await wrapped.invoke(callOf(GOOD), { callbacks: [{ handleToolEvent, awaitHandlers: true }] })
  await vi.waitFor(() => expect(handleToolEvent.mock.calls.map(([event]) => event)).toEqual(['started']))
})

it("keeps a tool's class and private fields, and throws a hold at code that calls it directly", async () => {
  class Shell extends StructuredTool {
    #shell = shell
    name = 'shell'
    description = 'Runs.'
    schema = schema
    async _call(input) {
      return this.#shell(input)
    }
  }
  const providerTool = { type: 'web_search' }
  const [wrapped, untouched] = withHardwon([new Shell(), providerTool], { memory: await taughtMemory() })
  expect(wrapped).toBeInstanceOf(Shell)
  expect(untouched).toBe(providerTool)
  await expect(wrapped.invoke(BAD)).rejects.toThrow(HoldError)
  expect(await wrapped.invoke(GOOD)).toEqual(shell(GOOD))
})

it("changes nothing in shadow mode, and logs the call and the turn's end that it would have held", async () => {
  const memory = await taughtMemory()
  await memory.remember({ text: 'Test it.', bindings: [{ type: 'check', when: 'finish', passed: 'make test' }] })
  const [tools, inputs] = [toolsOf(shell), [BAD, { command: 'touch a.py' }]]
  const said = async (setup) => (await agentOf(setup, inputs).invoke(ASK)).messages.map(({ content }) => content)
  expect(await said(WAYS.middleware(tools, { memory, shadow: true }))).toEqual(await said({ tools }))
  expect((await memory.log({ outcome: 'shadow' })).holds.map(({ call }) => call)).toEqual([undefined, BAD.command])
})
