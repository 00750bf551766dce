// A failure rule as it is stored, and where it applies. The names of these types' fields are part of the store's format.

import type { Family, ParsedCall, Part, Step } from '../../../calls/part.js'
import type { ResourceVersions } from '../../../events/call.js'
import { digest } from '../../../events/digest.js'
import type { Blame } from '../classify/blame.js'
import { type CauseName, databaseRoleFor } from '../classify/causes.js'
import { type KnownFix, offeredFix } from '../fix/fix.js'
import { orderHash } from '../state/session-order.js'

/** "Calls with this part fail", with the evidence for it and its record since. */
export interface Rule {
  id: string
  /** `restsOn` is the part's `invalidatedBy`. */
  part: Pick<Part, 'kind' | 'key' | 'name' | 'owner' | 'among'> & { restsOn?: string[] }
  /** The keys of parts that a call must have as well, and must not have. */
  also?: string[]
  unless?: string[]
  /** For a rule about a machine: which, with '' for the store's own. */
  machine?: string
  /** For a rule that depends on a database's rows or privileges: the role that met it. */
  role?: string
  family: Family
  cause: CauseName
  /** It may be intermittent: it is about a build's output, a record with an id, or a path that has existed before. */
  fickle?: boolean
  /** Its tool has accepted the same value, or done without the same field, for other records. */
  conditional?: boolean
  last: LatestFailure
  /** The keys of the latest distinct calls that failed. */
  calls: string[]
  firstAt: string
  /** Its latest hold that was heeded while a probe or `inspect` showed that the rule still applied. */
  usedAt?: string
  failures: number
  /** How many times the failure moved on to another session. */
  sessions: number
  /** What the failures cost: their own time, and the calls between each and its fix. */
  lostMs: number
  lostCalls: number
  record: Record<Distance, PredictionCounts>
  /** The latest observations, in the order in which they happened. */
  history: Observation[]
  fixes: KnownFix[]
  muted?: boolean
}

export interface LatestFailure {
  at: string
  /** It was dated in the future, and `at` is when it arrived. */
  misdated?: true
  source: string
  session: string
  /** Absent for the store's own. */
  machine?: string
  checkout?: string
  tool?: string
  call: string
  /** The call without its values. */
  structure: string
  error: string
  code?: string
  /** The call reached an application or a database, so its error is not for other callers. */
  confidential?: boolean
  basis?: ResourceVersions
}

/** One thing that happened to a rule. */
export interface Observation {
  /** The part failed; it worked; something that it depends on changed; or a probe found what had been missing. */
  what: 'failed' | 'worked' | 'changed' | 'found'
  at: string
  /** The `seq` of the event that shows it. */
  event: number
  /** Who reported it, unless the owner did. */
  source?: string
  /** Set when the rule had predicted a failure, so that this counts as right or wrong. */
  predicted?: Distance
  /** The kind of prediction in whose record it was counted too. */
  lent?: string
}

/** A call is `near` a failure if it comes soon after it in the same session, and otherwise `far`. */
export type Distance = 'near' | 'far'

export interface PredictionCounts {
  right: number
  wrong: number
}

/** Where a rule applies to a call. */
export interface Match {
  rule: Rule
  part: Part
  /** Missing for a rule about the whole call. */
  step?: Step
}

/** Enough to explain a rule's status. The totals cover the rest. */
const MAX_HISTORY = 20
const ID_CHARS = 12
/** The key under which all remedies are found. No call has it. */
export const REMEDIES = 'any error'

export function ruleId(scope: string, { part, also, unless }: Blame, machine?: string, role?: string): string {
  const identity = [scope, part.key, also, unless, part.local ? (machine ?? '') : null, ...(role ? [role] : [])]
  return `r${digest(...identity).slice(0, ID_CHARS)}`
}

/** Whether the rule's latest observation is a failure, so that it predicts another. */
export function isLive(rule: Rule): boolean {
  return rule.history.at(-1)?.what === 'failed'
}

/** A rule that works prevents the failures that would confirm it, so its use counts too. */
export function confirmedAt({ last, usedAt = '' }: Rule): string {
  return usedAt > last.at ? usedAt : last.at
}

export function withUse(rule: Rule, at: string): Rule {
  return at > confirmedAt(rule) ? { ...rule, usedAt: at } : rule
}

/** How often the part has failed since it last worked. */
export function failuresInARow({ history }: Rule): number {
  const since = history.findLastIndex(({ what }) => what === 'worked' || what === 'found')
  return history.slice(since + 1).filter(({ what }) => what === 'failed').length
}

/** Adds an observation at its own time, which for a late arrival is not the end of the history. */
export function withObservation(rule: Rule, observation: Observation): Rule {
  const place = rule.history.findLastIndex(({ at }) => at <= observation.at) + 1
  const history = rule.history.toSpliced(place, 0, observation).slice(-MAX_HISTORY)
  return withCounted({ ...rule, history }, observation, 1)
}

/** Takes out the observations that one event gave. */
export function withoutEvent(rule: Rule, seq: number): { rule: Rule; removed: Observation[] } {
  const removed = rule.history.filter(({ event }) => event === seq)
  const history = rule.history.filter(({ event }) => event !== seq)
  return { rule: removed.reduce((rest, each) => withCounted(rest, each, -1), { ...rule, history }), removed }
}

/** Counts a predicted failure as right if the part failed, and as wrong if it worked. */
export function withScored({ right, wrong }: PredictionCounts, { what }: Observation, by: number): PredictionCounts {
  return what === 'failed' ? { right: right + by, wrong } : { right, wrong: wrong + by }
}

/** The places in a call that a rule is about. */
export function matchRule(rule: Rule, { parsed, machine = '' }: { parsed: ParsedCall; machine?: string }): Match[] {
  if (rule.machine !== undefined && rule.machine !== machine) return []
  if (rule.role !== databaseRoleFor(rule.cause, parsed)) return []
  if (rule.part.key === parsed.exact.key) return [{ rule, part: parsed.exact }]
  return parsed.steps.flatMap((step) => {
    const has = (key: string): boolean => step.parts.some((part) => part.key === key)
    const part = step.parts.find((each) => covers(rule.part, each))
    if (part?.kind === 'order' && rule.family === 'json' && !isTooEarly(rule, part)) return []
    return part && (rule.also ?? []).every(has) && !rule.unless?.some(has) ? [{ rule, part, step }] : []
  })
}

/** The keys under which a call's rules are found. */
export function lookupKeys({ exact, steps }: ParsedCall): string[] {
  return [exact.key, ...steps.flatMap(({ parts }) => parts.map(lookupKey))]
}

export function lookupKey({ kind, key, among }: Pick<Part, 'kind' | 'key' | 'among'>): string {
  return kind === 'error' ? REMEDIES : (among?.key ?? key)
}

/** Until it is known what has to come first, no call can be told to be early. */
function isTooEarly({ fixes }: Rule, { after = [] }: Part): boolean {
  return offeredFix(fixes)?.steps?.some((tool) => !after.includes(orderHash(tool))) ?? false
}

/** If none of several tables has a column, then no subset of those tables has it. */
function covers({ key, among }: Rule['part'], part: Part): boolean {
  if (!among || among.key !== part.among?.key) return key === part.key
  return part.among.tables.every((table) => among.tables.includes(table))
}

function withCounted(rule: Rule, observation: Observation, by: number): Rule {
  const { what, predicted } = observation
  return {
    ...rule,
    failures: rule.failures + (what === 'failed' ? by : 0),
    record: { ...rule.record, ...(predicted && { [predicted]: withScored(rule.record[predicted], observation, by) }) },
  }
}
