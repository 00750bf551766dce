// Results for the calls that a framework refuses itself, so that no tool runs. Their wording is one that the error
// patterns know. It names fields and never values, so that nothing else in a call is blamed by chance.

import { typeOf } from '../../calls/json.js'
import { parseAlone } from '../../calls/parse.js'
import type { ResourceVersions, Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import { type JsonObject, objectOf, objectsOf } from '../fields.js'

const MAX_ISSUES = 20
const JSON_TYPES = new Set(['string', 'number', 'boolean', 'array', 'object'])
const TOOL_RESOURCE = 'the tool '

/** For a call that was not approved, or has been suspended, and so has no outcome. */
export const DECLINED: Result = { ok: false, declined: true }

export function unknownToolResult(tool: string): Result {
  return refusal(tool, 'Error: No such tool available')
}

/** An unknown tool named `bash` is no shell. With its input a level down, the tool itself can be blamed. */
export function unknownToolCall(tool: string, input: unknown): { input: unknown; result: Result } {
  const { family } = parseAlone({ tool, input })
  return { input: family === 'shell' || family === 'sql' ? { sent: input } : input, result: unknownToolResult(tool) }
}

/** `issues` are those of a Standard Schema, such as zod's. `schema` may also be a JSON Schema. */
export function invalidInputResult(tool: string, input: unknown, schema: unknown, issues: unknown): Result {
  // In a union, what one member requires or forbids is not true of every call.
  const isFixed = isRecord(schema) && ('shape' in schema || 'properties' in schema)
  const lines = objectsOf(issues)
    .slice(0, MAX_ISSUES)
    .flatMap((issue) => describeIssue(issue, objectOf(input), isFixed))
  return refusal(tool, `InputValidationError: ${lines.join('\n') || 'Invalid arguments'}`)
}

/** The issues that a Standard Schema has with an input. Any other schema has none. */
export async function issuesOf(schema: unknown, input: unknown): Promise<unknown> {
  const { validate } = objectOf(objectOf(schema)['~standard'])
  return typeof validate === 'function' ? (await validate(input)).issues : undefined
}

/**
 * The state of the tools among these resources, for a call that its framework accepts. It differs from that of any
 * refusal, so a rule from another agent's tools, or from an older schema, does not hold the call.
 */
export function acceptedVersions(resources: string[]): ResourceVersions {
  const tools = resources.filter((name) => name.startsWith(TOOL_RESOURCE))
  return Object.fromEntries(tools.map((name) => [name, { version: 'accepts' }]))
}

/** The opening of `output` tells `classify` that a command or a statement never ran, and so is not to blame. */
function refusal(tool: string, output: string): Result {
  return { ok: false, output, basis: { [TOOL_RESOURCE + tool]: { version: 'refuses' } } }
}

function describeIssue(issue: JsonObject, input: JsonObject, isFixed: boolean): string[] {
  const path = (Array.isArray(issue.path) ? issue.path : []).map((step) => (isRecord(step) ? step.key : step))
  const field = path.findLast((key) => typeof key === 'string')
  // A refinement may be about several fields together.
  if (issue.code === 'custom') return []
  if (field === undefined)
    return isFixed && Array.isArray(issue.keys) ? issue.keys.map((key) => `Unknown parameter '${key}'`) : []
  // Rules about absence and types are kept only for a call's own fields, not for those inside them.
  if (isFixed && path.length === 1) {
    if (!Object.hasOwn(input, field)) return [`Required parameter '${field}' is missing`]
    if (isWrongType(issue, input[field])) return [`'${field}' must be of type ${issue.expected}`]
  }
  return [`Invalid value for '${field}'`]
}

/** Zod also reports a fraction for an integer, and text that it could not coerce, as wrong types. */
function isWrongType({ code, expected, received, message }: JsonObject, value: unknown): boolean {
  const type = typeOf(value)
  const wasSeenAsSent = received === undefined ? String(message).endsWith(`received ${type}`) : received === type
  return code === 'invalid_type' && JSON_TYPES.has(String(expected)) && wasSeenAsSent
}
