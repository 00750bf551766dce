// What a call teaches about remedies. An error gets a rule only once some steps have been followed by its passing.

import type { ScopeStore } from '../../../store/transaction.js'
import { type AnalysedCall, loadAnalysedCall } from '../analyse.js'
import type { Rule } from '../rules/rule.js'
import { saveRule, storedRules } from '../rules/storage.js'
import type { SessionState } from '../state/session.js'
import { followErrors } from './follow.js'
import { remedyId, withErrorSeen, withRemedyEvidence } from './remedy.js'

export async function updateRemedies(data: ScopeStore, session: SessionState, call: AnalysedCall): Promise<void> {
  const { uncured, evidence } = followErrors(session.uncured ?? [], call)
  session.uncured = uncured.length > 0 ? uncured : undefined
  for (const each of evidence) {
    const known = await storedRules(data).get(each.error.remedy)
    const remedy = known ?? ('fix' in each ? await loadFirstFailure(data, each.error.event, call) : undefined)
    if (remedy) await saveRule(data, withRemedyEvidence(remedy, each, call.event.seq))
  }
  const known = await loadRemedy(data, call)
  const seen = known && withErrorSeen(known, call)
  if (seen) await saveRule(data, seen)
}

/** The remedy for a call's error, if there is one. */
export async function loadRemedy(data: ScopeStore, { signature, event }: AnalysedCall): Promise<Rule | undefined> {
  return signature && storedRules(data).get(remedyId(event.scope, signature))
}

async function loadFirstFailure(data: ScopeStore, seq: number, { config }: AnalysedCall): Promise<Rule | undefined> {
  const event = await data.events.get(seq)
  return event?.type === 'call' ? withErrorSeen(undefined, await loadAnalysedCall(data, event, config)) : undefined
}
