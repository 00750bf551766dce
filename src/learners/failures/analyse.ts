// What `check` and `record` both begin with: a call is parsed in the context of its session, and a result is
// classified. Nothing here writes.

import { parseCall } from '../../calls/parse.js'
import type { ParsedCall } from '../../calls/part.js'
import { checkoutOf } from '../../calls/paths.js'
import type { CallEvent, LedgerEvent } from '../../events/events.js'
import type { AcceptedCall } from '../../events/intake.js'
import { REDACTED } from '../../events/redaction/redact.js'
import { loadPathContext } from '../../ledger/checkouts.js'
import type { CallOutcome } from '../../ledger/ledger.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { Blame } from './classify/blame.js'
import { CAUSES, databaseRoleFor, isLasting } from './classify/causes.js'
import { type Classification, classify, type FailureDiagnosis } from './classify/classify.js'
import { asClassOfMistake } from './classify/generalise.js'
import { DEFAULT_CONFIG, type LearnerConfig } from './features.js'
import { type Signature, signatureOf } from './remedies/signature.js'
import { ruleId } from './rules/rule.js'
import { hasAccepted } from './state/known-inputs.js'
import { markKnownFolder } from './state/known-paths.js'
import { markSchema } from './state/schema-marks.js'
import { loadSession } from './state/session.js'
import { markOrder } from './state/session-order.js'

/** A parsed call, with who made it, when and where. */
export interface CallContext {
  at: string
  source: string
  session: string
  machine?: string
  cwd?: string
  /** The checkout that holds `cwd`. */
  checkout?: string
  /** The scope's checkouts, including this call's. */
  checkouts: readonly string[]
  parsed: ParsedCall
  /** The same for a repeat of the call by the same agent. */
  holdKey: string
  /** What it was parsed under, and is matched and scored under. */
  config: LearnerConfig
}

/** A recorded call, with all that follows from its result before anything is learned. */
export interface AnalysedCall extends CallContext {
  event: LedgerEvent<CallEvent>
  classification: Classification
  /** Present for a failure that creates or confirms a rule. */
  target?: RuleTarget
  /** Present for a failure whose error could have a remedy. */
  signature?: Signature
}

/** The rule that a failure counts for. */
export interface RuleTarget {
  id: string
  failure: FailureDiagnosis
  /** What the rule is about. */
  subject: Blame
  /** The database role that the rule is limited to, if any. */
  role?: string
}

export async function loadCallContext(
  data: ScopeStore,
  made: Omit<AcceptedCall, 'scope'>,
  config: LearnerConfig,
): Promise<CallContext> {
  const { at, source, call } = made
  const session = await loadSession(data, source, call.session)
  const { cwd, checkouts } = await loadPathContext(data, call, session.cwd)
  const alone = parseCall(call, { cwd, checkouts: config.pathRoots(checkouts) })
  const parsed = await markOrder(data, made, await markSchema(data, await markKnownFolder(data, alone)))
  const steps = config.stepTransforms.reduce((all, transform) => all.map(transform), parsed.steps)
  return {
    at,
    source,
    session: call.session,
    machine: call.machine,
    cwd,
    checkout: cwd && checkoutOf(cwd, checkouts),
    checkouts,
    parsed: { ...parsed, steps },
    holdKey: `${call.agent ?? ''} ${parsed.exact.key}`,
    config,
  }
}

export async function loadAnalysedCall(
  data: ScopeStore,
  event: LedgerEvent<CallEvent>,
  config = DEFAULT_CONFIG,
): Promise<AnalysedCall> {
  const context = await loadCallContext(data, event, config)
  const classification = classify(context.parsed, event.result)
  const { failure } = classification
  if (!failure) return { ...context, event, classification }
  const isAboutCall = isLasting(classification.class)
  const target = isAboutCall ? ruleTarget(event, context, await generalise(data, context.parsed, failure)) : undefined
  return { ...context, event, classification, target, signature: signatureOf(context.parsed, failure, event.result) }
}

/**
 * A failure that is blamed on a lookalike counts for the rule about all of them too. But where tables are inspected, the
 * versions of this statement's tables would seem to confirm a guess about any other.
 */
export function lookalikeTarget({ event, target }: AnalysedCall): RuleTarget | undefined {
  if (event.result.basis) return undefined
  const { step, part: blamed } = target?.subject ?? {}
  const part = step?.parts.find(({ kind, owner }) => kind === 'lookalike' && owner === blamed?.key)
  return target && part && { ...target, id: ruleId(event.scope, { part }), subject: { part, step } }
}

/** A format or a route that has worked before is not at fault. */
async function generalise(data: ScopeStore, parsed: ParsedCall, failure: FailureDiagnosis): Promise<FailureDiagnosis> {
  const general = asClassOfMistake(parsed, failure)
  return general?.blame && !(await hasAccepted(data, general.blame)) ? general : failure
}

/** Nothing for a call that never ran. One whose end is not known, as in the background, has not been seen to fail. */
export function outcomeOf({
  cwd,
  checkouts,
  parsed: { steps },
  classification,
  event: { result },
}: Pick<AnalysedCall, 'cwd' | 'checkouts' | 'parsed' | 'classification'> & { event: Pick<CallEvent, 'result'> }):
  | CallOutcome
  | undefined {
  const hasNoOutcome = result.ok && result.inferred && result.declined
  if (classification.class === 'declined' && !hasNoOutcome) return undefined
  const { failure } = classification
  const acting = steps.filter(({ readOnly }) => !readOnly)
  const failed = failure && (failure.blame?.step ?? (acting.length === 1 ? acting[0] : undefined))
  const exitedWell = result.ok && !result.inferred && !result.exitCode
  return {
    paths: { cwd, checkouts },
    isOk: !failure,
    failedStep: failed && steps.includes(failed) ? steps.indexOf(failed) : undefined,
    passedSteps: steps.flatMap(({ role }, at) => (exitedWell && role === 'decisive' ? at : [])),
    hasEffect: acting.length > 0,
  }
}

function ruleTarget(
  event: LedgerEvent<CallEvent>,
  { parsed, machine, config }: CallContext,
  failure: FailureDiagnosis,
): RuleTarget | undefined {
  const culprit = config.culprit(failure)
  const subject = culprit && !namesSecret(culprit) ? culprit : wholeCall(event, parsed, failure)
  if (!subject) return undefined
  const role = databaseRoleFor(failure.cause, parsed)
  return { id: ruleId(event.scope, subject, machine, role), failure, subject, role }
}

function namesSecret({ part, also = [] }: Blame): boolean {
  return [part.key, ...also].some((key) => key.includes(REDACTED))
}

/** The exact call as a rule's subject, unless no rule could tell it from another call. */
function wholeCall({ call }: CallEvent, parsed: ParsedCall, { cause }: FailureDiagnosis): Blame | undefined {
  // Once redacted, a call with a wrong secret looks just like one with the right secret.
  if (JSON.stringify(call.input).includes(REDACTED)) return undefined
  const runsProjectCode = parsed.steps.some(
    (step) => step.isBuildOrTest || step.parts.some(({ kind }) => kind === 'script' || kind === 'path'),
  )
  const fragile = CAUSES[cause].fragile || parsed.family === 'sql' || (runsProjectCode && cause !== 'syntax')
  return { part: fragile ? parsed.exact : { ...parsed.exact, invalidatedBy: undefined } }
}
