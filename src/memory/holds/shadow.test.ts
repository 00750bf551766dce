import { describe, expect, it, vi } from 'vitest'
import { agent, NO_PYTHON, sql } from '../../../test/support/agent.js'
import { startServer } from '../../../test/support/http.js'
import { lock } from '../../../test/support/locks.js'
import { openMemory, scratchStore } from '../../../test/support/memory.js'
import { openRemote } from '../../../test/support/remote.js'
import { bash, edit, ruledSession, sessionIn } from '../../../test/support/written-rules.js'
import { InputError } from '../../index.js'

const PASS = { action: 'pass' }
const SHADOW = { shadow: true }

/** Each entry's outcome on one line, the oldest first. */
const outcomes = async (memory) =>
  (await memory.log()).holds.map(({ outcome: { kind, result = '' } }) => `${kind} ${result}`.trim()).reverse()

async function knowingPython(memory) {
  const teacher = agent(memory)
  await teacher.fails('python a.py', NO_PYTHON)
  await teacher.works('python3 a.py')
  return memory
}

const MEMORIES = {
  'a store': () => openMemory(),
  'a server': async () => openRemote(await startServer()),
}

describe.each(Object.entries(MEMORIES))('shadow mode on %s', (_kind, make) => {
  it('says nothing, and logs how each call that it would have held then ended', async () => {
    const memory = await knowingPython(await make())
    const session = agent(memory, SHADOW)
    for (const command of ['python b.py', 'python c.py', 'python d.py', 'python e.py', 'ls'])
      expect(await session.check(command)).toEqual(PASS)
    expect((await session.fails('python b.py', NO_PYTHON)).advice).toEqual(PASS)
    await session.fails('python e.py', 'No.', { declined: true })
    await session.fails('python c.py', 'AssertionError')
    await session.works('python d.py')

    expect(await outcomes(memory)).toEqual(['shadow predicted', 'shadow failed', 'shadow passed', 'shadow'])
    expect((await memory.report()).outcomes).toMatchObject({
      ...{ held: 0, repeated: 0, pending: 0 },
      shadow: { held: 4, worked: 1, failed: 2, predicted: 1 },
    })
    expect(await memory.status()).toMatchObject({ holds: 0, overridden: { failed: 0, worked: 0 } })
  })

  it("logs calls and ends of turns against written rules, and leaves the rules' records alone", async () => {
    const memory = await make()
    const session = sessionIn(memory, { session: 's', cwd: '/projects/shop', ...SHADOW })
    await session.accept({ when: 'git commit', passed: 'make lint' })
    await session.accept({ when: 'finish', passed: 'make test' })
    await session.accept({ when: 'git commit', remind: true })
    const records = async () => (await memory.writtenRules()).map(({ record }) => record)
    const before = await records()

    await session.play([edit('a.ts')])
    expect(await session.check(bash('git commit -m x'))).toEqual(PASS)
    expect(await session.play([bash('git commit -m x')])).toEqual(PASS)
    expect([await session.finish(), await session.finish()]).toEqual([PASS, PASS])

    expect(await outcomes(memory)).toEqual(['shadow passed', 'shadow'])
    expect((await memory.log()).holds[0].rules[0].advice).toBe('It would have been told to run `make test`.')
    expect(await records()).toEqual(before)
    expect((await memory.status()).holds).toBe(0)

    const real = sessionIn(memory, { ...session.place, shadow: false })
    expect((await real.play([edit('b.ts'), bash('git commit -m y')])).action).toBe('note')
    expect((await real.finish()).action).toBe('hold')
  })

  it('refuses a value that is not a flag', async () => {
    await expect(agent(await make(), { shadow: 'false' }).check('ls')).rejects.toThrow(InputError)
  })
})

it('does not let a real attempt through as the repeat of one that was never held', async () => {
  const memory = await knowingPython(await openMemory())
  const session = agent(memory)
  await session.check('python b.py', SHADOW)
  expect((await session.check('python b.py')).action).toBe('hold')
  // This one would have been let through.
  await session.check('python b.py', SHADOW)
  expect(await outcomes(memory)).toEqual(['shadow', 'pending'])
})

it('logs an attempt once however often it is checked, and gives each attempt its own result', async () => {
  const memory = await knowingPython(await openMemory())
  const session = agent(memory, SHADOW)
  for (const id of ['a', 'a', 'b']) await session.check('python b.py', { id })
  await memory.record(session.call('python b.py', { id: 'a' }), { ok: true, inferred: true })
  expect(await outcomes(memory)).toEqual(['shadow passed', 'shadow'])
  await memory.record(session.call('python b.py', { id: 'a' }), { ok: false, exitCode: 127, output: NO_PYTHON })
  expect(await outcomes(memory)).toEqual(['shadow predicted', 'shadow'])
})

it('does the same while the store is locked', async () => {
  const store = scratchStore()
  const memory = await knowingPython(await openMemory({ store }))
  const session = agent(memory)
  const unlock = await lock(store)
  for (const _time of [1, 2]) expect(await session.check('python b.py', { id: 'a', ...SHADOW })).toEqual(PASS)
  expect((await session.check('python b.py', { id: 'b' })).action).toBe('hold')
  unlock()
  await session.works('ls')
  await vi.waitFor(async () => expect(await outcomes(memory)).toEqual(['shadow', 'diverted']))
})

it('uses up none of the holds that a rule may give before it is tested again', async () => {
  const memory = await openMemory()
  await agent(memory).fails(sql('SELECT * FROM singers'), 'no such table: singers')
  for (let time = 0; time < 8; time++) await agent(memory, SHADOW).check(sql('SELECT * FROM singers'))
  expect((await memory.log()).outcomes.shadow.held).toBe(8)
  expect(await agent(memory).isHeld(sql('SELECT * FROM singers'))).toBe(true)
})

it('neither puts a rule up for review nor takes it off', async () => {
  const { memory } = await ruledSession({ when: 'git push' })
  const push = async (context) => {
    for (const session of Array.from({ length: 5 }, () => agent(memory, context))) {
      await session.check('git push')
      await session.works('git push')
    }
    return (await memory.log()).oftenOverridden
  }
  expect(await push(SHADOW)).toEqual([])
  await push({})
  expect(await push(SHADOW)).toMatchObject([{ held: 5, overridden: 5 }])
})

it('is still a shadow after an export and an import', async () => {
  const session = await ruledSession({ when: 'git push' }, { when: 'finish', passed: 'make test' })
  Object.assign(session.place, SHADOW)
  await session.check(bash('git push'))
  await session.play([edit('a.ts'), bash('git push')])
  await session.finish()
  const copy = await openMemory()
  await copy.import(session.memory.export())
  expect(await outcomes(copy)).toEqual(['shadow passed', 'shadow'])
})

it('is an option of guard', async () => {
  const memory = await knowingPython(await openMemory())
  const onNote = vi.fn()
  const failure = { exitCode: 127, stderr: NO_PYTHON }
  expect(await memory.guard('shell', (_command: string) => failure, { onNote, ...SHADOW })('python b.py')).toBe(failure)
  expect([onNote.mock.calls, await outcomes(memory)]).toEqual([[], ['shadow predicted']])
})
