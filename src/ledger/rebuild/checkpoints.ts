import { randomUUID } from 'node:crypto'
import { setImmediate as pause } from 'node:timers/promises'
import type { MaskEvent } from '../../events/control-events.js'
import { InputError, NotFoundError } from '../../events/errors.js'
import type { LedgerEvent } from '../../events/events.js'
import { acceptName, acceptTime } from '../../events/intake.js'
import { Store } from '../../store/store.js'
import type { ScopeStore, Transaction } from '../../store/transaction.js'
import { requireRole, writeAs } from '../authority.js'
import { type MemoryContext, searchableScopes } from '../context.js'
import { loadMarkers, MASK_KEY, rollbacksInForce } from './mask.js'
import { isStale } from './request.js'
import { buildNextGeneration, finishRebuilds, type RebuildContext } from './worker.js'

export interface Checkpoint {
  /** Names may be used again, and then mean the latest. The id always means this one. */
  id: string
  name: string
  at: string
  /** How many events have arrived since. */
  eventsSince: number
}

/** Something that a learner knows, in short. */
export interface LearnedSummary {
  id: string
  kind: string
  text: string
}

/** What a rollback, or undoing one, did or would do. */
export interface RollbackResult {
  scopes: string[]
  checkpoint: string
  /** False for a preview. */
  applied: boolean
  removed: LearnedSummary[]
  /** What had been retired, replaced or rolled back since. */
  restored: LearnedSummary[]
}

export interface RollbackOptions {
  /** Only tell what would change. */
  preview?: boolean
}

export interface CheckpointMethods {
  /** Names the present state of the memory's scope if it was given one, else of the whole store. */
  checkpoint(name: string): Promise<Checkpoint>
  checkpoints(): Promise<Checkpoint[]>
  /** Returns to a checkpoint. What was forgotten stays forgotten, and lost trust stays lost. */
  rollback(name: string, options?: RollbackOptions): Promise<RollbackResult>
  /** Brings back what the latest rollback removed, beside what has been learned since. */
  undoRollback(options?: RollbackOptions): Promise<RollbackResult>
}

/** One scope's part in a rollback, or in undoing one. */
type MaskChange = { data: ScopeStore; event: MaskEvent }

/** A marker, with the scope that it stands in. */
type ScopedMarker<Type extends MaskEvent['type']> = {
  data: ScopeStore
  marker: LedgerEvent<MaskEvent> & { type: Type }
}

type PlanRollback = (scopes: ScopeStore[]) => Promise<[checkpoint: string, MaskChange[]]>

export function checkpointMethods(
  context: MemoryContext,
  contentsOf: (store: Store, scope: string) => Promise<LearnedSummary[]>,
): CheckpointMethods {
  async function change(preview: boolean, plan: PlanRollback): Promise<RollbackResult> {
    requireRole(context, 'owner', 'roll back')
    const planned = async (tx: Transaction): ReturnType<PlanRollback> => plan(await openScopes(context, tx))
    let [checkpoint, steps] = await context.store.read(planned)
    const atStart = new Map<string, LearnedSummary[]>()
    for (const { data } of steps) atStart.set(data.scope, await contentsOf(context.store, data.scope))
    if (!preview) {
      // Planned again under the lock, since a scope or another rollback may have begun meanwhile.
      ;[checkpoint, steps] = await context.store.write(async (tx) => {
        const locked = await planned(tx)
        for (const { data, event } of locked[1]) await context.ledger.appendAndRebuild(data, event)
        return locked
      })
    }
    const result: RollbackResult = { scopes: [], checkpoint, applied: !preview, removed: [], restored: [] }
    for (const { data, event } of steps) {
      const { scope } = data
      const look = (store: Store): Promise<LearnedSummary[]> => contentsOf(store, scope)
      const before = (preview ? undefined : await justBeforeSwap(scope)) ?? atStart.get(scope) ?? []
      const after = await (preview ? withMaskedCopy(context, scope, event, look) : look(context.store))
      result.scopes.push(scope)
      result.removed = result.removed.concat(without(before, after))
      result.restored = result.restored.concat(without(after, before))
    }
    return result
  }

  /**
   * Carries out a scope's rebuild, and returns what the old generation knew at its end, so that what was learned
   * meanwhile does not count as restored. Nothing if another process made the swap first.
   */
  async function justBeforeSwap(scope: string): Promise<LearnedSummary[] | undefined> {
    await buildNextGeneration(context, scope)
    const known = await contentsOf(context.store, scope)
    const isOld = await context.store.read(async (tx) => isStale(await tx.scope(scope)))
    await finishRebuilds(context, [scope])
    return isOld ? known : undefined
  }

  return {
    checkpoint: (name) =>
      writeAs(context, 'owner', 'make a checkpoint', async (tx) => {
        const made = { id: newId(), name: acceptName(name, "checkpoint's name"), at: acceptTime(undefined) }
        const event = {
          type: 'checkpoint',
          ...made,
          wholeStore: context.namedScope === undefined && context.allowedScopes === undefined,
          source: context.source,
        } as const
        const scopes = await openScopes(context, tx)
        for (const data of scopes.length > 0 ? scopes : [await tx.scope(context.locate().scope)])
          await context.ledger.append(data, event, MASK_KEY)
        return { ...made, eventsSince: 0 }
      }),
    checkpoints: () => context.store.read(async (tx) => listCheckpoints(await openScopes(context, tx))),
    rollback: (name, options) =>
      change(options?.preview ?? false, (scopes) => planRollback(scopes, acceptName(name, "checkpoint's name"))),
    undoRollback: (options) => change(options?.preview ?? false, planUndo),
  }
}

async function openScopes(context: MemoryContext, tx: Transaction): Promise<ScopeStore[]> {
  const scopes: ScopeStore[] = []
  for (const scope of await searchableScopes(context, tx)) scopes.push(await tx.scope(scope))
  return scopes
}

/** Oldest first. */
async function loadCheckpoints(scopes: ScopeStore[]): Promise<ScopedMarker<'checkpoint'>[]> {
  const found: ScopedMarker<'checkpoint'>[] = []
  for (const data of scopes) {
    for (const marker of await loadMarkers(data)) if (marker.type === 'checkpoint') found.push({ data, marker })
  }
  return found.sort((a, b) => a.marker.at.localeCompare(b.marker.at))
}

/** Each scope that a checkpoint covers, and how far its ledger had come. One that began later had not begun. */
function coveredScopes(
  id: string,
  checkpoints: ScopedMarker<'checkpoint'>[],
  scopes: ScopeStore[],
): { data: ScopeStore; seq: number }[] {
  const marks = checkpoints.filter(({ marker }) => marker.id === id)
  return scopes.flatMap((data) => {
    const seq = marks.find((mark) => mark.data === data)?.marker.seq ?? (marks[0]?.marker.wholeStore ? 0 : undefined)
    return seq === undefined ? [] : [{ data, seq }]
  })
}

async function listCheckpoints(scopes: ScopeStore[]): Promise<Checkpoint[]> {
  const checkpoints = await loadCheckpoints(scopes)
  const listed: Checkpoint[] = []
  for (const { id, name, at } of new Map(checkpoints.map(({ marker }) => [marker.id, marker])).values()) {
    let eventsSince = 0
    for (const { data, seq } of coveredScopes(id, checkpoints, scopes))
      eventsSince += (await data.events.lastSeq()) - seq
    listed.push({ id, name, at, eventsSince })
  }
  return listed
}

async function planRollback(scopes: ScopeStore[], wanted: string): Promise<[string, MaskChange[]]> {
  const checkpoints = await loadCheckpoints(scopes)
  const found = checkpoints.findLast(({ marker }) => marker.name === wanted || marker.id === wanted)?.marker
  if (!found) throw new NotFoundError(`There is no checkpoint "${wanted}".`)
  const rollback = { type: 'rollback', id: newId(), checkpoint: found.name } as const
  return [
    found.name,
    coveredScopes(found.id, checkpoints, scopes).map(({ data, seq }) => ({ data, event: { ...rollback, to: seq } })),
  ]
}

async function planUndo(scopes: ScopeStore[]): Promise<[string, MaskChange[]]> {
  const newest: ScopedMarker<'rollback'>[] = []
  for (const data of scopes) {
    const [marker] = rollbacksInForce(await loadMarkers(data))
    if (marker) newest.push({ data, marker })
  }
  const latest = newest.toSorted((a, b) => a.marker.at.localeCompare(b.marker.at)).at(-1)?.marker
  if (!latest) throw new InputError('There is no rollback to undo.')
  const parts = newest.filter(({ marker }) => marker.id === latest.id)
  return [
    latest.checkpoint,
    parts.map(({ data, marker }) => ({ data, event: { type: 'undo-rollback', rollback: marker.seq } })),
  ]
}

function newId(): string {
  return `c${randomUUID().slice(0, 8)}`
}

function without(items: LearnedSummary[], others: LearnedSummary[]): LearnedSummary[] {
  const keyOf = ({ id, kind, text }: LearnedSummary): string => `${id} ${kind} ${text}`
  const keys = new Set(others.map(keyOf))
  return items.filter((item) => !keys.has(keyOf(item)))
}

/** Tries a mask on a private copy of a scope's ledger, so that the store itself is neither locked nor changed. */
export async function withMaskedCopy<T>(
  { store, ledger }: RebuildContext,
  scope: string,
  event: MaskEvent,
  look: (copy: Store) => Promise<T>,
): Promise<T> {
  const copy = await Store.temporary()
  try {
    for (let seq = 0; ; await pause()) {
      const rows = await store.read(async (tx) => (await tx.scope(scope)).rows.page(seq))
      if (rows.length === 0) break
      await copy.write(async (tx) => (await tx.scope(scope)).rows.load(rows))
      seq += rows.length
    }
    await copy.write(async (tx) => ledger.appendAndRebuild(await tx.scope(scope), event))
    await finishRebuilds({ store: copy, ledger }, [scope])
    return await look(copy)
  } finally {
    await copy.close()
  }
}
