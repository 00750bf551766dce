import { setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '../store/store.js'
import type { Transaction } from '../store/transaction.js'

/** Work on many items, written either in one transaction or in many short ones. */
export interface Batch {
  /** Runs `work` for each item in order, within a transaction. As in `Store.write`, it may be undone and run again. */
  write<Item, Result>(items: readonly Item[], work: (tx: Transaction, item: Item) => Promise<Result>): Promise<Result[]>
  /** Lets other callers in, if it is their turn. For long work between writes. */
  pause(): Promise<void>
}

/** How long the lock and the event loop are held, but for the last item. */
const STEP_MS = 40
/** Long enough for a request to be read and answered, and for another process's next try at SQLite's lock. */
const GAP_MS = 15

/** All or nothing. */
export function inOneTransaction<T>(store: Store, run: (batch: Batch) => Promise<T>): Promise<T> {
  return store.write((tx) => run(inTransaction(tx)))
}

/** Part of a transaction that has begun. */
export function inTransaction(tx: Transaction): Batch {
  return {
    async write(items, work) {
      const results = []
      for (const item of items) results.push(await work(tx, item))
      return results
    },
    pause: async () => {},
  }
}

/** Keeps nobody waiting for long. After an error, the steps before it stay written. */
export function inSteps<T>(store: Store, run: (batch: Batch) => Promise<T>): Promise<T> {
  let restAt = performance.now() + STEP_MS
  const rest = async (): Promise<void> => {
    if (performance.now() < restAt) return
    await sleep(GAP_MS)
    restAt = performance.now() + STEP_MS
  }
  const write: Batch['write'] = async <Item, Result>(
    items: readonly Item[],
    work: (tx: Transaction, item: Item) => Promise<Result>,
  ) => {
    const results: Result[] = []
    while (results.length < items.length) {
      await rest()
      const step = await store.write(async (tx) => {
        const done: Result[] = []
        do done.push(await work(tx, items[results.length + done.length] as Item))
        while (results.length + done.length < items.length && performance.now() < restAt)
        return done
      })
      for (const result of step) results.push(result)
    }
    return results
  }
  return run({ write, pause: rest })
}
