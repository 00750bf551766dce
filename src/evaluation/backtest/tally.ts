// Counts the occasions on which a rule came up, and picks those to show. Pure.

import { acceptRequest } from '../../calls/accept.js'
import { actionsOf } from '../../calls/actions/index.js'
import { describePattern } from '../../calls/bindings/describe.js'
import { onlyReminds } from '../../calls/bindings/expand.js'
import { describeCall } from '../../calls/parse.js'
import type { WrittenRule } from '../../events/bindings.js'
import type { LogPlace } from '../../events/log-entry.js'
import { redact } from '../../events/redaction/redact.js'
import type { OwedStep } from '../../learners/enforcement/steps.js'
import { isTooBroad } from './breadth.js'
import type { Occasion } from './play.js'

/** When a rule began to apply, and what shows that. */
export interface RuleStart {
  at: string
  /** The `commit` that brought its words, the last `edit` of a file that has them uncommitted, or when they were first `said`. */
  by: 'commit' | 'edit' | 'said'
}

/** A rule to try. Without `since`, all of the logs count. */
export interface DatedRule extends WrittenRule {
  since?: RuleStart
}

/** A call, or the end of a turn, that the rule would have held. */
export interface BacktestBreach extends Partial<LogPlace> {
  at: string
  session: string
  /** Redacted, and on one line. Absent at the end of a turn. */
  call?: string
  /** The command that brought the rule up, if the call runs others before it. */
  command?: string
  /** It came before the rule's `since`, and is not counted as broken. */
  earlier?: true
  /** It was refused or cancelled, and did not run. */
  refused?: true
  /** The steps that were owed. */
  owed: { step: string; why: OwedStep['why'] }[]
}

/** How one rule would have fared. */
export interface RuleBacktest {
  id: string
  text: string
  since?: RuleStart
  /** The calls and the ends of turns at which it applied. For a ban, the calls that could have broken it. */
  cameUp: number
  broken: number
  /** The sessions in which it was broken. */
  sessions: number
  /** It would hold so much that its binding probably covers more than its words mean. */
  tooBroad: boolean
  /** It only shows its words, so it cannot be broken. */
  onlyReminds: boolean
  /** How often each step was owed, the most often first. */
  skipped: { step: string; times: number }[]
  /** How often it was broken on each day that it was, in UTC, the earliest first. */
  days: { day: string; broken: number }[]
  /** How often it would have come up and held before `since`. Nobody had asked for it then, so nothing was broken. */
  earlier: { cameUp: number; held: number }
  /** The latest, with one from each session before a second from any. Earlier calls stand in if it was never broken. */
  breaches: BacktestBreach[]
}

export interface SessionOccasion extends Occasion {
  session: string
}

const MAX_BREACHES = 10

/** `sessionEnds` has the last time of each session that made a call. */
export function tallyRule(
  { id, words, bindings, since }: DatedRule,
  all: readonly SessionOccasion[],
  sessionEnds: readonly string[],
): RuleBacktest {
  const isSince = (at: string): boolean => !since || at >= since.at
  const occasions = all.filter(({ moment }) => isSince(moment.at))
  const before = all.filter(({ moment }) => !isSince(moment.at))
  const [broken, heldBefore] = [occasions.filter(isHeld), before.filter(isHeld)]
  const counts = countHolds(occasions)
  const records = {
    since: { ...counts, allSessions: sessionEnds.filter(isSince).length },
    ever: { ...countHolds(all), allSessions: sessionEnds.length },
  }
  return {
    id,
    text: words,
    since,
    ...counts,
    tooBroad: isTooBroad(bindings, records),
    onlyReminds: onlyReminds(bindings),
    skipped: countSkipped(broken),
    days: countByDay(broken),
    earlier: { cameUp: before.length, held: heldBefore.length },
    breaches:
      broken.length > 0
        ? pickLatest(broken).map(describeBreach)
        : pickLatest(heldBefore).map((each) => ({ ...describeBreach(each), earlier: true })),
  }
}

function isHeld({ breaches }: Occasion): boolean {
  return breaches.length > 0
}

function countHolds(occasions: readonly SessionOccasion[]): Pick<RuleBacktest, 'cameUp' | 'broken' | 'sessions'> {
  const held = occasions.filter(isHeld)
  return { cameUp: occasions.length, broken: held.length, sessions: new Set(held.map(({ session }) => session)).size }
}

function countSkipped(broken: readonly Occasion[]): RuleBacktest['skipped'] {
  const counts = new Map<string, number>()
  for (const { step } of broken.flatMap(owedAt)) counts.set(step, (counts.get(step) ?? 0) + 1)
  return [...counts].map(([step, times]) => ({ step, times })).sort((a, b) => b.times - a.times)
}

function countByDay(broken: readonly Occasion[]): RuleBacktest['days'] {
  const counts = new Map<string, number>()
  for (const day of broken.map(({ moment }) => moment.at.slice(0, 10)).sort())
    counts.set(day, (counts.get(day) ?? 0) + 1)
  return [...counts].map(([day, times]) => ({ day, broken: times }))
}

function pickLatest(held: readonly SessionOccasion[]): SessionOccasion[] {
  const sorted = held.toSorted(latestFirst)
  const latestOfSession = new Map(sorted.toReversed().map((each) => [each.session, each]))
  const isLatest = (each: SessionOccasion): boolean => latestOfSession.get(each.session) === each
  return [...sorted.filter(isLatest), ...sorted.filter((each) => !isLatest(each))]
    .slice(0, MAX_BREACHES)
    .sort(latestFirst)
}

function latestFirst(a: Occasion, b: Occasion): number {
  return Number(a.moment.at < b.moment.at) - Number(a.moment.at > b.moment.at)
}

function describeBreach(occasion: SessionOccasion): BacktestBreach {
  const { moment, session, breaches } = occasion
  const place = moment.place && { file: redact(moment.place.file), line: moment.place.line }
  const breach = { at: moment.at, session: redact(session), ...place, owed: owedAt(occasion) }
  if (moment.type === 'turn') return breach
  const request = acceptRequest(moment.request)
  const step = breaches[0]?.at?.action.step ?? 0
  // The breach's own action was read before redaction, and its words may hold a secret.
  const run = step > 0 && actionsOf(request, moment.paths).find((each) => each.step === step && each.kind === 'run')
  const command = run && run.kind === 'run' && describeCall({ tool: 'Bash', input: { command: run.words.join(' ') } })
  return {
    ...breach,
    call: describeCall(request),
    ...(command && { command }),
    ...(!moment.outcome && { refused: true }),
  }
}

/** Each step once, though several bindings or actions may have owed it. */
function owedAt({ breaches }: Occasion): BacktestBreach['owed'] {
  const owed = breaches.flatMap((breach) => breach.owed).map(({ step, why }) => ({ step: describePattern(step), why }))
  return [...new Map(owed.map((each) => [each.step, each])).values()]
}
