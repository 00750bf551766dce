import { randomUUID } from 'node:crypto'
import { isUniqueId } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import { isRecord } from '../../events/json.js'
import { Recent } from './recent.js'

/** What the AI SDK tells a tool about its call. */
export interface ToolCallContext {
  toolCallId: string
  messages: readonly { role: string; content: unknown }[]
  abortSignal?: AbortSignal
}

/** About a megabyte. A conversation that has dropped out is still known by its first call. */
const MAX_CALLS = 10_000
const sessionsOfCalls = new Recent<string>(MAX_CALLS)
const sessionsOfSteps = new WeakMap<object, string>()

/**
 * The AI SDK has no id for a conversation, but a call's messages show the calls before it. A conversation is named
 * after its first call, so that another process agrees, and followed from call to call, so that trimming keeps it.
 */
export function conversationOf({ toolCallId, messages }: ToolCallContext): string | undefined {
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
