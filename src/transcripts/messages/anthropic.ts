import { type JsonObject, nameOf, objectsOf, outputOf, stringOf } from '../json/values.js'
import { claudeCodeResult } from '../output/claude-code.js'
import type { Step } from './dialect.js'

/** Anthropic's messages, in which results come back inside a user message. */
export function anthropic(message: JsonObject): Step[] {
  if (!Array.isArray(message.content)) return []
  return objectsOf(message.content).flatMap((block): Step[] => {
    if (block.type === 'tool_use' || block.type === 'mcp_tool_use') {
      return [{ type: 'call', id: nameOf(block.id), tool: stringOf(block.name), input: block.input ?? {} }]
    }
    if (block.type !== 'tool_result' && block.type !== 'mcp_tool_result') return []
    const result = claudeCodeResult(outputOf(block.content), block.is_error === true || block.status === 'failed')
    return [{ type: 'result', id: nameOf(block.tool_use_id), result }]
  })
}
