// The hooks are called as the SDK calls them. `npm run test:frameworks` runs the SDK itself.
import { randomUUID } from 'node:crypto'
import { expect, it, vi } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'
import { BAD, BROKEN_MEMORIES, HOLD, NOT_FOUND, NOTE, taughtMemory } from '../../../test/support/tools.js'
import { withHardwon } from './claude-agent-sdk.js'

function sessionOf(options) {
  const { hooks } = withHardwon({}, options)
  const send = (hook_event_name, fields = {}) =>
    hooks[hook_event_name][0].hooks[0]({ hook_event_name, session_id: 'one', cwd: '/shop', ...fields })
  const call = (tool_use_id, tool_input = BAD) => ({ tool_name: 'Bash', tool_input, tool_use_id })
  return {
    send,
    before: (id = randomUUID()) => send('PreToolUse', call(id)),
    failed: (id) => send('PostToolUseFailure', { ...call(id), error: `Exit code 127\n${NOT_FOUND}` }),
    edited: () => send('PostToolUse', { ...call(randomUUID(), { command: 'touch a.py' }), tool_response: '' }),
  }
}

async function ruledMemory() {
  const memory = await taughtMemory()
  await memory.remember({ text: 'Test it.', bindings: [{ type: 'check', when: 'finish', passed: 'make test' }] })
  return memory
}

it('holds an attempt at every look, lets its repeat fail with a note, and holds the end of the turn', async () => {
  const onAdvice = vi.fn()
  const session = sessionOf({ memory: await ruledMemory(), onAdvice })
  const denial = { permissionDecision: 'deny', permissionDecisionReason: expect.stringMatching(HOLD) }
  for (const _look of [1, 2]) expect((await session.before('first')).hookSpecificOutput).toMatchObject(denial)
  expect(await session.before('second')).toEqual({})
  expect((await session.failed('second')).hookSpecificOutput.additionalContext).toMatch(NOTE)
  expect(onAdvice.mock.calls.map(([{ action }]) => action)).toEqual(['hold', 'hold', 'note'])
  await session.edited()
  expect(await session.send('Stop')).toEqual({ decision: 'block', reason: expect.stringContaining('make test') })
})

it('answers nothing in shadow mode, and logs the call and the end of the turn', async () => {
  const memory = await ruledMemory()
  const session = sessionOf({ memory, shadow: true })
  const answers = [
    await session.send('UserPromptSubmit', { prompt: 'Test it.' }),
    await session.before('first'),
    await session.failed('first'),
    await session.edited(),
    await session.send('Stop'),
  ]
  expect(answers).toEqual([{}, {}, {}, {}, {}])
  expect((await memory.log()).outcomes).toMatchObject({ held: 0, shadow: { held: 2, predicted: 1 } })
})

it("keeps the query's own options, hooks and environment", () => {
  const own = { matcher: 'Bash', hooks: [] }
  expect(withHardwon({ maxTurns: 3, env: { A: 'b' }, hooks: { PreToolUse: [own], Setup: [own] } })).toMatchObject({
    maxTurns: 3,
    env: { A: 'b' },
    hooks: { PreToolUse: [own, expect.anything()], Setup: [own] },
  })
  expect(withHardwon({}).env.PATH).toBe(process.env.PATH)
})

it('takes the scope from a function, and leaves a call alone that it gives none', async () => {
  const [memory, onError] = [await openMemory(), vi.fn()]
  await memory.remember({ text: 'No Python.', bindings: [{ type: 'forbid', command: 'python' }] })
  const before = (scope) => sessionOf({ memory, onError, scope: () => scope }).before()
  expect([await before('other'), await before(undefined)]).toEqual([{}, {}])
  expect(onError).toHaveBeenCalledOnce()
  expect(await before('test')).toHaveProperty('hookSpecificOutput')
})

it.each(Object.entries({ ...BROKEN_MEMORIES, silent: () => new Promise(() => {}) }))(
  'has no opinion when the store is %s',
  async (_how, broken) => {
    const onError = vi.fn()
    expect(await sessionOf({ memory: broken(), onError }).before()).toEqual({})
    expect(onError).toHaveBeenCalled()
  },
)
