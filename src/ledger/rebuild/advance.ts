import { CONTROL_SCOPE } from '../../events/control-events.js'
import type { LedgerEvent } from '../../events/events.js'
import { latestPlausibleTime } from '../../events/intake.js'
import {
  DERIVED_VERSION,
  type GenerationState,
  type PendingErasure,
  type PendingWork,
} from '../../store/generations.js'
import { RETENTION_PROGRESS } from '../../store/kept-collections.js'
import { eventOf } from '../../store/tables/ledger-rows.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { Ledger } from '../ledger.js'
import { loadMask } from './mask.js'
import { type NextGeneration, startOver } from './request.js'

// The steps of a rebuild: erase what is to be erased, fold the ledger into a new generation, make that the live one,
// delete the old one, and ask for a scrub.

/** No store is older. A clock that shows an earlier time has been reset, and all events would seem to lie ahead. */
const FIRST_RELEASE_YEAR = '2026'

/**
 * Works on a scope, within a transaction, until `stopAt` by `performance.now()`. Returns whether work is left. With
 * `beforeSwap`, the work ends once the new generation has seen every event.
 */
export async function advanceRebuild(
  ledger: Ledger,
  data: ScopeStore,
  stopAt: number,
  beforeSwap: boolean,
): Promise<boolean> {
  const state = await data.state()
  if (state.version < DERIVED_VERSION && !state.pending) startOver(state)
  const { pending } = state
  if (!pending) return false
  // The gate reads the control scope without looking up its generation. It is small enough to rebuild in place.
  if (data.scope === CONTROL_SCOPE) return ledger.rebuildInPlace(data).then(() => false)
  if (pending.deletesScope) return advanceDeletion(data, pending, stopAt)
  const work = beforeSwap ? building(ledger, data, pending) : rebuilding(ledger, data, state, pending)
  let isOutOfTime = false
  for await (const _ of work) {
    isOutOfTime = performance.now() >= stopAt
    if (isOutOfTime) break
  }
  await data.saveState(state)
  return isOutOfTime || (!beforeSwap && state.version < DERIVED_VERSION)
}

/** Deletes a scope, including events that arrive meanwhile. It stores no progress, since the remaining rows show it. */
async function advanceDeletion(data: ScopeStore, { obsolete }: PendingWork, stopAt: number): Promise<boolean> {
  // One batch a step: it is quick to delete, but touches pages all over the indexes, which the commit must write.
  if (await data.events.deleteOldest()) return true
  for (const generation of obsolete)
    for await (const _batch of data.inGeneration(generation).deleteDerived())
      if (performance.now() >= stopAt) return true
  await data.deleteScope()
  await data.tx.requestScrub()
  return false
}

/** Yields wherever the transaction may end. By then `state` says how far it has got. */
async function* rebuilding(
  ledger: Ledger,
  live: ScopeStore,
  state: GenerationState,
  pending: PendingWork,
): AsyncGenerator<void> {
  yield* building(ledger, live, pending)
  if (pending.next) {
    // The scope is locked and the new generation has seen its last event, so none is missed.
    Object.assign(state, { live: pending.next.generation, version: pending.next.version })
    Object.assign(pending, { next: undefined, erasures: [], obsolete: [live.generation] })
    await live.flush()
    yield* deleting(live, pending)
  }
  if (pending.scrub) await live.tx.requestScrub()
  state.pending = undefined
}

async function* building(ledger: Ledger, live: ScopeStore, pending: PendingWork): AsyncGenerator<void> {
  yield* deleting(live, pending)
  if (!pending.next) return
  for (const erasure of pending.erasures) yield* erasing(ledger, live, erasure)
  if (pending.next.seq === 0) yield* redating(live)
  yield* folding(ledger, live, pending.next)
}

async function* erasing(ledger: Ledger, data: ScopeStore, erasure: PendingErasure): AsyncGenerator<void> {
  const eraser = ledger.erasers.find(({ name }) => name === erasure.eraser)
  if (!eraser) throw new Error(`A newer Hardwon began to erase a ${erasure.eraser}, so upgrade Hardwon to finish that.`)
  const { target, until } = erasure
  for await (const event of eventsAfter(data, erasure.seq)) {
    await eraser.erase(event, { data, append: (added) => ledger.append(data, added), target, until })
    erasure.seq = event.seq
    yield
  }
}

async function* folding(ledger: Ledger, live: ScopeStore, next: NextGeneration): AsyncGenerator<void> {
  const data = live.successor(next.generation)
  // During a rolling upgrade, processes of two versions may take turns.
  next.version = Math.min(next.version, DERIVED_VERSION)
  const mask = await loadMask(data)
  try {
    for await (const event of eventsAfter(data, next.seq)) {
      const seen = mask(event)
      if (seen) await ledger.fold(data, seen)
      next.seq = event.seq
      yield
    }
  } finally {
    await data.flush()
  }
}

async function* deleting(data: ScopeStore, { obsolete }: PendingWork): AsyncGenerator<void> {
  for (const generation of [...obsolete]) {
    yield* data.inGeneration(generation).deleteDerived()
    obsolete.shift()
  }
}

/** Parses lazily, since a step often ends in the middle of a page. */
async function* eventsAfter({ rows }: ScopeStore, seq: number): AsyncGenerator<LedgerEvent> {
  for (let page = await rows.page(seq); page.length > 0; page = await rows.page(page.at(-1)?.seq ?? seq))
    for (const row of page) yield eventOf(row)
}

/**
 * The `seq`s of the last events that are dated in the future, last first. Version 0.1 stored such times, and a clock
 * can be wrong for a while. A fold reads no clock and cannot tell, so they are corrected before a rebuild.
 */
export async function futureEvents({ rows }: ScopeStore): Promise<number[]> {
  const latest = latestPlausibleTime()
  return latest < FIRST_RELEASE_YEAR ? [] : rows.datedAfter(latest)
}

/** Gives each such event the time of the one that arrived next, so that later outcomes sort after it. Yields after each. */
async function* redating(data: ScopeStore): AsyncGenerator<void> {
  for (let seqs = await futureEvents(data); seqs.length > 0; seqs = await futureEvents(data)) {
    for (const seq of seqs) {
      await data.rows.setTime(seq, (await data.events.get(seq + 1))?.at ?? new Date().toISOString())
      // Retention skipped the event while it was dated in the future, so it must visit it again.
      const progress = await data.documents.edit(RETENTION_PROGRESS)
      progress.pruned = Math.min(progress.pruned, seq - 1)
      yield
    }
  }
}
