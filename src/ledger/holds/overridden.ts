// Finds the rules that agents nearly always override. They go on holding: only a person changes a rule.

import type { Collection } from '../../store/tables/documents.js'
import type { HoldRow } from '../../store/tables/holds.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { Fold } from '../ledger.js'
import { countsFor } from './counts.js'
import { isOverridden, type OutcomeKind, outcomeOfRow } from './outcome.js'

/** Of a rule's latest holds that have an outcome, how many were overridden without proving it right. */
export interface OverrideRate {
  held: number
  overridden: number
}

/** Only this many of the latest holds count, so that a long good record does not hide a rule that has gone bad. */
const RECENT_HOLDS = 10
const MIN_OVERRIDES = 5
const MIN_SHARE = 0.8
/** In sessions or days. One task can need many exceptions to a good rule. */
const MIN_OCCASIONS = 2
/** Bounds the search for those holds among strangers', for each outcome. */
const SEARCHED_HOLDS = 500
const ANSWERS: OutcomeKind[] = ['repeated', 'obeyed', 'diverted']
/** A rule that has stopped getting in the way needs no review. */
const RECENT_DAYS = 30
const DAY_MS = 86_400_000

/** By rule: when a person last kept it. */
const KEPT: Collection<{ at: string }> = { name: 'kept rule', empty: () => ({ at: '' }) }

export const foldKeep: Fold = async (data, event): Promise<void> => {
  if (event.type === 'keep') (await data.documents.edit(KEPT, event.rule)).at = event.at
}

/** The rules that have been repeated often enough to be worth `loadOverrideRate`. */
export function repeatedRules(data: ScopeStore): Promise<string[]> {
  return data.holds.rulesWith('repeated', MIN_OVERRIDES)
}

/** A rule's rate, if that puts it up for review. A change starts the count again, even of a rule that was kept. */
export async function loadOverrideRate(
  data: ScopeStore,
  rule: string,
  { now, changedAt = '' }: { now: string; changedAt?: string },
): Promise<OverrideRate | undefined> {
  const { at: keptAt } = await data.documents.get(KEPT, rule)
  if (keptAt && keptAt >= changedAt) return undefined
  const oldest = new Date(Date.parse(now) - RECENT_DAYS * DAY_MS).toISOString()
  const recent: HoldRow[] = []
  for (const row of await loadAnswered(data, rule, oldest > changedAt ? oldest : changedAt)) {
    if (row.result === 'held' || !(await countsFor(data, row.source))) continue
    if (recent.push(row) === RECENT_HOLDS) break
  }
  const overrides = recent.filter((row) => isOverridden(outcomeOfRow(row)) && row.result !== 'predicted')
  const occasions = new Set(overrides.map(({ session, at }) => `${session} ${at.slice(0, 10)}`))
  const isRaised =
    overrides.length >= Math.max(MIN_OVERRIDES, MIN_SHARE * recent.length) && occasions.size >= MIN_OCCASIONS
  return isRaised ? { held: recent.length, overridden: overrides.length } : undefined
}

/** The newest first. Each outcome is read by itself, so that many shadow holds cannot crowd out the real ones. */
async function loadAnswered(data: ScopeStore, rule: string, since: string): Promise<HoldRow[]> {
  const rows: HoldRow[] = []
  for (const outcome of ANSWERS) rows.push(...(await data.holds.page({ rule, since, outcome }, SEARCHED_HOLDS)))
  return rows.sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || b.seq - a.seq)
}
