// An obeyed hold yields no evidence. So a rule that no probe can check lets a call through now and then.

import type { ScopeStore } from '../../../store/scope-store.js'
import type { Collection } from '../../../store/tables/documents.js'
import { failuresInARow, type Rule } from './rule.js'

/** The holds that a rule has given since anything was last seen of it. */
interface Untested {
  /** The `seq` of the rule's latest observation. A newer one makes these counts void. */
  after: number
  holds: number
  firstAt: string
}

/** By rule and source, so that a source below the gate cannot use up the holds of others. */
const UNTESTED: Collection<Untested> = { name: 'untested', empty: () => ({ after: 0, holds: 0, firstAt: '' }) }
const RETEST_AFTER_MS = 86_400_000
/** Each failure in a row buys this many holds, up to the maximum. */
const HOLDS_PER_FAILURE = 5
const MAX_HOLDS = 20

export async function countHold({ documents }: ScopeStore, rule: Rule, source: string, at: string): Promise<void> {
  const untested = await documents.edit(UNTESTED, idOf(rule, source))
  if (!isCurrent(untested, rule)) Object.assign(untested, { after: latestEvent(rule), holds: 0, firstAt: at })
  untested.holds++
}

/** Starts the count again. It matters for a source below the gate, whose outcomes leave the rule as it was. */
export async function countRetest({ documents }: ScopeStore, rule: Rule, source: string): Promise<void> {
  ;(await documents.edit(UNTESTED, idOf(rule, source))).holds = 0
}

/** Why the next call should test the rule, if it should. */
export async function retestReason(
  { documents }: ScopeStore,
  rule: Rule,
  { source, at }: { source: string; at: string },
): Promise<string | undefined> {
  const untested = await documents.get(UNTESTED, idOf(rule, source))
  if (!isCurrent(untested, rule)) return undefined
  if (Date.parse(at) - Date.parse(untested.firstAt) >= RETEST_AFTER_MS) return 'its holds have gone untested for a day'
  // Others change a database or an API at any time. What changes a checkout mostly shows in the agent's own calls.
  const isShared = rule.family === 'sql' || rule.family === 'json'
  const allowed = Math.min(MAX_HOLDS, HOLDS_PER_FAILURE * failuresInARow(rule))
  return isShared && untested.holds >= allowed ? `${untested.holds} holds have gone untested` : undefined
}

function isCurrent({ after, holds }: Untested, rule: Rule): boolean {
  return holds > 0 && after === latestEvent(rule)
}

function latestEvent({ history }: Rule): number {
  return history.at(-1)?.event ?? 0
}

function idOf(rule: Rule, source: string): string {
  return `${rule.id} ${source}`
}
