import type { CallEvent, LedgerEvent } from '../../events/events.js'
import { REDACTED } from '../../events/redaction/redact.js'
import { CAUSES, roleBehind, teaches } from './causes.js'
import type { Blame } from './classify/blame.js'
import { type Classification, classify, type Failure } from './classify/classify.js'
import type { Bench } from './learn.js'
import { ruleId } from './rules/rule.js'
import { type Situation, situationOf } from './situation.js'

/** All that follows from one recorded call, before anything is learned from it. */
export interface Assessment {
  event: LedgerEvent<CallEvent>
  situation: Situation
  judgement: Classification
  /** For a failure that teaches something: what its rule is about. */
  lesson?: { failure: Failure; subject: Blame; role?: string; rule: string }
}

/** `record` answers from the assessment that the fold has just made. */
const assessed = new WeakMap<LedgerEvent, Assessment>()

export async function assess(bench: Bench, event: LedgerEvent<CallEvent>): Promise<Assessment> {
  const known = assessed.get(event)
  if (known) return known
  const situation = await situationOf(bench, event)
  const judgement = classify(situation.parsed, event.result)
  const { failure } = judgement
  const subject = failure && teaches(judgement.class) ? subjectOf(bench, event, situation, failure) : undefined
  const role = failure && roleBehind(failure.cause, situation.parsed)
  const lesson = failure &&
    subject && { failure, subject, role, rule: ruleId(event.scope, subject, situation.machine, role) }
  const assessment = { event, situation, judgement, lesson }
  assessed.set(event, assessment)
  return assessment
}

/** What a failure's rule is about, or nothing if no rule could tell the call from another. */
function subjectOf(
  { features }: Bench,
  { call }: CallEvent,
  { parsed }: Situation,
  failure: Failure,
): Blame | undefined {
  const named = features.has('blame') ? failure.blame : undefined
  if (named && ![named.part.key, ...(named.also ?? [])].some((key) => key.includes(REDACTED))) return named
  // With its secret gone, the call looks just like one with the right secret.
  if (JSON.stringify(call.input).includes(REDACTED)) return undefined
  const runsProjectCode = parsed.steps.some(
    (step) => step.isBuildOrTest || step.parts.some(({ kind }) => kind === 'script' || kind === 'path'),
  )
  const fragile =
    CAUSES[failure.cause].fragile || parsed.family === 'sql' || (runsProjectCode && failure.cause !== 'syntax')
  return { part: fragile ? parsed.exact : { ...parsed.exact, restsOn: undefined } }
}
