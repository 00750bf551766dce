// Appends one scope's ledger to another's. The receiving events keep their numbers, and what they taught keeps its ids.
// The moved ones are folded as late arrivals, without passing the gate again.

import { digest } from '../../events/digest.js'
import type { EventBody, LedgerEvent, NewEvent } from '../../events/events.js'
import { loadAnalysedCall } from '../../learners/failures/analyse.js'
import { isCallFoldResult } from '../../learners/failures/fold.js'
import { ruleId } from '../../learners/failures/rules/rule.js'
import type { FoldResult, Ledger } from '../../ledger/ledger.js'
import { createMask, loadMarkers, MASK_KEY, type Marker } from '../../ledger/rebuild/mask.js'
import { eventOf, PAGE_ROWS } from '../../store/tables/ledger-rows.js'
import type { ScopeStore } from '../../store/transaction.js'
import { findDuplicates } from './duplicates.js'
import { type Renaming, renamed } from './rename.js'

/** A person's ruling on some items or on a rule. */
type Decision = LedgerEvent & { type: (typeof DECISION_TYPES)[number] }

const DECISION_TYPES = ['review', 'mute', 'unmute'] as const

/** Returns how many calls and turns were in both. The caller deletes `from`. */
export async function moveLedger(ledger: Ledger, from: ScopeStore, into: ScopeStore): Promise<number> {
  const add = async (event: NewEvent, key?: string): Promise<unknown> =>
    ledger.fold(into, await into.events.append(event, key))
  const [ourMarkers, theirMarkers] = [await loadMarkers(into), await loadMarkers(from)]
  const ourDecisions = inForce(await loadDecisions(into), ourMarkers)
  const theirDecisions = await loadDecisions(from)

  for (const checkpoint of checkpointsOnlyIn(theirMarkers, ourMarkers)) await add(checkpoint, MASK_KEY)
  const duplicates = await findDuplicates(from, into)
  const renaming: Renaming = {
    into: into.scope,
    from: from.scope,
    offset: await into.events.lastSeq(),
    copies: duplicates.dropped,
    rules: new Map(),
    reviewed: new Set(theirDecisions.flatMap(subjectsOf)),
  }
  const mask = createMask(theirMarkers.map((marker) => moved(marker, renaming) as Marker))

  for (let page = await from.rows.page(0); page.length > 0; page = await from.rows.page(page.at(-1)?.seq ?? 0)) {
    for (const row of page) {
      const theirs = eventOf(row)
      const amends = duplicates.amended.get(row.seq)
      const isDropped = duplicates.dropped.has(row.seq)
      if (amends !== undefined && !isDropped) await into.events.setKey(amends, null)
      // A dropped event leaves a blank, so that every other moves by the same offset.
      const kept = isDropped ? duplicates.standIns.get(row.seq) : renamed(theirs, renaming)
      const event = kept
        ? await into.events.append(unplaced({ ...kept, ...(amends && { amends }) }), isDropped ? null : row.key)
        : await into.events.append({ type: 'erased', at: row.at, source: row.source })
      const seen = mask(event)
      const results = seen ? await ledger.fold(into, seen) : []
      await noteRule(renaming, from, into, theirs, results)
    }
    await into.flush()
  }

  for (const checkpoint of checkpointsOnlyIn(ourMarkers, theirMarkers))
    await add({ ...checkpoint, after: renaming.offset }, MASK_KEY)
  const arrived = inForce(theirDecisions, theirMarkers).map((decision) => moved(decision, renaming) as Decision)
  for (const decision of overtaken(ourDecisions, arrived)) await add(unplaced(decision))
  return duplicates.count
}

function moved(event: LedgerEvent, renaming: Renaming): LedgerEvent {
  return { ...renamed(event, renaming), scope: renaming.into, seq: event.seq + renaming.offset }
}

function unplaced<Body extends EventBody>({ scope: _scope, seq: _seq, ...event }: LedgerEvent<Body>): NewEvent<Body> {
  return event as unknown as NewEvent<Body>
}

/**
 * Notes the new id of the rule that a failure teaches. It is found through the call, since an id depends on the scope
 * and also on the scope's checkouts, from which paths are named.
 */
async function noteRule(
  { rules }: Renaming,
  from: ScopeStore,
  into: ScopeStore,
  theirs: LedgerEvent,
  results: FoldResult[],
): Promise<void> {
  if (theirs.type !== 'call') return
  const { target, machine } =
    results.find(isCallFoldResult)?.call ?? (await loadAnalysedCall(into, { ...theirs, scope: into.scope }))
  if (!target) return
  rules.set(ruleId(from.scope, target.subject, machine, target.role), target.id)
  const before = (await loadAnalysedCall(from, theirs)).target
  if (before) rules.set(before.id, target.id)
}

/**
 * The checkpoints of one ledger that say nothing of the other. The other gets a copy at its end, so that a rollback
 * leaves its events alone. If it lacks a checkpoint of the whole store, it began later, and is rightly rolled back.
 */
function checkpointsOnlyIn(markers: Marker[], others: Marker[]): NewEvent<EventBody & { type: 'checkpoint' }>[] {
  const known = new Set(others.flatMap((marker) => (marker.type === 'checkpoint' ? marker.id : [])))
  const own = markers.filter((marker) => marker.type === 'checkpoint').filter(({ wholeStore }) => !wholeStore)
  return [...new Map(own.map((marker) => [marker.id, marker])).values()]
    .filter(({ id }) => !known.has(id))
    .map(({ type, id, name, wholeStore, at, source }) => ({ type, id, name, wholeStore, at, source }))
}

async function loadDecisions({ events, rows }: ScopeStore): Promise<Decision[]> {
  const found: LedgerEvent[] = []
  for (let seq = 0; seq < (await events.lastSeq()); seq += PAGE_ROWS)
    found.push(...(await rows.ofTypes(DECISION_TYPES, seq, seq + PAGE_ROWS)))
  return found as Decision[]
}

function inForce(decisions: Decision[], markers: Marker[]): Decision[] {
  const counted = decisions.filter(createMask(markers))
  const undone = new Set(
    counted.flatMap((each) => (each.type === 'review' && each.undoes ? [each.seq, each.undoes] : [])),
  )
  return counted.filter(({ seq }) => !undone.has(seq))
}

function subjectsOf(decision: Decision): string[] {
  if (decision.type !== 'review') return [decision.rule]
  return [decision.id, ...(decision.lessons ?? []), ...(decision.supersedes ?? [])]
}

/** Our decisions that an older one of theirs would overrule by being folded later. They are to be made again. */
function overtaken(ours: Decision[], theirs: Decision[]): Decision[] {
  const latest = new Map(theirs.flatMap((decision) => subjectsOf(decision).map((id) => [id, decision] as const)))
  const meaningOf = (each: Decision): string =>
    each.type === 'review' ? digest(each.id, each.action, each.edit) : each.type
  return ours.filter((decision) => {
    const rivals = subjectsOf(decision).flatMap((id) => latest.get(id) ?? [])
    if (!rivals.some((rival) => rival.at <= decision.at && meaningOf(rival) !== meaningOf(decision))) return false
    for (const id of subjectsOf(decision)) latest.set(id, decision)
    return true
  })
}
