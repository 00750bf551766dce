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
} from '../../fields.js'
import { blockResult } from '../output/claude-code.js'
import { inferResult, recordResult } from '../output/infer.js'
import { declined, flagged, flagOf, unlessSucceeded } from '../output/result.js'

/** A call, or the result of one. One with no id is paired by its tool's name, or else by order. */
export type ToolEvent =
  | { type: 'call'; id?: string; tool?: string; input: unknown }
  | { type: 'result'; id?: string; tool?: string; result: Result }

/** The calls and results in a message. A conversation's opening does not show its API, so every API is tried. */
export function toolEventsIn(message: JsonObject): ToolEvent[] {
  return [openAiChat, openAiResponses, anthropic, vercelAi].flatMap((api) => api(message))
}

/** OpenAI's chat completions, with the older `function_call` and the flatter calls of compatible servers. */
function openAiChat(message: JsonObject): ToolEvent[] {
  if (keywordOf(message.role) === 'tool' || keywordOf(message.role) === 'function') return resultsOf(message)
  const calls = isRecord(message.function_call) ? [message.function_call] : objectsOf(message.tool_calls)
  return calls.map((call) => {
    const { name, arguments: sent, args, input } = objectOf(call.function ?? call.custom ?? call)
    return { type: 'call', id: nameOf(call.id), tool: stringOf(name), input: input ?? parseArguments(sent ?? args) }
  })
}

function resultsOf(message: JsonObject): ToolEvent[] {
  const isOtherApi = objectsOf(message.content).some(({ type }) => /^tool[-_]/.test(keywordOf(type) ?? ''))
  if (isOtherApi) return []
  const tool = stringOf(message.name ?? message.tool_name)
  return [{ type: 'result', id: nameOf(message.tool_call_id), tool, result: recordResult(message, message.content) }]
}

/** Items of OpenAI's Responses API, and the Agents SDK's camel-cased copies. */
function openAiResponses(item: JsonObject): ToolEvent[] {
  const id = nameOf(item.call_id ?? item.callId ?? item.id)
  const tool = stringOf(item.name)
  switch (keywordOf(item.type)) {
    case 'function_call':
      return [{ type: 'call', id, tool, input: parseArguments(item.arguments) }]
    case 'custom_tool_call':
      return [{ type: 'call', id, tool, input: item.input ?? '' }]
    case 'local_shell_call':
      return [{ type: 'call', id, tool: 'local_shell', input: objectOf(item.action) }]
    case 'function_call_output':
    case 'function_call_result':
    case 'custom_tool_call_output':
    case 'local_shell_call_output':
      return [{ type: 'result', id, result: recordResult(item, objectOf(item.output).text ?? item.output) }]
    case 'mcp_call': {
      const output = outputOf(item.error ?? item.output)
      return [
        { type: 'call', id, tool, input: parseArguments(item.arguments) },
        { type: 'result', id, result: unlessSucceeded(item, output) ?? flagged(true, output) },
      ]
    }
    default:
      return []
  }
}

/** Anthropic's messages, in which results come back inside a user message. */
function anthropic(message: JsonObject): ToolEvent[] {
  return objectsOf(message.content).flatMap((block): ToolEvent[] => {
    const type = keywordOf(block.type)
    if (type === 'tool_use' || type === 'mcp_tool_use') {
      return [{ type: 'call', id: nameOf(block.id), tool: stringOf(block.name), input: block.input ?? {} }]
    }
    if (type !== 'tool_result' && type !== 'mcp_tool_result') return []
    return [{ type: 'result', id: nameOf(block.tool_use_id), result: blockResult(block) }]
  })
}

/** The AI SDK's model messages, and its UI messages, where one part holds both a call and its result. */
function vercelAi(message: JsonObject): ToolEvent[] {
  return objectsOf(message.parts ?? message.content).flatMap(partEvents)
}

function partEvents(part: JsonObject): ToolEvent[] {
  const id = nameOf(part.toolCallId)
  if (id === undefined) return []
  const type = keywordOf(part.type)
  if (type === 'tool-result') return [{ type: 'result', id, result: modelResult(part) }]
  if (type === 'tool-error') return [{ type: 'result', id, result: flagged(false, outputOf(part.error)) }]
  if (type !== 'tool-call' && part.state === undefined) return []
  const tool = stringOf(part.toolName) ?? stringOf(part.type)?.replace(/^tool-/, '')
  const call: ToolEvent = { type: 'call', id, tool, input: part.input ?? part.args ?? part.rawInput ?? {} }
  const result = uiResult(part)
  return result ? [call, { type: 'result', id, result }] : [call]
}

function modelResult(part: JsonObject): Result {
  const { value, reason } = objectOf(part.output)
  const type = keywordOf(objectOf(part.output).type)
  if (type === 'execution-denied') return declined(outputOf(reason))
  const output = outputOf(value ?? part.output ?? part.result)
  const isError = type === 'error-text' || type === 'error-json' || flagOf(part.isError)
  return isError ? flagged(false, output) : returned(output)
}

function uiResult(part: JsonObject): Result | undefined {
  const { output, errorText, approval } = part
  const state = keywordOf(part.state)
  if (state === 'output-denied') return declined(outputOf(objectOf(approval).reason))
  if (state === 'output-error') return flagged(false, outputOf(errorText))
  return state === 'output-available' ? returned(outputOf(output)) : undefined
}

/** The flag says only that the tool did not throw: a shell tool returns its exit code as a value. */
function returned(output: string): Result {
  const result = inferResult(output)
  return result.inferred ? flagged(true, output) : result
}
