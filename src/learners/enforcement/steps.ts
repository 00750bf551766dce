// The conditions that depend on what a session has done: `after`, `passed` and `done`. Pure.

import type { Action } from '../../calls/actions/action.js'
import { type ExpandedBinding, listOf } from '../../calls/bindings/expand.js'
import { matchesGlobs } from '../../calls/bindings/glob.js'
import { matchesAction } from '../../calls/bindings/match.js'
import { isAbsolute } from '../../calls/paths.js'
import type { ActionPattern } from '../../events/bindings.js'
import { type Activity, isChange, lastForgotten, type PastAction } from './activity.js'

/** A step that a rule asks for, and why it does not count yet. */
export interface OwedStep {
  step: ActionPattern
  /** `unawaited` means that it is in the same call, which would go on whether or not it passed. */
  why: 'missing' | 'failed' | 'stale' | 'unawaited'
  /** For a stale step, what has happened since. */
  since?: Action
  /** The `order` of its latest run. */
  lastRun?: number
}

/** What a session has done up to the moment at which a rule comes up. */
export interface History extends Pick<Activity, 'dropped'> {
  /** Oldest first, with the earlier steps of the present call. */
  actions: readonly PastAction[]
  /** Those that the moment is about: since the last commit for a commit, and this turn's for the end of a turn. */
  recent: readonly PastAction[]
  /** The earlier commands of the present call whose failure would not stop it. */
  unawaited: readonly Action[]
}

const PROSE =
  /(?:\.(?:md|mdx|markdown|mdc|rst|adoc|asciidoc)|(?<!requirements[\w.-]{0,20}|constraints|cmakelists)\.txt|(?:^|\/)(?:readme|licen[cs]e|notice|changelog|authors))$/i
/** Like prose, these belong to the project but cannot break its checks: images, and the settings of Git and of agents. */
const UNCHECKED =
  /\.(?:png|jpe?g|gif|webp|ico|pdf)$|(?:^|\/)(?:\.git(?:ignore|keep)$|\.(?:claude|codex|cursor|gemini|hardwon)\/)/i
const TOOL_FOLDER =
  /(?:^|\/)(?:\.git|node_modules|dist|coverage|target\/(?:debug|release)|__pycache__|\.\w*cache|\.?venv|\.?tmp)(?:\/|$)/
/** What tools and local runs leave behind, and the drafts of messages. */
const BY_PRODUCT =
  /\.(?:log|out|bak|orig|rej|tmp|patch|diff|pyc|pid|prof|tsbuildinfo|coverage|DS_Store|(?:db|sqlite3?)(?:-\w+)?)$|(?:^|\/)\.?(?:commit[-_]?(?:msg|message)|pr[-_]body)$/i
const COMMIT: ActionPattern = { run: 'git commit' }

/** The history of one action of a call. */
export function historyBefore(action: Action, call: readonly Action[], activity: Activity): History {
  const { actions: past, dropped } = activity
  const earlier = call.filter(({ step }) => step < action.step)
  const isAwaited = (other: Action): boolean => other.kind !== 'run' || Boolean(action.waitsFor?.includes(other.step))
  const next = (past.at(-1)?.order ?? 0) + 1
  const actions: PastAction[] = [
    ...withoutScratchFiles(past),
    ...earlier.filter(isAwaited).map((each) => ({ ...each, order: next + each.step })),
  ]
  const lastCommit = matchesAction(COMMIT, action)
    ? actions.findLastIndex((each) => !each.failed && matchesAction(COMMIT, each))
    : -1
  const unawaited = earlier.filter((each) => !isAwaited(each))
  return { actions, recent: actions.slice(lastCommit + 1), unawaited, dropped }
}

/** A file that the session made and then removed, alone or with its folder, has changed nothing. */
export function withoutScratchFiles(actions: readonly PastAction[]): PastAction[] {
  const made = new Set<string>()
  const removed = new Set<string>()
  for (const action of actions) {
    if (!isChange(action) || !('path' in action)) continue
    const { kind, path, recursive } = action
    if (kind === 'create') made.add(path)
    if (kind !== 'delete') removed.delete(path)
    else for (const each of made) if (each === path || (recursive && each.startsWith(`${path}/`))) removed.add(each)
  }
  return actions.filter((action) => !('path' in action && removed.has(action.path)))
}

/** Whether what was done lately gives a binding a reason to come up. */
export function isCalledFor(binding: ExpandedBinding, { actions, recent }: History): boolean {
  if (binding.after.length > 0) return recent.some((action) => isTrigger(binding, action))
  if (!binding.atFinish && binding.passed.length === 0) return true
  const isChanged = (action: Action): boolean => isProjectChange(binding, action)
  const needsSteps = (work: readonly Action[]): boolean => binding.passed.length === 0 || !work.every(isProse)
  if (recent.some(isChanged)) return needsSteps(recent.filter(isChanged))
  if (binding.atFinish) return asksOnlyForTools(binding) && recent.some(({ hadEffect }) => hadEffect)
  // A commit with no edit before it hands on earlier work. If the session shows none, that may be anything.
  const earlier = [...actions.filter(isChanged), ...recent.filter(({ kind }) => kind === 'commit')]
  return earlier.length === 0 || needsSteps(earlier)
}

export function owedSteps(binding: ExpandedBinding, history: History, present?: Action): OwedStep[] {
  const lastTrigger = history.actions.findLast((action) => isTrigger(binding, action))
  const owe = (step: ActionPattern, goesStale: boolean): OwedStep[] => {
    const isStep = (action: Action): boolean =>
      matchesAction(step, action, { asStep: true }) || (!goesStale && asksVersionOf(step, action))
    const isInCall = history.unawaited.some(isStep)
    // `make lint release` runs the step itself.
    if ((present?.kind === 'run' && isStep(present)) || (isInCall && !goesStale)) return []
    // A variant of the step, such as `lint:full`, may pass for it, but its failure is its own.
    const run = history.actions.findLast((action) => isStep(action) && (!action.failed || matchesAction(step, action)))
    const isStale = goesStale && run && lastTrigger && run.order < lastTrigger.order
    if (run && !run.failed && !isStale) return []
    const dueSince = goesStale ? (lastTrigger?.order ?? 0) : 0
    if (!run && lastForgotten(history.dropped, step) > dueSince) return []
    const why = isInCall ? 'unawaited' : !run ? 'missing' : run.failed ? 'failed' : 'stale'
    return [{ step, why, lastRun: run?.order, ...(why === 'stale' && { since: lastTrigger }) }]
  }
  return [...binding.passed.flatMap((step) => owe(step, true)), ...binding.done.flatMap((step) => owe(step, false))]
}

/** `done = "jq"` asks only that the program has run, and `jq --version` is how one sees that it is there. */
function asksVersionOf({ run }: ActionPattern, action: Action): boolean {
  if (action.kind !== 'run' || !action.asksHelp) return false
  const [program = '', flag = ''] = action.words
  return listOf(run).includes(program) && /^--?v(?:ersion)?$/i.test(flag)
}

/** Whether an action changed one of the project's own files, within the binding's paths. */
export function isProjectChange({ within }: ExpandedBinding, action: Action): boolean {
  if (!isChange(action) || !('path' in action) || isAbsolute(action.path)) return false
  if (TOOL_FOLDER.test(action.path) || BY_PRODUCT.test(action.path)) return false
  return within.length === 0 || matchesGlobs(within, action.path)
}

/** Whether an action makes the binding's steps due again. */
function isTrigger(binding: ExpandedBinding, action: PastAction): boolean {
  const { after, within } = binding
  if (after.length === 0) return isProjectChange(binding, action) && !isProse(action)
  const isOutside = within.length > 0 && 'path' in action && !matchesGlobs(within, action.path)
  return !action.failed && !isOutside && after.some((pattern) => matchesAction(pattern, action))
}

/** What a removed folder held is not known, so it is given the benefit of the doubt. */
function isProse(action: Action): boolean {
  if (!('path' in action)) return false
  const { kind, path, recursive } = action
  return PROSE.test(path) || UNCHECKED.test(path) || (kind === 'delete' && recursive === true && !/\w\.\w+$/.test(path))
}

function asksOnlyForTools({ passed, done }: ExpandedBinding): boolean {
  const steps = [...passed, ...done]
  return steps.length > 0 && steps.every(({ tool, sql }) => tool !== undefined || sql !== undefined)
}
