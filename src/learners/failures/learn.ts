// Decides how an event changes a rule. Pure: each function returns a new rule, which `fold.ts` saves.

import { describeStructure } from '../../calls/parse.js'
import { type LedgerEvent, LOCAL_SOURCE, type ProbeEvent, type RuleControlEvent } from '../../events/events.js'
import type { TrustEvidence } from '../../ledger/ledger.js'
import type { AnalysedCall, RuleTarget } from './analyse.js'
import { CAUSES, isConfidential } from './classify/causes.js'
import type { Classification, FailureDiagnosis } from './classify/classify.js'
import type { FixEvidence } from './fix/find.js'
import { withApproval, withFailedSteps, withFix } from './fix/fix.js'
import { matchContext, predictionKind, predictsFailure } from './rules/confidence.js'
import {
  isLive,
  type LatestFailure,
  type Match,
  matchRule,
  type Observation,
  type Rule,
  withObservation,
} from './rules/rule.js'

/** A rule as it is after one more observation. */
export interface RuleUpdate {
  rule: Rule
  observation: Observation
  /** The other sources' reports that the observation confirms. */
  trustEvidence: TrustEvidence[]
}

/** What the scope knows already about a failure's target. */
export interface TargetState {
  /** Absent at the first failure. */
  rule?: Rule
  /** The path that is missing has existed before. */
  pathExisted?: boolean
  /** The tool has accepted the same input before. */
  inputAccepted?: boolean
}

/** How many distinct failed calls a rule remembers. */
const MAX_CALLS = 6
/** A code is shown to other callers, and a tool may put anything in that field. */
const ERROR_CODE = /^(?:[A-Za-z_.]{1,50}\d{0,5}|\d[\dA-Z]{0,4})$/

/** What a call does to the rules that it affects. The update for its own failure, if it has one, comes last. */
export function learnFromCall(rules: Rule[], call: AnalysedCall, known: TargetState): RuleUpdate[] {
  const updates = rules.flatMap((rule) => applySuccess(rule, call) ?? [])
  const { target } = call
  if (!target) return updates
  // The same part may have worked in one step of the call and failed in another.
  const rule = updates.find((update) => update.rule.id === target.id)?.rule ?? known.rule ?? newRule(call, target)
  return [...updates, applyFailure(rule, call, target, known)]
}

/** Retires a rule if its part worked in the call, and suspends it if the call changed something that it depends on. */
export function applySuccess(rule: Rule, call: AnalysedCall): RuleUpdate | undefined {
  const { last, part } = rule
  // A success from before the latest failure says nothing. But the true time of a misdated failure is not known, so any
  // call that arrives after it counts as later.
  const isEarlier = call.at < last.at
  if ((isEarlier && !last.misdated) || rule.history.at(-1)?.what === 'worked') return undefined
  const at = isEarlier ? last.at : call.at

  const worked = matchRule(rule, call).find((match) => hasWorked(match, call.classification))
  if (worked) return recordObservation(worked, call, { what: 'worked', at, event: call.event.seq })

  const changed = changesMade(call).some((change) => change === part.key || part.restsOn?.includes(change))
  const isSameMachine = rule.machine === undefined || rule.machine === (call.machine ?? '')
  if (!changed || !isLive(rule) || !isSameMachine) return undefined
  const observation: Observation = { what: 'changed', at, event: call.event.seq }
  return { rule: withObservation(rule, observation), observation, trustEvidence: [] }
}

function applyFailure(
  before: Rule,
  call: AnalysedCall,
  { failure, subject }: RuleTarget,
  known: TargetState,
): RuleUpdate {
  const { at, event, parsed } = call
  const match = { rule: before, part: subject.part, step: subject.step }
  const update = recordObservation(match, call, { what: 'failed', at, event: event.seq })
  const missing = call.signature?.subject
  const canBeIntermittent = call.config.intermittentClasses.includes(CAUSES[failure.cause].class)
  const rule: Rule = {
    ...update.rule,
    // A failure that arrives late does not replace the latest one.
    ...(at >= before.last.at && {
      last: latestFailure(call, failure),
      cause: failure.cause,
      part: { ...before.part, restsOn: subject.part.invalidatedBy },
    }),
    fickle: canBeIntermittent && (subject.part.generated || known.pathExisted),
    ...(parsed.family === 'json' && { conditional: known.inputAccepted }),
    calls: [...before.calls.filter((key) => key !== parsed.exact.key), parsed.exact.key].slice(-MAX_CALLS),
    ...(at < before.firstAt && { firstAt: at }),
    sessions: before.sessions + (call.session === before.last.session ? 0 : 1),
    // Steps that supplied one module are no fix when the same command lacks another.
    fixes: before.fixes.filter(({ cured }) => !cured || !missing || cured.includes(missing)),
    lostMs: before.lostMs + (event.result.durationMs ?? 0),
  }
  return { ...update, rule }
}

export function applyFixEvidence(rule: Rule, evidence: FixEvidence): Rule {
  if ('failedSteps' in evidence) return { ...rule, fixes: withFailedSteps(rule.fixes, evidence.failedSteps) }
  const { fix, event, lostCalls } = evidence
  return { ...rule, fixes: withFix(rule.fixes, fix, event), lostCalls: rule.lostCalls + lostCalls }
}

/** What a probe found, or what a reviewer decided. */
export function applyRuleEvent(rule: Rule, event: LedgerEvent<ProbeEvent | RuleControlEvent>): Rule {
  switch (event.type) {
    case 'probe':
      return withObservation(rule, { what: event.found ? 'found' : 'changed', at: event.at, event: event.seq })
    case 'mute':
    case 'unmute':
      return { ...rule, muted: event.type === 'mute' }
    case 'approve':
      return { ...rule, fixes: withApproval(rule.fixes) }
  }
}

/** The keys of what a call changed in the world. A script that fails at its end has still done what came before. */
export function changesMade({ parsed, classification }: AnalysedCall): string[] {
  const { failure, proven } = classification
  const mayHaveRun = parsed.family === 'shell' && !failure?.blame?.step ? parsed.steps.slice(0, -1) : []
  const steps = classification.class === 'ok' ? parsed.steps : [...proven, ...mayHaveRun]
  return steps.flatMap(({ changes }) => changes)
}

/** Adds an outcome to a rule's history, and scores it as right or wrong if the rule had predicted a failure. */
function recordObservation(match: Match, call: AnalysedCall, outcome: Observation): RuleUpdate {
  const { rule } = match
  const observation = call.source === LOCAL_SOURCE ? { ...outcome } : { ...outcome, source: call.source }
  const isLatest = outcome.at >= (rule.history.at(-1)?.at ?? '')
  const isOtherFailure = outcome.what === 'failed' && isOtherError(rule, call.classification)
  if (isLatest && !isOtherFailure && predictsFailure(match, call)) {
    const context = matchContext(rule, call)
    const { right, wrong } = rule.record[context.distance]
    observation.predicted = context.distance
    // A kind's record tells how new rules fare, so only each rule's first prediction counts for it.
    if (right + wrong === 0) observation.lent = predictionKind(rule, context)
  }
  const trustEvidence = isLatest ? trustEvidenceFor(rule, observation) : []
  return { rule: withObservation(rule, observation), observation, trustEvidence }
}

/** With no known cause, two errors are the same failure only if their words agree, numbers aside. */
function isOtherError({ last }: Rule, { failure }: Classification): boolean {
  const withoutNumbers = (error: string): string => error.replace(/\S+/g, (word) => (/\d/.test(word) ? '' : word))
  return failure?.cause === 'unknown' && withoutNumbers(failure.error) !== withoutNumbers(last.error)
}

/**
 * The sources whose latest reports a new observation agrees with. One that disagrees is no evidence against them,
 * since the world may have changed.
 */
function trustEvidenceFor(rule: Rule, { what, source: by = LOCAL_SOURCE, predicted }: Observation): TrustEvidence[] {
  if (what === 'worked' && !predicted) return []
  const agreeing = rule.history.slice(rule.history.findLastIndex((each) => each.what !== what) + 1)
  const sources = new Set(agreeing.flatMap(({ source }) => source ?? []))
  return [...sources].map((source) => ({ source, by, claim: `${rule.id} ${what}` }))
}

function hasWorked({ step, part }: Match, { class: verdict, proven }: Classification): boolean {
  if (!step) return verdict === 'ok' || verdict === 'work'
  // A command that ran and failed has shown that its program, flags and paths exist, but not its other operands.
  return proven.includes(step) && !(verdict === 'work' && part.kind === 'operand')
}

/** A rule before its first failure is counted. */
export function newRule(call: AnalysedCall, { id, failure, subject, role }: RuleTarget): Rule {
  const { kind, key, name, owner, invalidatedBy, among, local } = subject.part
  return {
    id,
    part: { kind, key, name, owner, restsOn: invalidatedBy, among },
    also: subject.also,
    unless: subject.unless,
    machine: local ? (call.machine ?? '') : undefined,
    role,
    family: call.parsed.family,
    cause: failure.cause,
    last: latestFailure(call, failure),
    calls: [],
    firstAt: call.at,
    failures: 0,
    sessions: 1,
    lostMs: 0,
    lostCalls: 0,
    record: { near: { right: 0, wrong: 0 }, far: { right: 0, wrong: 0 } },
    history: [],
    fixes: [],
  }
}

export function latestFailure(call: AnalysedCall, { cause, error }: FailureDiagnosis): LatestFailure {
  const { event, at, source, session, machine, checkout, parsed } = call
  const { code, basis } = event.result
  return {
    at,
    misdated: event.call.misdated,
    source,
    session,
    machine,
    checkout,
    tool: event.call.tool,
    call: parsed.text,
    structure: describeStructure(event.call),
    error,
    code: code !== undefined && ERROR_CODE.test(code) ? code : undefined,
    confidential: isConfidential(cause, parsed),
    basis,
  }
}
