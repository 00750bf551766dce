// LangChain's messages, which LangGraph's state, LangSmith's runs and the spans of a LangChain program all hold.
import type { Result } from '../../../events/call.js'
import { isRecord } from '../../../events/json.js'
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
import { ROLES } from '../formats/messages.js'
import { unlessSucceeded } from '../output/result.js'
import { answered, completed, raised } from './outcome.js'
import type { ToolRun, TraceMessage } from './span.js'
import { decoded, snakeCased } from './values.js'

/** A message's `type`, or the name of its class. */
const MESSAGE_TYPE = /^(human|ai|system|tool|function|chat|generic|remove)(?:message(?:chunk)?)?$/

/** A message in any form that LangChain saves: as a constructor, as `{ type, data }`, or as its plain fields. */
export function langChainMessage(value: unknown): TraceMessage | undefined {
  const { type: stated, id, kwargs, data, lc_id } = objectOf(value)
  const path = stated === 'constructor' ? id : lc_id
  const type = MESSAGE_TYPE.exec(keywordOf(Array.isArray(path) ? path.at(-1) : stated) ?? '')?.[1]
  if (!type) return undefined
  const fields = snakeCased([kwargs, data, value].find(isRecord))
  if (!('content' in fields || 'tool_calls' in fields)) return undefined
  const extra = objectOf(fields.additional_kwargs)
  return {
    id: nameOf(fields.id),
    // Middleware writes its summary of a long conversation as the user's message.
    role: extra.lc_source ? undefined : ROLES.get(keywordOf(fields.role) ?? type),
    text: textOf(fields.content),
    toolEvents: type === 'tool' || type === 'function' ? [resultIn(fields)] : callsIn(fields, extra),
  }
}

function callsIn(fields: JsonObject, extra: JsonObject): ToolEvent[] {
  const tool_calls = [...objectsOf(fields.tool_calls), ...objectsOf(fields.invalid_tool_calls)]
  // Older versions keep the calls only as the provider sent them.
  return toolEventsIn(tool_calls.length > 0 ? { tool_calls } : { ...extra, content: fields.content })
}

function resultIn({ tool_call_id, name, status, content }: JsonObject): ToolEvent {
  return { type: 'result', id: nameOf(tool_call_id), tool: stringOf(name), result: resultOf(status, outputOf(content)) }
}

function resultOf(status: unknown, output: string): Result {
  if (status == null) return answered(output)
  return keywordOf(status) === 'error' ? raised(output) : (unlessSucceeded({ status }, output) ?? completed(output))
}

/** The result of a tool that did not raise. LangChain wraps it in a message, which may say that it failed. */
export function returnedBy(output: unknown): Pick<ToolRun, 'id' | 'result'> {
  const value = decoded(output)
  // A tool may return a LangGraph command, whose update holds the message.
  const message = langChainMessage(objectsOf(objectOf(objectOf(value).update).messages).at(-1) ?? value)
  const [event] = message?.toolEvents ?? []
  return event?.type === 'result' ? { id: event.id, result: event.result } : { result: completed(outputOf(output)) }
}

/** The arguments that a tool was given. LangChain may record the whole call in their place. */
export function givenTo(recorded: unknown): Pick<ToolRun, 'id' | 'input'> {
  if (recorded == null) return {}
  const input = parseArguments(recorded)
  const { type, id, args } = objectOf(input)
  return type === 'tool_call' ? { id: nameOf(id), input: args } : { input }
}
