// Finds the messages in a span's input or output, whichever library wrote them.
import {
  type JsonObject,
  keywordOf,
  nameOf,
  objectOf,
  objectsOf,
  outputOf,
  parseArguments,
  stringOf,
  textOf,
} from '../../fields.js'
import { type ToolEvent, toolEventsIn } from '../formats/message-apis.js'
import { isMessage, ROLES } from '../formats/messages.js'
import { unlessSucceeded } from '../output/result.js'
import { langChainMessage } from './langchain.js'
import { answered, isRetryPrompt } from './outcome.js'
import type { TraceMessage } from './span.js'
import { decoded } from './values.js'

/** Where requests, responses and LangGraph's updates keep messages. The first that has any counts. */
const HOLDERS = ['messages', 'message', 'generations', 'choices', 'update', 'input', 'inputs', 'output', 'outputs']

export function messagesIn(recorded: unknown): TraceMessage[] {
  return findMessages(decoded(recorded))
}

function findMessages(value: unknown): TraceMessage[] {
  if (typeof value !== 'object' || value === null) return []
  const message = messageOf(value)
  if (message) return [message]
  if (Array.isArray(value)) return value.flatMap(findMessages)
  for (const holder of HOLDERS) {
    const messages = findMessages(objectOf(value)[holder])
    if (messages.length > 0) return messages
  }
  return []
}

function messageOf(value: object): TraceMessage | undefined {
  // LangChain takes a pair of a role and a text for a message.
  const isPair = Array.isArray(value) && value.length === 2 && ROLES.has(value[0]) && typeof value[1] === 'string'
  const record = isPair ? { role: value[0], content: value[1] } : objectOf(value)
  return langChainMessage(record) ?? (isMessage(record) ? apiMessage(record) : undefined)
}

/** A message of a model's API, or of OpenTelemetry's GenAI conventions, whose `parts` have their own types. */
function apiMessage(record: JsonObject): TraceMessage {
  const parts = objectsOf(record.parts)
  const words = parts.filter(({ type }) => keywordOf(type) === 'text').map(({ content, text }) => content ?? text)
  const text = textOf(record.content ?? record.text ?? words)
  // Read as OpenAI's, a tool's message that has only `parts` would be an empty success.
  const isPartsOnly = keywordOf(record.role) === 'tool' && record.content == null
  const events = isPartsOnly ? [] : toolEventsIn(record).map(withFrameworkWords)
  return {
    role: isRetryPrompt(text) ? undefined : ROLES.get(keywordOf(record.role)),
    text,
    toolEvents: [...events, ...parts.flatMap(partEvents)],
  }
}

function withFrameworkWords(event: ToolEvent): ToolEvent {
  const isGuess = event.type === 'result' && event.result.ok && event.result.inferred && !event.result.declined
  return isGuess ? { ...event, result: answered(event.result.output ?? '') } : event
}

function partEvents(part: JsonObject): ToolEvent[] {
  const [type, id, tool] = [keywordOf(part.type), nameOf(part.id), stringOf(part.name)]
  if (type === 'tool_call')
    return [{ type: 'call', id, tool, input: 'arguments' in part ? parseArguments(part.arguments) : undefined }]
  const response = part.response ?? part.result
  if (type !== 'tool_call_response' || response === undefined) return []
  const output = outputOf(response)
  return [{ type: 'result', id, tool, result: unlessSucceeded(part, output) ?? answered(output) }]
}
