import type { Result } from '../../../events/call.js'
import { messageOf } from '../../../events/errors.js'
import { isRecord } from '../../../events/json.js'
import { apiMessageOf, failedStatusOf, isApiFailure } from './api-result.js'

const ERROR_OPENING = /^\s*(?:error|exception|fatal)\b[^\n]{0,40}?:/i
/** Longer text that opens like an error is a log that the tool has read. */
const MAX_ERROR_CHARS = 2000
/** The ledger keeps far less of an output than this. */
const MAX_SERIALISED_ITEMS = 20

/** Reads what a tool returned: a process's result, an MCP result, a response, an `{ error }`, or anything else. */
export function resultOfValue(value: unknown): Result {
  if (typeof value === 'string')
    return { ok: value.length > MAX_ERROR_CHARS || !ERROR_OPENING.test(value), output: value, inferred: true }
  if (!isRecord(value)) return { ok: true }
  const streams = streamsOf(value)
  const status = 'stdout' in value ? numberOf(value.status, value.code) : undefined
  const exitCode = numberOf(value.exitCode, value.exit_code, value.returncode, status)
  if (exitCode !== undefined) return { ok: exitCode === 0, exitCode, output: streams || textOf(value.output) }
  if (isApiFailure(value)) return { ok: false, output: apiMessageOf(value), code: codeOf(value) ?? codeOf(value.error) }
  const failed =
    value.isError === true ||
    value.is_error === true ||
    value.ok === false ||
    value.success === false ||
    (Boolean(value.error) && !('id' in value))
  if (!failed) return { ok: true, output: streams || undefined }
  const output = ['error', 'content', 'message', 'output', 'statusText']
    .map((name) => textOf(value[name]))
    .find(Boolean)
  return { ok: false, output: output || streams, code: failedStatusOf(value) ?? codeOf(value.error) ?? codeOf(value) }
}

/** Reads what a tool threw. */
export function resultOfError(error: unknown): Result {
  const output = error instanceof Error ? error.message : textOf(error) || messageOf(error)
  if (!isRecord(error)) return { ok: false, output }
  if (error.name === 'AbortError') return { ok: false, output, declined: true }
  const streams = streamsOf(error)
  const exitCode = 'stderr' in error ? numberOf(error.exitCode, error.status, error.code) : undefined
  if (exitCode !== undefined) return { ok: false, exitCode, output: streams }
  const answer = failedStatusOf(error.response) && apiMessageOf(error.response)
  // PostgreSQL says where a trigger raised its error apart from the message.
  const lines = [output, answer, streams, textOf(error.where)]
  return { ok: false, output: lines.filter(Boolean).join('\n'), code: codeOf(error) }
}

function streamsOf({ stdout, stderr }: Record<string, unknown>): string {
  return [stdout, stderr]
    .map((stream) => (Buffer.isBuffer(stream) ? stream.toString() : textOf(stream)))
    .filter(Boolean)
    .join('\n')
}

function textOf(value: unknown, depth = 0): string {
  if (typeof value === 'string') return value
  if (depth > 2) return ''
  if (Array.isArray(value))
    return value
      .slice(0, MAX_SERIALISED_ITEMS)
      .map((item) => textOf(item, depth + 1))
      .join('\n')
  return isRecord(value) ? textOf(value.message ?? value.text, depth + 1) : ''
}

/** An HTTP status comes first, since the `code` beside one is a client's or an application's own. */
function codeOf(value: unknown): string | undefined {
  if (!isRecord(value)) return undefined
  const status = value.status === 'error' ? undefined : value.status
  const code = failedStatusOf(value.response) ?? failedStatusOf(value) ?? value.code ?? status ?? value.statusCode
  return typeof code === 'string' || typeof code === 'number' ? String(code) : undefined
}

function numberOf(...values: unknown[]): number | undefined {
  return values.find((value): value is number => Number.isInteger(value))
}
