import { HumanMessage, ToolMessage } from '@langchain/core/messages'
import { ToolInputParsingException } from '@langchain/core/tools'
import type { Result } from '../../events/call.js'
import { isRecord, parseJson } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { resultOfValue } from '../../learners/failures/classify/tool-result.js'
import { HoldError } from '../../learners/failures/guard.js'
import { objectOf } from '../fields.js'
import { NOTE_FIELD, rethrowWithNote, textWithNote, valueWithNote } from './notes.js'
import { roleOf, wasContinued } from './prompts.js'
import { invalidInputResult, issuesOf, unknownToolResult } from './refusals.js'
import { createWatcher, isInterrupt, runWatched, type Watcher, type WrapOptions } from './watcher.js'

export { HoldError, type WrapOptions }

/** What LangChain tells a tool about its call. */
export interface LangChainCallContext {
  configurable?: Record<string, unknown>
  context?: unknown
  state?: unknown
  signal?: AbortSignal
}

/** The slice of a LangChain tool that is wrapped. */
interface Tool {
  name: string
  returnDirect?: boolean
  schema?: unknown
  invoke(input: unknown, config?: LangChainCallContext): Promise<unknown>
}

interface ToolCall {
  name: string
  args: unknown
  id?: string
}

interface ToolCallRequest {
  toolCall: ToolCall
  tool?: object
  state: unknown
  runtime: LangChainCallContext
}

/** The slice of LangChain's `AgentMiddleware` that is filled in. */
export interface Middleware {
  name: string
  wrapToolCall<Request extends ToolCallRequest, Answer>(
    request: Request,
    handler: (request: Request) => Answer | Promise<Answer>,
  ): Promise<Answer>
  afterAgent: {
    canJumpTo: 'model'[]
    hook(
      state: unknown,
      runtime: LangChainCallContext,
    ): Promise<{ messages: HumanMessage[]; jumpTo: 'model' } | undefined>
  }
}

/** Errors that LangChain deals with itself when they come out of middleware. */
const HANDLED_BY_LANGCHAIN = ['ToolInvocationError', 'MiddlewareError']
const UNKNOWN_TOOL = 'is not a valid tool'
/** LangChain wraps a tool's error once, and again for each middleware that it passes. */
const MAX_CAUSES = 10
/** A report of failure is short. Longer JSON is data, and not worth parsing again. */
const MAX_PARSED_CHARS = 1_000_000

/**
 * The same tools for `createAgent` or LangGraph's `ToolNode`, each checked before it runs and recorded after.
 *
 * ```ts
 * createAgent({ model, tools: withHardwon(tools) })
 * ```
 */
export function withHardwon<const Tools extends readonly object[]>(
  tools: Tools,
  options: WrapOptions<LangChainCallContext> = {},
): { -readonly [Index in keyof Tools]: Tools[Index] } {
  const watch = createWatcher(options, threadOf, messagesOf)
  return tools.map((tool) => (isRunnable(tool) ? wrap(tool, watch) : tool)) as never
}

/**
 * For tools that you cannot wrap yourself, such as those that other middleware adds. List it first. Any `wrapToolCall` makes a
 * tool's error end the whole run, so this one gives the model the message that LangChain would have. It also makes a turn go
 * on, once, if a written rule asks for something before its end.
 */
export function hardwonMiddleware(options: WrapOptions<LangChainCallContext> = {}): Middleware {
  const watch = createWatcher(options, threadOf, messagesOf)
  return {
    name: 'Hardwon',
    async wrapToolCall(request, handler) {
      const { toolCall, tool, state, runtime } = request
      const call = { toolCall, tool: isRunnable(tool) ? tool : undefined, context: { ...runtime, state } }
      try {
        return (await invokeWatched(watch, call, () => handler(request))) as never
      } catch (error) {
        const isOwn = isRecord(error) && HANDLED_BY_LANGCHAIN.includes(String(error['~brand']))
        if (isOwn || isInterrupt(error) || runtime.signal?.aborted) throw error
        return errorMessage(toolCall, `${error}\n Please fix your mistakes.`) as never
      }
    },
    afterAgent: {
      canJumpTo: ['model'],
      async hook(state, runtime) {
        const context = { ...runtime, state }
        const messages = messagesOf(context)
        // A `returnDirect` tool, or a structured response, ends a run with a tool's message.
        if (roleOf(objectOf(messages.at(-1))) !== 'assistant') return undefined
        const reason = await watch.finish(context)
        return reason && !wasContinued(messages) ? { messages: [new HumanMessage(reason)], jumpTo: 'model' } : undefined
      },
    },
  }
}

function wrap(tool: Tool, watch: Watcher<LangChainCallContext>): Tool {
  const invoke: Tool['invoke'] = (input, config) => {
    const fromModel = isRecord(input) && input.type === 'tool_call'
    const toolCall = { name: tool.name, args: fromModel ? input.args : input, id: fromModel ? input.id : undefined }
    const call = { toolCall: toolCall as ToolCall, tool, context: config ?? {} }
    return invokeWatched(watch, call, () => tool.invoke(input, config))
  }
  // A proxy keeps the tool's class and its private fields, and leaves the original unwrapped.
  return new Proxy(tool, { get: (target, key) => (key === 'invoke' ? invoke : Reflect.get(target, key)) })
}

function invokeWatched(
  watch: Watcher<LangChainCallContext>,
  { toolCall, tool, context }: { toolCall: ToolCall; tool?: Tool; context: LangChainCallContext },
  run: () => unknown,
): Promise<unknown> {
  const { name, args, id } = toolCall
  // A `returnDirect` tool's answer ends the run: no model would read a hold, or repeat the call.
  const direct = tool?.returnDirect
  // A schema that throws will throw at LangChain too, which reports it.
  const findIssues = (): Promise<unknown> => issuesOf(tool?.schema, args).catch(() => [])
  const isAccepted = async (): Promise<boolean> => tool !== undefined && !(await findIssues())
  return runWatched(() => watch({ tool: name, input: args, id, context, holdable: !direct, isAccepted }), {
    signal: context.signal,
    run,
    read(answer) {
      const result = resultOfAnswer(answer)
      return !tool && !result.ok && result.output?.includes(UNKNOWN_TOOL) ? unknownToolResult(name) : result
    },
    async refusal(error) {
      if (!isParsingError(error)) return undefined
      const issues = await findIssues()
      // If its own schema accepts the input, the error is from another tool that this one called.
      const isOwn = issues !== undefined || !('~standard' in objectOf(tool?.schema))
      return isOwn ? invalidInputResult(name, args, tool?.schema, issues) : undefined
    },
    held(hold) {
      if (id === undefined) throw new HoldError(hold)
      return errorMessage(toolCall, hold.message)
    },
    noteValue: (answer, note) => (direct ? answer : answerWithNote(answer, note)),
    noteError: rethrowWithNote,
  })
}

/** The thread, else the id that LangGraph gave the conversation's first message. */
function threadOf(context: LangChainCallContext): string | undefined {
  const id = context.configurable?.thread_id ?? objectOf(messagesOf(context)[0]).id
  return id == null || id === '' ? undefined : String(id)
}

function messagesOf({ state }: LangChainCallContext): unknown[] {
  const messages = isRecord(state) ? state.messages : state
  return Array.isArray(messages) ? messages : []
}

function isRunnable(tool: unknown): tool is Tool {
  return isRecord(tool) && typeof tool.invoke === 'function'
}

function isParsingError(error: unknown, depth = 0): boolean {
  if (error instanceof ToolInputParsingException) return true
  return isRecord(error) && depth < MAX_CAUSES && isParsingError(error.toolError ?? error.cause, depth + 1)
}

function errorMessage({ name, id = '' }: ToolCall, content: string): ToolMessage {
  return new ToolMessage({ name, tool_call_id: id, status: 'error', content })
}

/** Reads a tool's answer. LangChain has by now turned an object such as `{ exitCode: 1 }` into JSON text. */
function resultOfAnswer(answer: unknown): Result {
  if (!ToolMessage.isInstance(answer)) return resultOfValue(answer)
  if (answer.status === 'error') return { ok: false, output: answer.text }
  return resultOfValue(objectIn(answer.content) ?? answer.text)
}

/** The answer with the note in it. Content that was a JSON object still is one. */
function answerWithNote(answer: unknown, note: ActionableAdvice): unknown {
  if (!ToolMessage.isInstance(answer)) return valueWithNote(answer, note)
  const { id, name, tool_call_id, status, artifact, metadata, additional_kwargs, response_metadata } = answer
  const content = contentWithNote(answer.content, note)
  return new ToolMessage({
    id,
    name,
    tool_call_id,
    status,
    artifact,
    metadata,
    additional_kwargs,
    response_metadata,
    content,
  })
}

function contentWithNote(content: ToolMessage['content'], note: ActionableAdvice): ToolMessage['content'] {
  if (typeof content !== 'string') return [...content, { type: 'text', text: note.message }]
  if (Object.keys(objectIn(content) ?? {}).length === 0) return textWithNote(content, note)
  return `${content.slice(0, content.lastIndexOf('}'))},"${NOTE_FIELD}":${JSON.stringify(note.message)}}`
}

function objectIn(content: unknown): Record<string, unknown> | undefined {
  if (typeof content !== 'string' || !content.startsWith('{') || content.length > MAX_PARSED_CHARS) return undefined
  const value = parseJson(content)
  return isRecord(value) ? value : undefined
}
