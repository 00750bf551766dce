import { expect, it, vi } from 'vitest'
import { lock } from '../../../test/support/locks.js'
import { openMemory, scratchStore } from '../../../test/support/memory.js'
import { BAD, GOOD, NOT_FOUND, NOTE, shell, taughtMemory } from '../../../test/support/tools.js'
import { withHardwon } from './vercel-ai.js'

const wrap = (execute, options) => withHardwon({ shell: { execute } }, options).shell.execute

it('holds a call and runs its repeat while another process has the lock', async () => {
  const store = scratchStore()
  const memory = await openMemory({ store })
  await wrap(shell, { memory, session: 'first' })(BAD).catch(() => {})
  await lock(store)
  const [onAdvice, onError, run] = [vi.fn(), vi.fn(), vi.fn(shell)]
  const execute = wrap(run, { memory, onAdvice, onError })
  for (const _time of [1, 2]) await execute(BAD).catch(() => {})
  expect([onAdvice.mock.calls.length, run.mock.calls.length, onError.mock.calls]).toEqual([1, 1, []])
})

it('gives up on a store that takes too long', async () => {
  const store = scratchStore()
  const memory = await openMemory({ store, lockTimeoutMs: 60_000 })
  const unlock = await lock(store)
  const onError = vi.fn()
  expect(await wrap(shell, { memory, onError })(GOOD)).toEqual(shell(GOOD))
  expect(onError.mock.calls[0][0].message).toContain('took over')
  unlock()
})

it('runs the call though every callback throws', async () => {
  const fail = () => {
    throw new Error('mine')
  }
  const memory = await openMemory()
  expect(await wrap(shell, { memory, session: fail, onError: fail })(GOOD)).toEqual(shell(GOOD))
  expect(await wrap(shell, { memory, result: fail, onError: fail })(GOOD)).toEqual(shell(GOOD))
})

it('runs a call whose input is circular', async () => {
  const input = { command: 'ls', self: {} }
  input.self = input
  const onError = vi.fn()
  expect(await wrap(shell, { memory: await openMemory(), onError })(input)).toEqual(shell(input))
  expect(onError.mock.calls[0][0].message).toContain('circular')
})

it('records the input as it was before the tool changed it, and the result as `result` reads it', async () => {
  const memory = await openMemory()
  const execute = (input) => Object.assign(input, { command: 'changed' })
  await wrap(execute, { memory, result: () => ({ ok: false, exitCode: 127, output: NOT_FOUND }) })({ ...BAD })
  expect(await memory.rules()).toMatchObject([{ call: BAD.command }])
})

it('shows `onAdvice` each hold and note', async () => {
  const onAdvice = vi.fn()
  const execute = wrap(shell, { memory: await taughtMemory(), onAdvice })
  await execute(BAD).catch(() => {})
  await execute(BAD)
  expect(onAdvice.mock.calls.map(([{ action }, { tool }]) => `${action} ${tool}`)).toEqual(['hold shell', 'note shell'])
})

it.each([
  ['thrown again and again', new Error(NOT_FOUND), 1],
  ['frozen', Object.freeze(new Error(NOT_FOUND)), 0],
  ['a DOMException', new DOMException(NOT_FOUND, 'NotFoundError'), 1],
])('throws the very error that is %s, with one note at most', async (_kind, error, notes) => {
  const execute = wrap(() => Promise.reject(error), { memory: await taughtMemory() })
  const thrown = []
  for (const _ of [1, 2, 3, 4]) thrown.push(await execute(BAD).catch((each) => each))
  expect(thrown[3]).toBe(error)
  expect(error.message.split(NOTE)).toHaveLength(1 + notes)
})

it("asks a function for each call's scope, and records nothing of a call that it gives none", async () => {
  const memory = await openMemory({ scope: undefined })
  const onError = vi.fn()
  const execute = wrap(shell, { memory, onError, scope: (options) => options.experimental_context.tenant })
  for (const experimental_context of [{ tenant: 'alice' }, { tenant: 'bob' }, {}, { tenant: '' }, undefined])
    expect(await execute(GOOD, { experimental_context, messages: [] })).toEqual(shell(GOOD))
  expect(await memory.status()).toMatchObject({ scopes: ['alice', 'bob'], calls: 2 })
  expect(onError).toHaveBeenCalledTimes(3)
})
