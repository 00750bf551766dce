import { exceededLimit, parseJson } from '../../../events/json.js'
import { type JsonObject, nameOf, objectOf } from '../../fields.js'

const CAMEL_CASE = /(?<=[a-z])[A-Z]/g

/** An object with its own fields in snake case, since each format is written from Python and from JavaScript. */
export function snakeCased(value: unknown): JsonObject {
  const fields = Object.entries(objectOf(value))
  return Object.fromEntries(fields.map(([name, field]) => [name.replace(CAMEL_CASE, '_$&').toLowerCase(), field]))
}

/** The data in text that is a JSON object or list. Anything else stays as it is. */
export function decoded(value: unknown): unknown {
  const isJson = typeof value === 'string' && /^\s*[[{]/.test(value) && !exceededLimit(value)
  return isJson ? (parseJson(value) ?? value) : value
}

export function isEmptyObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0
}

/** The conversation that an application's metadata names. */
export function threadIn(metadata: unknown): string | undefined {
  const { thread_id, session_id, conversation_id } = snakeCased(metadata)
  return nameOf(thread_id ?? session_id ?? conversation_id)
}
