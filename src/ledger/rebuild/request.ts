import { CONTROL_SCOPE } from '../../events/control-events.js'
import type { LedgerEvent } from '../../events/events.js'
import {
  DERIVED_VERSION,
  type GenerationState,
  type PendingErasure,
  type PendingWork,
} from '../../store/generations.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { TableCache } from '../../store/sqlite/cache.js'
import { eventOf } from '../../store/tables/ledger-rows.js'
import type { Conceal } from '../../store/transaction.js'
import type { Ledger } from '../ledger.js'
import { redating } from './advance.js'
import { loadMask } from './mask.js'

// A rebuild is asked for in one transaction and carried out in many short ones: erase what is to be erased, fold the
// ledger into a new generation, make that the live one, delete the old one, and ask for a scrub.

type NextGeneration = NonNullable<PendingWork['next']>

/**
 * What a memory's last step of folding knew of the generation that it built. It spares the next step nearly all its
 * reads, unless that one was undone or another process has taken a step since.
 */
const LAST_STEPS = new WeakMap<Ledger, { step: number; cache: TableCache }>()

/** Erases one kind of thing from a ledger. */
export interface Eraser<Target = unknown> {
  /** Stored with each pending erasure. */
  name: string
  /**
   * Is shown every event of the scope once, in order, and rewrites what it must with `data.events.rewrite`.
   * That includes the events after `until`, which arrived while the old generation was still answering.
   */
  erase(event: LedgerEvent, context: ErasureContext<Target>): Promise<void>
  /** Until the swap, reads see the body of every event and derived row of the scope as this returns it. */
  conceal?(body: unknown, target: Target): unknown
}

export interface ErasureContext<Target> {
  /** The live generation. */
  data: ScopeStore
  ledger: Ledger
  target: Target
  until: number
}

export interface Erasure<Target = unknown> {
  eraser: Eraser<Target>
  /** JSON data. It stays in the store until the erasure is done, so it holds ids and hashes, never the words. */
  target: Target
}

/** Notes that a scope is to be derived afresh, after an erasure if one is given. `finishRebuilds` carries it out. */
export async function requestRebuild(data: ScopeStore, erasure?: Erasure): Promise<void> {
  const state = await data.state()
  const pending = startOver(state)
  if (erasure) {
    const { eraser, target } = erasure
    pending.erasures.push({ eraser: eraser.name, target, until: await data.events.lastSeq(), seq: 0 })
    pending.scrub = true
  }
  await data.saveState(state)
  data.tx.rebuildsRequested.add(data.scope)
}

/** Notes that a scope is to be deleted whole. From now on an empty generation answers. `finishRebuilds` carries it out. */
export async function requestDeletion(data: ScopeStore): Promise<void> {
  const state = await data.state()
  const { next, ...pending } = startOver(state)
  await data.saveState({
    live: next.generation,
    version: next.version,
    pending: { ...pending, obsolete: [...pending.obsolete, state.live], deletesScope: true },
  })
}

/** Whether the live generation is about to be replaced. */
export async function isStale(data: ScopeStore): Promise<boolean> {
  const { version, pending } = await data.state()
  return version < DERIVED_VERSION || pending?.next !== undefined
}

/** What an eraser has been asked to erase, and the live generation may still show. */
export async function pendingTargets<Target>(data: ScopeStore, { name }: Eraser<Target>): Promise<Target[]> {
  const erasures = (await data.state()).pending?.erasures ?? []
  return erasures.filter(({ eraser }) => eraser === name).map(({ target }) => target as Target)
}

export function createConcealer(erasers: readonly Eraser[]): Conceal {
  return (body, erasures) =>
    erasures.reduce(
      (left, { eraser, target }) => erasers.find(({ name }) => name === eraser)?.conceal?.(left, target) ?? left,
      body,
    )
}

/**
 * Works on a scope, within a transaction, until `stopAt` by `performance.now()`. Returns whether work is left. With
 * `beforeSwap`, the work ends once the new generation has seen every event.
 */
export async function advanceRebuild(
  ledger: Ledger,
  data: ScopeStore,
  stopAt: number,
  beforeSwap = false,
): Promise<boolean> {
  const state = await data.state()
  if (state.version < DERIVED_VERSION && !state.pending) startOver(state)
  const { pending } = state
  if (!pending) return false
  // The gate reads this small scope without looking for its generation.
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

/** Keeps no note of its progress, since what is left shows that. Events that arrive meanwhile go too. */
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

/** Gives up what has been built so far. Numbers only rise, so that a reader can tell that the pointer has moved. */
function startOver(state: GenerationState): PendingWork & { next: NextGeneration } {
  state.pending ??= { erasures: [], obsolete: [], scrub: false }
  const { next, obsolete } = state.pending
  if (next) obsolete.push(next.generation)
  const generation = (next?.generation ?? state.live) + 1
  return Object.assign(state.pending, { next: { generation, version: DERIVED_VERSION, seq: 0 } })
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
    LAST_STEPS.delete(ledger)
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
  for await (const event of eventsAfter(data, erasure.seq)) {
    await eraser.erase(event, { data, ledger, target: erasure.target, until: erasure.until })
    erasure.seq = event.seq
    yield
  }
}

async function* folding(ledger: Ledger, live: ScopeStore, next: NextGeneration): AsyncGenerator<void> {
  const last = LAST_STEPS.get(ledger)
  const cache = last && last.step === next.step ? last.cache : new TableCache(() => next.generation)
  next.step = Math.random()
  LAST_STEPS.set(ledger, { step: next.step, cache })
  const data = live.successor(next.generation, cache)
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

/** Parses only the events that are taken. */
async function* eventsAfter({ rows }: ScopeStore, seq: number): AsyncGenerator<LedgerEvent> {
  for (let page = await rows.page(seq); page.length > 0; page = await rows.page(page.at(-1)?.seq ?? seq))
    for (const row of page) yield eventOf(row)
}
