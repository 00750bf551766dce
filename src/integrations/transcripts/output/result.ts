import type { Result } from '../../../events/call.js'
import { isOwnHold, stripOwnMessages } from '../../../events/own-words.js'

/** A call that the log shows no outcome for. It is counted, teaches nothing, and yields to a certain copy. */
export function noOutcome(output = ''): Result {
  return { ok: true, output: stripOwnMessages(output), inferred: true, declined: true }
}

/** A call that was refused, denied or cancelled. */
export function declined(output: string): Result {
  return { ok: false, output: stripOwnMessages(output), declined: true }
}

/** A command that ran to its end. */
export function exited(exitCode: number, output: string): Result {
  return { ok: exitCode === 0, output: stripOwnMessages(output), exitCode }
}

/** A call that the log flags as a success or a failure. Our own hold is a refusal, not a failure. */
export function flagged(ok: boolean, output: string): Result {
  return !ok && isOwnHold(output) ? declined(output) : { ok, output: stripOwnMessages(output) }
}
