import type { PartKind } from '../../../calls/part.js'
import { OMITTED } from '../../../calls/structure.js'
import { acceptTime } from '../../../events/intake.js'
import { type Visibility, visibilityFor } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { describeClaim } from '../advice.js'
import { CAUSES, type VerdictClass } from '../classify/causes.js'
import { type Fix, publicFix, withheldFix } from '../fix/fix.js'
import { KIND_RECORDS, posteriorMean, priorAndCounts } from '../rules/confidence.js'
import type { Rule } from '../rules/rule.js'
import { NEW_SESSION, type RuleStatus, statusWithReason } from '../rules/status.js'
import { findUsableFix } from '../rules/storage.js'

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
  /** The database role that it holds for, if it depends on one's rows or rights. */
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

const VALUE_KINDS = new Set<PartKind>(['argument', 'value', 'option', 'operand', 'route'])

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

export async function loadRuleView(data: ScopeStore, whole: Rule, viewer: Viewer): Promise<RuleView> {
  const { now, home, reviews } = viewer
  const rule = asSeenBy(viewer, whole)
  const kinds = await data.documents.get(KIND_RECORDS)
  const fix = await findUsableFix(data, whole)
  const withheld = withheldFix(rule.fixes)
  const { near, far } = rule.record
  const [right, wrong] = [near.right + far.right, near.wrong + far.wrong]
  const { id, failures, sessions, lostCalls, lostMs, firstAt, last } = rule
  return {
    id,
    scope: data.scope,
    ...statusWithReason(rule, kinds, fix !== undefined, now),
    muted: rule.muted ?? false,
    class: CAUSES[rule.cause].class,
    claim: describeClaim(rule),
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
    confidence: Math.round(100 * posteriorMean(priorAndCounts(rule, NEW_SESSION), kinds)) / 100,
    // A fix that replaces a value would give that value away.
    fix: rule.part.name === OMITTED ? undefined : fix,
    riskyFix: reviews && withheld ? { ...publicFix(withheld), risk: withheld.risk } : undefined,
  }
}

/** Of a failure that the viewer may not see, a rule keeps the structure and none of the values. */
export function asSeenBy({ sees }: Viewer, rule: Rule): Rule {
  if (sees(rule.last)) return rule
  const { part, also } = rule
  const { structure = OMITTED, confidential = true, code = '', error } = rule.last
  const isAboutCall = part.kind === 'call' || part.kind === 'shape'
  // An error that blames no part of the project is whatever the program had to say of this caller's data.
  const last = { ...rule.last, call: structure, error: confidential || isAboutCall ? code : error, basis: undefined }
  if (part.kind === 'error' && confidential) return { ...rule, last, part: { ...part, key: OMITTED, name: OMITTED } }
  if (isAboutCall) return { ...rule, last, part: { ...part, name: structure } }
  if (!confidential || !VALUE_KINDS.has(part.kind)) return { ...rule, last }
  const omit = (key: string): string => `${/^\S+ (?:[^=]*=)?/.exec(key)?.[0]}${OMITTED}`
  return { ...rule, last, part: { ...part, key: omit(part.key), name: OMITTED }, also: also?.map(omit) }
}
