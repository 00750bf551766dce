import type { Call, Result } from './call.js'
import type { LocationHints } from './scope.js'
import type { Turn } from './turn.js'

/** Where something stands in a log. */
export interface LogPlace {
  file: string
  line?: number
}

/** What a log shows of an entry's project, beyond the entry's own folder. */
export interface ProjectHints {
  /** The repository's remote, when the log names it. */
  remote?: string
  /** The folder above the entry's own in which its session began, or at which it came into this tree of folders. */
  start?: string
  /** Set by a server's client: the entry's scope is only named after a folder that is gone. */
  isAssumed?: boolean
}

/** A call with its result. */
export interface CallEntry extends ProjectHints {
  type: 'call'
  /** `id` is always set: a log without ids gets short ones, opening with `#`, made from the call's content. */
  call: Call & { id: string }
  result: Result
  /** How many earlier calls of this log had the same id and input (and session, unless `isUniqueId`). */
  occurrence: number
  place: LogPlace
}

/** Words of the person or the agent; never text that a host injected. */
export interface TurnEntry extends ProjectHints {
  type: 'turn'
  turn: Turn
  /** The call that the user was refusing when they said this. */
  refused?: Pick<Call, 'tool' | 'input'>
  scope?: string
  cwd?: string
  place: LogPlace
}

export type LogEntry = CallEntry | TurnEntry

/** What a locator needs to find an entry's project. */
export function hintsOf(entry: LogEntry): LocationHints {
  const { scope, cwd, branch }: LocationHints = entry.type === 'call' ? entry.call : entry
  return { scope, cwd, branch, remote: entry.remote, start: entry.start ?? cwd }
}

/** A line that was skipped, and why. */
export interface LogProblem extends LogPlace {
  reason: string
}
