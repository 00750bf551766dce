import { randomUUID } from 'node:crypto'
import { type Call, isUniqueId, type Result } from '../../events/call.js'
import { StoreError } from '../../events/errors.js'
import { isRecord } from '../../events/json.js'
import { type ScopeOption, scopeFrom } from '../../events/scope.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import type { CheckOptions } from '../../learners/failures/check.js'
import { resultOfError, resultOfValue } from '../../learners/failures/classify/tool-result.js'
import { failOpen, snapshot, watchCall } from '../../learners/failures/guard.js'
import type { Memory } from '../../memory/memory.js'
import { tellPrompt } from './prompts.js'
import { acceptedVersions } from './refusals.js'

type Recorder = Pick<Memory, 'check' | 'record'>
/** With the other two, written rules can also depend on the user's message and on the end of a turn. */
type WatchedMemory = Recorder & Partial<Pick<Memory, 'with' | 'finish'>>

/** What every wrapper takes. `Context` is what its framework tells a tool about the call. */
export interface WrapOptions<Context = unknown> extends Pick<Call, 'source' | 'machine' | 'cwd' | 'agent' | 'shadow'> {
  /** By default the user's store, opened at the first call. If the promise rejects, calls run unguarded. */
  memory?: WatchedMemory | Promise<WatchedMemory>
  /** If a function throws or gives no name, that call runs unguarded, and `onError` is told. */
  scope?: ScopeOption<[context: Context]>
  /** The conversation that a call belongs to. By default the wrapper works it out. */
  session?: string | ((context: Context) => string | undefined)
  /** Reads a returned value, for a tool that reports failure in a way of its own. `undefined` leaves it to Hardwon. */
  result?(value: unknown, tool: string): Result | undefined
  /** Sees each hold and each note. */
  onAdvice?(advice: ActionableAdvice, call: Call): void
  /** Receives Hardwon's own errors, which never reach the agent. By default the first becomes a process warning. */
  onError?(error: unknown): void
}

/** A call, as a framework shows it. */
export interface FrameworkCall<Context> extends Pick<Call, 'tool' | 'input' | 'id'> {
  context: Context
  /** False where a hold could not reach the model. Such a call is only recorded. */
  holdable?: boolean
  /** Whether the framework knows the tool and accepts the input. It is asked only before a hold. */
  isAccepted?(): boolean | Promise<boolean>
}

/** A call that has been checked. Each method records how it ended, resolves to any note on that, and never rejects. */
export interface CheckedCall {
  hold?: ActionableAdvice
  returned(value: unknown, read?: (value: unknown) => Result): Promise<ActionableAdvice | undefined>
  threw(error: unknown): Promise<ActionableAdvice | undefined>
  /** For a call that the framework did not pass to a tool. */
  refused(result: Result): Promise<ActionableAdvice | undefined>
}

/** Neither function ever rejects. */
export interface Watcher<Context> {
  /** Checks a call. */
  (request: FrameworkCall<Context>): Promise<CheckedCall>
  /** Asks before a turn ends. Resolves to the reason why it should go on, if there is one. */
  finish(context: Context): Promise<string | undefined>
}

/** How one framework runs a tool, and how holds and notes reach its model. */
export interface ToolAdapter<Value> {
  signal?: AbortSignal
  run(): Value | PromiseLike<Value>
  /** Answers in the tool's place, or throws. */
  held(hold: ActionableAdvice): Value
  /** Reads what the tool returned, where the framework has wrapped it. */
  read?(value: unknown): Result
  /** The result, if what `run` threw is the framework's refusal of the input. It must not reject. */
  refusal?(error: unknown): Promise<Result | undefined>
  /** What to return for a value that has a note. */
  noteValue(value: Value, note: ActionableAdvice): Value
  /** What to do about a failure that the tool threw: throw, or return what the framework would have made of it. */
  noteError(error: unknown, note: ActionableAdvice): Value | PromiseLike<Value>
}

/** A check or a record takes milliseconds. After this long, the call goes on without it. */
export const TIMEOUT_MS = 1000
/** For calls that show no sign of a conversation. */
const PROCESS_SESSION = randomUUID()
/** The default store, opened once for all wrappers. */
let opening: Promise<Memory> | undefined

/** The check and the record that the wrappers and the proxy share. `sessionOf` finds a call's conversation, and `messagesOf` what was said in it. */
export function createWatcher<Context>(
  options: WrapOptions<Context>,
  sessionOf: (context: Context) => string | undefined,
  messagesOf?: (context: Context) => unknown,
): Watcher<Context> {
  const { scope, source, machine, cwd, agent, shadow, session } = options
  const safely = failOpen(options.onError)
  const given = options.memory && safely(() => options.memory)

  const placeOf = (context: Context): Omit<Call, 'tool' | 'input'> => ({
    ...{ source, machine, cwd, agent, shadow },
    scope: scopeFrom(scope, context),
    session: (typeof session === 'function' ? session(context) : session) ?? sessionOf(context) ?? PROCESS_SESSION,
  })
  const describe = ({ tool, input, id, context }: FrameworkCall<Context>): Call => ({
    ...placeOf(context),
    tool,
    input: snapshot(input),
    // Some providers call every call `call_0`, and a repeat with the held call's id would be held again.
    id: id && isUniqueId(id) ? id : undefined,
  })

  const finish: Watcher<Context>['finish'] = (context) =>
    safely(async () => {
      const memory = await (given ?? defaultMemory())
      const { scope, session } = placeOf(context)
      const asked = source === undefined ? memory : memory?.with?.({ source })
      const advice = asked?.finish && (await withTimeout(asked.finish({ scope, session, cwd, agent, shadow })))
      return advice && advice.action !== 'pass' ? advice.message : undefined
    })

  const check = async (request: FrameworkCall<Context>): Promise<CheckedCall> => {
    const [call, memory] = await Promise.all([safely(() => describe(request)), given ?? safely(defaultMemory)])
    // A subagent's prompt is its parent's words, and not the user's.
    if (agent === undefined && call && memory?.with)
      await safely(() => withTimeout(tellPrompt(memory as Memory, call, messagesOf?.(request.context))))
    const { isAccepted } = request
    const inspect: CheckOptions['inspect'] =
      isAccepted && (async (names) => ((await isAccepted()) ? acceptedVersions(names) : {}))
    const { hold, record } = await watchCall(memory && withTimeouts(memory, { inspect }), call, {
      safely,
      onAdvice: (advice, made) => options.onAdvice?.(advice, made),
      holdable: request.holdable,
    })
    return {
      hold,
      returned: (value, read = resultOfValue) => record(() => options.result?.(value, request.tool) ?? read(value)),
      threw: (error) => record(() => resultOfError(error)),
      refused: (result) => record(() => result),
    }
  }
  return Object.assign(check, { finish })
}

export function defaultMemory(): Promise<Memory> {
  opening ??= import('../../memory/open.js')
    .then(({ open }) => open())
    .catch((error) => {
      opening = undefined
      throw error
    })
  return opening
}

function withTimeouts(memory: Recorder, options: CheckOptions): Recorder {
  return {
    check: (call) => withTimeout(memory.check(call, options)),
    record: (call, result) => withTimeout(memory.record(call, result)),
  }
}

export function withTimeout<T>(work: Promise<T>, ms = TIMEOUT_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new StoreError(`The store took over ${ms} ms.`)), ms)
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/** Checks, runs and records a call. Without advice, it returns or throws exactly what the tool did. */
export async function runWatched<Value>(
  begin: () => Promise<CheckedCall>,
  adapter: ToolAdapter<Value>,
): Promise<Value> {
  const attempt = await beginUnlessAborted(begin, adapter.signal)
  if (attempt.hold) return adapter.held(attempt.hold)
  let value: Value
  try {
    value = await adapter.run()
  } catch (error) {
    const refusal = await adapter.refusal?.(error)
    const note = await (refusal ? attempt.refused(refusal) : recordError(attempt, error, adapter.signal))
    if (note) return adapter.noteError(error, note)
    throw error
  }
  const note = await recordValue(attempt, value, adapter.signal, adapter.read)
  return note ? adapter.noteValue(value, note) : value
}

/** A tool that only listens for the abort event would miss one that came during the check. */
export async function beginUnlessAborted(
  begin: () => Promise<CheckedCall>,
  signal?: AbortSignal,
): Promise<CheckedCall> {
  const abortedBefore = signal?.aborted
  const attempt = await begin()
  if (!abortedBefore) signal?.throwIfAborted()
  return attempt
}

export async function recordValue(
  attempt: CheckedCall,
  value: unknown,
  signal?: AbortSignal,
  read?: (value: unknown) => Result,
): Promise<ActionableAdvice | undefined> {
  return signal?.aborted ? recordAbort(attempt, signal) : attempt.returned(value, read)
}

export async function recordError(
  attempt: CheckedCall,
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
async function recordAbort(attempt: CheckedCall, { reason }: AbortSignal): Promise<undefined> {
  if (reason?.name === 'ToolTimeoutError') await attempt.threw(reason)
  return undefined
}
