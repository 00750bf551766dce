// Whether a rule may hold a call, and so its status. That changes with the time and with other rules' records, so it
// cannot be stored. What is stored is the rule's profile: all that the status needs from the rule itself. Few profiles
// differ, so a scope's rules can be counted and filtered by status without being read.

import type { RuleGroup } from '../../../store/tables/rule-listing.js'
import { CAUSES, needsAlternative } from '../classify/causes.js'
import { DEFAULT_CONFIG } from '../features.js'
import { offeredFix, withheldFix } from '../fix/fix.js'
import {
  generalisesTo,
  hasLapsed,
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
  isMuted: boolean
  hasFix: boolean
  /** Its leading fix waits for approval. */
  isRisky: boolean
  needsFix: boolean
  /** Absent if no confidence would let the rule hold a call. */
  evidence?: PriorAndCounts
}

/** A rule is active if it would hold the very same call in a new session. */
export const NEW_SESSION: MatchContext = { distance: 'far', identical: true }

/** With a fix to offer, a wrong hold still hands the agent something that works. */
const CONFIDENCE_WITH_FIX = 0.68
/** Without one, a hold must be all but certain. */
const CONFIDENCE_WITHOUT_FIX = 0.8

/** Whether a rule of this confidence may hold a call. */
export function mayHold({ hasFix, needsFix }: RuleProfile, confidence: number): boolean {
  return hasFix ? confidence >= CONFIDENCE_WITH_FIX : confidence >= CONFIDENCE_WITHOUT_FIX && !needsFix
}

/** The one definition of status: for a rule that is shown, and for all the rules of a profile at once. */
export function ruleStatus(profile: RuleProfile, kinds: KindRecords, isLapsed = false): RuleStatus {
  const { state, evidence } = profile
  if (state === 'retired') return 'retired'
  return evidence && !isLapsed && mayHold(profile, posteriorMean(evidence, kinds)) ? 'active' : 'watching'
}

/** `hasFix` is false if the rule's fix has since failed too. */
export function statusWithReason(
  rule: Rule,
  kinds: KindRecords,
  hasFix: boolean,
  now: string,
): { status: RuleStatus; reason: string } {
  const profile = { ...ruleProfile(rule), hasFix }
  const inSameSession = { ...ruleProfile(rule, { distance: 'near', identical: true }), hasFix }
  const status = ruleStatus(profile, kinds, hasLapsed(rule, now))
  const latest = rule.history.at(-1)?.what
  const reasons: [applies: boolean | undefined, reason: string][] = [
    [status === 'active', hasFix ? 'it has a fix and a good record' : 'its record makes the failure all but certain'],
    [latest === 'worked', 'it has worked since it last failed'],
    [latest === 'found', 'what was missing has been found on this machine'],
    [rule.muted, 'it is muted'],
    [rule.part.kind === 'error' && hasFix, 'it is a remedy, which is shown beside its error and holds no call'],
    [rule.part.kind === 'error' && !profile.isRisky, 'no steps have cured it often enough yet'],
    [latest === 'changed', 'what it rests on may have changed since it last failed'],
    [hasLapsed(rule, now), `nothing has confirmed it for ${DEFAULT_CONFIG.lapseDays} days`],
    [ruleStatus(inSameSession, kinds) === 'active', 'its record is good only within the session that saw it fail'],
    [profile.isRisky, 'its fix waits for approval'],
    [profile.needsFix && !hasFix, 'no way round the failure is known'],
  ]
  return { status, reason: reasons.find(([applies]) => applies)?.[1] ?? 'its record is not good enough yet' }
}

export function ruleProfile(rule: Rule, context = NEW_SESSION): RuleProfile {
  const state = stateOf(rule)
  return {
    state,
    isMuted: rule.muted ?? false,
    hasFix: offeredFix(rule.fixes) !== undefined,
    isRisky: withheldFix(rule.fixes) !== undefined,
    needsFix: needsAlternative(CAUSES[rule.cause].class),
    evidence: state === 'live' && generalisesTo(rule, context) ? priorAndCounts(rule, context) : undefined,
  }
}

export function encodeProfile({ state, isMuted, hasFix, isRisky, needsFix, evidence }: RuleProfile): string {
  const rest = evidence
    ? [Number(needsFix), evidence.kind, evidence.prior, evidence.weight, evidence.own.right, evidence.own.wrong]
    : []
  // The mark comes last, so that profiles which were stored without it are still read.
  return JSON.stringify([state, Number(hasFix), Number(isRisky), ...rest, ...(isMuted ? ['muted'] : [])])
}

/** Selects the rules that have a wanted one of these stored profiles. */
export function groupWith(stored: Iterable<string>, wanted: (profile: RuleProfile) => boolean): RuleGroup {
  return { profiles: [...stored].filter((text) => wanted(decodeProfile(text))) }
}

function decodeProfile(text: string): RuleProfile {
  const fields = JSON.parse(text)
  const [state, hasFix, isRisky, needsFix, kind, prior, weight, right, wrong] = fields
  const isMuted = fields.at(-1) === 'muted'
  const evidence = kind === undefined ? undefined : { kind, prior, weight, own: { right, wrong } }
  return { state, isMuted, hasFix: hasFix === 1, isRisky: isRisky === 1, needsFix: needsFix === 1, evidence }
}

function stateOf(rule: Rule): RuleProfile['state'] {
  const latest = rule.history.at(-1)?.what
  if (latest === 'worked' || latest === 'found') return 'retired'
  return rule.muted || latest === 'changed' ? 'silent' : 'live'
}
