// A backtest tells what written rules would have held in past sessions. sessions.ts gathers those from logs or from a
// store (stored.ts), play.ts puts each through the enforcement learner's decisions, and tally.ts counts. rules.ts
// chooses the rules, and dates.ts finds the time to count from.

import { setImmediate } from 'node:timers/promises'
import type { LogEntry } from '../../events/log-entry.js'
import { sessionPlayer } from './player.js'
import { type LoggedSession, LoggedSessions, type OwnershipTest } from './sessions.js'
import { type DatedRule, type RuleBacktest, type SessionOccasion, tallyRule } from './tally.js'

export interface Backtested {
  /** The most often broken first, but those that are too broad after the other broken ones. */
  rules: RuleBacktest[]
  /** The project's sessions that made a call, their distinct calls, and the times of the first and the last. */
  sessions: number
  calls: number
  from?: string
  to?: string
  /** Calls of other projects, entries that could not be read, and calls whose file contents there was no room for. */
  leftOut: { elsewhere: number; unreadable: number; contents: number }
}

/** Takes log entries as they are read, the logs in any order, and gives results at any moment. It stores nothing. */
export class Backtester {
  private readonly sessions = new LoggedSessions()
  private readonly isInScope: OwnershipTest

  /** Without `scopes`, the sessions of every project count. */
  constructor({ scopes }: { scopes?: readonly string[] } = {}) {
    this.isInScope = ({ scope }) => scopes?.includes(scope) ?? true
  }

  add(entries: readonly LogEntry[], isOwn = this.isInScope): void {
    for (const entry of entries) this.sessions.add(entry, isOwn)
  }

  async results(rules: readonly DatedRule[]): Promise<Backtested> {
    const { all, leftOut } = this.sessions
    return { ...(await playSessions([...all.values()], rules, true)), leftOut: { ...leftOut } }
  }
}

/** It lets the process do other work meanwhile. `probes` is whether it may look at the disk. */
export async function playSessions(
  given: readonly LoggedSession[],
  rules: readonly DatedRule[],
  probes: boolean,
): Promise<Omit<Backtested, 'leftOut'>> {
  const play = sessionPlayer(rules, probes)
  // The log of a resumed session repeats the earlier one, which ended first and so keeps its calls.
  const sessions = given.toSorted((a, b) => (a.lastAt + a.id < b.lastAt + b.id ? -1 : 1))
  const byRule = new Map(rules.map(({ id }) => [id, new Map<string, SessionOccasion>()]))
  for (const session of sessions) {
    await setImmediate()
    for (const each of await play(session)) {
      const known = byRule.get(each.rule)
      if (!known?.has(each.moment.key)) known?.set(each.moment.key, { ...each, session: session.id })
    }
  }
  const ends = sessions.filter(({ agents }) => agents.size > 0).map(({ lastAt }) => lastAt)
  const tallies: RuleBacktest[] = []
  for (const rule of rules) {
    // The first of a procedure's rules stands for them all.
    const occasions = byRule.get(rule.id)
    byRule.delete(rule.id)
    if (occasions) tallies.push(tallyRule(rule, [...occasions.values()], ends))
    if (occasions?.size) await setImmediate()
  }
  return { rules: tallies.sort(mostBrokenFirst), ...extentOf(sessions) }
}

function mostBrokenFirst(a: RuleBacktest, b: RuleBacktest): number {
  const rank = ({ broken, tooBroad }: RuleBacktest): number => (broken === 0 ? 2 : Number(tooBroad))
  return rank(a) - rank(b) || b.broken - a.broken || b.cameUp - a.cameUp
}

function extentOf(sessions: readonly LoggedSession[]): Pick<Backtested, 'sessions' | 'calls' | 'from' | 'to'> {
  const callsOf = sessions.map(({ moments }) => [...moments.values()].filter(({ type }) => type === 'call'))
  const times = [...new Map(callsOf.flat().map(({ key, at }) => [key, at])).values()].sort()
  return {
    sessions: callsOf.filter((calls) => calls.length > 0).length,
    calls: times.length,
    from: times[0],
    to: times.at(-1),
  }
}
