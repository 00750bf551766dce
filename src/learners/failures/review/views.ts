import type { PartKind } from '../../../calls/part.js'
import { OMITTED } from '../../../calls/structure.js'
import { acceptTime } from '../../../events/intake.js'
import { type Visibility, visibilityFor } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { standingFix } from '../advice.js'
import { CAUSES, needsAlternative, type VerdictClass } from '../causes.js'
import {
  confidenceOf,
  hasLapsed,
  KIND_RECORDS,
  type KindRecords,
  LAPSE_DAYS,
  mayHold,
  type RuleStatus,
} from '../confidence.js'
import { featuresWithout } from '../features.js'
import { type Fix, publicFix, withheldFix } from '../fix/fix.js'
import type { Rule } from '../rules/rule.js'
import { FRESH } from '../rules/storage.js'
import { claimOf } from '../wording.js'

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
  /** Where it last failed. */
  machine: string
  /** The database role that it holds for, if it rests on one's rows or rights. */
  role?: string
  failures: number
  sessions: number
  lostCalls: number
  lostMs: number
  firstAt: string
  lastAt: string
  /**
   * The latest failed call, and the line of its output that shows the cause. Below the reviewer's role, another source's
   * call has no values, and the error of an application, a database or a whole command is only its code.
   */
  call: string
  error: string
  record: { predicted: number; right: number; wrong: number }
  /** The chance that it is right about a call in a new session. */
  confidence: number
  fix?: Fix
  /** A fix that removes a safeguard, and so waits for `approve`. Only those who could approve it see it. */
  riskyFix?: Fix & { risk: string }
}

const ALL_FEATURES = featuresWithout()
const VALUE_KINDS = new Set<PartKind>(['argument', 'value', 'option', 'operand'])

/** Who is looking at rules, and when. */
export interface Viewer {
  now: string
  /** The store's own machine, which its events do not name. */
  home: string
  sees: Visibility
  /** It may approve fixes, and so see those that wait. */
  reviews: boolean
}

/** With `session`, the viewer is that session's model, whatever the role of the program that runs it. */
export function viewerOf(context: MemoryContext, session?: string): Viewer {
  const reviews = context.role !== 'agent' && session === undefined
  return { now: acceptTime(undefined), home: context.store.home, sees: visibilityFor(context, session), reviews }
}

/** For working out statuses and claims, where no caller sees the view itself. */
export function ownerAt(now: string): Viewer {
  return { now, home: '', sees: () => true, reviews: true }
}

export async function viewOf(data: ScopeStore, whole: Rule, { now, home, sees, reviews }: Viewer): Promise<RuleView> {
  const rule = sees(whole.last) ? whole : withStructureOnly(whole)
  const kinds = await data.documents.get(KIND_RECORDS)
  const fix = await standingFix(data, whole)
  const withheld = withheldFix(rule.fixes)
  const riskyFix = withheld && { ...publicFix(withheld), risk: withheld.risk }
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
    machine: (last.machine ?? rule.machine) || home,
    role: rule.role && (rule === whole ? rule.role : OMITTED),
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
    // A fix that replaces a value spells it out.
    fix: rule.part.name === OMITTED ? undefined : fix,
    riskyFix: reviews ? riskyFix : undefined,
  }
}

/** A rule that keeps the structure of its latest failure, and none of its values. */
export function withStructureOnly(rule: Rule): Rule {
  const { part, also } = rule
  const { structure = OMITTED, confidential = true, code = '', error } = rule.last
  const isAboutCall = part.kind === 'call' || part.kind === 'shape'
  // An error that blames no part of the project is whatever the program had to say of this caller's data.
  const last = { ...rule.last, call: structure, error: confidential || isAboutCall ? code : error, basis: undefined }
  if (isAboutCall) return { ...rule, last, part: { ...part, name: structure } }
  if (!confidential || !VALUE_KINDS.has(part.kind)) return { ...rule, last }
  const omit = (key: string): string => `${/^\S+ (?:[^=]*=)?/.exec(key)?.[0]}${OMITTED}`
  return { ...rule, last, part: { ...part, key: omit(part.key), name: OMITTED }, also: also?.map(omit) }
}

function statusOf(
  rule: Rule,
  kinds: KindRecords,
  { fix, riskyFix }: Pick<RuleView, 'fix' | 'riskyFix'>,
  now: string,
): Pick<RuleView, 'status' | 'reason'> {
  const hasFix = fix !== undefined
  const watching = (reason: string): Pick<RuleView, 'status' | 'reason'> => ({ status: 'watching', reason })
  const holdsAt = (distance: 'near' | 'far'): boolean => {
    const bearing = { distance, identical: true }
    return mayHold(rule, bearing, confidenceOf(rule, bearing, kinds, ALL_FEATURES), hasFix)
  }
  const latest = rule.history.at(-1)?.what
  if (latest === 'worked') return { status: 'retired', reason: 'it has worked since it last failed' }
  if (latest === 'found') return { status: 'retired', reason: 'what was missing has been found on this machine' }
  if (rule.muted) return watching('it is muted')
  if (latest === 'changed') return watching('what it rests on may have changed since it last failed')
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
