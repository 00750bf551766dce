import type { MaskEvent } from '../../events/control-events.js'
import type { LedgerEvent } from '../../events/events.js'
import type { ScopeStore } from '../../store/transaction.js'
import { isClaim } from '../trust/gate.js'

/** An event as the learners are to see it: as it is, barred or admitted after the fact, or not at all. */
type Mask = (event: LedgerEvent) => LedgerEvent | undefined

/** A mask event as it is stored. */
export type Marker<Type = MaskEvent['type']> = LedgerEvent<MaskEvent> & { type: Type }

/** Mask events are filed under this key, so that they are found without reading the ledger. */
export const MASK_KEY = 'mask'
/** A rollback must not bring back what was forgotten or has expired. */
const NEVER_MASKED = new Set<string>(['forget', 'forget-example', 'expire'])

export async function loadMarkers(data: ScopeStore): Promise<Marker[]> {
  return (await data.events.withKey(MASK_KEY)) as Marker[]
}

/** The rollbacks that are in force, newest first. One inside the range of a later one is itself rolled back. */
export function rollbacksInForce(markers: Marker[]): Marker<'rollback'>[] {
  const inForce: Marker<'rollback'>[] = []
  const undone = new Set<number>()
  for (const marker of markers.toReversed()) {
    if (inForce.some((later) => covers(later, marker.seq))) continue
    if (marker.type === 'undo-rollback') undone.add(marker.rollback)
    else if (marker.type === 'rollback' && !undone.has(marker.seq)) inForce.push(marker)
  }
  return inForce
}

function covers(rollback: Marker<'rollback'>, seq: number): boolean {
  const isKept = rollback.keeps?.some(({ after, until }) => after < seq && seq <= until)
  return rollback.to < seq && seq < rollback.seq && !isKept
}

export function createMask(markers: Marker[]): Mask {
  const rollbacks = rollbacksInForce(markers)
  const isRolledBack = (seq: number): boolean => rollbacks.some((rollback) => covers(rollback, seq))
  // A source's latest `withdraw` or `admit` applies to all its earlier events. A rollback does not undo a `withdraw`.
  const rulings = markers.filter(
    (marker): marker is Marker<'withdraw' | 'admit'> =>
      marker.type === 'withdraw' || (marker.type === 'admit' && !isRolledBack(marker.seq)),
  )
  return (event) => {
    if (isRolledBack(event.seq) && !NEVER_MASKED.has(event.type)) return undefined
    const ruling = rulings.findLast(
      ({ subject, after = 0, seq }) => subject === event.source && after < event.seq && event.seq < seq,
    )
    if (!ruling || !isClaim(event)) return event
    if (ruling.type === 'withdraw') return { ...event, barred: 'untrusted' }
    return { ...event, barred: event.whileFrozen ? 'frozen' : undefined }
  }
}

export async function loadMask(data: ScopeStore): Promise<Mask> {
  return createMask(await loadMarkers(data))
}
