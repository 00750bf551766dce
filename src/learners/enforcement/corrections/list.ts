// A session's corrections, for the person who gave them.

import { describeBinding } from '../../../calls/bindings/describe.js'
import type { Correction, WrittenRule } from '../../../events/bindings.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { loadActivity } from '../activity.js'
import { NOT_YET_RULE } from '../built-in.js'

/** The rule of a correction, unless its candidate has been reviewed or forgotten. */
export type LoadCorrectionRule = (data: ScopeStore, correction: Correction) => Promise<WrittenRule | undefined>

export interface CorrectionView {
  /** The candidate's. Promoting it keeps the rule beyond the session. */
  id: string
  session: string
  text: string
  /** A sentence for each binding. */
  holds: string[]
}

export async function loadRulesOf(
  data: ScopeStore,
  corrections: readonly Correction[],
  loadRule: LoadCorrectionRule,
): Promise<WrittenRule[]> {
  const rules: WrittenRule[] = []
  for (const correction of corrections) {
    const { words, bindings } = correction
    const rule = words ? { id: NOT_YET_RULE.id, words, bindings, correction } : await loadRule(data, correction)
    // "Don't commit or push yet" is two corrections, which one hold should quote once.
    const twin = words && rules.find((other) => other.words === words && isAlike(other.correction, correction))
    if (twin) twin.bindings = [...twin.bindings, ...bindings]
    else if (rule) rules.push(rule)
  }
  return rules
}

function isAlike(one: Correction | undefined, other: Correction): boolean {
  return one?.turn === other.turn && one.isSuspended === other.isSuspended
}

/** Those that have a candidate, and so can be kept. */
export async function listCorrections(
  data: ScopeStore,
  { source, session }: { source: string; session: string },
  loadRule: LoadCorrectionRule,
): Promise<CorrectionView[]> {
  const { corrections = [] } = await loadActivity(data, source, session)
  const rules = await loadRulesOf(
    data,
    corrections.filter(({ words }) => !words),
    loadRule,
  )
  return rules.map(({ id, words, bindings }) => ({ id, session, text: words, holds: bindings.map(describeBinding) }))
}
