import { once } from 'node:events'
import { expect, it, vi } from 'vitest'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import { query } from '../../../test/support/postgres.js'
import { database, schemaOf, watched } from '../../../test/support/stores.js'
import type { Draft, Memory } from '../../index.js'

const PATIENT = { timeout: 60_000 }

async function hearing(memory: Memory) {
  const heard: Draft[] = []
  const leave = memory.drafts.subscribe((draft) => heard.push(draft))
  // Whatever is asked of the store next waits until the subscription is in force.
  await memory.status()
  const until = (response: string) => vi.waitFor(() => expect(heard.at(-1)?.response).toBe(response), PATIENT)
  return { heard, leave, until }
}

it("carries drafts of any size and text, in order and once, to their scope's subscribers everywhere", async () => {
  const store = sharedStore()
  const [one, other] = [await openMemory({ store }), await openMemory({ store })]
  const [own, far] = [await hearing(one), await hearing(other)]
  const strangers = [await hearing(other.with({ scope: 'other' })), await hearing(await openMemory())]
  const responses = ['same', 'same', 'a'.repeat(50_000), '🙂猫\0\ud800 '.repeat(9000), 'end']
  for (const response of responses) one.drafts.publish({ response, cost: 3 })
  await far.until('end')
  other.drafts.publish({ response: 'answer', cost: 3 })
  await own.until('answer')
  const all = [...responses, 'answer'].map((response) => ({ by: 'planner', response, cost: 3 }))
  expect([own, far, ...strangers].map(({ heard }) => heard)).toEqual([all, all, [], []])
})

it('sends what was published just before closing', async () => {
  const store = sharedStore()
  const [one, other] = [await openMemory({ store }), await openMemory({ store })]
  const far = await hearing(other)
  one.drafts.publish({ response: 'Bye.' })
  await one.close()
  await far.until('Bye.')
})

it.each([
  [{ response: 'a'.repeat(2 ** 20) }, 'longer than 1048576 bytes'],
  [{ cost: 1n }, 'BigInt'],
])('keeps a draft that cannot travel for this process, with a warning (%#)', async (draft, cause) => {
  const memory = await openMemory()
  const { heard } = await hearing(memory)
  const warned = once(process, 'warning')
  memory.drafts.publish(draft)
  expect(heard).toHaveLength(1)
  expect(String(await warned)).toContain(cause)
})

it('listens only while there is a subscriber', async () => {
  const store = sharedStore()
  const memory = await openMemory({ store: watched(store) })
  const sql = `select from pg_stat_activity where application_name = $1 and query like 'listen%'`
  const listeners = async () => (await query(database, sql, [schemaOf(store)])).length
  memory.drafts.publish({ response: 'Anyone?' })
  expect(await listeners()).toBe(0)
  const both = [await hearing(memory), await hearing(memory)]
  expect(await listeners()).toBe(1)
  for (const { leave } of both) leave()
  await vi.waitFor(async () => expect(await listeners()).toBe(0), PATIENT)
})
