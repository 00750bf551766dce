// What shadow mode would have held, by rules of both kinds, and how each such call then ended. These are kept apart from
// the real holds, so they change no rule's record, and no later call passes as their repeat.

import type { HoldEvent, LedgerEvent } from '../../events/events.js'
import { logHold, MAX_FOLLOWED, saveOutcomes } from '../../ledger/holds/outcome.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { AnalysedCall } from './analyse.js'
import { failsAsPredicted } from './hold-outcome.js'
import type { SessionState, ShadowHold } from './state/session.js'

export async function foldShadowHold(
  data: ScopeStore,
  session: SessionState,
  event: LedgerEvent<HoldEvent>,
  key: string,
): Promise<void> {
  const { seq, at, call, advice, written, inherited } = event
  const rules = written?.rules ?? [advice.id]
  await logHold(data, event, call.session, rules)
  const shared = { event: seq, at, key, callId: call.id, culprit: inherited?.culprit }
  const added = rules.map((rule): ShadowHold => ({ ...shared, rule, outcome: { kind: 'shadow' } }))
  session.shadowed = [...(session.shadowed ?? []), ...added].slice(-MAX_FOLLOWED)
}

/** Gives a call's result to its shadow hold. Without ids, that is the latest one of the same call that has none. */
export async function followShadowHolds(data: ScopeStore, session: SessionState, call: AnalysedCall): Promise<void> {
  const { shadowed } = session
  if (!shadowed) return
  const { event, classification, holdKey } = call
  const own = shadowed.findLast(
    ({ key, callId, outcome }) =>
      key === holdKey &&
      (callId === undefined || event.call.id === undefined || callId === event.call.id) &&
      (outcome.event === undefined || outcome.event === event.amends),
  )
  const ended = (hold: ShadowHold): ShadowHold => {
    const result = failsAsPredicted(hold, call) ? 'predicted' : classification.failure ? 'failed' : 'passed'
    return { ...hold, outcome: { kind: 'shadow', result, event: event.seq } }
  }
  const after = shadowed.map((hold) => (hold.event === own?.event ? ended(hold) : hold))
  session.shadowed = await saveOutcomes(data, shadowed, after)
}
