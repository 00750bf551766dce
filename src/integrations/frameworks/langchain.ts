import { isRecord } from '../../events/json.js'
import { HoldError } from '../../learners/failures/guard.js'
import { answerWithNote, errorMessage, resultOfAnswer, type ToolCall } from './langchain-messages.js'
import { rethrowWithNote } from './notes.js'
import { isInterrupt, runWatched } from './run.js'
import { createWatcher, type Watcher, type WrapOptions } from './watcher.js'

export { HoldError, type WrapOptions }

/** What LangChain tells a tool about its call. */
export interface ToolCallContext {
  configurable?: Record<string, unknown>
  context?: unknown
  state?: unknown
  signal?: AbortSignal
}

/** The slice of a LangChain tool that is wrapped. */
interface Tool {
  name: string
  returnDirect?: boolean
  invoke(input: unknown, config?: ToolCallContext): Promise<unknown>
}

interface ToolCallRequest {
  toolCall: ToolCall
  tool?: object
  state: unknown
  runtime: ToolCallContext
}

/** The slice of LangChain's `AgentMiddleware` that is filled in. */
export interface Middleware {
  name: string
  wrapToolCall<Request extends ToolCallRequest, Answer>(
    request: Request,
    handler: (request: Request) => Answer | Promise<Answer>,
  ): Promise<Answer>
}

/** Errors that LangChain deals with itself when they come out of middleware. */
const LANGCHAINS_OWN = ['ToolInvocationError', 'MiddlewareError']

/**
 * The same tools for `createAgent` or LangGraph's `ToolNode`, each checked before it runs and recorded after.
 *
 * ```ts
 * createAgent({ model, tools: withHardwon(tools) })
 * ```
 */
export function withHardwon<const Tools extends readonly object[]>(
  tools: Tools,
  options: WrapOptions<ToolCallContext> = {},
): { -readonly [Index in keyof Tools]: Tools[Index] } {
  const watch = createWatcher(options, threadOf)
  return tools.map((tool) => (isRunnable(tool) ? wrap(tool, watch) : tool)) as never
}

/**
 * For tools that you never hold, such as those that other middleware adds. List it first. Any `wrapToolCall` makes a
 * tool's error end the whole run, so this one gives the model the message that LangChain would have.
 */
export function hardwonMiddleware(options: WrapOptions<ToolCallContext> = {}): Middleware {
  const watch = createWatcher(options, threadOf)
  return {
    name: 'Hardwon',
    async wrapToolCall(request, handler) {
      const { toolCall, tool, state, runtime } = request
      const call = { toolCall, direct: isRunnable(tool) && tool.returnDirect, context: { ...runtime, state } }
      try {
        return (await watchCall(watch, call, () => handler(request))) as never
      } catch (error) {
        const isOwn = isRecord(error) && LANGCHAINS_OWN.includes(String(error['~brand']))
        if (isOwn || isInterrupt(error) || runtime.signal?.aborted) throw error
        return errorMessage(toolCall, `${error}\n Please fix your mistakes.`) as never
      }
    },
  }
}

function wrap(tool: Tool, watch: Watcher<ToolCallContext>): Tool {
  const invoke: Tool['invoke'] = (input, config) => {
    const fromModel = isRecord(input) && input.type === 'tool_call'
    const toolCall = { name: tool.name, args: fromModel ? input.args : input, id: fromModel ? input.id : undefined }
    const call = { toolCall: toolCall as ToolCall, direct: tool.returnDirect, context: config ?? {} }
    return watchCall(watch, call, () => tool.invoke(input, config))
  }
  // A proxy keeps the tool's class and its private fields, and leaves the original unwrapped.
  return new Proxy(tool, { get: (target, key) => (key === 'invoke' ? invoke : Reflect.get(target, key)) })
}

function watchCall(
  watch: Watcher<ToolCallContext>,
  { toolCall, direct, context }: { toolCall: ToolCall; direct?: boolean; context: ToolCallContext },
  run: () => unknown,
): Promise<unknown> {
  const { name, args, id } = toolCall
  // A `returnDirect` tool's answer ends the run: no model would read a hold, or repeat the call.
  return runWatched(() => watch({ tool: name, input: args, id, context, holdable: !direct }), {
    signal: context.signal,
    run,
    read: resultOfAnswer,
    held(hold) {
      if (id === undefined) throw new HoldError(hold)
      return errorMessage(toolCall, hold.message)
    },
    noteValue: (answer, note) => (direct ? answer : answerWithNote(answer, note)),
    noteError: rethrowWithNote,
  })
}

/** The thread, else the id that LangGraph gave the conversation's first message. */
function threadOf({ configurable, state }: ToolCallContext): string | undefined {
  const messages = isRecord(state) ? state.messages : state
  const id = configurable?.thread_id ?? (Array.isArray(messages) ? messages[0]?.id : undefined)
  return id == null || id === '' ? undefined : String(id)
}

function isRunnable(tool: unknown): tool is Tool {
  return isRecord(tool) && typeof tool.invoke === 'function'
}
