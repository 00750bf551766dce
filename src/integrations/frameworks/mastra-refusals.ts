// The calls that Mastra answers itself, so that no tool runs.

import type { Result } from '../../events/call.js'
import { type JsonObject, objectOf, objectsOf, stringOf } from '../fields.js'
import { DECLINED, invalidInputResult, unknownToolCall } from './refusals.js'

interface Refusal {
  tool: string
  input: unknown
  id: string
  result: Result
}

const INVALID_INPUT = 'Tool input validation failed'
const UNKNOWN_TOOL = /^Tool "[^"]{1,200}" not found/
/** In the words of zod 3 and zod 4. */
const WRONG_TYPE = /^(?:Invalid input: e|E)xpected (\w{1,20}), received (\w{1,20})$/
const UNKNOWN_KEYS = /^Unrecognized key/
const QUOTED = /(?<=[ :]["'])[^"']{1,200}(?=["'])/g

/** The result, if a tool's output is Mastra's refusal of its input or of what it returned. */
export function validationResult(name: string, tool: JsonObject, input: unknown, output: unknown): Result | undefined {
  const { error, message, validationErrors } = objectOf(output)
  if (error !== true || !validationErrors || typeof message !== 'string') return undefined
  // The tool did run, so its call is not at fault, but what it did cannot be read.
  if (!message.startsWith(INVALID_INPUT)) return DECLINED
  return invalidInputResult(name, input, objectOf(tool.parameters).jsonSchema, issuesIn(validationErrors, []))
}

/** Mastra keeps only the messages of a schema's issues, in a tree of fields. */
function issuesIn(tree: unknown, path: string[]): JsonObject[] {
  const { errors, fields } = objectOf(tree)
  const own = (Array.isArray(errors) ? errors : []).map(String).map((message) => {
    const [, expected, received] = WRONG_TYPE.exec(message) ?? []
    const keys = UNKNOWN_KEYS.test(message) ? message.match(QUOTED) : undefined
    return { path, message, expected, received, keys, code: expected && 'invalid_type' }
  })
  return [...own, ...Object.entries(objectOf(fields)).flatMap(([field, below]) => issuesIn(below, [...path, field]))]
}

/** The calls of the latest step that reached no hook: those to an unknown tool, and those that were not approved. */
export function refusalsIn(messages: unknown, tools: JsonObject): Refusal[] {
  const last = objectsOf(messages).findLast(({ role }) => role === 'assistant' || role === 'user')
  const parts = last?.role === 'assistant' ? objectsOf(objectOf(last.content).parts) : []
  const end = parts.findLastIndex(({ type }) => type !== 'step-start')
  const start = parts.findLastIndex(({ type }, index) => type === 'step-start' && index < end)
  return parts.slice(start + 1).flatMap(({ toolInvocation }) => {
    const { state, toolName, toolCallId, args: input, errorText, result } = objectOf(toolInvocation)
    const [tool, id] = [String(toolName), String(toolCallId)]
    if (state === 'output-denied') return { tool, input, id, result: DECLINED }
    // A known tool is also reported as unknown while `activeTools` leaves it out, which says nothing lasting.
    if (Object.hasOwn(tools, tool) || !UNKNOWN_TOOL.test(stringOf(errorText ?? result) ?? '')) return []
    return { tool, id, ...unknownToolCall(tool, input) }
  })
}
