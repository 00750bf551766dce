// A hold that is obeyed yields no evidence. So a rule that no probe can check lets a call through now and then.

import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { failuresInARow, type Rule } from './rule.js'

/** The holds that a rule has given since its latest observation. */
export interface UntestedHolds {
  /** The `seq` of that observation. A newer one makes these counts void. */
  after: number
  holds: number
  firstAt: string
}

/** By rule and source, so that an untrusted source cannot use up the holds of others. */
const UNTESTED: Collection<UntestedHolds> = { name: 'untested', empty: () => ({ after: 0, holds: 0, firstAt: '' }) }
const RETEST_AFTER_MS = 86_400_000
/** Each failure in a row allows this many more holds before a retest, up to the maximum. */
const HOLDS_PER_FAILURE = 5
const MAX_HOLDS = 20

/** Why the next call should test the rule, if it should. */
export function retestReason(rule: Rule, untested: UntestedHolds, at: string): string | undefined {
  if (!isCurrent(untested, rule)) return undefined
  if (Date.parse(at) - Date.parse(untested.firstAt) >= RETEST_AFTER_MS) return 'its holds have gone untested for a day'
  // Others change a database or an API at any time. What changes a checkout mostly shows in the agent's own calls.
  const isShared = rule.family === 'sql' || rule.family === 'json'
  const allowed = Math.min(MAX_HOLDS, HOLDS_PER_FAILURE * failuresInARow(rule))
  return isShared && untested.holds >= allowed ? `${untested.holds} holds have gone untested` : undefined
}

export function loadUntestedHolds(data: ScopeStore, rule: Rule, source: string): Promise<UntestedHolds> {
  return data.documents.get(UNTESTED, documentId(rule, source))
}

export async function countUntestedHold(data: ScopeStore, rule: Rule, source: string, at: string): Promise<void> {
  const untested = await data.documents.edit(UNTESTED, documentId(rule, source))
  if (!isCurrent(untested, rule)) Object.assign(untested, { after: latestEvent(rule), holds: 0, firstAt: at })
  untested.holds++
}

/** An untrusted source's outcomes add no observation that would void its count, so a retest resets it. */
export async function resetUntestedHolds(data: ScopeStore, rule: Rule, source: string): Promise<void> {
  const untested = await data.documents.edit(UNTESTED, documentId(rule, source))
  untested.holds = 0
}

function isCurrent({ after, holds }: UntestedHolds, rule: Rule): boolean {
  return holds > 0 && after === latestEvent(rule)
}

function latestEvent({ history }: Rule): number {
  return history.at(-1)?.event ?? 0
}

function documentId(rule: Rule, source: string): string {
  return `${rule.id} ${source}`
}
