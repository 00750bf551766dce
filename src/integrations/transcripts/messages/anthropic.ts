import { type JsonObject, keywordOf, nameOf, objectsOf, stringOf } from '../json/values.js'
import { blockResult } from '../output/claude-code.js'
import type { Step } from './dialect.js'

/** Anthropic's messages, in which results come back inside a user message. */
export function anthropic(message: JsonObject): Step[] {
  if (!Array.isArray(message.content)) return []
  return objectsOf(message.content).flatMap((block): Step[] => {
    const type = keywordOf(block.type)
    if (type === 'tool_use' || type === 'mcp_tool_use') {
      return [{ type: 'call', id: nameOf(block.id), tool: stringOf(block.name), input: block.input ?? {} }]
    }
    if (type !== 'tool_result' && type !== 'mcp_tool_result') return []
    return [{ type: 'result', id: nameOf(block.tool_use_id), result: blockResult(block) }]
  })
}
