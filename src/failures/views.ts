import type { PartKind } from '../calls/part.js'
import type { ScopeData } from '../store/scope-data.js'
import { standingFix } from './advice.js'
import { CAUSES, needsAlternative, type VerdictClass } from './causes.js'
import { featuresWithout } from './features.js'
import { type Fix, leadingFix, publicFix } from './fix/fix.js'
import type { Rule } from './rule.js'
import { FRESH } from './rule-index.js'
import {
  confidenceOf,
  hasLapsed,
  KIND_RECORDS,
  type KindRecords,
  LAPSE_DAYS,
  mayHold,
  type RuleStatus,
} from './standing.js'
import { claimOf } from './wording.js'

/** A failure rule as people and programs see it. */
export interface RuleView {
  id: string
  scope: string
  status: RuleStatus
  /** Why it has that status. */
  reason: string
  muted: boolean
  class: VerdictClass
  /** What it claims, such as "`python` is not installed or not on PATH". */
  claim: string
  culprit: { kind: PartKind; name: string }
  failures: number
  sessions: number
  lostCalls: number
  lostMs: number
  firstAt: string
  lastAt: string
  /** The latest failed call, and the line of its output that shows the cause. */
  call: string
  error: string
  record: { predicted: number; right: number; wrong: number }
  /** The chance that it is right about a call in a new session. */
  confidence: number
  fix?: Fix
  /** A fix that removes a safeguard, and so waits for `approve`. */
  riskyFix?: Fix & { risk: string }
}

const ALL_FEATURES = featuresWithout()

export async function viewOf(data: ScopeData, rule: Rule, now: string): Promise<RuleView> {
  const kinds = await data.documents.get(KIND_RECORDS)
  const fix = await standingFix(data, rule)
  const leading = leadingFix(rule.fixes)
  const riskyFix = leading?.risk && !leading.approved ? { ...publicFix(leading), risk: leading.risk } : undefined
  const { near, far } = rule.record
  const [right, wrong] = [near.right + far.right, near.wrong + far.wrong]
  const { id, failures, sessions, lostCalls, lostMs, firstAt, last } = rule
  return {
    id,
    scope: data.scope,
    ...statusOf(rule, kinds, { fix, riskyFix }, now),
    muted: rule.muted ?? false,
    class: CAUSES[rule.cause].class,
    claim: claimOf(rule),
    culprit: { kind: rule.part.kind, name: rule.part.name },
    failures,
    sessions,
    lostCalls,
    lostMs,
    firstAt,
    lastAt: last.at,
    call: last.call,
    error: last.error,
    record: { predicted: right + wrong, right, wrong },
    confidence: Math.round(100 * confidenceOf(rule, FRESH, kinds, ALL_FEATURES)) / 100,
    fix,
    riskyFix,
  }
}

function statusOf(
  rule: Rule,
  kinds: KindRecords,
  { fix, riskyFix }: Pick<RuleView, 'fix' | 'riskyFix'>,
  now: string,
): Pick<RuleView, 'status' | 'reason'> {
  const hasFix = fix !== undefined
  const watching = (reason: string): Pick<RuleView, 'status' | 'reason'> => ({ status: 'watching', reason })
  const holdsAt = (distance: 'near' | 'far'): boolean =>
    mayHold(rule, confidenceOf(rule, { distance, identical: true }, kinds, ALL_FEATURES), hasFix)
  const latest = rule.history.at(-1)?.what
  if (latest === 'worked') return { status: 'retired', reason: 'it has worked since it last failed' }
  if (latest === 'found') return { status: 'retired', reason: 'what was missing has been found on this machine' }
  if (rule.muted) return watching('it is muted')
  if (latest === 'changed') return watching('what it rests on has changed since it last failed')
  if (hasLapsed(rule, now)) return watching(`nothing has confirmed it for ${LAPSE_DAYS} days`)
  if (holdsAt('far'))
    return {
      status: 'active',
      reason: hasFix ? 'it has a fix and a good record' : 'its record makes the failure all but certain',
    }
  if (holdsAt('near')) return watching('its record is good only within the session that saw it fail')
  if (riskyFix) return watching('its fix waits for approval')
  const lacksWayRound = !hasFix && needsAlternative(CAUSES[rule.cause].class)
  return watching(lacksWayRound ? 'no way round the failure is known' : 'its record is not good enough yet')
}
