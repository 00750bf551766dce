// The AI SDK answers a call with invalid input, to an unknown tool, or without approval, and tells no tool. Its telemetry
// integrations are told of every step unless they are switched off, so such calls are found there.

import { LRUCache } from 'lru-cache'
import type { Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { type JsonObject, objectOf, objectsOf } from '../fields.js'
import { textWithNote } from './notes.js'
import { DECLINED, invalidInputResult, unknownToolCall } from './refusals.js'
import type { Watcher } from './watcher.js'

/** What the AI SDK tells a tool about its call. */
export interface AiSdkCallContext {
  toolCallId: string
  messages: readonly { role: string; content: unknown }[]
  abortSignal?: AbortSignal
}

type Messages = AiSdkCallContext['messages']

interface Step {
  model: object
  content: readonly JsonObject[]
}

interface StepStart {
  /** Version 6 has the first of these, and version 7 the second, which names the run. */
  model?: object
  callId?: string
  tools?: Record<string, JsonObject>
  /** The steps before this one. */
  steps: readonly Step[]
  messages: Messages
  abortSignal?: AbortSignal
  experimental_context?: unknown
  toolsContext?: JsonObject
}

interface Refusal {
  tool: string
  input: unknown
  id: string
  result: Result
  watch: Watcher<AiSdkCallContext>
}

/** The SDK wraps a validator's error in up to two of its own. */
const MAX_CAUSES = 4
const MAX_RUNS = 200
/** By `execute`, which a copy of a wrapped tool still has. */
const watchers = new WeakMap<object, Watcher<AiSdkCallContext>>()
/** A run's end does not say which tools it had, so its last start is found by the objects that the two share. */
const starts = new WeakMap<object, StepStart>()
/** Version 7 shares no objects between its events. A run that is aborted has no end, so the number is bounded. */
const startsOfRuns = new LRUCache<string, StepStart>({ max: MAX_RUNS })
/** By a call's input: what is to be done if the call is approved, or needs no approval. */
const whenApproved = new WeakMap<object, () => Promise<void>>()

const integration = {
  async onStepStart(start: StepStart): Promise<void> {
    const previous = start.steps.at(-1)
    if (start.callId) startsOfRuns.set(start.callId, start)
    else for (const shared of [start.model, previous]) if (shared) starts.set(shared, start)
    const refusals = [...refusalsIn(previous, start), ...denialsIn(start)]
    if (refusals.length === 0) return
    const messages = withoutCalls(start.messages, refusals)
    const answers = objectsOf(start.messages.findLast(({ role }) => role === 'tool')?.content)
    for (const refusal of refusals) {
      const note = await record(refusal, { ...start, messages })
      // The prompt has been built by now, but shares its tool outputs with these messages.
      const output = objectOf(answers.find(({ toolCallId }) => toolCallId === refusal.id)?.output)
      if (note && output.type === 'error-text') output.value = textWithNote(String(output.value), note)
    }
  },

  async onFinish({ steps }: Pick<StepStart, 'steps'>): Promise<void> {
    const [last, previous] = steps.toReversed()
    const start = last && starts.get(previous ?? last.model)
    if (start) for (const refusal of refusalsIn(last, start)) await record(refusal, start)
  },

  /** Version 7's name for `onFinish`. */
  async onEnd({ callId = '', steps }: Pick<StepStart, 'callId' | 'steps'>): Promise<void> {
    const start = startsOfRuns.get(callId)
    startsOfRuns.delete(callId)
    if (start) for (const refusal of refusalsIn(steps.at(-1), start)) await record(refusal, start)
  },

  async onToolExecutionStart({ toolCall: { input } }: { toolCall: JsonObject }): Promise<void> {
    if (isRecord(input)) await whenApproved.get(input)?.()
  },
}

/** Has version 7 of the SDK await `work` just before it runs the call with this input, if it ever does. */
export function afterApproval(input: unknown, work: () => Promise<void>): void {
  if (isRecord(input)) whenApproved.set(input, work)
}

/** Records what the SDK refuses in any run that has the tool with this `execute`. */
export function watchRefusals(execute: object, watch: Watcher<AiSdkCallContext>): void {
  watchers.set(execute, watch)
  // This is all that the SDK's `registerTelemetryIntegration` does. Mastra's users may not have the SDK to import.
  const registry = globalThis as { AI_SDK_TELEMETRY_INTEGRATIONS?: unknown[] }
  registry.AI_SDK_TELEMETRY_INTEGRATIONS ??= []
  if (!registry.AI_SDK_TELEMETRY_INTEGRATIONS.includes(integration))
    registry.AI_SDK_TELEMETRY_INTEGRATIONS.push(integration)
}

function refusalsIn(step: Step | undefined, { tools = {} }: StepStart): Refusal[] {
  return (step?.content ?? []).flatMap(({ type, invalid, providerExecuted, toolName, toolCallId, input, error }) => {
    // Input that is not JSON was mostly cut short. It has no field to blame, and may hold a file's contents.
    if (type !== 'tool-call' || !invalid || providerExecuted || typeof input === 'string') return []
    const [tool, id, kind] = [String(toolName), String(toolCallId), objectOf(error).name]
    const known = Object.hasOwn(tools, tool) ? tools[tool] : undefined
    // A known tool is also reported as unknown while `activeTools` leaves it out, which says nothing lasting.
    if (kind !== (known ? 'AI_InvalidToolInputError' : 'AI_NoSuchToolError')) return []
    const watch = (known ? [known] : Object.values(tools)).map(watcherOf).find(Boolean)
    if (!watch) return []
    if (known)
      return { tool, input, id, watch, result: invalidInputResult(tool, input, known.inputSchema, issuesIn(error)) }
    return { tool, id, watch, ...unknownToolCall(tool, input) }
  })
}

/** The calls that a person, or the run's `toolApproval`, has just refused. */
function denialsIn({ messages, tools = {} }: StepStart): Refusal[] {
  const last = messages.at(-1)
  return objectsOf(last?.role === 'tool' ? last.content : []).flatMap(({ toolCallId, toolName, output }) => {
    if (objectOf(output).type !== 'execution-denied') return []
    const call = messages
      .flatMap(({ content }) => objectsOf(content))
      .findLast((part) => part.type === 'tool-call' && part.toolCallId === toolCallId)
    const watch = watcherOf(objectOf(tools[String(toolName)]))
    if (!call || !watch) return []
    return { tool: String(toolName), input: call.input, id: String(toolCallId), watch, result: DECLINED }
  })
}

function watcherOf({ execute }: JsonObject): Watcher<AiSdkCallContext> | undefined {
  return typeof execute === 'function' ? watchers.get(execute) : undefined
}

function issuesIn(error: unknown, depth = 0): unknown {
  if (Array.isArray(error)) return error
  return isRecord(error) && depth < MAX_CAUSES ? (error.issues ?? issuesIn(error.cause, depth + 1)) : undefined
}

async function record(
  { tool, input, id, result, watch }: Refusal,
  { messages, abortSignal, experimental_context, toolsContext }: StepStart,
): Promise<ActionableAdvice | undefined> {
  const context = { toolCallId: id, messages, abortSignal, experimental_context, context: toolsContext?.[tool] }
  return (await watch({ tool, input, id, context, holdable: false })).refused(result)
}

/** A conversation is followed by the calls before the present one, so the latest step's refused calls are left out. */
function withoutCalls(messages: Messages, refusals: Refusal[]): Messages {
  const latest = messages.findLastIndex(({ role }) => role === 'assistant')
  const isKept = (part: JsonObject): boolean => refusals.every(({ id }) => id !== part.toolCallId)
  return messages.map((message, index) =>
    index < latest || !Array.isArray(message.content)
      ? message
      : { ...message, content: message.content.filter(isKept) },
  )
}
