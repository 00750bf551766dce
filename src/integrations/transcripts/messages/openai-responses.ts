import { parseArguments } from '../json/parse.js'
import { type JsonObject, keywordOf, nameOf, objectOf, outputOf, stringOf } from '../json/values.js'
import { inferResult } from '../output/infer.js'
import { unlessSucceeded } from '../output/outcome.js'
import { flagged } from '../output/result.js'
import type { Step } from './dialect.js'

/** Items of OpenAI's Responses API, and the Agents SDK's camel-cased copies. */
export function openAiResponses(item: JsonObject): Step[] {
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
    case 'local_shell_call_output': {
      const output = outputOf(objectOf(item.output).text ?? item.output)
      return [{ type: 'result', id, result: unlessSucceeded(item, output) ?? inferResult(output) }]
    }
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
