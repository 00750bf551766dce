import { randomUUID } from 'node:crypto'
import { describe, expect, it, vi } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'
import { BAD, GOOD, HOLD, NOTE, shell, taughtMemory } from '../../../test/support/tools.js'
import { withHardwon } from './vercel-ai.js'

const MARKER = Symbol.for('mastra.core.tool.Tool')
const TOOLS = {
  'its own tool': (run, more = {}) => ({ [MARKER]: true, execute: async (input) => run(input), ...more }),
  'an AI SDK tool': (run, more = {}) => ({ execute: async (input) => run(input), ...more }),
  'an AI SDK tool with an ordinary function': (run, more = {}) => ({ execute: run, ...more }),
}

/** What the model reads in one run. It calls tools as `@mastra/core` 1.85 does, which `npm run test:frameworks` runs. */
async function runAgent(tool, inputs, threadId?: string) {
  const history = [{ id: randomUUID(), threadId }]
  const seen = []
  for (const input of inputs) {
    const call = { toolCallId: randomUUID(), messages: [{ role: 'user', content: 'Run it.' }] }
    await tool.onInputAvailable?.({ ...call, input })
    const details = { ...call, getMessages: () => history }
    const context = { tracingContext: {}, ...(MARKER in tool ? { agent: { ...details, threadId } } : details) }
    try {
      const result = await tool.execute({ ...input }, context)
      seen.push((result == null ? undefined : await tool.toModelOutput?.(result)) ?? result)
    } catch (error) {
      seen.push(error.message)
    }
  }
  return seen
}

describe.each(Object.entries(TOOLS))('under Mastra, %s', (_kind, make) => {
  const wrap = (memory, run, more = {}, options = {}) =>
    withHardwon({ shell: make(run, more) }, { memory, ...options }).shell

  it('gives the model every result as it was', async () => {
    const memory = await openMemory()
    const toModelOutput = (output) => ({ type: 'text', value: JSON.stringify(output) })
    for (const value of [{ total: 3 }, 'text', { output: 'a', more: 'b' }, [1], 0, false, null]) {
      for (const more of [{}, { toModelOutput }]) {
        const before = await runAgent(
          make(() => value, more),
          [GOOD],
        )
        expect(
          await runAgent(
            wrap(memory, () => value, more),
            [GOOD],
          ),
        ).toEqual(before)
      }
    }
  })

  it('is held once in each run, and its repeat fails with a note', async () => {
    const onAdvice = vi.fn()
    const tool = wrap(await taughtMemory(), shell, {}, { onAdvice })
    const expected = [expect.stringMatching(HOLD), { ...shell(BAD), hardwon: expect.stringMatching(NOTE) }]
    expect([await runAgent(tool, [BAD, BAD]), await runAgent(tool, [BAD, BAD])]).toEqual([expected, expected])
    expect(onAdvice.mock.calls.map(([{ action }]) => action)).toEqual(['hold', 'note', 'hold', 'note'])
  })

  it('lets a repeat run later in its thread, and keeps to an output schema', async () => {
    const tool = wrap(await taughtMemory(), shell, { outputSchema: {} })
    expect(await runAgent(tool, [BAD], 'thread')).toEqual([expect.stringMatching(HOLD)])
    expect(await runAgent(tool, [BAD], 'thread')).toEqual([shell(BAD)])
  })

  it('does not count a suspended call as a success', async () => {
    const memory = await taughtMemory()
    await runAgent(
      wrap(memory, () => undefined, { suspendSchema: {} }),
      [BAD, BAD],
    )
    expect((await memory.preview({ tool: 'shell', input: BAD, session: 'later' })).action).toBe('hold')
  })
})

it('answers at once when `toModelOutput` is given the bare output, as by AI SDK 5', () => {
  const { shell: tool } = withHardwon({ shell: { execute: shell, toModelOutput: undefined } })
  expect(tool.toModelOutput({ total: 3 })).toEqual({ type: 'json', value: { total: 3 } })
})
