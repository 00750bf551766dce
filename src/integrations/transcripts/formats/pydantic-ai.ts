import type { Result } from '../../../events/call.js'
import {
  type JsonObject,
  keywordOf,
  nameOf,
  objectsOf,
  outputOf,
  parseArguments,
  stringOf,
  textOf,
} from '../../fields.js'
import { boundedMap, type LogCollector } from '../collector.js'
import { contentHash, derivedSession } from '../ids.js'
import { flagged, unlessSucceeded } from '../output/result.js'
import { timeOf } from '../times.js'
import { completed } from '../traces/outcome.js'
import { snakeCased, threadIn } from '../traces/values.js'
import type { FormatReader, LogFormat } from './format.js'
import type { ToolEvent } from './message-apis.js'
import { collectMessage } from './messages.js'

const ROLES = new Map<unknown, 'user' | 'assistant'>([
  ['user-prompt', 'user'],
  ['text', 'assistant'],
])

/** Pydantic AI's messages, as `all_messages_json()` and `new_messages_json()` write them, bare or in a wrapper. */
export const pydanticAiFormat: LogFormat = {
  name: 'pydantic-ai',
  seekable: false,
  recognises: (record) => isModelMessage(record) || listIn(record).length > 0,
  reader: (log) => new HistoryReader(log),
}

function isModelMessage({ kind, parts }: JsonObject): boolean {
  return Array.isArray(parts) && /^(?:request|response)$/.test(keywordOf(kind) ?? '')
}

function listIn({ messages, all_messages, new_messages, message_history }: JsonObject): JsonObject[] {
  return objectsOf(messages ?? all_messages ?? new_messages ?? message_history).filter(isModelMessage)
}

class HistoryReader implements FormatReader {
  readonly #log: LogCollector
  /** Each saving of a history repeats the messages before it. Their times tell them from a new one with the same words. */
  readonly #seen = boundedMap<number, true>()
  /** For older versions, which name no conversation. */
  #session: string | undefined

  constructor(log: LogCollector) {
    this.#log = log
  }

  read(record: JsonObject, opensList: boolean): void {
    if (isModelMessage(record)) this.#readMessage(snakeCased(record), opensList)
    for (const [index, message] of listIn(record).entries())
      this.#readMessage(snakeCased(message), index === 0, threadIn(record))
  }

  #readMessage(message: JsonObject, opensList: boolean, named?: string): void {
    const parts = objectsOf(message.parts).map(snakeCased)
    // A run that resumes with the results of deferred calls goes on from the list before.
    const resumes = parts.some(({ tool_call_id }) => tool_call_id) && keywordOf(message.kind) === 'request'
    if (this.#session === undefined || (opensList && !resumes)) this.#session = derivedSession(parts)
    const session = nameOf(message.conversation_id) ?? named ?? this.#session
    for (const [index, part] of parts.entries()) {
      const time = part.timestamp ?? message.timestamp
      const key = contentHash(session, time, index, part.part_kind, part.tool_call_id, part.args, part.content)
      if (time && this.#seen.has(key)) continue
      this.#seen.set(key, true)
      const kind = keywordOf(part.part_kind)
      const said = { role: ROLES.get(kind), text: textOf(part.content), toolEvents: eventsIn(kind, part) }
      collectMessage({ ...said, at: timeOf(time), place: this.#log.place, hasUnknownRole: false }, session, this.#log)
    }
  }
}

function eventsIn(kind: string | undefined, part: JsonObject): ToolEvent[] {
  const [id, tool] = [nameOf(part.tool_call_id), stringOf(part.tool_name)]
  if (kind?.endsWith('tool-call')) {
    // The first versions wrapped the arguments.
    const { args_json, args_dict } = snakeCased(part.args)
    return [{ type: 'call', id, tool, input: parseArguments(args_json ?? args_dict ?? part.args) }]
  }
  if (kind?.endsWith('tool-return')) return [{ type: 'result', id, tool, result: resultOf(part) }]
  // A retry prompt that names no tool is about the model's answer.
  return kind === 'retry-prompt' && tool
    ? [{ type: 'result', id, tool, result: flagged(false, outputOf(part.content)) }]
    : []
}

function resultOf({ outcome, content }: JsonObject): Result {
  const output = outputOf(content)
  return keywordOf(outcome) === 'retried'
    ? flagged(false, output)
    : (unlessSucceeded({ outcome }, output) ?? completed(output))
}
