import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '../store/store.js'
import type { Transaction } from '../store/transaction.js'

// Long work is done in short transactions with gaps between them, so that no other writer waits for long.

/** A short transaction. Once it has the lock, `deadline` tells it when to stop. It returns whether another must follow. */
type Step = (deadline: () => number) => Promise<boolean>

/** How long a step holds the lock, but for its last event and its commit. */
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
  return {
    async write(items, work) {
      const results = []
      for (const item of items) results.push(await work(tx, item))
      return results
    },
    pause: async () => {},
  }
}

/** In many short transactions. After an error, the steps before it stay written. */
export function inSteps<T>(store: Store, run: (batch: Batch) => Promise<T>): Promise<T> {
  let pauseAt = performance.now() + STEP_MS
  const pauseIfDue = async (): Promise<void> => {
    if (performance.now() < pauseAt) return
    await sleep(GAP_MS)
    pauseAt = performance.now() + STEP_MS
  }
  const write: Batch['write'] = async <Item, Result>(
    items: readonly Item[],
    work: (tx: Transaction, item: Item) => Promise<Result>,
  ) => {
    const results: Result[] = []
    while (results.length < items.length) {
      await pauseIfDue()
      const step = await store.write(async (tx) => {
        const done: Result[] = []
        do done.push(await work(tx, items[results.length + done.length] as Item))
        while (results.length + done.length < items.length && performance.now() < pauseAt)
        return done
      })
      for (const result of step) results.push(result)
    }
    return results
  }
  return run({ write, pause: pauseIfDue })
}

/** Repeats a short transaction for as long as it returns true, with gaps for other writers. */
export async function repeatUntilDone(step: Step): Promise<void> {
  for await (const gapMs of stepsWithGaps(step)) await pause(gapMs)
}

/** Repeats a step for as long as it returns true. After each, yields how long to leave the lock alone. */
export async function* stepsWithGaps(step: Step): AsyncGenerator<number> {
  for (let isLeft = true; isLeft; ) {
    const askedAt = performance.now()
    let lockedAt = askedAt
    isLeft = await step(() => {
      lockedAt = performance.now()
      return lockedAt + STEP_MS
    })
    // After a wait for the lock, others want it too: perhaps another worker, which would fill a short gap.
    const gapMs = isLeft ? GAP_MS : Math.min(performance.now() - lockedAt, GAP_MS)
    yield Math.min(gapMs + 2 * (lockedAt - askedAt), MAX_GAP_MS)
  }
}

export function pause(ms: number): Promise<void> {
  return ms < 2 ? setImmediate() : sleep(ms)
}
