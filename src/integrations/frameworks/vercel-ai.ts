import { randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { isUniqueId } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { resultOfValue } from '../../learners/failures/classify/tool-result.js'
import { HoldError } from '../../learners/failures/guard.js'
import { isMastraTool, mastraArguments, mastraCall, mastraSession } from './mastra-tools.js'
import { errorWithNote, type ModelOutput, modelOutputWithNote, rethrowWithNote, valueWithNote } from './notes.js'
import { DECLINED } from './refusals.js'
import { type AiSdkCallContext, afterApproval, watchRefusals } from './vercel-ai-refusals.js'
import {
  beginUnlessAborted,
  type CheckedCall,
  createWatcher,
  recordError,
  recordValue,
  runWatched,
  type Watcher,
  type WrapOptions,
} from './watcher.js'

export { type AiSdkCallContext, HoldError, type WrapOptions }

/** The slice of an AI SDK tool that is wrapped. */
interface Tool {
  execute?(input: unknown, context: AiSdkCallContext): unknown
  needsApproval?: unknown
  outputSchema?: unknown
  suspendSchema?: unknown
  onInputAvailable?(event: AiSdkCallContext & { input: unknown }): unknown
  toModelOutput?(result: unknown): ModelOutput | undefined | PromiseLike<ModelOutput | undefined>
}

/** What is kept of a call is needed only until its step ends. */
const MAX_CALLS_IN_FLIGHT = 200
/** About a megabyte. A conversation that has dropped out is still known by its first call. */
const MAX_CALLS = 10_000
/** Shared by all wrappers, since an application may wrap its tools anew for each request. */
const sessionsOfCalls = new LRUCache<string, string>({ max: MAX_CALLS })
const sessionsOfSteps = new WeakMap<object, string>()

/**
 * The same tools for the Vercel AI SDK or Mastra, each checked before it runs and recorded after.
 *
 * ```ts
 * await generateText({ model, prompt, tools: withHardwon(tools) })
 * ```
 */
export function withHardwon<Tools extends Record<string, object>>(
  tools: Tools,
  options: WrapOptions<AiSdkCallContext> = {},
): Tools {
  const watch = createWatcher(options, sessionOf, (context) => (mastraCall(context) ?? context).messages)
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, wrap(name, tool, watch)])) as Tools
}

function wrap(name: string, tool: Tool, watch: Watcher<AiSdkCallContext>): Tool {
  const { execute } = tool
  if (typeof execute !== 'function') return tool
  const kind: unknown = Reflect.get(execute, Symbol.toStringTag)
  const noted = new LRUCache<string, { output: unknown; note: ActionableAdvice }>({ max: MAX_CALLS_IN_FLIGHT })
  const checked = new LRUCache<string, { input: unknown; attempt: CheckedCall }>({ max: MAX_CALLS_IN_FLIGHT })
  const check = (input: unknown, context: AiSdkCallContext): Promise<CheckedCall> =>
    watch({ tool: name, input, id: context?.toolCallId, context: context ?? {}, isAccepted: () => true })
  let usedByMastra = false

  const wrapped: Tool & Required<Pick<Tool, 'execute'>> = {
    execute(input, context) {
      if (mastraCall(context)) {
        usedByMastra = true
        return runForMastra(name, tool, watch, input, context)
      }
      const { toolCallId, abortSignal: signal } = context ?? {}
      const early = checked.get(toolCallId)
      const attempt = early?.input === input ? early?.attempt : undefined
      checked.delete(toolCallId)
      noted.delete(toolCallId)
      const begin = async (): Promise<CheckedCall> => attempt ?? check(input, context)
      const keepNote = (output: unknown, note: ActionableAdvice): unknown => {
        noted.set(toolCallId, { output, note })
        return output
      }

      let run = (): unknown => execute.call(tool, input, context)
      let streams = kind === 'AsyncGeneratorFunction'
      if (attempt && !attempt.hold) ({ run, streams } = startNow(run))
      if (streams) return watchStream(begin, run as () => AsyncIterable<unknown>, signal, keepNote)
      return runWatched(begin, {
        signal,
        run: () => lastOf(run()),
        held: throwHold,
        noteValue: keepNote,
        noteError: rethrowWithNote,
      })
    },
  }
  const copy = (): Tool => Object.assign(Object.create(Object.getPrototypeOf(tool)), tool, wrapped)
  if (isMastraTool(tool)) return copy()
  watchRefusals(wrapped.execute, watch)

  // The note goes to the model alone. The application gets the result as the tool gave it.
  wrapped.toModelOutput = (result) => {
    // Mastra and version 5 of the SDK pass the bare output. Only Mastra takes `undefined` to mean "as it is".
    if (!isToolResult(result))
      return tool.toModelOutput?.(result) ?? (usedByMastra ? undefined : plainModelOutput(result))
    return Promise.resolve(tool.toModelOutput?.(result)).then((own) => {
      const output = own ?? plainModelOutput(result.output)
      const found = noted.get(result.toolCallId)
      return found && found.output === result.output ? modelOutputWithNote(output, found.note) : output
    })
  }
  // `execute` must say at once whether it streams, and an ordinary function shows that only by running. So such a
  // tool is checked in the hook that the SDK awaits first. One that waits for approval may never run, and is not.
  if (kind === undefined && !tool.needsApproval) {
    wrapped.onInputAvailable = async (event) => {
      await tool.onInputAvailable?.(event)
      const checkEarly = async (): Promise<void> => {
        checked.set(event.toolCallId, { input: event.input, attempt: await check(event.input, event) })
      }
      // Only the SDK passes the application's context. Mastra calls this hook too, with no sign of the conversation.
      if ('experimental_context' in event) await checkEarly()
      // In version 7 the run may yet ask for approval, and a hold that no model had read would let the next attempt pass.
      else if ('context' in event) afterApproval(event.input, checkEarly)
    }
  }
  return copy()
}

/** Mastra does not tell `toModelOutput` which call a result belongs to, so a note travels in the result. */
function runForMastra(
  name: string,
  tool: Tool,
  watch: Watcher<AiSdkCallContext>,
  input: unknown,
  context: AiSdkCallContext,
): Promise<unknown> {
  const id = mastraCall(context)?.toolCallId
  return runWatched(() => watch({ tool: name, input: mastraArguments(input), id, context }), {
    signal: context.abortSignal,
    run: () => tool.execute?.(input, context),
    // A tool that has suspended returns nothing, and has no outcome yet.
    read: (value) => (value === undefined && tool.suspendSchema ? DECLINED : resultOfValue(value)),
    held: throwHold,
    noteValue: (value, note) => (tool.outputSchema ? value : valueWithNote(value, note)),
    noteError: rethrowWithNote,
  })
}

function throwHold(hold: ActionableAdvice): never {
  throw new HoldError(hold)
}

/** Runs a tool now, to see whether it streams. The `run` that comes back gives what the tool gave. */
function startNow(run: () => unknown): { run(): unknown; streams: boolean } {
  try {
    const result = run()
    // An abort may end the call before anything awaits it.
    if (result instanceof Promise) result.catch(() => {})
    return { run: () => result, streams: isAsyncIterable(result) }
  } catch (error) {
    return { run: () => Promise.reject(error), streams: false }
  }
}

/** Passes a streaming tool's results on as they come. The last one is its outcome. */
async function* watchStream(
  begin: () => Promise<CheckedCall>,
  run: () => AsyncIterable<unknown>,
  signal: AbortSignal | undefined,
  keepNote: (output: unknown, note: ActionableAdvice) => void,
): AsyncGenerator<unknown> {
  const attempt = await beginUnlessAborted(begin, signal)
  if (attempt.hold) throwHold(attempt.hold)
  let last: unknown
  try {
    for await (last of run()) yield last
  } catch (error) {
    const note = await recordError(attempt, error, signal)
    throw note ? errorWithNote(error, note) : error
  }
  const note = await recordValue(attempt, last, signal)
  if (note) keepNote(last, note)
}

/** The last value of a stream that could not be passed on, because `execute` had already returned a promise. */
async function lastOf(result: unknown): Promise<unknown> {
  if (!isAsyncIterable(result)) return result
  let last: unknown
  for await (const output of result) last = output
  return last
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof (value as Partial<AsyncIterable<unknown>> | undefined)?.[Symbol.asyncIterator] === 'function'
}

function sessionOf(context: AiSdkCallContext): string | undefined {
  const mastra = mastraCall(context)
  return mastra ? mastraSession(mastra) : conversationOf(context)
}

/**
 * The AI SDK has no id for a conversation, but a call's messages show the calls before it. A conversation is named
 * after its first call, so that another process agrees, and followed from call to call, so that it keeps its name when
 * old messages are trimmed.
 */
function conversationOf({ toolCallId, messages }: AiSdkCallContext): string | undefined {
  if (!messages?.length) return undefined
  let opening: string | undefined
  const keyOf = (id: string): string => {
    if (isUniqueId(id)) return id
    opening ??= digest(messages.find(({ role }) => role === 'user')?.content)
    return `${opening} ${id}`
  }
  const earlier = messages.flatMap(({ content }) => callIdsIn(content)).map(keyOf)
  const latestKnown = earlier.findLast((key) => sessionsOfCalls.has(key))
  const session =
    sessionsOfSteps.get(messages) ??
    sessionsOfCalls.get(latestKnown ?? '') ??
    digest(earlier[0] ?? (isUniqueId(toolCallId) ? toolCallId : randomUUID()))
  sessionsOfSteps.set(messages, session)
  sessionsOfCalls.set(keyOf(toolCallId), session)
  return session
}

function callIdsIn(content: unknown): string[] {
  if (!Array.isArray(content)) return []
  return content.flatMap((part) => (isRecord(part) && part.type === 'tool-call' ? String(part.toolCallId) : []))
}

/** Whether `toModelOutput` was given a call with its output, as by version 6 of the SDK, and not the output alone. */
function isToolResult(value: unknown): value is { toolCallId: string; output: unknown } {
  return isRecord(value) && typeof value.toolCallId === 'string' && 'input' in value && 'output' in value
}

/** What the AI SDK sends for a tool that has no `toModelOutput`. */
function plainModelOutput(output: unknown): ModelOutput {
  return typeof output === 'string' ? { type: 'text', value: output } : { type: 'json', value: output ?? null }
}
