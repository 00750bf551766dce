// A rule's status. It changes with the time and with other rules' records, so it cannot be stored. What is stored is
// the rule's profile: all that the status needs from the rule itself. Few profiles differ, so a scope's rules can be
// counted and filtered by status without being read.

import { CAUSES, needsAlternative } from '../classify/causes.js'
import { offeredFix, withheldFix } from '../fix/fix.js'
import {
  generalisesTo,
  isConfidentEnough,
  type KindRecords,
  type MatchContext,
  type PriorAndCounts,
  posteriorMean,
  priorAndCounts,
} from './confidence.js'
import type { Rule } from './rule.js'

export const RULE_STATUSES = ['watching', 'active', 'retired'] as const

export type RuleStatus = (typeof RULE_STATUSES)[number]

export interface RuleProfile {
  /** `silent` is muted, or suspended by a change. */
  state: 'retired' | 'silent' | 'live'
  hasFix: boolean
  /** Its leading fix waits for approval. */
  isRisky: boolean
  needsFix: boolean
  /** Absent if no confidence would let the rule hold a call. */
  evidence?: PriorAndCounts
}

/** A rule is active if it would hold the very same call in a new session. */
export const NEW_SESSION: MatchContext = { distance: 'far', identical: true }

/** The one definition of status: for a rule that is shown, and for all the rules of a profile at once. */
export function ruleStatus(profile: RuleProfile, kinds: KindRecords, isLapsed: boolean): RuleStatus {
  const { state, evidence, hasFix, needsFix } = profile
  if (state === 'retired') return 'retired'
  return evidence && !isLapsed && isConfidentEnough(posteriorMean(evidence, kinds), hasFix, needsFix)
    ? 'active'
    : 'watching'
}

export function ruleProfile(rule: Rule, context = NEW_SESSION): RuleProfile {
  const state = stateOf(rule)
  return {
    state,
    hasFix: offeredFix(rule.fixes) !== undefined,
    isRisky: withheldFix(rule.fixes) !== undefined,
    needsFix: needsAlternative(CAUSES[rule.cause].class),
    evidence: state === 'live' && generalisesTo(rule, context) ? priorAndCounts(rule, context) : undefined,
  }
}

export function encodeProfile({ state, hasFix, isRisky, needsFix, evidence }: RuleProfile): string {
  const rest = evidence
    ? [Number(needsFix), evidence.kind, evidence.prior, evidence.weight, evidence.own.right, evidence.own.wrong]
    : []
  return JSON.stringify([state, Number(hasFix), Number(isRisky), ...rest])
}

export function decodeProfile(text: string): RuleProfile {
  const [state, hasFix, isRisky, needsFix, kind, prior, weight, right, wrong] = JSON.parse(text)
  const evidence = kind === undefined ? undefined : { kind, prior, weight, own: { right, wrong } }
  return { state, hasFix: hasFix === 1, isRisky: isRisky === 1, needsFix: needsFix === 1, evidence }
}

function stateOf(rule: Rule): RuleProfile['state'] {
  const latest = rule.history.at(-1)?.what
  if (latest === 'worked' || latest === 'found') return 'retired'
  return rule.muted || latest === 'changed' ? 'silent' : 'live'
}
