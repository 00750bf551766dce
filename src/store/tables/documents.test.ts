import { expect, it, onTestFinished } from 'vitest'
import { Store } from '../store.js'
import type { Collection } from './documents.js'

const COUNTER: Collection<{ count: number }> = { name: 'counter', empty: () => ({ count: 0 }) }

async function temporaryStore() {
  const store = await Store.temporary()
  onTestFinished(() => store.close())
  return store
}

it('shows an edit to the rest of its write, and saves it at the end', async () => {
  const store = await temporaryStore()
  const seen = await store.write(async (tx) => {
    const { documents } = await tx.scope('shop')
    const counter = await documents.edit(COUNTER)
    counter.count++
    return (await documents.get(COUNTER)).count
  })
  expect(seen).toBe(1)
  expect(await store.read(async (tx) => (await tx.scope('shop')).documents.get(COUNTER))).toEqual({ count: 1 })
})

it('refuses an edit in a read', async () => {
  const store = await temporaryStore()
  await expect(store.read(async (tx) => (await tx.scope('shop')).documents.edit(COUNTER))).rejects.toThrow(
    'cannot be edited outside a write',
  )
})
