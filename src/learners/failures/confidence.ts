import { isSubfolder } from '../../calls/checkouts.js'
import type { Collection } from '../../store/tables/documents.js'
import { CAUSES, FICKLE, needsAlternative, type Prior, REFUSAL } from './causes.js'
import type { Features } from './features.js'
import { offeredFix, withheldFix } from './fix/fix.js'
import { type Distance, failuresInARow, isLive, type Match, type Rule, type Score } from './rules/rule.js'
import type { Situation } from './situation.js'

export const RULE_STATUSES = ['watching', 'active', 'retired'] as const

export type RuleStatus = (typeof RULE_STATUSES)[number]

/** How the first predictions of each kind of rule have turned out in a scope. */
export type KindRecords = Record<string, Score>

export const KIND_RECORDS: Collection<KindRecords> = { name: 'kinds', empty: () => ({}) }

/** With a fix to offer, a wrong hold still hands the agent something that works. */
const ACTIVE_CONFIDENCE = 0.68
/** Without one, a hold must be all but certain. */
const CERTAIN_CONFIDENCE = 0.8
/** How many outcomes a kind's record is worth, at most, against a rule's own. */
const KIND_WEIGHT = 5
/** The failures in a row after which an application's refusal of a value is expected again. */
const VALUE_FAILURES = 2
/** The same for what it has accepted before. */
const CONDITIONAL_FAILURES = 5
const NEAR_MS = 60 * 60_000
/** A held call yields no evidence, so a rule that nothing has confirmed for this long has to prove itself again. */
export const LAPSE_DAYS = 30
const DAY_MS = 86_400_000

/** How a call stands to a rule's past failures. */
export interface Bearing {
  distance: Distance
  /** It is one of the very calls that failed. */
  identical: boolean
}

export function bearingOf({ last, calls }: Rule, { at, session, parsed }: Situation, features: Features): Bearing {
  const isNear = session === last.session && Date.parse(at) - Date.parse(last.at) < NEAR_MS
  return { distance: isNear && features.has('distance') ? 'near' : 'far', identical: calls.includes(parsed.exact.key) }
}

/** The kind of prediction that a rule makes. With no cause known, what matters is how far it generalises. */
export function kindOf(rule: Rule, { distance, identical }: Bearing): string {
  const isExact = identical || rule.part.kind === 'call'
  if (rule.cause === 'unknown') return `unknown ${rule.family} ${isExact ? 'call' : rule.part.kind} ${distance}`
  return `${rule.cause} ${isFickle(rule) ? 'fickle' : rule.part.kind} ${distance}`
}

/** What a rule's confidence is made of. */
export interface Grounds {
  kind: string
  prior: number
  weight: number
  own?: Score
}

export function groundsOf(rule: Rule, bearing: Bearing): Grounds {
  const { weight, [bearing.distance]: prior } = priorOf(rule, bearing)
  return { kind: kindOf(rule, bearing), prior, weight, own: rule.record[bearing.distance] }
}

/** A new rule borrows its confidence from its kind, and then earns its own. */
export function blendOf({ kind, prior, weight, own }: Grounds, kinds: KindRecords): number {
  return blend(own, blend(kinds[kind], prior, weight), Math.min(weight, KIND_WEIGHT))
}

/** The chance that the rule's next prediction is right. */
export function confidenceOf(rule: Rule, bearing: Bearing, kinds: KindRecords, features: Features): number {
  const grounds = groundsOf(rule, bearing)
  if (!features.has('rule-records')) grounds.own = undefined
  return blendOf(grounds, features.has('kind-records') ? kinds : {})
}

/** A rule that last failed before this time has lapsed. */
export function lapsedBefore(at: string): string {
  return new Date(Date.parse(at) - LAPSE_DAYS * DAY_MS).toISOString()
}

export function hasLapsed(rule: Rule, at: string): boolean {
  return rule.last.at < lapsedBefore(at)
}

/** Whether a match amounts to a prediction that the call will fail. */
export function predicts({ rule, part, step }: Match, { checkout }: Situation): boolean {
  if (!isLive(rule) || part.unsure || step?.role === 'incidental') return false
  const then = rule.last.checkout
  if (!then || !checkout || then === checkout) return true
  // What one checkout has yet to do says nothing of another; and a folder taken for a checkout may prove to be inside one.
  return CAUSES[rule.cause].class !== 'precondition' && !isSubfolder(then, checkout)
}

/** Whether a rule of this confidence may hold a call. */
export function mayHold(rule: Rule, bearing: Bearing, confidence: number, hasFix: boolean): boolean {
  if (rule.muted || !carriesOver(rule, bearing)) return false
  return suffices(confidence, hasFix, needsAlternative(CAUSES[rule.cause].class))
}

/**
 * Whether an application's refusals say anything of this call. They often depend on a record that the input does not
 * show, such as how an order was paid, so one caller's failure is no reason to stop another.
 */
export function carriesOver(rule: Rule, { distance, identical }: Bearing): boolean {
  if (rule.family !== 'json' && !(rule.family === 'file' && rule.last.confidential)) return true
  // The hold would name the missing field, and so give away the fix that waits for approval.
  if (rule.unless && withheldFix(rule.fixes)) return false
  if (identical && distance === 'near') return true
  const failures = failuresInARow(rule)
  if (rule.unless) return !rule.conditional || failures >= CONDITIONAL_FAILURES
  if (rule.part.kind !== 'argument' && rule.part.kind !== 'call') return true
  if (identical) return failures >= VALUE_FAILURES
  return rule.calls.length > 1 && failures >= (rule.conditional ? CONDITIONAL_FAILURES : VALUE_FAILURES)
}

export function suffices(confidence: number, hasFix: boolean, needsFix: boolean): boolean {
  return hasFix ? confidence >= ACTIVE_CONFIDENCE : confidence >= CERTAIN_CONFIDENCE && !needsFix
}

function priorOf(rule: Rule, { identical }: Bearing): Prior {
  const isExact = rule.part.kind === 'call'
  if (rule.cause === 'unknown' && rule.family === 'json' && (isExact || identical)) return REFUSAL
  if (isFickle(rule)) return FICKLE
  return isExact ? CAUSES[rule.cause].exactPrior : CAUSES[rule.cause].prior
}

/** What could come and go is not expected back once it has stayed away into another session, or was found elsewhere. */
function isFickle({ fickle, fixes, machine, record: { near, far } }: Rule): boolean {
  // Within the project, a file that has moved is still in its old place on other branches.
  const isGone = far.right > 0 || (machine !== undefined && offeredFix(fixes)?.kind === 'replace')
  return fickle === true && (!isGone || near.wrong + far.wrong > 0)
}

function blend(score: Score | undefined, prior: number, weight: number): number {
  const { right = 0, wrong = 0 } = score ?? {}
  return (right + prior * weight) / (right + wrong + weight)
}
