// Decides what came of a failure rule's hold, from the calls that the same agent makes next. Pure.

import { digest } from '../../events/digest.js'
import type { HoldEvent, LedgerEvent } from '../../events/events.js'
import { type HoldOutcome, mayAnswer } from '../../ledger/holds/outcome.js'
import type { AnalysedCall, CallContext } from './analyse.js'
import type { Fix } from './fix/fix.js'
import { FIX_WITHIN_CALLS } from './fix/open-failure.js'
import { comesFirst, markOf, offeredFor, usesFix } from './fix/recognise.js'
import { changesMade } from './learn.js'
import type { Rule } from './rules/rule.js'
import type { LearnedHold } from './state/session.js'

/** `rule` is absent if it belongs to a scope above. */
export function followHold(event: LedgerEvent<HoldEvent>, call: CallContext, rule: Rule | undefined): LearnedHold {
  const { seq, at, advice, inherited, confirmed } = event
  const mark = advice.fix ? markOf(advice.fix as Fix) : inherited?.fix
  return {
    event: seq,
    rule: advice.id,
    at,
    agent: event.call.agent,
    outcome: { kind: 'pending' },
    key: call.holdKey,
    culprit: inherited?.culprit,
    fix: mark && offeredFor(call.parsed, mark),
    restsOn: rule ? [rule.part.key, ...(rule.part.restsOn ?? [])] : [],
    calls: 0,
    isConfirmed: confirmed,
  }
}

/** A call is held again after a compaction. What follows then answers the new hold. */
export function afterNewHold(hold: LearnedHold, key: string): LearnedHold {
  if (hold.isSettled || hold.key !== key) return hold
  return {
    ...hold,
    isSettled: true,
    ...(hold.outcome.kind === 'pending' && { outcome: { kind: 'repeated', result: 'held' } }),
  }
}

export function afterNextCall(hold: LearnedHold, call: AnalysedCall): LearnedHold {
  const { event, classification, parsed } = call
  if (event.call.agent !== hold.agent || !mayAnswer(hold, event)) return hold
  const ended = { result: classification.failure ? 'failed' : 'passed', event: event.seq } as const
  if (call.holdKey === hold.key) return { ...hold, outcome: outcomeOfRepeat(hold, call, ended), isSettled: true }

  const isInTime = hold.calls < FIX_WITHIN_CALLS || event.amends === hold.outcome.event
  const next = { ...hold, calls: Math.min(hold.calls + 1, FIX_WITHIN_CALLS) }
  // The same mistake in other words is not another way.
  if (isInTime && hold.outcome.kind !== 'obeyed' && failsAsPredicted(hold, call))
    return { ...next, outcome: { kind: 'repeated', ...ended, result: 'predicted' }, isSettled: true }
  if (isInTime && hold.fix && usesFix(hold.fix, parsed)) {
    const isSettled = ended.result === 'passed' && !comesFirst(hold.fix)
    return { ...next, outcome: { kind: 'obeyed', ...ended }, isSettled }
  }
  const removesCause = !hold.hasChanged && changesMade(call).some((change) => hold.restsOn.includes(change))
  const isEvidence = hold.outcome.kind === 'pending' || (isInTime && removesCause && hold.outcome.kind === 'diverted')
  if (removesCause) next.hasChanged = true
  return isEvidence ? { ...next, outcome: { kind: 'diverted', event: event.seq } } : next
}

export function hashOfCulprit({ key }: Pick<Rule['part'], 'key'>): string {
  return digest(key)
}

export function failsAsPredicted(
  { rule, culprit }: Pick<LearnedHold, 'rule' | 'culprit'>,
  { target }: AnalysedCall,
): boolean {
  return target !== undefined && (target.id === rule || hashOfCulprit(target.subject.part) === culprit)
}

/** The same call is no override once the agent has run the step that it needed, or has removed the cause. */
function outcomeOfRepeat(hold: LearnedHold, call: AnalysedCall, ended: Omit<HoldOutcome, 'kind'>): HoldOutcome {
  const { outcome, fix } = hold
  if (outcome.kind === 'obeyed' && comesFirst(fix))
    return ended.result === 'passed' && outcome.result === 'passed' ? outcome : { kind: 'obeyed', ...ended }
  if (failsAsPredicted(hold, call)) return { kind: 'repeated', ...ended, result: 'predicted' }
  return hold.hasChanged && outcome.kind === 'diverted' ? outcome : { kind: 'repeated', ...ended }
}
