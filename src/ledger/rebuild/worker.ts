import { setTimeout as sleep } from 'node:timers/promises'
import { CONTROL_SCOPE } from '../../events/control-events.js'
import { ERASURE_COUNT } from '../../store/kept-collections.js'
import type { ScopeStore, Transaction } from '../../store/transaction.js'
import type { MemoryContext } from '../context.js'
import { pause, repeatUntilDone, stepsWithGaps, type WriteStep } from '../steps.js'
import { advanceRebuild } from './advance.js'
import { type Erasure, requestRebuild } from './request.js'

// Runs rebuilds and scrubs in short transactions, with gaps for other writers. Progress is in the store, so any
// number of processes may work at once, and any may stop at any point.

type RebuildContext = Pick<MemoryContext, 'store' | 'ledger'>

const RETRY_MS = 30_000

/** Resolves once nothing is pending in these scopes, and the store has been scrubbed if that is due. */
export async function finishRebuilds(context: RebuildContext, scopes: Iterable<string>): Promise<void> {
  for await (const gapMs of steps(context, scopes)) await pause(gapMs)
}

/** Fills a scope's new generation, and leaves the swap to `finishRebuilds`. */
export function buildNextGeneration(context: RebuildContext, scope: string): Promise<void> {
  return repeatUntilDone(rebuildStep(context, scope, true))
}

/** As `finishRebuilds`, for the scopes that have an erasure pending. */
export async function finishErasures(context: RebuildContext): Promise<void> {
  const scopes = await context.store.read(async (tx) => {
    const erasing: string[] = []
    for (const scope of await tx.unfinishedScopes()) {
      const { pending } = await (await tx.scope(scope)).state()
      if (pending?.deletesScope || pending?.erasures.length) erasing.push(scope)
    }
    return erasing
  })
  if (scopes.length > 0) await finishRebuilds(context, scopes)
}

/** Works on whatever is pending, and starts no step after `budgetMs`. Returns whether all is done. */
export async function continueRebuilds(context: RebuildContext, budgetMs: number): Promise<boolean> {
  const stopAt = performance.now() + budgetMs
  for await (const gapMs of steps(context)) {
    if (performance.now() + gapMs >= stopAt) return false
    await pause(gapMs)
  }
  return true
}

/** Finishes whatever is pending in the background, and waits at most `waitMs` for that. */
export async function resumeRebuilds(context: RebuildContext, waitMs: number): Promise<void> {
  const done = new AbortController()
  void workInBackground(context).then(() => done.abort())
  await sleep(waitMs, undefined, { signal: done.signal }).catch(() => {})
}

/** Runs until the work is done or the store is closed, without keeping the process alive. */
async function workInBackground(context: RebuildContext): Promise<void> {
  while (!context.store.isClosed) {
    try {
      for await (const gapMs of steps(context)) await sleep(gapMs, undefined, { ref: false })
      return
    } catch {
      // The old generation still answers. `tidy` and `rebuild` would hit the same error, and they report it.
      await sleep(RETRY_MS, undefined, { ref: false })
    }
  }
}

/**
 * Erases something from some scopes, and resolves once the store is scrubbed. `begin` runs for all of them in one
 * transaction, so it must be quick. It hides the thing in the live generation, and returns what to erase, if anything.
 */
export async function erase(
  context: RebuildContext,
  scopes: readonly string[],
  begin: (data: ScopeStore) => Promise<Erasure | undefined>,
): Promise<{ events: number }> {
  const erasedSoFar = async (tx: Transaction): Promise<number> => {
    let count = 0
    for (const scope of scopes) count += (await (await tx.scope(scope)).documents.get(ERASURE_COUNT)).count
    return count
  }
  const before = await context.store.write(async (tx) => {
    const count = await erasedSoFar(tx)
    for (const scope of scopes) {
      const data = await tx.scope(scope)
      const erasure = await begin(data)
      if (erasure) await requestRebuild(data, erasure)
    }
    return count
  })
  await finishRebuilds(context, scopes)
  return { events: (await context.store.read(erasedSoFar)) - before }
}

/** Derives scopes afresh, and the store's trust with them. */
export async function rebuild(context: RebuildContext, scopes: string[]): Promise<{ scopes: number; events: number }> {
  let events = 0
  for (const scope of [CONTROL_SCOPE, ...scopes]) {
    events += await context.store.writeScope(scope, async (data) => {
      const last = await data.events.lastSeq()
      // A rebuild that is under way serves as well.
      if (last > 0 && !(await data.state()).pending?.next) await requestRebuild(data)
      return last
    })
    await finishRebuilds(context, [scope])
  }
  return { scopes: scopes.length, events }
}

/** Works on some scopes, by default all that have work pending. After each step, yields the gap to leave. */
async function* steps(context: RebuildContext, scopes?: Iterable<string>): AsyncGenerator<number> {
  for (const scope of scopes ?? (await context.store.read((tx) => tx.unfinishedScopes())))
    yield* stepsWithGaps(rebuildStep(context, scope))
  const scrub = await context.store.pendingScrub()
  if (scrub) yield* stepsWithGaps(scrub)
}

function rebuildStep({ store, ledger }: RebuildContext, scope: string, beforeSwap = false): WriteStep {
  return (deadline) => store.write(async (tx) => advanceRebuild(ledger, await tx.scope(scope), deadline(), beforeSwap))
}
