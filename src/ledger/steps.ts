import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '../store/store.js'
import type { Transaction } from '../store/transaction.js'

// Long work is done in short transactions with gaps between them, so that no other writer waits for long.
// A `Batch` is for a list that a caller awaits. `stepsWithGaps` is for maintenance, which gives way to other writers.

/** A short transaction. Once it has the lock, `deadline` tells it when to stop. It returns whether another must follow. */
export type WriteStep = (deadline: () => number) => Promise<boolean>

/** How long a step holds the lock, not counting its last event and its commit. */
const STEP_MS = 40
/** Long enough to answer a request. A writer that waits for SQLite's lock tries again within 13 ms. */
const GAP_MS = 15
/** With longer gaps, busy writers could add events faster than they are folded. */
const MAX_GAP_MS = 60

/** Work on many items, written either in one transaction or in many short ones. */
export interface Batch {
  /** Runs `work` for each item in order, within a transaction. As in `Store.write`, it may be undone and run again. */
  write<Item, Result>(items: readonly Item[], work: (tx: Transaction, item: Item) => Promise<Result>): Promise<Result[]>
  /** Leaves a gap if one is due. For long work between writes. */
  pause(): Promise<void>
}

/** All or nothing. */
export function inOneTransaction<T>(store: Store, run: (batch: Batch) => Promise<T>): Promise<T> {
  return store.write((tx) => run(inTransaction(tx)))
}

/** Part of a transaction that has begun. */
export function inTransaction(tx: Transaction): Batch {
  return { write: writerUntil(tx, Infinity), pause: async () => {} }
}

/** In many short transactions. After an error, the steps before it stay written. */
export function inSteps<T>(store: Store, run: (batch: Batch) => Promise<T>): Promise<T> {
  const pinned = store.pinned()
  // All the writes of a batch share this deadline, so that a run of small ones leaves gaps too.
  let pauseAt = performance.now() + STEP_MS
  const batch: Batch = {
    async write<Item, Result>(items: readonly Item[], work: (tx: Transaction, item: Item) => Promise<Result>) {
      let results: Result[] = []
      while (results.length < items.length) {
        await batch.pause()
        const rest = items.slice(results.length)
        results = results.concat(await pinned.write((tx) => writerUntil(tx, pauseAt)(rest, work)))
      }
      return results
    },
    async pause() {
      if (performance.now() < pauseAt) return
      await sleep(GAP_MS)
      pauseAt = performance.now() + STEP_MS
    },
  }
  return run(batch)
}

/** Works on items within one transaction, and stops after the first that ends past `stopAt`. */
function writerUntil(tx: Transaction, stopAt: number): Batch['write'] {
  return async (items, work) => {
    const results = []
    for (const item of items) {
      results.push(await work(tx, item))
      if (performance.now() >= stopAt) break
    }
    return results
  }
}

/** Repeats a short transaction for as long as it returns true, with gaps for other writers. */
export async function repeatUntilDone(step: WriteStep): Promise<void> {
  for await (const gapMs of stepsWithGaps(step)) await pause(gapMs)
}

/** Repeats a step for as long as it returns true. After each, yields how long to leave the lock alone. */
export async function* stepsWithGaps(step: WriteStep): AsyncGenerator<number> {
  for (let isLeft = true; isLeft; ) {
    const askedAt = performance.now()
    let lockedAt = askedAt
    isLeft = await step(() => {
      lockedAt = performance.now()
      return lockedAt + STEP_MS
    })
    // A wait for the lock shows contention. The gap grows with it, since another worker could fill a short one.
    const gapMs = isLeft ? GAP_MS : Math.min(performance.now() - lockedAt, GAP_MS)
    yield Math.min(gapMs + 2 * (lockedAt - askedAt), MAX_GAP_MS)
  }
}

export function pause(ms: number): Promise<void> {
  return ms < 2 ? setImmediate() : sleep(ms)
}
