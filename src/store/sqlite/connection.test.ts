import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { openMemory, scratchStore } from '../../../test/support/memory.js'
import type { Memory } from '../../index.js'
import { Database } from './driver.js'

async function recordCalls(memory: Memory) {
  const session = agent(memory)
  for (let call = 0; call < 40; call++) await session.works(`touch file-${call}`)
}

it('sees at once what another connection has learned, and counts on from its counts', async () => {
  const store = scratchStore()
  const [here, there] = [await openMemory({ store }), await openMemory({ store })]
  await recordCalls(here)
  await agent(there).fails('python a.py', NO_PYTHON)
  expect(await agent(here).isHeld('python b.py')).toBe(true)
  await recordCalls(here)
  await there.freeze()
  await agent(here).fails('ruby a.rb', 'bash: ruby: command not found')
  expect(await agent(here).isHeld('ruby a.rb')).toBe(false)
  expect((await there.report()).calls).toBe(82)
})

it('sees a rule of its own, the change that suspends it, and its return', async () => {
  const memory = await openMemory()
  await recordCalls(memory)
  for (let round = 0; round < 2; round++) {
    await agent(memory).fails('python a.py', NO_PYTHON)
    expect(await agent(memory).isHeld('python b.py')).toBe(true)
    for (const _ of ['suspends', 'finds nothing left']) await agent(memory).works('apt-get install python-is-python3')
    expect(await agent(memory).isHeld('python b.py')).toBe(false)
  }
})

it('keeps nothing of a transaction that failed', async () => {
  const store = scratchStore()
  const memory = await openMemory({ store })
  const database = new Database(store)
  database.exec(`CREATE TRIGGER refuse BEFORE INSERT ON documents WHEN new.id LIKE '%doomed%'
    BEGIN SELECT raise(ABORT, 'refused'); END`)
  database.close()
  await recordCalls(memory)
  await expect(agent(memory, { session: 'doomed' }).works('ls')).rejects.toThrow('refused')
  await agent(memory).works('ls')
  expect(await memory.status()).toMatchObject({ events: 41 })
  expect((await memory.report()).calls).toBe(41)
})

it('forgets what a rollback has taken away', async () => {
  const memory = await openMemory()
  await recordCalls(memory)
  await memory.checkpoint('before')
  await recordCalls(memory)
  await memory.rollback('before')
  await agent(memory).works('ls')
  expect((await memory.report()).calls).toBe(41)
})
