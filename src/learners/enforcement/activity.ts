// What a session has done, as far as a written rule could ask. It is kept whatever the rules are, so a rule that is
// accepted in the middle of a session knows what came before. The functions here are pure.

import type { Action } from '../../calls/actions/action.js'
import { actionsOf, branchAfter } from '../../calls/actions/index.js'
import { listOf } from '../../calls/bindings/expand.js'
import type { PathContext } from '../../calls/paths.js'
import type { ActionPattern, Correction } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import type { CallEvent, StoredCall } from '../../events/events.js'
import type { TurnEvent } from '../../events/knowledge-events.js'
import type { CallOutcome } from '../../ledger/ledger.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'

/** The latest time that the session did something. */
export type PastAction = Action & {
  /** Greater for what happened later. */
  order: number
  agent?: string
  failed?: true
  /** It changed something other than a file, such as a record behind a tool. */
  hadEffect?: true
}

type ActionGroup = keyof typeof MAX_ACTIONS

export interface Activity {
  actions: readonly PastAction[]
  /** For each group that has overflowed, the `order` of the latest action that is no longer kept. */
  dropped?: Partial<Record<ActionGroup, number>>
  /** The highest `order` so far. */
  latest: number
  /** Where its last call ran. Hosts report no folder for some tools. */
  cwd?: string
  /** A call changed the branch, and the caller still reports the one before. */
  switched?: { from?: string; to: string }
  /** The user's latest message, with the `reply` and the `heldSincePrompt` that came before it. */
  prompt?: { seq: number; order: number; reply?: number; held?: readonly string[] }
  /** The rules that have held something since that message. */
  heldSincePrompt?: readonly string[]
  /** The `seq` of the agent's latest reply, until the user answers it. */
  reply?: number
  /** The `order` at which each agent's turn began, if that was after the prompt, and whether its end was held. */
  turns: Readonly<Record<string, { start: number; held?: true }>>
  /** A rule has held something in this session. */
  wasHeld?: true
  /** The rules whose words have been shown. */
  shown: readonly string[]
  /** What the user has told the agent in this session and not taken back, oldest first. See corrections/. */
  corrections?: readonly Correction[]
}

/** A call that has ended, with what it did. */
export interface EndedCall extends Omit<CallOutcome, 'paths'> {
  at: string
  agent?: string
  branch?: string
  actions: readonly Action[]
  /** It is a fuller report of a call that has been counted. */
  amends?: boolean
}

export const ACTIVITY: Collection<Activity> = {
  name: 'activity',
  empty: () => ({ actions: [], latest: 0, turns: {}, shown: [] }),
}

/** Of each group of actions. The whole is read and written at every call, so it must stay small. */
const MAX_ACTIONS = { changes: 200, reads: 150, lookups: 30, others: 120 }
const MAX_CALLS_OF_TOOL = 5
const MAX_ARGUMENTS = 8
const MAX_ARGUMENT_CHARS = 40
const MAX_WORDS = 24
const MAX_WORD_CHARS = 120
/** Events of one millisecond are told apart by counting on from it. */
const ORDERS_PER_MS = 1000

export function loadActivity(data: ScopeStore, source: string, session: string): Promise<Activity> {
  return data.documents.get(ACTIVITY, digest(source, session)) as Promise<Activity>
}

/** Each source has sessions of its own, so that none can meet or undo another's steps. */
export function editActivity(data: ScopeStore, source: string, session: string): Promise<Activity> {
  return data.documents.edit(ACTIVITY, digest(source, session))
}

/** The branch of a call, given the one that its caller reports. */
export function currentBranch(
  { switched }: Pick<Activity, 'switched'>,
  reported: string | undefined,
): string | undefined {
  return switched && switched.from === reported ? switched.to : reported
}

/** What a call does, given the branch and the files that its session knows. */
export function actionsInSession(activity: Activity, call: StoredCall, paths: PathContext): Action[] {
  return withKnownFiles(activity, actionsOf({ ...call, branch: currentBranch(activity, call.branch) }, paths))
}

/** For a report that the failure learner has not judged. Its own word on how it ended is taken. */
export function afterReport(
  activity: Activity,
  { call, result, at }: Pick<CallEvent, 'call' | 'result'> & { at: string },
  paths: PathContext,
): Activity {
  if (result.declined && !result.ok) return activity
  const { agent, branch } = call
  const actions = actionsInSession(activity, call, paths)
  return { ...afterCall(activity, { at, agent, branch, actions, isOk: result.ok, hasEffect: true }), cwd: paths.cwd }
}

export function afterCall(activity: Activity, call: EndedCall): Activity {
  const first = nextOrder(activity, call.at)
  const known = new Map(activity.actions.map((action) => [identity(action), action]))
  const isFileTool = call.actions.some((action) => 'path' in action)
  let { latest } = activity
  for (const action of withKnownFiles(activity, call.actions)) {
    const failed = hasFailed(action, call)
    if (failed === undefined) continue
    const past = toPastAction(action, first + action.step, call, isFileTool)
    const earlier = known.get(identity(past))
    // A call can arrive late from a log, and then must not replace a later run of the same command.
    if (earlier && earlier.order > past.order + ORDERS_PER_MS) continue
    const order = call.amends && earlier ? earlier.order : past.order
    known.set(identity(past), { ...past, order, ...(failed && { failed }) })
    latest = Math.max(latest, order)
  }
  return {
    ...activity,
    ...bounded([...known.values()], activity.dropped),
    latest,
    switched: switchAfter(activity, call),
  }
}

/**
 * The user's message begins a turn, unless it is an older one that was read late. What is said while refusing a call adds
 * to the turn's request, and does not begin another.
 */
export function afterMessage(
  activity: Activity,
  { role, refused, at }: Pick<TurnEvent, 'role' | 'refused'> & { at: string },
  seq: number,
): Activity {
  if (role === 'assistant') return { ...activity, reply: seq }
  const order = nextOrder(activity, at)
  if (refused || order < (activity.prompt?.order ?? 0)) return activity
  const prompt = { seq, order, reply: activity.reply, held: activity.heldSincePrompt }
  const latest = Math.max(activity.latest, order)
  return { ...activity, prompt, reply: undefined, heldSincePrompt: undefined, turns: {}, latest }
}

/** A turn that was held goes on. Any other is over, so that a caller who reports no messages still has turns. */
export function afterFinish(activity: Activity, agent: string | undefined, isHeld: boolean): Activity {
  const turn = isHeld ? { ...currentTurn(activity, agent), held: true as const } : { start: activity.latest }
  return { ...activity, turns: { ...activity.turns, [turnKey(agent)]: turn } }
}

export function currentTurn({ turns, prompt }: Activity, agent: string | undefined): Activity['turns'][string] {
  return turns[turnKey(agent)] ?? { start: prompt?.order ?? 0 }
}

/** A write of a whole file is an edit if the session has seen that file. */
export function withKnownFiles({ actions: past }: Activity, actions: readonly Action[]): Action[] {
  return actions.map((action) => {
    if (action.kind !== 'create') return action
    const last = past.findLast((each) => 'path' in each && each.path === action.path)
    return last && last.kind !== 'delete' ? { ...action, kind: 'edit' } : action
  })
}

/** The latest `order` at which the session may have taken a step that it no longer keeps. Zero if there is none. */
export function lastForgotten(dropped: Activity['dropped'], step: ActionPattern): number {
  if (!dropped) return 0
  const runs = listOf(step.run)
    .flatMap((command) => actionsOf({ tool: 'Bash', input: { command } }, { checkouts: [] }))
    .filter(({ kind }) => kind === 'run')
  const orders = [
    ...runs.map((run) => dropped[groupOf(run)]),
    step.read && dropped.reads,
    (step.change ?? step.create ?? step.delete) && dropped.changes,
    (step.tool ?? step.sql ?? step.commit) && dropped.others,
  ]
  return Math.max(...orders.map((order) => order || 0))
}

export function isChange({ kind }: Action): boolean {
  return kind === 'edit' || kind === 'create' || kind === 'delete'
}

export function switchAfter(
  { switched }: Pick<Activity, 'switched'>,
  { isOk, branch, actions, amends }: Pick<EndedCall, 'isOk' | 'branch' | 'actions' | 'amends'>,
): Activity['switched'] {
  // The session has moved on since the call that is amended.
  if (amends) return switched
  // `git checkout NAME` may restore a file, so there the caller's word counts for more.
  const isCertain = (action: Action): boolean =>
    branch === undefined || action.kind !== 'run' || !action.words.includes('checkout') || action.words.includes('-b')
  const to = isOk && branchAfter(actions.filter(isCertain))
  if (to) return { from: branch, to }
  return switched?.from === branch ? switched : undefined
}

/** Undefined if that is not known, or if the action leaves no trace by failing. */
function hasFailed(action: Action, { isOk, failedStep, passedSteps, actions }: EndedCall): boolean | undefined {
  if (isOk || passedSteps?.includes(action.step)) return false
  if (action.step === failedStep) return 'path' in action ? undefined : true
  const failed = actions.find(({ step }) => step === failedStep)
  if (failed?.waitsFor?.includes(action.step)) return false
  // `sed -i …; make` has edited the file, however `make` ended.
  return isChange(action) && action.step < (failedStep ?? actions.at(-1)?.step ?? 0) ? false : undefined
}

function toPastAction(action: Action, order: number, { agent, hasEffect }: EndedCall, isFileTool: boolean): PastAction {
  const { text, waitsFor, ...kept } = action
  const past: PastAction = { ...kept, order, agent }
  if (past.kind === 'run') past.words = past.words.slice(0, MAX_WORDS).map((word) => word.slice(0, MAX_WORD_CHARS))
  else if (hasEffect && !isFileTool) past.hadEffect = true
  if (past.kind === 'tool') {
    const short = Object.entries(past.args ?? {}).filter(
      ([, value]) => !isFileTool && value.length <= MAX_ARGUMENT_CHARS,
    )
    past.args = Object.fromEntries(short.slice(0, MAX_ARGUMENTS))
  }
  return past
}

function identity(action: Action): string {
  if (action.kind === 'run') return `run ${action.folder} ${action.words.join(' ')}`
  if (action.kind === 'sql') return `sql ${action.verb} ${action.tables}`
  if (action.kind === 'tool') return `tool ${action.name} ${JSON.stringify(action.args)}`
  return `${action.kind} ${action.path}`
}

/** The latest of each group, oldest first. Each has its own room, so that many searches do not push out a test run. */
function bounded(all: PastAction[], before: Activity['dropped']): Pick<Activity, 'actions' | 'dropped'> {
  const room = { ...MAX_ACTIONS }
  const callsOfTool = new Map<string, number>()
  const actions: PastAction[] = []
  let dropped = before
  for (const action of all.sort((a, b) => b.order - a.order)) {
    if (action.kind === 'tool') {
      const calls = (callsOfTool.get(action.name) ?? 0) + 1
      callsOfTool.set(action.name, calls)
      if (calls > MAX_CALLS_OF_TOOL) continue
    }
    const group = groupOf(action)
    if (room[group]-- > 0) actions.push(action)
    else dropped = { ...dropped, [group]: Math.max(action.order, dropped?.[group] ?? 0) }
  }
  return { actions: actions.reverse(), dropped }
}

function groupOf(action: Action): ActionGroup {
  if (isChange(action)) return 'changes'
  if (action.kind === 'read') return 'reads'
  return action.kind === 'run' && action.readOnly ? 'lookups' : 'others'
}

/** Follows the events' own times, and their arrival where those are equal. */
function nextOrder({ latest }: Activity, at: string): number {
  const order = Date.parse(at) * ORDERS_PER_MS
  return order + ORDERS_PER_MS > latest ? Math.max(order, latest + 1) : order
}

function turnKey(agent: string | undefined): string {
  return `agent ${agent ?? ''}`
}
