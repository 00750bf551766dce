// Gathers log entries, or stored events, into sessions. Each call is parsed and given its verdict once, whatever the rules
// are, so a rule that is found later can be tried without reading them again.

import { acceptRequest } from '../../calls/accept.js'
import type { Action } from '../../calls/actions/action.js'
import { actionsOf } from '../../calls/actions/index.js'
import { actionKeys } from '../../calls/bindings/keys.js'
import { type CallRequest, parseCall } from '../../calls/parse.js'
import type { PathContext } from '../../calls/paths.js'
import type { Call, Result } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import { eventId, LOCAL_SOURCE } from '../../events/events.js'
import { acceptResult, acceptTime } from '../../events/intake.js'
import { boundInput } from '../../events/limits.js'
import { type CallEntry, hintsOf, type LogEntry, type LogPlace, type TurnEntry } from '../../events/log-entry.js'
import { isOwnHold } from '../../events/own-words.js'
import { createLocator, type Located } from '../../events/scope.js'
import { contentHash } from '../../integrations/transcripts/ids.js'
import { type Activity, currentBranch, switchAfter } from '../../learners/enforcement/activity.js'
import { outcomeOf } from '../../learners/failures/analyse.js'
import { classify, isPlainSuccess } from '../../learners/failures/classify/classify.js'
import { acceptTurn, type NewTurn } from '../../learners/knowledge/intake/turns.js'
import { pathContextOf } from '../../ledger/checkouts.js'
import { callKey } from '../../ledger/deduplicate.js'
import type { CallOutcome } from '../../ledger/ledger.js'
import { placeOf, userScopeAt } from '../../ledger/nested-scopes.js'
import type { HistoryEvent } from '../../memory/history.js'

interface Moment {
  /** The same in every log that has it. */
  key: string
  at: string
  /** Absent for a stored event. */
  place?: LogPlace
}

export interface CallMoment extends Moment {
  type: 'call'
  /** Not yet redacted, since few are ever shown. */
  request: CallRequest
  agent?: string
  branch?: string
  actions: readonly Action[]
  paths: PathContext
  /** Absent if the call was refused or cancelled. A rule would have been asked about it all the same. */
  outcome?: CallOutcome
}

export interface TurnMoment extends Moment, Pick<NewTurn, 'role' | 'refused'> {
  type: 'turn'
  /** Its words as the store would keep them. Few are ever needed. */
  text(): string
}

/** What a session and its subagents did, in the order in which it was read. */
export interface LoggedSession {
  id: string
  moments: Map<string, CallMoment | TurnMoment>
  /** Those of its calls' actions. Only a rule that has one of them can come up at a call. */
  keys: Set<string>
  /** Where each agent's last call left it. */
  agents: Map<string | undefined, Pick<Activity, 'cwd' | 'switched'>>
  /** The time of its latest moment. */
  lastAt: string
  /** How many times it has been added to, so that what was worked out from it can be told to be out of date. */
  revision: number
  /** It may have begun before the first event that was read. */
  isPartial?: true
  /** For a stored session, the scope of the person whose global rules apply in it, if any do. */
  userScope?: string
}

/** Whether an entry, which the disk places here, belongs to the project. */
export type OwnershipTest = (located: Located, entry: LogEntry) => boolean

/** Some millions of lines. Past this, a call is kept as the store keeps it, and no rule about text can match it. */
const MAX_INPUT_CHARS = 200_000_000

export class LoggedSessions {
  readonly all = new Map<string, LoggedSession>()
  /** Calls of other projects, entries that could not be read, and calls whose file contents were not kept. */
  readonly leftOut = { elsewhere: 0, unreadable: 0, contents: 0 }
  private readonly locate = createLocator(true)
  private checkouts: readonly string[] = []
  private inputChars = 0

  add(entry: LogEntry, isOwn: OwnershipTest): void {
    try {
      const located = this.locate(hintsOf(entry))
      if (!isOwn(located, entry)) this.leftOut.elsewhere += Number(entry.type === 'call')
      else if (entry.type === 'call') this.addLoggedCall(entry, located)
      else this.addTurn(entry)
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      this.leftOut.unreadable++
    }
  }

  addEvent(event: HistoryEvent): void {
    const { scope, source, at, seq } = event
    // Two sources may give their sessions the same name.
    const sessionName = (name: string): string => (source === LOCAL_SOURCE ? name : `${name} of ${source}`)
    if (event.type === 'call') {
      const { call, result, amends = seq } = event
      const key = eventId({ scope, seq: amends })
      const session = sessionName(call.session)
      this.addCall({ ...call, session, at }, result, { key })
      this.sessionOf(session).userScope ??= userScopeAt(placeOf({ scope, source, call }))
      return
    }
    const { role, refused, text } = event
    const [session, key] = [this.sessionOf(sessionName(event.session)), eventId(event)]
    session.moments.set(key, { type: 'turn', key, at: timeIn(session, at), role, refused, text: () => text })
  }

  private addLoggedCall({ call, result, occurrence, place }: CallEntry, located: Located): void {
    const key = callKey('', call, String(contentHash(call.input)), occurrence)
    this.addCall({ ...(call.cwd && located), ...call }, result, { key, place })
  }

  private addCall(call: Call, result: Result, { key, place }: Omit<Moment, 'at'>): void {
    const { tool, agent, branch } = call
    const session = this.sessionOf(call.session)
    const last = session.agents.get(agent) ?? session.agents.get(undefined) ?? {}
    const paths = pathContextOf(this.checkouts, call, last.cwd)
    this.checkouts = paths.checkouts
    const request = this.withinBudget({ tool, input: boundInput(call.input, { cutsText: false }) })
    const actions = actionsOf({ ...request, branch: currentBranch(last, branch) }, paths)
    const outcome = judgeResult(request, actions, paths, result)
    // A call that a hold stopped is followed by the one that shows whether the rule was kept.
    if (!outcome && isOwnHold(result.output ?? '')) return
    const switched = switchAfter(last, { isOk: outcome?.isOk ?? false, branch, actions })
    session.agents.set(agent, { cwd: paths.cwd, switched })
    // A copy that was written while the command still ran does not say how it ended.
    if (result.inferred && session.moments.has(key)) return
    const at = timeIn(session, call.at)
    for (const each of actions.flatMap(actionKeys)) session.keys.add(each)
    session.moments.set(key, { type: 'call', key, at, place, request, agent, branch, actions, paths, outcome })
  }

  private addTurn(entry: TurnEntry): void {
    const { turn, refused, place } = entry
    const session = this.sessionOf(turn.session)
    const key = digest(turn.role, turn.text, turn.at ?? place.line)
    const text = (): string => acceptTurn(entry, '').text
    session.moments.set(key, { type: 'turn', key, at: timeIn(session, turn.at), place, role: turn.role, refused, text })
  }

  private sessionOf(id: string): LoggedSession {
    const session = this.all.get(id) ?? {
      id,
      moments: new Map(),
      keys: new Set(),
      agents: new Map(),
      lastAt: '',
      revision: 0,
    }
    session.revision++
    this.all.set(id, session)
    return session
  }

  private withinBudget(request: CallRequest): CallRequest {
    this.inputChars += JSON.stringify(request.input).length
    if (this.inputChars <= MAX_INPUT_CHARS) return request
    const lean = acceptRequest(request)
    if (lean.fingerprint !== undefined) this.leftOut.contents++
    return lean
  }
}

/** The failure learner's verdict. Undefined for a call that never ran. */
function judgeResult(
  request: CallRequest,
  actions: readonly Action[],
  paths: PathContext,
  given: Result,
): CallOutcome | undefined {
  // Of a call that worked, the verdict adds only whether it had an effect, which commands and files show by themselves.
  const showsEffect = actions.some((action) => 'path' in action) || actions.every(({ kind }) => kind === 'run')
  const isPlain = isPlainSuccess(given, !actions.some(({ kind }) => kind === 'tool'))
  if (isPlain && showsEffect) return { paths, isOk: true, hasEffect: false }
  const parsed = parseCall(request, paths)
  const result = isPlain ? { ok: true } : acceptResult(given)
  return outcomeOf({ ...paths, parsed, classification: classify(parsed, result), event: { result } })
}

/** An entry with no time follows its session's latest. In a session with no times at all, it counts as new. */
function timeIn(session: LoggedSession, given: string | undefined): string {
  const at = acceptTime(given ?? (session.lastAt || undefined))
  if (at > session.lastAt) session.lastAt = at
  return at
}
