// Plays one logged session through the decisions that live enforcement makes, and notes where each rule came up.

import { setImmediate } from 'node:timers/promises'
import type { Action } from '../../calls/actions/action.js'
import { type ExpandedBinding, expandBinding, listOf } from '../../calls/bindings/expand.js'
import { matchesGlobs } from '../../calls/bindings/glob.js'
import { bindingKeys, FINISH_KEY } from '../../calls/bindings/keys.js'
import { hasSubject, matchesAction } from '../../calls/bindings/match.js'
import { type ActionPattern, PATH_SUBJECTS, type WrittenRule } from '../../events/bindings.js'
import {
  ACTIVITY,
  type Activity,
  afterCall,
  afterFinish,
  afterMessage,
  withKnownFiles,
} from '../../learners/enforcement/activity.js'
import type { Exchange } from '../../learners/enforcement/asked.js'
import {
  actionsOfTurn,
  type Breach,
  isUnmet,
  occasionsAtFinish,
  occasionsOfCall,
  runsWithin,
} from '../../learners/enforcement/decide.js'
import { keysOf } from '../../learners/enforcement/enforcer.js'
import { sortBreaches } from '../../learners/enforcement/findings.js'
import { isBan, withoutOverruled } from '../../learners/enforcement/precedence.js'
import { type Ask, callerViewAt, decideAsking, NO_DISK } from '../../learners/enforcement/questions.js'
import { isOutrightBan } from './breadth.js'
import type { CallMoment, LoggedSession, TurnMoment } from './sessions.js'

/** A rule came up at a call, or at the reply that ended a turn. */
export interface Occasion {
  rule: string
  moment: CallMoment | TurnMoment
  /** Empty if the rule was kept. */
  breaches: Breach[]
}

/** The rules that have one of some keys. */
export type RuleIndex = (keys: readonly string[]) => WrittenRule[]

/** Whether a rule is still written is for whoever chose the rules to say. */
const UNKNOWN: Ask = () => undefined
/** The work pauses after this many, so that a server can answer agents meanwhile. */
const MOMENTS_AT_ONCE = 25
const PROGRAM_AND_SUBCOMMAND = /^[\w./-]+(?: \w[\w:-]*)?(?= |$)/

export function indexRules(rules: readonly WrittenRule[]): RuleIndex {
  const byKey = new Map<string, WrittenRule[]>()
  for (const rule of rules)
    for (const key of new Set(rule.bindings.flatMap(bindingKeys))) byKey.set(key, [...(byKey.get(key) ?? []), rule])
  return (keys) => [...new Set(keys.flatMap((key) => byKey.get(key) ?? []))]
}

/** With `probes`, the disk is asked which folders are other repositories. */
export async function playSession(session: LoggedSession, rulesWith: RuleIndex, probes: boolean): Promise<Occasion[]> {
  // Subagents have logs of their own, so only the times tell how their calls fell among the others.
  const moments = [...session.moments.values()].sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at))
  const ends = endsOfTurns(moments)
  const textOf = (seq: number | undefined): string | undefined => {
    const moment = moments[seq ?? -1]
    return moment?.type === 'turn' ? moment.text() : undefined
  }
  const occasions: Occasion[] = []
  let activity = ACTIVITY.empty()
  const exchange = (): Exchange | undefined =>
    activity.prompt && { prompt: textOf(activity.prompt.seq) ?? '', reply: textOf(activity.prompt.reply) }
  for (const [seq, moment] of moments.entries()) {
    if (seq % MOMENTS_AT_ONCE === 0) await setImmediate()
    if (moment.type === 'call') {
      const rules = rulesWith(keysOf(moment.actions))
      if (rules.length > 0) occasions.push(...(await judgeCall(rules, moment, activity, exchange, probes)))
      const { outcome, at, agent, branch, actions } = moment
      if (outcome) activity = afterCall(activity, { ...outcome, at, agent, branch, actions })
      continue
    }
    activity = afterMessage(activity, moment, seq)
    if (!ends.has(moment) || actionsOfTurn(activity, undefined).length === 0) continue
    const found = occasionsAtFinish(rulesWith([FINISH_KEY]), activity)
    const breaches = found.filter((each) => isUnmet(each) && !each.binding.remind)
    occasions.push(
      ...byRule(
        moment,
        found.map(({ rule }) => rule),
        breaches,
      ),
    )
    activity = afterFinish(activity, undefined, false)
  }
  return session.isPartial ? occasions.filter(({ breaches }) => !breaches.some(mayRestOnUnread)) : occasions
}

/** The step, or the user's request, may be in the part of a session that was not read. */
function mayRestOnUnread({ binding, owed }: Breach): boolean {
  return Boolean(binding.asked) || owed.some(({ why }) => why === 'missing')
}

/** The replies after which the main agent did nothing until the user spoke. A turn that was interrupted has none. */
function endsOfTurns(moments: readonly (CallMoment | TurnMoment)[]): Set<TurnMoment> {
  const own = moments.filter((moment) => moment.type === 'turn' || moment.agent === undefined)
  const beginsTurn = (next: CallMoment | TurnMoment | undefined): boolean =>
    !next || (next.type === 'turn' && next.role === 'user' && !next.refused)
  return new Set(
    own.flatMap((each, at) =>
      each.type === 'turn' && each.role === 'assistant' && beginsTurn(own[at + 1]) ? each : [],
    ),
  )
}

async function judgeCall(
  rules: readonly WrittenRule[],
  moment: CallMoment,
  activity: Activity,
  exchange: () => Exchange | undefined,
  probes: boolean,
): Promise<Occasion[]> {
  const { cwd, checkouts } = moment.paths
  const actions = withKnownFiles(activity, moment.actions)
  const situation = { actions, activity, knowsCheckout: checkouts.length > 0 }
  const found = await decideAsking(callerViewAt({ ...NO_DISK, probes }, { cwd }, actions), (ask) =>
    occasionsOfCall(rules, situation, ask),
  )
  // One hold names only a few rules, so each breach is sorted by itself.
  const breaches = withoutOverruled(found.filter(isUnmet), rules, UNKNOWN).flatMap(
    (breach) => sortBreaches([breach], activity, UNKNOWN, breach.binding.asked && exchange()).holds,
  )
  const near = rules.filter(({ bindings }) => bindings.some((binding) => isNearBan(expandBinding(binding), actions)))
  return byRule(moment, [...found.map(({ rule }) => rule), ...near], breaches)
}

/**
 * A ban is broken whenever it applies, so it is taken to come up at every call that could have broken it: each run of
 * `npm` or of the `pnpm` that it advises, each edit in which it looks for a text, and each `git push`, forced or not.
 */
function isNearBan(binding: ExpandedBinding, actions: readonly Action[]): boolean {
  const { when, within, instead } = binding
  if (!isBan(binding)) return false
  const patterns = [...(isOutrightBan(binding) ? when.map(widened) : when), ...listOf(instead).map((run) => ({ run }))]
  const isWithin = (action: Action): boolean =>
    within.length === 0 || ('path' in action ? matchesGlobs(within, action.path) : runsWithin(within, action))
  return actions.some(
    (action) => patterns.some((each) => matchesAction(each, action, { siblings: actions })) && isWithin(action),
  )
}

/** The same commands with any arguments, and the same kinds of action on any path, with no limits. */
function widened(pattern: ActionPattern): ActionPattern {
  const { run, tool, sql } = pattern
  const paths = PATH_SUBJECTS.flatMap((subject) => (pattern[subject] === undefined ? [] : [[subject, '**']]))
  const commands = listOf(run).map((command) => PROGRAM_AND_SUBCOMMAND.exec(command)?.[0] ?? command)
  return hasSubject(pattern) ? { ...(run && { run: commands }), tool, sql, ...Object.fromEntries(paths) } : {}
}

/** A rule comes up once at a moment, however many of its bindings do. */
function byRule(moment: Occasion['moment'], rules: readonly WrittenRule[], breaches: readonly Breach[]): Occasion[] {
  const ids = [...new Set(rules.map(({ id }) => id))]
  return ids.map((id) => ({ rule: id, moment, breaches: breaches.filter(({ rule }) => rule.id === id) }))
}
