import type { RuleIndex } from '../../../store/tables/rules.js'
import { CAUSES, needsAlternative } from '../causes.js'
import {
  type Bearing,
  blendOf,
  carriesOver,
  type Grounds,
  groundsOf,
  type KindRecords,
  suffices,
} from '../confidence.js'
import { offeredFix, withheldFix } from '../fix/fix.js'
import { claimOf } from '../wording.js'
import { isLive, lookupKey, type Rule } from './rule.js'

/**
 * All that a rule's status depends on, but for the time and for other rules. Few profiles differ, so a scope's rules
 * can be counted and filtered by status without being read.
 */
export interface Profile {
  /** `silent` is muted, or suspended by a change. */
  state: 'retired' | 'silent' | 'live'
  hasFix: boolean
  /** Its leading fix waits for approval. */
  isRisky: boolean
  needsFix?: boolean
  grounds?: Grounds
}

/** A rule's status is that of a new session making the very call again. */
export const FRESH: Bearing = { distance: 'far', identical: true }

export function indexOf(rule: Rule): RuleIndex {
  const fix = offeredFix(rule.fixes)
  return {
    id: rule.id,
    part: lookupKey(rule.part),
    restsOn: isLive(rule) ? (rule.part.restsOn ?? []) : [],
    failures: rule.failures,
    lastAt: rule.last.at,
    // In calls: each failure, and each call spent on the way to its fix.
    cost: rule.failures + rule.lostCalls,
    sessions: rule.sessions,
    profile: encode(profileOf(rule)),
    fixPart: fix?.key,
    words: searchableWords(rule),
  }
}

export function searchableWords(rule: Rule): string {
  return [claimOf(rule), rule.last.call, rule.last.error, offeredFix(rule.fixes)?.use].join('\n').toLowerCase()
}

function stateOf(rule: Rule): Profile['state'] {
  const latest = rule.history.at(-1)?.what
  if (latest === 'worked' || latest === 'found') return 'retired'
  return rule.muted || latest === 'changed' ? 'silent' : 'live'
}

/** Whether rules of a profile are active, unless they have lapsed or their fix has failed. */
export function isActive({ grounds, hasFix, needsFix = false }: Profile, kinds: KindRecords): boolean {
  return grounds !== undefined && suffices(blendOf(grounds, kinds), hasFix, needsFix)
}

export function decode(text: string): Profile {
  const [state, hasFix, isRisky, needsFix, kind, prior, weight, right, wrong] = JSON.parse(text)
  const grounds = kind === undefined ? undefined : { kind, prior, weight, own: { right, wrong } }
  return { state, hasFix: hasFix === 1, isRisky: isRisky === 1, needsFix: needsFix === 1, grounds }
}

function encode({ state, hasFix, isRisky, needsFix, grounds }: Profile): string {
  const rest = grounds
    ? [Number(needsFix), grounds.kind, grounds.prior, grounds.weight, grounds.own?.right, grounds.own?.wrong]
    : []
  return JSON.stringify([state, Number(hasFix), Number(isRisky), ...rest])
}

function profileOf(rule: Rule): Profile {
  const state = stateOf(rule)
  return {
    state,
    hasFix: offeredFix(rule.fixes) !== undefined,
    isRisky: withheldFix(rule.fixes) !== undefined,
    needsFix: needsAlternative(CAUSES[rule.cause].class),
    grounds: state === 'live' && carriesOver(rule, FRESH) ? groundsOf(rule, FRESH) : undefined,
  }
}
