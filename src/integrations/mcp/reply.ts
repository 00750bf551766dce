import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/server'

/** Hosts cut a result at some 25,000 tokens. This stays under that in any script. */
export const MAX_REPLY_CHARS = 20_000

/** Left out, these hints say that a tool is destructive and reaches the outside world. */
export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false }
export const ADDS: ToolAnnotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: false }

export function reply(text: string): CallToolResult {
  const shown = text.length > MAX_REPLY_CHARS ? `${text.slice(0, MAX_REPLY_CHARS)}\n[cut short]` : text
  return { content: [{ type: 'text', text: shown }] }
}

/** Structured content, repeated as text for the clients that show only that. */
export function structuredReply(value: Record<string, unknown>): CallToolResult {
  return { ...reply(JSON.stringify(value)), structuredContent: value }
}
