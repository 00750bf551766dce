import type { Family, ParsedCall, Part, Step } from '../../../calls/part.js'
import type { ResourceVersions } from '../../../events/call.js'
import { digest } from '../../../events/digest.js'
import { type CauseName, roleBehind } from '../causes.js'
import type { Blame } from '../classify/blame.js'
import type { KnownFix } from '../fix/fix.js'

/** Whether a call comes in the session that last saw the failure, and soon after it, or not. */
export type Distance = 'near' | 'far'

/** One thing that happened to a rule. */
export interface Observation {
  /** The part failed; it worked; what it rests on changed; or a probe found what had been missing. */
  what: 'failed' | 'worked' | 'changed' | 'found'
  at: string
  /** The `seq` of the event that shows it. */
  event: number
  /** Who reported it, unless the owner did. */
  source?: string
  /** Set when the rule had predicted a failure, so that this counts as right or wrong. */
  predicted?: Distance
  /** The kind whose record it counted for too. */
  lent?: string
}

export interface Score {
  right: number
  wrong: number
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
  call: string
  /** The call without its values. */
  structure: string
  error: string
  code?: string
  /** The call reached an application or a database, so its error is not for other callers. */
  confidential?: boolean
  basis?: ResourceVersions
}

/** "Calls with this part fail", with the evidence for it and its record since. */
export interface Rule {
  id: string
  part: Pick<Part, 'kind' | 'key' | 'name' | 'owner' | 'restsOn' | 'among'>
  /** The keys of parts that a call must have as well, and must not have. */
  also?: string[]
  unless?: string[]
  /** For a rule about a machine: which, with '' for the store's own. */
  machine?: string
  /** For a rule that rests on a database's rows or privileges: the role that met it. */
  role?: string
  family: Family
  cause: CauseName
  /** It is about something that comes and goes. */
  fickle?: boolean
  /** Its tool has accepted the same value, or done without the same field, for other records. */
  conditional?: boolean
  last: LatestFailure
  /** The keys of the latest distinct calls that failed. */
  calls: string[]
  firstAt: string
  failures: number
  /** How many times the failure moved on to another session. */
  sessions: number
  /** What the failures cost: their own time, and the calls between each and its fix. */
  lostMs: number
  lostCalls: number
  record: Record<Distance, Score>
  /** The latest observations, by their own time. */
  history: Observation[]
  fixes: KnownFix[]
  muted?: boolean
}

/** Where a rule applies to a call. */
export interface Match {
  rule: Rule
  part: Part
  /** Missing for a rule about the whole call. */
  step?: Step
}

/** Enough to see why a rule stands as it does; the totals cover the rest. */
const MAX_HISTORY = 20
const ID_CHARS = 12

export function ruleId(scope: string, { part, also, unless }: Blame, machine?: string, role?: string): string {
  const identity = [scope, part.key, also, unless, part.local ? (machine ?? '') : null, ...(role ? [role] : [])]
  return `r${digest(...identity).slice(0, ID_CHARS)}`
}

/** How often the part has failed since it last worked. */
export function failuresInARow({ history }: Rule): number {
  const since = history.findLastIndex(({ what }) => what === 'worked' || what === 'found')
  return history.slice(since + 1).filter(({ what }) => what === 'failed').length
}

/** Whether the latest word on the rule is a failure, so that it predicts another. */
export function isLive(rule: Rule): boolean {
  return rule.history.at(-1)?.what === 'failed'
}

/** Adds an observation at its own time, which for a late arrival is not the end. */
export function observe(rule: Rule, observation: Observation): void {
  const after = rule.history.findLastIndex(({ at }) => at <= observation.at)
  rule.history.splice(after + 1, 0, observation)
  rule.history.splice(0, rule.history.length - MAX_HISTORY)
  count(rule, observation, 1)
}

/** Takes back what an event showed, and returns it. */
export function retract(rule: Rule, event: number): Observation[] {
  const taken = rule.history.filter((observation) => observation.event === event)
  rule.history = rule.history.filter((observation) => observation.event !== event)
  for (const observation of taken) count(rule, observation, -1)
  return taken
}

/** The places in a call that a rule is about. */
export function matchesOf(rule: Rule, parsed: ParsedCall, machine: string | undefined): Match[] {
  if (rule.machine !== undefined && rule.machine !== (machine ?? '')) return []
  if (rule.role !== roleBehind(rule.cause, parsed)) return []
  if (rule.part.key === parsed.exact.key) return [{ rule, part: parsed.exact }]
  return parsed.steps.flatMap((step) => {
    const has = (key: string): boolean => step.parts.some((part) => part.key === key)
    const part = step.parts.find((each) => covers(rule.part, each))
    return part && (rule.also ?? []).every(has) && !rule.unless?.some(has) ? [{ rule, part, step }] : []
  })
}

/** The keys under which a call's rules are found. */
export function keysOf(parsed: ParsedCall): string[] {
  const keys = [parsed.exact.key]
  for (const { parts } of parsed.steps) for (const part of parts) keys.push(lookupKey(part))
  return keys
}

export function lookupKey({ key, among }: Pick<Part, 'key' | 'among'>): string {
  return among?.key ?? key
}

/** A column that none of several tables has, each of them lacks. */
function covers({ key, among }: Rule['part'], part: Part): boolean {
  if (!among || among.key !== part.among?.key) return key === part.key
  return part.among.tables.every((table) => among.tables.includes(table))
}

function count(rule: Rule, { what, predicted }: Observation, by: number): void {
  if (what === 'failed') rule.failures += by
  if (predicted) rule.record[predicted][what === 'failed' ? 'right' : 'wrong'] += by
}
