import type { LedgerEvent, NewEvent } from '../../events/events.js'
import { DERIVED_VERSION, type GenerationState, type PendingWork } from '../../store/generations.js'
import type { Conceal, ScopeStore } from '../../store/transaction.js'

// A rebuild is asked for in one transaction. `worker.ts` then carries it out in many short ones.

/** The generation that is being built, and how far it has got. */
export type NextGeneration = NonNullable<PendingWork['next']>

/** Erases one kind of thing from a ledger. */
export interface Eraser<Target = unknown> {
  /** Stored with each pending erasure. */
  name: string
  /**
   * Is called for every event of the scope once, in order, and erases with `data.events.rewrite`.
   * That includes the events after `until`, which arrived while the old generation was still answering.
   */
  erase(event: LedgerEvent, context: ErasureContext<Target>): Promise<void>
  /** Until the swap, reads see the body of every event and derived row of the scope as this returns it. */
  conceal?(body: unknown, target: Target): unknown
}

export interface ErasureContext<Target> {
  /** The live generation. */
  data: ScopeStore
  /** Adds an event to the scope's ledger. */
  append(event: NewEvent): Promise<unknown>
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

/** Starts a new generation, discarding any that is half built. Numbers only rise, so a reader can detect a swap. */
export function startOver(state: GenerationState): PendingWork & { next: NextGeneration } {
  state.pending ??= { erasures: [], obsolete: [], scrub: false }
  const { next, obsolete } = state.pending
  if (next) obsolete.push(next.generation)
  const generation = (next?.generation ?? state.live) + 1
  return Object.assign(state.pending, { next: { generation, version: DERIVED_VERSION, seq: 0 } })
}
