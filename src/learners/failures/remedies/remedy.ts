// A remedy is kept as a rule whose part is an error. It never matches a call, and so holds none, but it is scored,
// explained, muted, approved and forgotten as any rule is.

import { type Part, part } from '../../../calls/part.js'
import type { AnalysedCall } from '../analyse.js'
import { type KnownFix, offeredFix, withFailedSteps, withFix } from '../fix/fix.js'
import { latestFailure, newRule } from '../learn.js'
import { type Rule, ruleId, withObservation } from '../rules/rule.js'
import type { Signature } from './signature.js'
import type { RemedyEvidence } from './uncured.js'

/** Steps that have cured this many names, such as of tables, are offered for any. */
const GENERAL_AFTER = 2

export function remedyId(scope: string, signature: Signature): string {
  return ruleId(scope, { part: errorPart(signature) })
}

/** The remedy for a call's error, with that failure counted. */
export function withErrorSeen(known: Rule | undefined, call: AnalysedCall): Rule | undefined {
  const { at, event, signature, classification } = call
  if (!signature || !classification.failure) return known
  const failure = { cause: classification.failure.cause, error: signature.line }
  const subject = { part: errorPart(signature) }
  const before = known ?? newRule(call, { id: remedyId(event.scope, signature), failure, subject })
  return {
    ...withObservation(before, { what: 'failed', at, event: event.seq }),
    ...(at >= before.last.at && { last: latestFailure(call, failure), cause: failure.cause }),
    sessions: before.sessions + (call.session === before.last.session ? 0 : 1),
    lostMs: before.lostMs + (event.result.durationMs ?? 0),
  }
}

/** An error that passes by itself counts against every remedy, since that may be all that happened the other times. */
export function withRemedyEvidence(remedy: Rule, evidence: RemedyEvidence, event: number): Rule {
  const { fixes, lostCalls } = remedy
  if ('fix' in evidence)
    return { ...remedy, fixes: withFix(fixes, evidence.fix, event), lostCalls: lostCalls + evidence.error.since }
  if ('failedSteps' in evidence) return { ...remedy, fixes: withFailedSteps(fixes, evidence.failedSteps) }
  return { ...remedy, fixes: fixes.map((fix) => ({ ...fix, failed: fix.failed + 1 })) }
}

/** The steps to offer for an error, which may name a table or a module that they have not been tried on. */
export function offeredRemedy({ fixes, muted }: Rule, { subject }: Pick<Signature, 'subject'>): KnownFix | undefined {
  if (muted) return undefined
  const own = fixes.filter(({ cured }) => subject === undefined || cured?.includes(subject))
  return offeredFix(own) ?? offeredFix(fixes.filter(({ cured }) => !cured || cured.length >= GENERAL_AFTER))
}

function errorPart({ text }: Signature): Part {
  return part('error', text, text)
}
