// The AI SDK answers a call with invalid input, or to an unknown tool, without telling any tool. Its telemetry
// integrations are told of every step, whether or not telemetry is on, so such calls are found there.

import type { Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { type JsonObject, objectOf, objectsOf } from '../fields.js'
import { textWithNote } from './notes.js'
import { invalidInputResult, isCommand, unknownToolResult } from './refusals.js'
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
  model: object
  tools?: Record<string, JsonObject>
  /** The steps before this one. */
  steps: readonly Step[]
  messages: Messages
  abortSignal?: AbortSignal
  experimental_context?: unknown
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
/** By `execute`, which a copy of a wrapped tool still has. */
const watchers = new WeakMap<object, Watcher<AiSdkCallContext>>()
/** A run's end does not say which tools it had, so its last start is found by the objects that the two share. */
const starts = new WeakMap<object, StepStart>()

const integration = {
  async onStepStart(start: StepStart): Promise<void> {
    const previous = start.steps.at(-1)
    starts.set(start.model, start)
    if (!previous) return
    starts.set(previous, start)
    const refusals = refusalsIn(previous, start)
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

function refusalsIn({ content }: Step, { tools = {} }: StepStart): Refusal[] {
  return content.flatMap(({ type, invalid, providerExecuted, toolName, toolCallId, input, error }) => {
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
    // An unknown tool named `bash` is no shell. With its input a level down, the tool itself can be blamed.
    const sent = isCommand(tool, input) ? { sent: input } : input
    return { tool, input: sent, id, watch, result: unknownToolResult(tool) }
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
  { messages, abortSignal, experimental_context }: StepStart,
): Promise<ActionableAdvice | undefined> {
  const context = { toolCallId: id, messages, abortSignal, experimental_context }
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
