// Tells an API's refusal from a record that merely has a status. The Python client's `_api_result.py` does the same.

import { isRecord, parseJson } from '../../../events/json.js'

type Fields = Record<string, unknown>

const STATUS_FIELDS = ['status', 'statusCode', 'status_code']
const BODY_FIELDS = ['body', 'data', 'json', 'text', 'content']
const MESSAGE_FIELDS = ['error', 'message', 'msg', 'detail', 'details', 'errors', 'title', 'reason']
const PHRASE_FIELDS = ['statusText', 'statusMessage', 'status_text', 'reason_phrase']
/** Any other field shows that the value is a record of something, and its status is that thing's. */
const ENVELOPE_FIELDS = new Set([
  ...[STATUS_FIELDS, BODY_FIELDS, MESSAGE_FIELDS, PHRASE_FIELDS].flat(),
  ...['ok', 'success', 'code', 'type', 'instance', 'headers', 'config', 'request', 'requestId', 'request_id'],
])
const GRAPHQL_FIELDS = new Set(['errors', 'data', 'extensions'])
/** A linter's findings are also called `errors`, but have other fields. */
const GRAPHQL_ERROR_FIELDS = new Set(['message', 'locations', 'path', 'extensions', 'type', 'code'])
const MAX_ITEMS = 20
const MAX_NESTING = 4
/** A longer body is a page, not a message. */
const MAX_BODY_CHARS = 100_000

/** The value's HTTP status, if that is one of failure. */
export function failedStatusOf(value: unknown): string | undefined {
  const status = isRecord(value) ? STATUS_FIELDS.map((name) => value[name]).find(Number.isInteger) : undefined
  return typeof status === 'number' && status >= 400 && status < 600 ? String(status) : undefined
}

/** Whether a value is a failed HTTP response, a problem's details, a `{ status: 'error' }` or GraphQL's errors. */
export function isApiFailure(value: Fields): boolean {
  if (value.id != null || value.ok === true || value.success === true) return false
  if (failedStatusOf(value)) return isClientResponse(value) || isProblem(value) || isEnvelope(value)
  return value.status === 'error' ? isEnvelope(value) && apiMessageOf(value) !== '' : isGraphqlFailure(value)
}

/** What a response says went wrong. A body that is still a stream is left unread. */
export function apiMessageOf(response: unknown): string {
  if (!isRecord(response)) return ''
  const bodies = BODY_FIELDS.map((name) => bodyOf(response[name]))
  const said = [...messagesIn(response), ...bodies.flatMap((body) => messagesIn(body))]
  const lines = said.length > 0 ? said : PHRASE_FIELDS.flatMap((name) => messagesIn(response[name]))
  return [...new Set(lines)].join('\n')
}

/** An HTTP client's own object, which has too many fields to list. */
function isClientResponse(value: Fields): boolean {
  return Object.getPrototypeOf(value) !== Object.prototype && isRecord(value.headers)
}

/** RFC 9457 lets a problem have any other fields, and makes its type a URI. */
function isProblem({ type, title }: Fields): boolean {
  return typeof title === 'string' && typeof type === 'string' && /^(?:https?:|urn:|about:|\/)/.test(type)
}

function isEnvelope(value: Fields): boolean {
  // A URL with only a status is a link checker's finding.
  const hasBody = BODY_FIELDS.some((name) => value[name] != null)
  return namesIn(value).every((name) => ENVELOPE_FIELDS.has(name) || (name === 'url' && hasBody))
}

function isGraphqlFailure(value: Fields): boolean {
  const { errors, data } = value
  if (!Array.isArray(errors) || errors.length === 0) return false
  const hasData = isRecord(data) ? namesIn(data).length > 0 : data != null
  return !hasData && hasOnly(value, GRAPHQL_FIELDS) && errors.slice(0, MAX_ITEMS).every(isGraphqlError)
}

function isGraphqlError(error: unknown): boolean {
  return isRecord(error) && typeof error.message === 'string' && hasOnly(error, GRAPHQL_ERROR_FIELDS)
}

function hasOnly(value: Fields, allowed: Set<string>): boolean {
  return namesIn(value).every((name) => allowed.has(name))
}

function namesIn(value: Fields): string[] {
  return Object.keys(value).filter((name) => value[name] != null)
}

function bodyOf(body: unknown): unknown {
  if (typeof body !== 'string' && !Buffer.isBuffer(body)) return body
  if (body.length > MAX_BODY_CHARS) return undefined
  const text = body.toString()
  const parsed = parseJson(text)
  return messagesIn(parsed).length > 0 ? parsed : text
}

function messagesIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return value === '' ? [] : [value]
  if (depth >= MAX_NESTING) return []
  if (Array.isArray(value)) return value.slice(0, MAX_ITEMS).flatMap((item) => messagesIn(item, depth + 1))
  return isRecord(value) ? MESSAGE_FIELDS.flatMap((name) => messagesIn(value[name], depth + 1)) : []
}
