// Hardwon around a whole Mastra agent. Its hooks see every tool's calls, an input processor adds notes to what the model
// is sent, and `onIterationComplete` asks before the turn ends.

import { LRUCache } from 'lru-cache'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { resultOfValue } from '../../learners/failures/classify/tool-result.js'
import { HoldError } from '../../learners/failures/guard.js'
import { type JsonObject, objectOf, objectsOf } from '../fields.js'
import { refusalsIn, validationResult } from './mastra-refusals.js'
import { mastraSession } from './mastra-tools.js'
import { modelOutputWithNote } from './notes.js'
import { DECLINED } from './refusals.js'
import {
  beginUnlessAborted,
  type CheckedCall,
  createWatcher,
  recordError,
  recordValue,
  type Watcher,
  type WrapOptions,
} from './watcher.js'

export { HoldError, type WrapOptions }

/** What Mastra tells of a call, or of the step that it belongs to. */
export interface MastraCallContext {
  requestContext?: { get(key: string): unknown }
  toolCallId?: string
  abortSignal?: AbortSignal
  getMessages?(): Message[]
}

interface Message {
  id?: string
  threadId?: string
  role?: string
  content?: unknown
}

interface ToolCall {
  toolName: string
  input: unknown
  context: MastraCallContext
  output?: unknown
  error?: unknown
}

interface Hooks {
  beforeToolCall?(call: ToolCall): unknown
  afterToolCall?(call: ToolCall): unknown
}

interface Step extends Pick<MastraCallContext, 'requestContext'> {
  messages: Message[]
  tools?: JsonObject
  /** The processor's own, for one run. */
  state: { run?: Run }
  sendSignal?(signal: { type: 'reactive'; contents: string }): Promise<unknown>
}

interface Iteration {
  iteration: number
  maxIterations?: number
  isFinal: boolean
  finishReason: string
  toolCalls: unknown[]
  messages: Message[]
}

interface RunOptions {
  onIterationComplete?(iteration: Iteration): unknown
}

/** Mastra takes most settings as a value, or as a function of the request. */
type Setting<Value> = Value | ((request: unknown) => Value | Promise<Value>)

/** The slice of an agent's configuration that is added to. */
interface AgentConfig {
  hooks?: Hooks
  inputProcessors?: Setting<object[]>
  defaultOptions?: Setting<RunOptions>
}

/** What the hooks and the processor know of a conversation's latest run. */
interface Run extends Pick<MastraCallContext, 'requestContext'> {
  tools: JsonObject
  /** By the id of their call. */
  notes: Map<unknown, ActionableAdvice>
  /** Why the turn goes on, until the model has been told. */
  reason?: string
}

/** A conversation that has dropped out loses only the notes on its earlier results. */
const MAX_CONVERSATIONS = 1000

/**
 * The same configuration, for an agent whose calls are each checked before they run and recorded after.
 *
 * ```ts
 * new Agent(withHardwon({ id, name, instructions, model, tools }))
 * ```
 */
export function withHardwon<Config extends object>(
  config: Config,
  options: WrapOptions<MastraCallContext> = {},
): Config {
  const { hooks = {}, inputProcessors = [], defaultOptions = {} } = config as AgentConfig
  const watch = createWatcher(options, mastraSession, messagesOf)
  const runs = new LRUCache<string, Run>({ max: MAX_CONVERSATIONS })
  const runOf = (context: MastraCallContext): Run => {
    const session = mastraSession(context) ?? ''
    const run = runs.get(session) ?? { tools: {}, notes: new Map() }
    runs.set(session, run)
    return run
  }
  const processor = createProcessor(watch, runOf)
  return {
    ...config,
    hooks: { ...hooks, ...createHooks(watch, runOf, hooks) },
    inputProcessors: changed(inputProcessors, (others) => [...others, processor]),
    defaultOptions: changed(defaultOptions, (own) => ({
      ...own,
      async onIterationComplete(iteration: Iteration) {
        const answer = await own.onIterationComplete?.(iteration)
        // The application's own decision stands.
        if (objectOf(answer).continue !== undefined || !mayGoOn(iteration)) return answer
        const getMessages = (): Message[] => iteration.messages
        const run = runOf({ getMessages })
        // Mastra would send `feedback` as the model's own words, so the processor gives the reason.
        run.reason = await watch.finish({ requestContext: run.requestContext, getMessages })
        return run.reason ? { ...objectOf(answer), continue: true } : answer
      },
    })),
  }
}

function createHooks(
  watch: Watcher<MastraCallContext>,
  runOf: (context: MastraCallContext) => Run,
  own: Hooks,
): Required<Hooks> {
  const attempts = new WeakMap<object, CheckedCall>()
  return {
    async beforeToolCall(call) {
      const { toolName: tool, input, context } = call
      const request = { tool, input, id: context.toolCallId, context }
      const answer = await own.beforeToolCall?.(call)
      if (objectOf(answer).proceed === false) {
        await (await watch({ ...request, holdable: false })).refused(DECLINED)
        return answer
      }
      // Mastra validates the input only after this hook.
      const { validateInput } = objectOf(runOf(context).tools[tool])
      const isAccepted = (): boolean => typeof validateInput !== 'function' || !validateInput(input).error
      const attempt = await beginUnlessAborted(() => watch({ ...request, isAccepted }), context.abortSignal)
      if (attempt.hold) throw new HoldError(attempt.hold)
      attempts.set(context, attempt)
      return answer
    },
    async afterToolCall(call) {
      const attempt = attempts.get(call.context)
      const run = runOf(call.context)
      const note = attempt && (await recordOutcome(attempt, call, objectOf(run.tools[call.toolName])))
      if (note) run.notes.set(call.context.toolCallId, note)
      else run.notes.delete(call.context.toolCallId)
      return own.afterToolCall?.(call)
    },
  }
}

function recordOutcome(attempt: CheckedCall, call: ToolCall, tool: JsonObject): Promise<ActionableAdvice | undefined> {
  const { toolName, input, output, context } = call
  if ('error' in call) return recordError(attempt, call.error, context.abortSignal)
  const refusal = validationResult(toolName, tool, input, output)
  if (refusal) return attempt.refused(refusal)
  // A tool that has suspended returns nothing, and has no outcome yet.
  if (output === undefined && tool.hasSuspendSchema !== false) return attempt.refused(DECLINED)
  return recordValue(attempt, output, context.abortSignal, resultOfValue)
}

function createProcessor(watch: Watcher<MastraCallContext>, runOf: (context: MastraCallContext) => Run): object {
  return {
    id: 'hardwon',
    async processInputStep({ messages, tools = {}, requestContext, state, sendSignal }: Step): Promise<void> {
      const context = { requestContext, getMessages: () => messages }
      const run = Object.assign(runOf(context), { tools, requestContext })
      state.run = run
      const { reason } = run
      run.reason = undefined
      if (reason) await sendSignal?.({ type: 'reactive', contents: reason })
      for (const { result, ...call } of refusalsIn(messages, tools)) {
        const note = await (await watch({ ...call, context, holdable: false })).refused(result)
        if (note) run.notes.set(call.id, note)
      }
    },
    /** A note goes to the model alone. The application, and the stored thread, get the result as the tool gave it. */
    processLLMRequest({ prompt, state }: Pick<Step, 'state'> & { prompt: JsonObject[] }): object | undefined {
      const notes = state.run?.notes
      if (!notes?.size) return undefined
      const noted = (part: JsonObject): JsonObject => {
        const note = part.type === 'tool-result' && notes.get(part.toolCallId)
        return note ? { ...part, output: modelOutputWithNote(part.output as { type: string }, note) } : part
      }
      return {
        prompt: prompt.map((each) =>
          each.role === 'tool' ? { ...each, content: objectsOf(each.content).map(noted) } : each,
        ),
      }
    },
  }
}

/** Whether the model has ended its turn by itself, and has a step left in which to read why it should not. */
function mayGoOn({ isFinal, finishReason, toolCalls, iteration, maxIterations = Infinity }: Iteration): boolean {
  return isFinal && finishReason === 'stop' && toolCalls.length === 0 && iteration < maxIterations
}

function messagesOf({ getMessages }: MastraCallContext): unknown {
  return getMessages?.().map(({ role, content }) => ({ role, content: objectOf(content).parts }))
}

function changed<Value extends object>(setting: Setting<Value>, change: (value: Value) => Value): Setting<Value> {
  return typeof setting === 'function' ? async (request) => change(await setting(request)) : change(setting)
}
