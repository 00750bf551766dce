import type { Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import type { Attempt } from './watcher.js'

/** How one framework runs a tool, and how it lets Hardwon speak. */
export interface Handling<Value> {
  signal?: AbortSignal
  run(): Value | PromiseLike<Value>
  /** Answers in the tool's place, or throws. */
  held(hold: ActionableAdvice): Value
  /** Reads what the tool returned, where the framework has wrapped it. */
  read?(value: unknown): Result
  /** What to return for a failure that the tool returned. */
  noteValue(value: Value, note: ActionableAdvice): Value
  /** What to do about a failure that the tool threw: throw, or return what the framework would have made of it. */
  noteError(error: unknown, note: ActionableAdvice): Value | PromiseLike<Value>
}

/** Check, run, record. With nothing to say, it returns or throws exactly what the tool did. */
export async function runWatched<Value>(begin: () => Promise<Attempt>, handling: Handling<Value>): Promise<Value> {
  const attempt = await beginUnlessAborted(begin, handling.signal)
  if (attempt.hold) return handling.held(attempt.hold)
  let value: Value
  try {
    value = await handling.run()
  } catch (error) {
    const note = await recordError(attempt, error, handling.signal)
    if (note) return handling.noteError(error, note)
    throw error
  }
  const note = await recordValue(attempt, value, handling.signal, handling.read)
  return note ? handling.noteValue(value, note) : value
}

/** A tool that only listens for the abort event would miss one that came during the check. */
export async function beginUnlessAborted(begin: () => Promise<Attempt>, signal?: AbortSignal): Promise<Attempt> {
  const abortedBefore = signal?.aborted
  const attempt = await begin()
  if (!abortedBefore) signal?.throwIfAborted()
  return attempt
}

export async function recordValue(
  attempt: Attempt,
  value: unknown,
  signal?: AbortSignal,
  read?: (value: unknown) => Result,
): Promise<ActionableAdvice | undefined> {
  return signal?.aborted ? recordAbort(attempt, signal) : attempt.returned(value, read)
}

export async function recordError(
  attempt: Attempt,
  error: unknown,
  signal?: AbortSignal,
): Promise<ActionableAdvice | undefined> {
  if (isInterrupt(error)) return undefined
  return signal?.aborted ? recordAbort(attempt, signal) : attempt.threw(error)
}

/** LangGraph pauses a run, or hands it to a parent graph, by throwing. */
export function isInterrupt(error: unknown): boolean {
  return isRecord(error) && error.is_bubble_up === true
}

/** An aborted call has no outcome, unless what stopped it was a time limit on that tool alone. */
async function recordAbort(attempt: Attempt, { reason }: AbortSignal): Promise<undefined> {
  if (reason?.name === 'ToolTimeoutError') await attempt.threw(reason)
  return undefined
}
