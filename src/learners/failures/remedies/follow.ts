// Follows a session's errors until the call that met each passes, and notes the steps between. Pure.

import type { ParsedCall, Step } from '../../../calls/part.js'
import { digest } from '../../../events/digest.js'
import type { AnalysedCall } from '../analyse.js'
import { seenFix } from '../fix/fix.js'
import { FIX_WITHIN_CALLS } from '../fix/open-failure.js'
import { fixFromSteps, hasEdit, isEdit, stepsDone, textsOf } from '../fix/steps.js'
import { exampleOf } from '../fix/values.js'
import { remedyId } from './remedy.js'
import type { RemedyEvidence, UncuredError } from './uncured.js'

const MAX_UNCURED = 4

export function followErrors(
  before: readonly UncuredError[],
  call: AnalysedCall,
): { uncured: UncuredError[]; evidence: RemedyEvidence[] } {
  const { event, parsed, signature, classification } = call
  const remedy = signature && remedyId(event.scope, signature)
  const uncured: UncuredError[] = []
  const evidence: RemedyEvidence[] = []
  for (const error of before) {
    if (call.at < error.at) {
      uncured.push(error)
      continue
    }
    const isRetried = parsed.steps.map((step) => error.commands.includes(commandHash(parsed, step)))
    const reached = isRetried.indexOf(true)
    const earlier = classification.proven.filter((step) => reached < 0 || parsed.steps.indexOf(step) < reached)
    const done = [...error.done, ...stepsDone(error, parsed, earlier)].slice(0, FIX_WITHIN_CALLS)
    // The call that met the error may write its output to a file, or be code on the command line.
    const mayEdit = parsed.steps.some((step, at) => isEdit(step) && !isRetried[at])
    // After an edit there is no telling what cured it. A call that failed may still have made one.
    if (hasEdit(done) || mayEdit) continue
    if (error.remedy === remedy) {
      // If another table or module is missing now, the steps may well have cured the first.
      if (error.subject === signature?.subject) evidence.push({ error, failedSteps: textsOf(done) })
    } else if (hasPassed(error, call)) evidence.push(...cureOf({ ...error, done }, call))
    else if (error.since + 1 < FIX_WITHIN_CALLS) uncured.push({ ...error, done, since: error.since + 1 })
  }
  const { failure } = classification
  if (failure && remedy && call.config.maxOpenFailures > 0) {
    const commands = failedSteps(parsed, failure.blame?.step).map((step) => commandHash(parsed, step))
    const { at, seq } = event
    const { family } = parsed
    uncured.push({
      remedy,
      event: seq,
      at,
      family,
      cause: failure.cause,
      subject: signature.subject,
      commands,
      since: 0,
      done: [],
    })
  }
  return { uncured: uncured.slice(-MAX_UNCURED), evidence }
}

function hasPassed({ commands }: UncuredError, { parsed, classification }: AnalysedCall): boolean {
  const counted = parsed.steps.filter(({ role, silenced }) => role !== 'incidental' && !silenced)
  const hashes = counted.map((step) => commandHash(parsed, step))
  return classification.class === 'ok' && commands.length > 0 && commands.every((hash) => hashes.includes(hash))
}

function cureOf(error: UncuredError, { event, parsed }: AnalysedCall): RemedyEvidence[] {
  if (error.done.length === 0) return [{ error, unaided: true }]
  const found = fixFromSteps(error.done, error.cause, error.subject)
  return found ? [{ error, fix: seenFix(found, exampleOf(event.call, parsed)) }] : []
}

/** The step that is blamed, else those that could have failed, less the `cd` and `tail` around them. */
function failedSteps({ steps }: ParsedCall, blamed: Step | undefined): Step[] {
  if (blamed) return [blamed]
  const counted = steps.filter(({ role }) => role !== 'incidental')
  const acting = counted.filter(({ readOnly }) => !readOnly)
  return acting.length > 0 ? acting : counted
}

function commandHash({ family, exact }: ParsedCall, { words, folder }: Step): string {
  return (family === 'shell' ? digest(words, folder) : exact.key).slice(-16)
}
