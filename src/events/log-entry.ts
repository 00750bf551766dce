import type { Call, Result } from './call.js'
import type { Turn } from './turn.js'

/** Where something stands in a log. */
export interface LogPlace {
  file: string
  line?: number
}

/** A call with its result. */
export interface CallEntry {
  type: 'call'
  /** `id` is always set: a log without ids gets short ones, opening with `#`, made from the call's content. */
  call: Call & { id: string }
  result: Result
  /** How many earlier calls of this log had the same id and input (and session, unless `isUniqueId`). */
  occurrence: number
  /** The repository's remote, when the log names it. */
  remote?: string
  place: LogPlace
}

/** Words of the person or the agent; never text that a host injected. */
export interface TurnEntry {
  type: 'turn'
  turn: Turn
  /** The call that the user was refusing when they said this. */
  refused?: Pick<Call, 'tool' | 'input'>
  scope?: string
  cwd?: string
  remote?: string
  place: LogPlace
}

export type LogEntry = CallEntry | TurnEntry

/** A line that was skipped, and why. */
export interface LogProblem extends LogPlace {
  reason: string
}
