// How likely a rule's next prediction is to be right.

import { isSubfolder } from '../../../calls/paths.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { CallContext } from '../analyse.js'
import { CAUSES, INTERMITTENT, LIKELY, type Prior, REFUSAL } from '../classify/causes.js'
import { DEFAULT_CONFIG } from '../features.js'
import { offeredFix, withheldFix } from '../fix/fix.js'
import {
  confirmedAt,
  type Distance,
  failuresInARow,
  isLive,
  type Match,
  type Observation,
  type PredictionCounts,
  type Rule,
  withScored,
} from './rule.js'

/** How a call relates to a rule's past failures. */
export interface MatchContext {
  distance: Distance
  /** It is one of the very calls that failed. */
  identical: boolean
}

/** What a rule's confidence is computed from, beside the record of its kind. */
export interface PriorAndCounts {
  kind: string
  prior: number
  /** How many predictions the prior is worth. */
  weight: number
  own: PredictionCounts
}

/** By kind of prediction: how the first predictions of a scope's rules have turned out. */
export type KindRecords = Record<string, PredictionCounts>

export const KIND_RECORDS: Collection<KindRecords> = { name: 'kinds', empty: () => ({}) }

/** How many predictions a kind's record is worth, at most, against a rule's own. */
const MAX_KIND_WEIGHT = 5
/** The failures in a row after which an application's refusal of a value is expected again. */
const VALUE_FAILURES = 2
/** The same for a value that it has accepted before. */
const CONDITIONAL_FAILURES = 5
/** The different calls that must have failed, and none worked, for a format or a route to be at fault. */
const CLASS_FAILURES = 3
const DAY_MS = 86_400_000
const NO_PREDICTIONS: PredictionCounts = { right: 0, wrong: 0 }

/** Whether a match amounts to a prediction that the call will fail. */
export function predictsFailure({ rule, part, step }: Match, { checkout }: CallContext): boolean {
  if (!isLive(rule) || part.unsure || step?.role === 'incidental') return false
  const failedIn = rule.last.checkout
  if (!failedIn || !checkout || failedIn === checkout) return true
  // A setup step that one checkout lacks may have been run in another. And a folder that was taken for a checkout may
  // have turned out to be inside one, so that the rule's path is relative to the wrong place.
  return CAUSES[rule.cause].class !== 'precondition' && !isSubfolder(failedIn, checkout)
}

export function matchContext({ last, calls }: Rule, call: CallContext): MatchContext {
  const isNear = call.session === last.session && Date.parse(call.at) - Date.parse(last.at) < call.config.nearMs
  return { distance: isNear ? 'near' : 'far', identical: calls.includes(call.parsed.exact.key) }
}

/** A rule's confidence: its cause's prior, updated by the record of its kind and then by its own. */
export function posteriorMean(
  { kind, prior, weight, own }: PriorAndCounts,
  kinds: KindRecords,
  { kindRecordWeight, ruleRecordWeight } = DEFAULT_CONFIG,
): number {
  const update = (mean: number, meanWeight: number, { right, wrong }: PredictionCounts, countWeight: number): number =>
    (right * countWeight + mean * meanWeight) / ((right + wrong) * countWeight + meanWeight)
  const ofKind = update(prior, weight, kinds[kind] ?? NO_PREDICTIONS, kindRecordWeight)
  return update(ofKind, Math.min(weight, MAX_KIND_WEIGHT), own, ruleRecordWeight)
}

export function priorAndCounts(rule: Rule, context: MatchContext): PriorAndCounts {
  const { weight, [context.distance]: prior } = priorFor(rule, context)
  return { kind: predictionKind(rule, context), prior, weight, own: rule.record[context.distance] }
}

/** The key of a prediction in `KindRecords`. With no known cause, what matters is how far the rule generalises. */
export function predictionKind(rule: Rule, { distance, identical }: MatchContext): string {
  const isExact = identical || rule.part.kind === 'call'
  if (rule.cause === 'unknown') return `unknown ${rule.family} ${isExact ? 'call' : rule.part.kind} ${distance}`
  return `${rule.cause} ${isIntermittent(rule) ? 'fickle' : rule.part.kind} ${distance}`
}

/** Counts an observation in the record of its kind, if it is a rule's first prediction. */
export async function updateKindCounts(data: ScopeStore, observation: Observation, by: number): Promise<void> {
  if (!observation.lent) return
  const kinds = await data.documents.edit(KIND_RECORDS)
  kinds[observation.lent] = withScored(kinds[observation.lent] ?? NO_PREDICTIONS, observation, by)
}

/**
 * Whether an application's refusals say anything about this call. They often depend on a record that the input does not
 * show, such as how an order was paid, so one caller's failure is no reason to stop another.
 */
export function generalisesTo(rule: Rule, { distance, identical }: MatchContext): boolean {
  const { kind } = rule.part
  if (kind === 'error') return false
  // A session may have been given its files by the user, or have read them before it was resumed.
  if (kind === 'order' && rule.family === 'file') return distance === 'near'
  // The value may have been out of range, or the record absent. Another format or route that worked shows otherwise.
  if (kind === 'format' || kind === 'route')
    return (
      (identical && distance === 'near') || offeredFix(rule.fixes) !== undefined || rule.calls.length >= CLASS_FAILURES
    )
  if (rule.family !== 'json' && !(rule.family === 'file' && rule.last.confidential)) return true
  // The hold would name the missing field, and so give away the fix that waits for approval.
  if (rule.unless && withheldFix(rule.fixes)) return false
  if (identical && distance === 'near') return true
  const failures = failuresInARow(rule)
  if (rule.unless) return !rule.conditional || failures >= CONDITIONAL_FAILURES
  if (kind === 'order') return failures >= VALUE_FAILURES
  if (kind !== 'argument' && kind !== 'call') return true
  if (identical) return failures >= VALUE_FAILURES
  return rule.calls.length > 1 && failures >= (rule.conditional ? CONDITIONAL_FAILURES : VALUE_FAILURES)
}

export function hasLapsed(rule: Rule, at: string, { lapseDays } = DEFAULT_CONFIG): boolean {
  return Date.parse(at) - Date.parse(confirmedAt(rule)) > lapseDays * DAY_MS
}

/** A rule that was last confirmed before the returned time has lapsed by `at`. */
export function lapsedBefore(at: string): string {
  return new Date(Date.parse(at) - DEFAULT_CONFIG.lapseDays * DAY_MS).toISOString()
}

function priorFor(rule: Rule, { identical }: MatchContext): Prior {
  const isExact = rule.part.kind === 'call'
  if (rule.cause === 'unknown' && rule.family === 'json' && (isExact || identical)) return REFUSAL
  if (isIntermittent(rule)) return INTERMITTENT
  if (rule.part.kind === 'lookalike') return LIKELY
  return isExact ? CAUSES[rule.cause].exactPrior : CAUSES[rule.cause].prior
}

/**
 * Build outputs and the like come and go. Treat one as gone for good once it is missing in a second session, or has been
 * found elsewhere on the machine, unless the rule has ever been wrong.
 */
function isIntermittent({ fickle, fixes, machine, record: { near, far } }: Rule): boolean {
  // Within the project, a file that has moved is still in its old place on other branches.
  const isGone = far.right > 0 || (machine !== undefined && offeredFix(fixes)?.kind === 'replace')
  return fickle === true && (!isGone || near.wrong + far.wrong > 0)
}
