// The calls and turns that two scopes both have, as when a hook and a log named the project differently.

import { isUniqueId } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import type { CallEvent, LedgerEvent } from '../../events/events.js'
import { SAME_TURN_WITHIN_MS } from '../../learners/knowledge/intake/known-turns.js'
import { isAnotherCall, isBetterCopy, SAME_CALL_WITHIN_MS } from '../../ledger/deduplicate.js'
import { loadMask } from '../../ledger/rebuild/mask.js'
import { eventOf } from '../../store/tables/ledger-rows.js'
import type { ScopeStore } from '../../store/transaction.js'

/** Each map leads from the `seq` of one of their events to that of our copy. */
export interface Duplicates {
  count: number
  /** Ours is as good. */
  dropped: Map<number, number>
  /** Theirs is more complete, and is to amend ours. */
  amended: Map<number, number>
  /** By the `seq` of a dropped event that followed a hold of its session: what is moved in its place. */
  standIns: Map<number, LedgerEvent>
}

export async function findDuplicates(from: ScopeStore, into: ScopeStore): Promise<Duplicates> {
  const found: Duplicates = { count: 0, dropped: new Map(), amended: new Map(), standIns: new Map() }
  const paired = new Set<number>()
  const heldSessions = new Set<string>()
  const mask = await loadMask(into)
  for (let page = await from.rows.page(0); page.length > 0; page = await from.rows.page(page.at(-1)?.seq ?? 0)) {
    for (const row of page) {
      const theirs = eventOf(row)
      if (theirs.type === 'hold' || (theirs.type === 'finish' && theirs.rules.length > 0))
        heldSessions.add(sessionOf(theirs))
      if (row.key === null || (row.type !== 'call' && row.type !== 'turn')) continue
      const ours = (await into.events.withKey(row.key)).find((each) => !paired.has(each.seq) && isCopy(each, theirs))
      if (!ours) continue
      paired.add(ours.seq)
      found.count++
      const reports = await loadReports(from, theirs)
      const first = Math.min(...reports)
      if (ours.type === 'call' && theirs.type === 'call' && (await isBetterCopy(into, theirs.result, ours))) {
        found.amended.set(first, ours.seq)
        continue
      }
      for (const seq of reports) found.dropped.set(seq, ours.seq)
      const counted = mask(ours)
      const standIn = heldSessions.has(sessionOf(theirs)) && counted && !counted.barred && standInFor(theirs, ours)
      if (!standIn) continue
      found.standIns.set(first, standIn)
      if (standIn.type === 'call') found.amended.set(first, ours.seq)
    }
  }
  return found
}

function sessionOf(event: LedgerEvent): string {
  return digest(event.source, 'call' in event ? event.call.session : 'session' in event && event.session)
}

/**
 * Our copy is folded before their holds, so it cannot show what came of them. This can, and teaches nothing again: a
 * call that agrees with ours, or a turn without words that is older than ours, which thus stays the latest message.
 */
function standInFor(theirs: LedgerEvent, ours: LedgerEvent): LedgerEvent | undefined {
  if (theirs.type === 'call' && ours.type === 'call') return { ...theirs, result: ours.result }
  if (theirs.type !== 'turn' || ours.type !== 'turn' || theirs.role !== 'user') return undefined
  const at = new Date(Math.min(Date.parse(theirs.at), Date.parse(ours.at) - 1)).toISOString()
  return { ...theirs, at, text: '', refused: undefined, file: undefined, line: undefined }
}

/** For two events with the same key. Ours may have been forgotten, and then theirs goes too. */
function isCopy(ours: LedgerEvent, theirs: LedgerEvent): boolean {
  const apartMs = Math.abs(Date.parse(ours.at) - Date.parse(theirs.at))
  if (theirs.type !== 'call') return apartMs < SAME_TURN_WITHIN_MS
  const { id, cwd } = theirs.call
  // A live call without an id is reported once, and shares its key with its repeats.
  if (id === undefined || isAnotherCall(ours, theirs.result)) return false
  // Some logs number their sessions and calls.
  return isUniqueId(id) || (apartMs < SAME_CALL_WITHIN_MS && (ours.type !== 'call' || ours.call.cwd === cwd))
}

/** The `seq` of an event, and of each report that it amends. */
async function loadReports(data: ScopeStore, last: LedgerEvent): Promise<number[]> {
  const { amends } = last as Partial<CallEvent>
  const earlier = amends === undefined ? undefined : await data.events.get(amends)
  return [last.seq, ...(earlier ? await loadReports(data, earlier) : [])]
}
