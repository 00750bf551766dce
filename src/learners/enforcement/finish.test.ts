import { expect, test } from 'vitest'
import { bash, edit, ruledSession } from '../../../test/support/written-rules.js'

const GENERATE = { when: 'finish', after: { change: '*.proto' }, passed: 'make stubs' }
const PASS = { action: 'pass' }

test('the end of a turn is held until the step has passed since the change', async () => {
  const session = await ruledSession(GENERATE)
  await session.play([bash('make stubs'), edit('api/shop.proto')])
  expect(await session.finish()).toMatchObject({ action: 'hold', id: session.ids[0], fix: { use: 'make stubs' } })

  await session.say('next')
  await session.play([edit('api/shop.proto'), bash('make stubs'), edit('main.go')])
  expect(await session.finish()).toEqual(PASS)
})

test('it is held once a turn, and a later turn answers only for its own changes', async () => {
  const session = await ruledSession(GENERATE)
  await session.play([edit('a.proto')])
  expect((await session.finish()).action).toBe('hold')
  await session.play([edit('a.proto')])
  expect([await session.finish(), await session.finish()]).toEqual([PASS, PASS])

  await session.say('now the server')
  await session.play([edit('main.go')])
  expect(await session.finish()).toEqual(PASS)
  await session.play([edit('b.proto')])
  expect((await session.finish()).action).toBe('hold')
})

test('a turn that changed nothing, or only prose, ends', async () => {
  const session = await ruledSession({ when: 'finish', passed: 'make test' })
  await session.play([edit('a.go')])
  await session.say('what does this do?')
  await session.play([bash('git log'), bash('make build')])
  expect(await session.finish()).toEqual(PASS)
  await session.play([edit('NOTES.md')])
  expect(await session.finish()).toEqual(PASS)
})

test('a named agent answers for its own changes, and the session for all', async () => {
  const session = await ruledSession(GENERATE)
  await session.play([
    { ...edit('a.proto'), agent: 'one' },
    { ...edit('a.go'), agent: 'two' },
  ])
  expect(await session.finish('two')).toEqual(PASS)
  expect([(await session.finish('one')).action, (await session.finish()).action]).toEqual(['hold', 'hold'])
})

test('one tool can be owed after another', async () => {
  const session = await ruledSession({ when: 'finish', after: { tool: 'refund' }, passed: { tool: 'notify' } })
  await session.play([{ tool: 'refund', input: { order: 1 } }])
  expect((await session.finish()).message).toContain('`notify` has not succeeded in this session: call it now.')
})

test('a turn needs a session', async () => {
  const { memory } = await ruledSession()
  await expect(memory.finish({})).rejects.toThrow(/session/)
  await expect(memory.finish()).rejects.toThrow(/session/)
})
