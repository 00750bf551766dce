// Decides which written rules a call, or the end of a turn, would break. Pure: what only the caller's machine can tell
// is asked through `Ask`.

import { posix } from 'node:path'
import type { Action } from '../../calls/actions/action.js'
import { commandCovers } from '../../calls/bindings/command.js'
import { type ExpandedBinding, expandBinding, listOf } from '../../calls/bindings/expand.js'
import { matchesGlobs } from '../../calls/bindings/glob.js'
import { matchesAction } from '../../calls/bindings/match.js'
import { isAbsolute, type PathContext } from '../../calls/paths.js'
import { type ActionPattern, TEXT_LIMITS, type WrittenRule } from '../../events/bindings.js'
import type { StoredCall } from '../../events/events.js'
import { type Activity, actionsInSession, currentTurn, type PastAction } from './activity.js'
import { type Ask, placeOf } from './questions.js'
import {
  type History,
  historyBefore,
  isCalledFor,
  isProjectChange,
  type OwedStep,
  owedSteps,
  withoutScratchFiles,
} from './steps.js'

/** A binding that has come up, and whose condition is not met. A reminder's never is. */
export interface Breach {
  rule: WrittenRule
  binding: ExpandedBinding
  /** What brought it up, and the pattern that matched. Absent at the end of a turn. */
  at?: { action: Action; pattern: ActionPattern }
  owed: OwedStep[]
}

/** A call in its session. */
export interface CallSituation {
  actions: readonly Action[]
  activity: Activity
  /** Whether the top of the project is known, so that a folder can be told to be outside it. */
  knowsCheckout: boolean
}

export function situationOf(activity: Activity, call: StoredCall, paths: PathContext): CallSituation {
  return { actions: actionsInSession(activity, call, paths), activity, knowsCheckout: paths.checkouts.length > 0 }
}

export function breachesOfCall(rules: readonly WrittenRule[], situation: CallSituation, ask: Ask): Breach[] {
  return occasionsOfCall(rules, situation, ask).filter(isUnmet)
}

/** The bindings that a call brings up: its breaches, and those whose steps have all been taken. */
export function occasionsOfCall(rules: readonly WrittenRule[], situation: CallSituation, ask: Ask): Breach[] {
  const { actions, activity } = situation
  const histories = new Map<Action, History>()
  return eachBinding(rules, (rule, binding) => {
    const judge = (action: Action, pattern: ActionPattern): Breach | undefined => {
      if (!matchesAction(pattern, action, { siblings: actions })) return undefined
      if (isElsewhere(rule, binding, action, situation, ask)) return undefined
      const history = histories.get(action) ?? historyBefore(action, actions, activity)
      histories.set(action, history)
      if (!isWithin(binding, action, history) || !isCalledFor(binding, history)) return undefined
      if (!hasText(pattern, action, actions, ask, true) || isSpared(binding, pattern, action, actions, ask))
        return undefined
      return withOwedSteps({ rule, binding, at: { action, pattern } }, history)
    }
    return actions.flatMap((action) => binding.when.flatMap((pattern) => judge(action, pattern) ?? []))
  })
}

/** An agent that is named answers only for its own part of the turn, though anyone's steps count for it. */
export function breachesAtFinish(rules: readonly WrittenRule[], activity: Activity, agent?: string): Breach[] {
  return occasionsAtFinish(rules, activity, agent).filter(isUnmet)
}

/** The bindings that the end of a turn brings up, whether or not they are met. */
export function occasionsAtFinish(rules: readonly WrittenRule[], activity: Activity, agent?: string): Breach[] {
  const actions = withoutScratchFiles(activity.actions)
  const ofTurn = actionsOfTurn({ ...activity, actions }, agent)
  const history: History = { actions, recent: ofTurn, unawaited: [], dropped: activity.dropped }
  return eachBinding(rules, (rule, binding) => {
    const isSpared = (action: Action): boolean => binding.except.some((pattern) => matchesAction(pattern, action))
    const recent = ofTurn.filter((action) => !isSpared(action))
    const comesUp = binding.atFinish && isCalledFor(binding, { ...history, recent })
    return comesUp ? [withOwedSteps({ rule, binding }, history)] : []
  })
}

/** Whether an occasion is a breach. */
export function isUnmet({ binding, owed }: Breach): boolean {
  return owed.length > 0 || !hasSteps(binding)
}

/** What a turn has done, apart from looking. */
export function actionsOfTurn(activity: Activity, agent: string | undefined): PastAction[] {
  const { start } = currentTurn(activity, agent)
  const onlyLooks = (action: PastAction): boolean =>
    action.kind === 'run' ? Boolean(action.readOnly) : 'path' in action ? action.kind === 'read' : !action.hadEffect
  return activity.actions.filter(
    (action) => action.order > start && (agent === undefined || action.agent === agent) && !onlyLooks(action),
  )
}

function eachBinding(
  rules: readonly WrittenRule[],
  judge: (rule: WrittenRule, binding: ExpandedBinding) => Breach[],
): Breach[] {
  return rules.flatMap((rule) => rule.bindings.flatMap((binding) => judge(rule, expandBinding(binding))))
}

function withOwedSteps(breach: Omit<Breach, 'owed'>, history: History): Breach {
  return { ...breach, owed: hasSteps(breach.binding) ? owedSteps(breach.binding, history, breach.at?.action) : [] }
}

export function hasSteps({ passed, done }: ExpandedBinding): boolean {
  return passed.length + done.length > 0
}

/** `ifHolds` is the answer that would lead to a hold. Unknown text counts as the other. */
function hasText(
  pattern: ActionPattern,
  action: Action,
  siblings: readonly Action[],
  ask: Ask,
  ifHolds: boolean,
): boolean {
  const answers = TEXT_LIMITS.flatMap((field) => {
    const regex = pattern[field]
    return regex === undefined
      ? []
      : [ask({ about: 'text', ...placeOf(action, siblings), field, regex }, ifHolds) ?? !ifHolds]
  })
  return answers.every(Boolean)
}

/** A project's rules say nothing about another repository, and this session's steps say nothing about it either. */
function isElsewhere(
  rule: WrittenRule,
  binding: ExpandedBinding,
  action: Action,
  situation: CallSituation,
  ask: Ask,
): boolean {
  const { folder, kind } = action
  if (kind !== 'run' && kind !== 'commit') return false
  if (!hasSteps(binding) && (rule.everywhere || !isAboutRepository(action))) return false
  if (folder === undefined) return true
  if (isAbsolute(folder)) return situation.knowsCheckout
  if (folder === '.' || !isAboutRepository(action)) return false
  // A folder of the checkout may be a submodule, or a repository that the call is about to make.
  const makesRepository = (other: Action): boolean =>
    other.step < action.step && matchesAction({ run: ['git init', 'git clone'] }, other)
  return situation.actions.some(makesRepository) || ask({ about: 'repository', folder }, false) === true
}

function isAboutRepository(action: Action): boolean {
  return action.kind === 'commit' || matchesAction({ run: ['git', 'gh'] }, action)
}

/** A command is work on some paths if it runs there, names one, or hands on a change to one. */
function isWithin(binding: ExpandedBinding, action: Action, { recent }: History): boolean {
  const { within } = binding
  if (within.length === 0) return true
  if ('path' in action) return matchesGlobs(within, action.path)
  if (runsWithin(within, action)) return true
  // A rule for a kind of file, such as `*.py`, has no folder to run in.
  const followsChanges =
    action.kind !== 'run' || isAboutRepository(action) || within.every((glob) => glob.startsWith('*'))
  return followsChanges && recent.some((each) => isProjectChange(binding, each))
}

/** Whether an action runs on one of the paths, or is a command that names one. */
export function runsWithin(within: readonly string[], action: Action): boolean {
  const { folder = '.' } = action
  const named = action.kind === 'run' ? action.words.slice(1).filter((word) => /[./]/.test(word)) : []
  return [folder, ...named.map((word) => posix.join(folder, word))].some((path) => matchesGlobs(within, path))
}

function isSpared(
  { except, instead }: ExpandedBinding,
  matched: ActionPattern,
  action: Action,
  siblings: readonly Action[],
  ask: Ask,
): boolean {
  // An exception that cannot be ruled out is granted.
  const known = (pattern: ActionPattern): ActionPattern => ({
    ...pattern,
    ...(action.branch === undefined && { branch: undefined }),
    ...(action.folder === undefined && { in: undefined }),
  })
  const isExcepted = (pattern: ActionPattern): boolean =>
    matchesAction(known(pattern), action, { siblings }) && hasText(pattern, action, siblings, ask, false)
  return except.some(isExcepted) || (instead !== undefined && isDoneInstead(instead, matched, action, siblings))
}

function isDoneInstead(instead: string, matched: ActionPattern, action: Action, siblings: readonly Action[]): boolean {
  if (action.kind !== 'run') return false
  const banned = listOf(matched.run).find((run) => commandCovers(instead, run))
  if (banned === undefined) return matchesAction({ run: instead }, action, { siblings })
  // If `git push` is advised in place of `git push --force`, the banned call matches the advice too.
  if (!commandCovers(banned, instead)) return false
  // `npm run test` and `npm test` do the same, so the rule is about the spelling.
  const spells = (command: string): boolean => ` ${action.words.join(' ')} `.includes(` ${command} `)
  return spells(instead) || !spells(banned)
}
