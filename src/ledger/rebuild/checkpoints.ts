import { randomUUID } from 'node:crypto'
import { setImmediate as yieldToOthers } from 'node:timers/promises'
import type { MaskEvent, SeqRange } from '../../events/control-events.js'
import { InputError, NotFoundError } from '../../events/errors.js'
import { acceptName, acceptTime } from '../../events/intake.js'
import { Store } from '../../store/store.js'
import type { ScopeStore, Transaction } from '../../store/transaction.js'
import { requireRole, writeAs } from '../authority.js'
import { type MemoryContext, searchableScopes } from '../context.js'
import { type Differences, differences, type Learned } from './differences.js'
import { loadMarkers, MASK_KEY, type Marker, rollbacksInForce } from './mask.js'
import { isStale } from './request.js'
import { buildNextGeneration, finishRebuilds } from './worker.js'

export interface Checkpoint {
  /** Unique. A name can be reused, and then refers to the latest checkpoint that has it. */
  id: string
  name: string
  at: string
  /** How many events have arrived since. */
  eventsSince: number
  /** The scopes in view that it covers. Absent if it is of the whole store, and so covers later scopes too. */
  scopes?: string[]
  /** When it was last rolled back to, if that can still be undone. */
  rolledBackAt?: string
}

/** What a rollback, or undoing one, did or would do. */
export interface RollbackResult extends Differences {
  scopes: string[]
  checkpoint: string
  /** False for a preview. */
  applied: boolean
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

/** A rollback, or the undoing of one: the events to append, each with its scope. */
interface Plan {
  checkpoint: string
  events: [scope: string, event: MaskEvent][]
}

const BLANK = /^[\s\p{Cc}\p{Cf}]*$/u

export function checkpointMethods(
  context: MemoryContext,
  loadLearned: (store: Store, scope: string) => Promise<Learned[]>,
): CheckpointMethods {
  const { store, ledger } = context

  async function run(makePlan: (scopes: ScopeStore[]) => Promise<Plan>, preview: boolean): Promise<RollbackResult> {
    requireRole(context, 'owner', 'roll back')
    let plan = await store.read(async (tx) => makePlan(await openScopes(context, tx)))
    const atStart = new Map<string, Learned[]>()
    for (const [scope] of plan.events) atStart.set(scope, await loadLearned(store, scope))
    if (!preview) {
      // Planned again under the lock, since a scope or another rollback may have begun meanwhile.
      plan = await store.write(async (tx) => {
        const locked = await makePlan(await openScopes(context, tx))
        for (const [scope, event] of locked.events) await ledger.appendAndRebuild(await tx.scope(scope), event)
        return locked
      })
    }
    const { checkpoint, events } = plan
    const result: RollbackResult = { scopes: [], checkpoint, applied: !preview, removed: [], restored: [], changed: [] }
    for (const scope of new Set(events.map(([each]) => each))) {
      const before = (preview ? undefined : await rebuildScope(scope)) ?? atStart.get(scope) ?? []
      const own = events.flatMap(([each, event]) => (each === scope ? event : []))
      const after = await (preview ? tryOnCopy(scope, own) : loadLearned(store, scope))
      result.scopes.push(scope)
      const { removed, restored, changed } = differences(scope, before, after)
      result.removed = result.removed.concat(removed)
      result.restored = result.restored.concat(restored)
      result.changed = result.changed.concat(changed)
    }
    return result
  }

  /**
   * Finishes a scope's rebuild. Returns what the old generation knew just before the swap, so that what was learned
   * during the rebuild does not count as restored, or undefined if another process made the swap first.
   */
  async function rebuildScope(scope: string): Promise<Learned[] | undefined> {
    await buildNextGeneration(context, scope)
    const learned = await loadLearned(store, scope)
    const isOld = await store.readScope(scope, isStale)
    await finishRebuilds(context, [scope])
    return isOld ? learned : undefined
  }

  /** What a scope would know after some events. It works on a copy, so that the store is neither locked nor changed. */
  async function tryOnCopy(scope: string, events: MaskEvent[]): Promise<Learned[]> {
    const copy = await Store.temporary()
    try {
      for (let seq = 0; ; await yieldToOthers()) {
        const rows = await store.readScope(scope, (data) => data.rows.page(seq))
        if (rows.length === 0) break
        await copy.write(async (tx) => (await tx.scope(scope)).rows.load(rows))
        seq += rows.length
      }
      for (const event of events) await copy.write(async (tx) => ledger.appendAndRebuild(await tx.scope(scope), event))
      await finishRebuilds({ store: copy, ledger }, [scope])
      return await loadLearned(copy, scope)
    } finally {
      await copy.close()
    }
  }

  return {
    checkpoint: (name) =>
      writeAs(context, 'owner', 'make a checkpoint', async (tx) => {
        const made = { id: newId(), name: acceptName(name, "checkpoint's name"), at: acceptTime(undefined) }
        if (BLANK.test(made.name)) throw new InputError("The checkpoint's name must not be blank.")
        const wholeStore = context.namedScope === undefined && context.allowedScopes === undefined
        const scopes = await openScopes(context, tx)
        if (scopes.length === 0) scopes.push(await tx.scope(context.locate().scope))
        for (const data of scopes)
          await ledger.append(data, { type: 'checkpoint', ...made, wholeStore, source: context.source }, MASK_KEY)
        return { ...made, eventsSince: 0, ...(!wholeStore && { scopes: scopes.map(({ scope }) => scope) }) }
      }),
    checkpoints: () => store.read(async (tx) => listCheckpoints(await openScopes(context, tx))),
    rollback: (name, options) =>
      run((scopes) => planRollback(scopes, acceptName(name, "checkpoint's name")), options?.preview ?? false),
    undoRollback: (options) => run(planUndo, options?.preview ?? false),
  }
}

async function openScopes(context: MemoryContext, tx: Transaction): Promise<ScopeStore[]> {
  const scopes: ScopeStore[] = []
  for (const scope of await searchableScopes(context, tx)) scopes.push(await tx.scope(scope))
  return scopes
}

/** Oldest first. A checkpoint has one event in each scope that existed when it was made. */
async function loadCheckpoints(scopes: ScopeStore[]): Promise<Marker<'checkpoint'>[]> {
  const markers: Marker[] = []
  for (const data of scopes) markers.push(...(await loadMarkers(data)))
  return markers.filter((marker) => marker.type === 'checkpoint').sort((a, b) => a.at.localeCompare(b.at))
}

/**
 * The events that a checkpoint has in each scope that it covers: one range for each ledger that has since been merged
 * into the scope, and its own. One of the whole store covers later scopes too, with no events.
 */
function rangesOf(id: string, checkpoints: Marker<'checkpoint'>[], scopes: ScopeStore[]): [ScopeStore, SeqRange[]][] {
  const markers = checkpoints.filter((marker) => marker.id === id)
  return scopes.flatMap((data) => {
    const own = markers.filter(({ scope }) => scope === data.scope)
    const ranges = own.map(({ after = 0, seq }) => ({ after, until: seq }))
    return ranges.length > 0 || markers[0]?.wholeStore ? [[data, ranges]] : []
  })
}

async function listCheckpoints(scopes: ScopeStore[]): Promise<Checkpoint[]> {
  const markers = await loadCheckpoints(scopes)
  const listed: Checkpoint[] = []
  const rollbacks = await loadUndoable(scopes)
  for (const { id, name, at, wholeStore } of new Map(markers.map((marker) => [marker.id, marker])).values()) {
    const covered = rangesOf(id, markers, scopes)
    let eventsSince = 0
    for (const [data, ranges] of covered)
      eventsSince += ranges.reduce((left, { after, until }) => left - (until - after), await data.events.lastSeq())
    const rollback = rollbacks.findLast((each) => each.checkpoint === name && leadsTo(each, covered))
    listed.push({
      id,
      name,
      at,
      eventsSince,
      ...(!wholeStore && { scopes: covered.map(([{ scope }]) => scope) }),
      ...(rollback && { rolledBackAt: rollback.at }),
    })
  }
  return listed
}

/** A rollback has only its checkpoint's name, which several may share. Where it leads tells them apart. */
function leadsTo({ scope, to }: Marker<'rollback'>, covered: [ScopeStore, SeqRange[]][]): boolean {
  return covered.some(([data, ranges]) => data.scope === scope && ownEnd(ranges) === to)
}

/** Where a checkpoint is among a scope's own events, which come before any that were merged into it. */
function ownEnd(ranges: SeqRange[]): number {
  return ranges.find(({ after }) => after === 0)?.until ?? 0
}

/** The rollbacks that can be undone, oldest first. Each has one event in each scope that it covers. */
async function loadUndoable(scopes: ScopeStore[]): Promise<Marker<'rollback'>[]> {
  const inForce: Marker<'rollback'>[] = []
  for (const data of scopes) inForce.push(...rollbacksInForce(await loadMarkers(data)).reverse())
  return inForce.sort((a, b) => a.at.localeCompare(b.at))
}

async function planRollback(scopes: ScopeStore[], wanted: string): Promise<Plan> {
  const markers = await loadCheckpoints(scopes)
  const found = markers.findLast(({ name, id }) => name === wanted || id === wanted)
  if (!found) throw new NotFoundError(`There is no checkpoint "${wanted}".`)
  const rollback = { type: 'rollback', id: newId(), checkpoint: found.name } as const
  const events: Plan['events'] = rangesOf(found.id, markers, scopes).map(([{ scope }, ranges]) => {
    const keeps = ranges.filter(({ after }) => after > 0)
    return [scope, { ...rollback, to: ownEnd(ranges), ...(keeps.length > 0 && { keeps }) }]
  })
  return { checkpoint: found.name, events }
}

async function planUndo(scopes: ScopeStore[]): Promise<Plan> {
  const inForce = await loadUndoable(scopes)
  const latest = inForce.at(-1)
  if (!latest) throw new InputError('There is no rollback to undo.')
  const parts = inForce.filter(({ id }) => id === latest.id)
  const events: Plan['events'] = parts.map(({ scope, seq }) => [scope, { type: 'undo-rollback', rollback: seq }])
  return { checkpoint: latest.checkpoint, events }
}

function newId(): string {
  return `c${randomUUID().slice(0, 8)}`
}
