import { isSubfolder } from '../calls/checkouts.js'
import type { Shelf } from '../store/documents.js'
import { CAUSES, needsAlternative } from './causes.js'
import type { Features } from './features.js'
import { type Distance, isLive, type Match, type Rule, type Score } from './rule.js'

export type RuleStatus = 'watching' | 'active' | 'retired'

/** How the first predictions of each kind of rule have turned out in a scope. */
export type KindRecords = Record<string, Score>

export const KIND_RECORDS: Shelf<KindRecords> = { name: 'kinds', empty: () => ({}) }

/** Where and when a call is made. */
export interface Occasion {
  at: string
  session: string
  checkout?: string
}

/** With a fix to offer, a wrong hold still hands the agent something that works. */
export const ACTIVE_CONFIDENCE = 0.68
/** Without one, a hold must be all but certain. */
export const CERTAIN_CONFIDENCE = 0.8
/** How many outcomes the built-in prior is worth against a kind's record, and that against a rule's own. */
const PRIOR_WEIGHT = 8
const KIND_WEIGHT = 5
const NEAR_MS = 60 * 60_000
/** A held call yields no evidence, so a rule that nothing has confirmed for this long has to prove itself again. */
export const LAPSE_DAYS = 30
const DAY_MS = 86_400_000

export function distanceOf({ last }: Rule, { at, session }: Occasion): Distance {
  return session === last.session && Date.parse(at) - Date.parse(last.at) < NEAR_MS ? 'near' : 'far'
}

export function kindOf(rule: Rule, distance: Distance): string {
  return `${rule.cause} ${rule.part.kind} ${distance}`
}

/** The chance that the rule's next prediction is right. A new rule borrows it from its kind, and then earns its own. */
export function confidenceOf(rule: Rule, distance: Distance, kinds: KindRecords, features: Features): number {
  const cause = CAUSES[rule.cause]
  const prior = (rule.part.kind === 'call' ? cause.exactPrior : cause.prior)[distance]
  const borrowed = blend(features.has('kind-records') ? kinds[kindOf(rule, distance)] : undefined, prior, PRIOR_WEIGHT)
  return blend(features.has('rule-records') ? rule.record[distance] : undefined, borrowed, KIND_WEIGHT)
}

export function hasLapsed(rule: Rule, at: string): boolean {
  return Date.parse(at) - Date.parse(rule.last.at) > LAPSE_DAYS * DAY_MS
}

/** Whether a match amounts to a prediction that the call will fail. */
export function predicts({ rule, part, step }: Match, { checkout }: Occasion): boolean {
  if (!isLive(rule) || part.unsure || step?.role === 'incidental') return false
  const then = rule.last.checkout
  if (!then || !checkout || then === checkout) return true
  // What one checkout has yet to do says nothing of another; and a folder taken for a checkout may prove to be inside one.
  return CAUSES[rule.cause].class !== 'precondition' && !isSubfolder(then, checkout)
}

/** Whether a rule of this confidence may hold a call. */
export function mayHold(rule: Rule, confidence: number, hasFix: boolean): boolean {
  if (rule.muted) return false
  if (hasFix) return confidence >= ACTIVE_CONFIDENCE
  return confidence >= CERTAIN_CONFIDENCE && !needsAlternative(CAUSES[rule.cause].class)
}

function blend(score: Score | undefined, prior: number, weight: number): number {
  const { right = 0, wrong = 0 } = score ?? {}
  return (right + prior * weight) / (right + wrong + weight)
}
