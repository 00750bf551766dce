import { expect, vi } from 'vitest'
import { type Memory, open } from '../../src/index.js'
import { Database } from '../../src/store/sqlite/driver.js'
import { callAt } from './workload.mjs'

export async function withStore<T>(store: string, work: (memory: Memory) => Promise<T>) {
  const memory = await open({ store, home: 'test', probes: false })
  try {
    return await work(memory)
  } finally {
    await memory.close()
  }
}

export async function recordRange(memory: Memory, from: number, to: number) {
  for (let index = from; index < to; index++) await memory.record(callAt(index).call, callAt(index).result)
}

/** All that a store has learned. */
export async function stateOf(memory: Memory) {
  const { store, events, ...status } = await memory.status()
  return { status, rules: await memory.rules(), knowledge: await memory.knowledge(), days: await memory.activity() }
}

function hasPendingWork(store: string) {
  const database = new Database(store)
  try {
    const sql = 'SELECT 1 FROM generations WHERE body NOTNULL UNION SELECT 1 FROM scrubs WHERE finished < requested'
    return database.prepare(sql).get() !== undefined
  } finally {
    database.close()
  }
}

/** The state of a store that must be whole, must finish by itself what was begun, and must then equal its own rebuild. */
export async function soundState(store: string) {
  const database = new Database(store)
  expect(database.pragma('integrity_check')).toBe('ok')
  database.close()
  return withStore(store, async (memory) => {
    await vi.waitUntil(() => !hasPendingWork(store), { timeout: 60_000 })
    const state = await stateOf(memory)
    await memory.rebuild()
    expect(await stateOf(memory)).toEqual(state)
    return state
  })
}
