import { parseArguments } from '../json/parse.js'
import {
  isObject,
  type JsonObject,
  keywordOf,
  nameOf,
  objectOf,
  objectsOf,
  outputOf,
  stringOf,
} from '../json/values.js'
import { inferResult } from '../output/infer.js'
import { unlessSucceeded } from '../output/outcome.js'
import type { Step } from './dialect.js'

/** OpenAI's chat completions, with the older `function_call` and the flatter calls of compatible servers. */
export function openAiChat(message: JsonObject): Step[] {
  if (keywordOf(message.role) === 'tool' || keywordOf(message.role) === 'function') return resultsOf(message)
  const calls = isObject(message.function_call) ? [message.function_call] : objectsOf(message.tool_calls)
  return calls.map((call) => {
    const { name, arguments: sent, args, input } = objectOf(call.function ?? call.custom ?? call)
    return { type: 'call', id: nameOf(call.id), tool: stringOf(name), input: input ?? parseArguments(sent ?? args) }
  })
}

function resultsOf(message: JsonObject): Step[] {
  const isOtherDialect = objectsOf(message.content).some(({ type }) => /^tool[-_]/.test(keywordOf(type) ?? ''))
  if (isOtherDialect) return []
  const output = outputOf(message.content)
  const result = unlessSucceeded(message, output) ?? inferResult(output)
  return [
    { type: 'result', id: nameOf(message.tool_call_id), tool: stringOf(message.name ?? message.tool_name), result },
  ]
}
