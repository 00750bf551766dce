import { Agent, Runner, RunState, tool } from '@openai/agents-core'
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents-core/testing'
import { describe, expect, it, vi } from 'vitest'
import { z } from 'zod'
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
import { withHardwon } from './openai-agents.js'

const runner = new Runner({ tracingDisabled: true })
const outputSchema = z.object({ exitCode: z.number(), stderr: z.string().optional(), stdout: z.string().optional() })

function agentOf(make, definition, inputs) {
  const calls = inputs.map((input, index) => [functionCall('shell', input, { callId: `call_${index}` })])
  const model = new ScriptedModel([...calls, [assistantMessage('Done.')]])
  const tools = [
    make({ name: 'shell', description: 'Runs.', parameters: z.object({ command: z.string() }), ...definition }),
  ]
  const seen = () =>
    [model.lastCall.request.input]
      .flat()
      .flatMap(({ type, output }) => (type === 'function_call_result' ? output.text : []))
  return { agent: new Agent({ name: 'worker', model, tools }), seen }
}

async function run(make, definition, inputs, options) {
  const { agent, seen } = agentOf(make, definition, inputs)
  try {
    const { newItems } = await runner.run(agent, 'Run it.', options)
    return {
      seen: seen(),
      outputs: newItems.filter(({ type }) => type === 'tool_call_output_item').map(({ output }) => output),
    }
  } catch (error) {
    return { ended: `${error.name}: ${error.message}` }
  }
}

const throwsOrReports = (input) => throwingShell(input) && shell(input)
const SPEAKING = {
  'returns its failure': { execute: shell },
  throws: { execute: throwingShell },
  'has its own errorFunction': { execute: throwingShell, errorFunction: (_context, error) => `Oh: ${error.message}` },
  'has a schema and an errorFunction': {
    execute: throwsOrReports,
    outputSchema,
    errorFunction: (_context, error) => ({ exitCode: 1, stderr: error.message }),
  },
}
const OTHERS = {
  'ends the run by throwing': { execute: throwingShell, errorFunction: null },
  'has a schema and throws': { execute: throwsOrReports, outputSchema },
  'breaks its schema': { execute: () => 'text', outputSchema },
  'returns an image': { execute: () => ({ type: 'image', image: 'data:image/png;base64,AA==' }) },
}

it.each(Object.entries({ ...SPEAKING, ...OTHERS }))(
  'a tool that %s is unchanged while there is nothing to say',
  async (_kind, definition) => {
    const inputs = [{ command: 5 }, BAD, GOOD]
    const wrapped = withHardwon(tool, { memory: await openMemory() })
    expect(await run(wrapped, definition, inputs)).toEqual(await run(tool, definition, inputs))
    expect(await run(withHardwon(tool, { memory: await openMemory() }), definition, [BAD, GOOD])).toEqual(
      await run(tool, definition, [BAD, GOOD]),
    )
  },
)

describe.each(Object.entries(SPEAKING))('a tool that %s', (_kind, definition) => {
  it('learns, holds the next run, and lets the repeat fail with a note', async () => {
    const wrapped = withHardwon(tool, { memory: await openMemory() })
    await run(wrapped, definition, [BAD, GOOD])
    const { seen, outputs } = await run(wrapped, definition, [BAD, BAD])
    expect(outputs[0].stderr ?? seen[0]).toMatch(HOLD)
    expect(seen[1]).toMatch(NOTE)
  })
})

it("learns the error that the SDK hides, and puts the note after the SDK's own sentence", async () => {
  const [sentence] = (await run(tool, { execute: throwingShell }, [BAD])).seen
  expect(sentence).not.toContain(NOT_FOUND)
  const { seen } = await run(withHardwon(tool, { memory: await taughtMemory() }), { execute: throwingShell }, [
    BAD,
    BAD,
  ])
  expect(seen[1].split('\n\n')).toEqual([sentence, expect.stringMatching(NOTE)])
})

it('keeps a result that is an object an object', async () => {
  const { outputs } = await run(withHardwon(tool, { memory: await taughtMemory() }), { execute: shell }, [BAD, BAD])
  expect(outputs[1]).toEqual({ ...shell(BAD), hardwon: expect.stringMatching(NOTE) })
})

it('only records a tool whose schema leaves no room for words', async () => {
  const memory = await taughtMemory()
  const { outputs } = await run(withHardwon(tool, { memory }), { execute: shell, outputSchema }, [BAD])
  expect(outputs).toEqual([shell(BAD)])
  expect((await memory.rules())[0].failures).toBe(2)
})

it('holds every run once, unless the runs share a session', async () => {
  const memory = await taughtMemory()
  const first = async (options, context) =>
    (await run(withHardwon(tool, { memory, ...options }), { execute: shell }, [BAD], { context })).seen[0]
  const byChat = { session: ({ runContext }) => runContext.context.chat }
  expect([await first(), await first(), await first(byChat, { chat: 'a' })]).toEqual(
    Array(3).fill(expect.stringMatching(HOLD)),
  )
  expect(await first(byChat, { chat: 'a' })).toContain('"exitCode":127')
})

it('lets a repeat run though each approval resumes from saved state', async () => {
  const wrapped = withHardwon(tool, { memory: await taughtMemory() })
  const { agent, seen } = agentOf(wrapped, { execute: shell, needsApproval: true }, [BAD, BAD])
  let result = await runner.run(agent, 'Run it.')
  for (const _ of [1, 2]) {
    const state = await RunState.fromString(agent, result.state.toString())
    state.approve(state.getInterruptions()[0])
    result = await runner.run(agent, state)
  }
  expect(seen()).toEqual([expect.stringMatching(HOLD), expect.stringContaining('"exitCode":127')])
})

it("keeps one caller's approved call out of another's session", async () => {
  const wrapped = withHardwon(tool, { memory: await taughtMemory() })
  for (const input of [BAD, { command: 'python other.py' }]) {
    const { agent, seen } = agentOf(wrapped, { execute: shell, needsApproval: true }, [input])
    const { state } = await runner.run(agent, 'Run it.')
    state.approve(state.getInterruptions()[0])
    await runner.run(agent, state)
    expect(seen()).toEqual([expect.stringMatching(HOLD)])
  }
})

const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))

it('ends an aborted run as it did unwrapped, and learns nothing from it', async () => {
  const memory = await openMemory()
  const abortedRun = (make) => {
    const controller = new AbortController()
    const execute = (_input, _context, { signal }) => Promise.all([untilAborted(signal), controller.abort()])
    return run(make, { execute }, [BAD], { signal: controller.signal })
  }
  const before = await abortedRun(tool)
  expect(before.ended).toMatch(/abort/i)
  expect(await abortedRun(withHardwon(tool, { memory }))).toEqual(before)
  expect((await memory.status()).events).toBe(0)
})

it("records a tool's own time limit as a timeout", async () => {
  const memory = await openMemory()
  const definition = { timeoutMs: 500, execute: (_input, _context, { signal }) => untilAborted(signal) }
  expect(await run(withHardwon(tool, { memory }), definition, [GOOD])).toEqual(await run(tool, definition, [GOOD]))
  expect(await memory.rules()).toMatchObject([{ class: 'timeout' }])
})

it('names a tool after its function, and refuses finished tools', () => {
  const made = withHardwon(tool)({ description: 'Runs.', parameters: z.object({}), execute: throwingShell })
  expect(made.name).toBe('throwingShell')
  expect(() => withHardwon([made])).toThrow('`tool` function')
})

it.each(Object.entries(BROKEN_MEMORIES))('runs calls when the store is %s', async (_how, broken) => {
  const onError = vi.fn()
  const wrapped = withHardwon(tool, { memory: broken(), onError })
  expect(await run(wrapped, { execute: shell }, [BAD, GOOD])).toEqual(await run(tool, { execute: shell }, [BAD, GOOD]))
  expect(onError).toHaveBeenCalled()
})

it('changes nothing in shadow mode, and logs what it would have held', async () => {
  const memory = await taughtMemory()
  const shadowed = await run(withHardwon(tool, { memory, shadow: true }), { execute: shell }, [BAD])
  expect(shadowed).toEqual(await run(tool, { execute: shell }, [BAD]))
  expect((await memory.log()).holds).toMatchObject([{ outcome: { kind: 'shadow', result: 'predicted' } }])
})
