import type { Call, Result } from '../../events/call.js'
import { emitWarning, messageOf } from '../../events/errors.js'
import { type ScopeOption, scopeFrom } from '../../events/scope.js'
import type { ActionableAdvice, Advice } from './advice.js'
import { resultOfError, resultOfValue } from './classify/tool-result.js'
import type { Recorded } from './record.js'

export interface GuardOptions<Args extends unknown[] = unknown[], Value = unknown>
  extends Pick<Call, 'source' | 'machine' | 'cwd' | 'agent' | 'shadow'> {
  /** If a function throws or gives no name, that call runs unguarded, and `onError` is told. */
  scope?: ScopeOption
  /** Defaults to one session for as long as the memory is open. */
  session?: string | (() => string)
  /** The call's input. By default the first argument, together with any later ones that are plain values or lists. */
  input?(...args: Args): unknown
  /** Reads a returned value, for a tool that reports failure in a way of its own. */
  result?(value: Value): Result
  /** Answers a held call in the tool's place. Without it, a held call throws a `HoldError`. */
  onHold?(advice: ActionableAdvice): Value | Promise<Value>
  /** Receives a note about a result, which itself is passed on untouched. */
  onNote?(advice: ActionableAdvice): void
  /** Receives Hardwon's own errors, which never reach the caller. By default the first becomes a process warning. */
  onError?(error: unknown): void
}

/** A guarded call was held, and did not run. The message is meant for the model. */
export class HoldError extends Error {
  override readonly name = 'HoldError'

  constructor(readonly advice: ActionableAdvice) {
    super(advice.message)
  }
}

interface Recorder {
  check(call: Call): Promise<Advice>
  record(call: Call, result: Result): Promise<Recorded>
}

interface WatchOptions {
  safely: ReturnType<typeof failOpen>
  /** Sees each hold and each note. */
  onAdvice?(advice: ActionableAdvice, call: Call): void
  /** With `false` the call is only recorded. */
  holdable?: boolean
}

/** A call that has been checked. */
interface Watched {
  hold?: ActionableAdvice
  /** Resolves to the note that the call's ending earned. */
  record(read: () => Result): Promise<ActionableAdvice | undefined>
}

/** Wraps a tool. Unless the call is held, it returns or throws exactly what the tool did. */
export function guard<Args extends unknown[], Value>(
  memory: Recorder,
  tool: string,
  fn: (...args: Args) => Value,
  options: GuardOptions<Args, Awaited<Value>> & Required<Pick<GuardOptions, 'session'>>,
): (...args: Args) => Promise<Awaited<Value>> {
  const { scope, source, machine, cwd, agent, shadow, session } = options
  const safely = failOpen(options.onError)
  const onAdvice = (advice: ActionableAdvice): void => (advice.action === 'note' ? options.onNote?.(advice) : undefined)

  return async function guarded(this: unknown, ...args: Args): Promise<Awaited<Value>> {
    const call = await safely(() => ({
      ...{ tool, source, machine, cwd, agent, shadow },
      scope: scopeFrom(scope),
      input: snapshot(options.input ? options.input(...args) : inputOf(args)),
      session: typeof session === 'string' ? session : session(),
    }))
    const { hold, record } = await watchCall(memory, call, { safely, onAdvice })
    if (hold) {
      if (options.onHold) return await options.onHold(hold)
      throw new HoldError(hold)
    }
    try {
      const value = await fn.apply(this, args)
      await record(() => (options.result ?? resultOfValue)(value))
      return value
    } catch (error) {
      await record(() => resultOfError(error))
      throw error
    }
  }
}

/** Checks a call, and gives the means to record it. Without a memory or a call it does neither. It never rejects. */
export async function watchCall(
  memory: Recorder | undefined,
  call: Call | undefined,
  { safely, onAdvice, holdable = true }: WatchOptions,
): Promise<Watched> {
  if (!memory || !call) return { record: async () => undefined }
  const ask = async (question: () => Promise<Advice>): Promise<ActionableAdvice | undefined> => {
    const advice = await safely(question)
    if (!advice || advice.action === 'pass') return undefined
    await safely(() => onAdvice?.(advice, call))
    return advice
  }
  const before = holdable ? await ask(() => memory.check(call)) : undefined
  const started = performance.now()
  return {
    hold: before?.action === 'hold' ? before : undefined,
    record: (read) =>
      ask(async () => {
        const durationMs = Math.round(performance.now() - started)
        return (await memory.record(call, { durationMs, ...read() })).advice
      }),
  }
}

/** Runs Hardwon's side of a call so that no error of its own gets out. */
export function failOpen(
  onError?: (error: unknown) => void,
): <T>(work: () => T | Promise<T>) => Promise<T | undefined> {
  let warned = false
  return async (work) => {
    try {
      return await work()
    } catch (error) {
      try {
        if (onError) onError(error)
        else if (!warned) emitWarning(`Calls run unguarded: ${messageOf(error)}`)
      } catch {
        // A handler that throws must not break the call either.
      }
      warned = true
      return undefined
    }
  }
}

function inputOf([first, ...rest]: unknown[]): unknown {
  const params = rest.filter(
    (arg) => arg !== undefined && typeof arg !== 'function' && (typeof arg !== 'object' || Array.isArray(arg)),
  )
  return params.length > 0 ? { input: first, params } : first
}

/** A copy, since the tool may change its arguments. */
export function snapshot(input: unknown): unknown {
  try {
    return structuredClone(input)
  } catch {
    return input
  }
}
