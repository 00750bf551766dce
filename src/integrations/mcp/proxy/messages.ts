import { findNodeAtLocation, parseTree } from 'jsonc-parser'
import type { Result } from '../../../events/call.js'
import { isRecord, parseJson } from '../../../events/json.js'
import { resultOfValue } from '../../../learners/failures/classify/tool-result.js'

// The parts of MCP's wire format that the proxy reads, both before and since the revision of 2026-07-28.

export type JsonRpcMessage = Record<string, unknown>

export interface ToolRequest {
  id: string | number
  name: string
  input: unknown
  /** From 2026-07-28 on, every request names its version, and every result its type. */
  modern: boolean
  /** False if it answers the server's question, or expects a task handle in reply. */
  holdable: boolean
}

const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion'
/** Faults of the connection, and a request to sign in first (-32042). None says whether the call works. */
const PROTOCOL_ERRORS = new Set([-32700, -32600, -32601, -32020, -32021, -32022, -32042, -32800])

export function parseMessage(line: Buffer): JsonRpcMessage | undefined {
  const message = parseJson(line.toString())
  return isRecord(message) ? message : undefined
}

export function toolRequestOf({ method, id, params }: JsonRpcMessage): ToolRequest | undefined {
  if (method !== 'tools/call' || !isRecord(params) || typeof params.name !== 'string') return undefined
  // A number that JavaScript rounds could be confused with another id, and could not be sent back.
  if (typeof id !== 'string' && !Number.isSafeInteger(id)) return undefined
  return {
    id: id as ToolRequest['id'],
    name: params.name,
    input: params.arguments ?? {},
    modern: isRecord(params._meta) && VERSION_KEY in params._meta,
    holdable: !('requestState' in params || 'inputResponses' in params || 'task' in params),
  }
}

/** How a call ended, from an error or a result. Undefined for a request for input or a task handle. */
export function resultOfResponse({ result, error }: JsonRpcMessage): Result | undefined {
  if (isRecord(error)) {
    return PROTOCOL_ERRORS.has(Number(error.code)) ? undefined : { ok: false, output: String(error.message ?? '') }
  }
  if (!isRecord(result) || (result.resultType ?? 'complete') !== 'complete') return undefined
  if (isRecord(result.task) && !('content' in result)) return undefined
  const texts = Array.isArray(result.content) ? result.content.filter((block) => typeof block?.text === 'string') : []
  const output = texts.map(({ text }) => text).join('\n')
  // A server that runs commands may call a failed one a success, and give its exit code beside.
  const structured = resultOfValue(result.structuredContent)
  if (structured.exitCode) return { ...structured, output: structured.output || output }
  return { ok: result.isError !== true, output }
}

export function holdResponse({ id, modern }: ToolRequest, text: string): Buffer {
  const result = { resultType: modern ? 'complete' : undefined, content: [{ type: 'text', text }], isError: true }
  return Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`)
}

/** The response with a note as one more text block, or at the end of its error's message. No other byte changes. */
export function responseWithNote(line: Buffer, note: string): Buffer {
  // As Latin-1, an offset in the text is an offset in the bytes.
  const root = parseTree(line.toString('latin1'))
  const content = root && findNodeAtLocation(root, ['result', 'content'])
  if (content?.type === 'array') {
    const block = JSON.stringify({ type: 'text', text: note })
    return insert(line, content.offset + content.length - 1, content.children?.length ? `,${block}` : block)
  }
  const message = root && findNodeAtLocation(root, ['error', 'message'])
  if (message?.type !== 'string') return line
  return insert(line, message.offset + message.length - 1, JSON.stringify(`\n\n${note}`).slice(1, -1))
}

function insert(line: Buffer, offset: number, text: string): Buffer {
  return Buffer.concat([line.subarray(0, offset), Buffer.from(text), line.subarray(offset)])
}
