import { InputError } from '../errors.js'
import { eventId } from '../ledger/event-id.js'
import { acceptName, acceptTime } from '../ledger/intake.js'
import type { ScopeData } from '../store/scope-data.js'
import { asOwner, type Core } from './learner.js'
import { MASK_KEY, markersOf, rollbacksInForce } from './mask.js'

export interface Checkpoint {
  /** Names may be used again, and then mean the latest. The id always means this one. */
  id: string
  name: string
  at: string
  /** How many events the scope has had since. */
  eventsSince: number
}

/** Something that a learner knows, in short. */
export interface Known {
  id: string
  kind: string
  text: string
}

/** What a rollback, or undoing one, did or would do. */
export interface RollbackResult {
  scope: string
  checkpoint: string
  /** False for a preview. */
  applied: boolean
  removed: Known[]
  /** What had been retired, replaced or rolled back since. */
  restored: Known[]
}

export interface RollbackOptions {
  /** Only tell what would change. */
  preview?: boolean
}

export interface CheckpointMethods {
  /** Names the present state of the memory's scope. */
  checkpoint(name: string): Promise<Checkpoint>
  checkpoints(): Promise<Checkpoint[]>
  /** Returns the scope to a checkpoint. What was forgotten stays forgotten, and lost trust stays lost. */
  rollback(name: string, options?: RollbackOptions): Promise<RollbackResult>
  /** Brings back what the latest rollback removed, beside what has been learned since. */
  undoRollback(options?: RollbackOptions): Promise<RollbackResult>
}

/** Carries a preview's result out of its transaction, which is thereby rolled back. */
class Previewed extends Error {
  constructor(readonly result: RollbackResult) {
    super('preview')
  }
}

export function checkpointMethods(core: Core, contentsOf: (data: ScopeData) => Promise<Known[]>): CheckpointMethods {
  const change = (preview: boolean, remask: (data: ScopeData) => Promise<string>): Promise<RollbackResult> =>
    asOwner(core, 'roll back', async (access) => {
      const data = await access.scope(core.locate().scope)
      const before = await contentsOf(data)
      const checkpoint = await remask(data)
      const after = await contentsOf(data)
      const result = {
        scope: data.scope,
        checkpoint,
        applied: !preview,
        removed: without(before, after),
        restored: without(after, before),
      }
      if (preview) throw new Previewed(result)
      return result
    }).catch((error: unknown) => (error instanceof Previewed ? error.result : Promise.reject(error)))

  return {
    checkpoint: (name) =>
      asOwner(core, 'make a checkpoint', async (access) => {
        const body = {
          type: 'checkpoint',
          name: acceptName(name, "checkpoint's name"),
          at: acceptTime(undefined),
          source: core.source,
        } as const
        const event = await core.journal.append(await access.scope(core.locate().scope), body, MASK_KEY)
        return { id: eventId(event), name: body.name, at: event.at, eventsSince: 0 }
      }),
    checkpoints: () =>
      core.store.read(async (access) =>
        (await checkpointsOf(await access.scope(core.locate().scope))).map(({ seq, ...shown }) => shown),
      ),
    rollback: (name, { preview = false } = {}) =>
      change(preview, async (data) => {
        const wanted = acceptName(name, "checkpoint's name")
        const found = (await checkpointsOf(data)).findLast((each) => each.name === wanted || each.id === wanted)
        if (!found) throw new InputError(`The scope ${data.scope} has no checkpoint "${wanted}".`)
        await core.journal.remask(data, { type: 'rollback', to: found.seq })
        return found.name
      }),
    undoRollback: ({ preview = false } = {}) =>
      change(preview, async (data) => {
        const [latest] = rollbacksInForce(await markersOf(data))
        if (!latest) throw new InputError(`The scope ${data.scope} has no rollback to undo.`)
        await core.journal.remask(data, { type: 'undo-rollback', rollback: latest.seq })
        return (await checkpointsOf(data)).find(({ seq }) => seq === latest.to)?.name ?? ''
      }),
  }
}

async function checkpointsOf(data: ScopeData): Promise<(Checkpoint & { seq: number })[]> {
  const last = await data.events.lastSeq()
  return (await markersOf(data)).flatMap((event) =>
    event.type === 'checkpoint'
      ? [{ id: eventId(event), name: event.name, at: event.at, eventsSince: last - event.seq, seq: event.seq }]
      : [],
  )
}

function without(items: Known[], others: Known[]): Known[] {
  const keyOf = ({ id, kind, text }: Known): string => `${id} ${kind} ${text}`
  const keys = new Set(others.map(keyOf))
  return items.filter((item) => !keys.has(keyOf(item)))
}
