import { AccessError, ConflictError, InputError, messageOf, NotFoundError, StoreError } from '../events/errors.js'

export const HTTP_ERRORS = {
  bad_request: { status: 400, meaning: 'The input cannot be used. Nothing was changed.' },
  unauthorized: { status: 401, meaning: 'The token is missing, unknown, expired or revoked.' },
  forbidden: {
    status: 403,
    meaning: "The token's role, scopes or source do not allow it, or the Host or Origin is foreign.",
  },
  not_found: { status: 404, meaning: 'Nothing within reach has that id or name.' },
  method_not_allowed: { status: 405, meaning: 'The route takes another method.' },
  conflict: { status: 409, meaning: 'The item is no longer at the version that was given. Nothing was changed.' },
  too_large: { status: 413, meaning: 'The body is over the limit.' },
  rate_limited: { status: 429, meaning: 'The token has made too many requests. See Retry-After.' },
  internal: { status: 500, meaning: 'A fault in the server.' },
  unavailable: {
    status: 503,
    meaning: 'The store could not be read or written. A write may or may not have happened.',
  },
} as const

export type ErrorCode = keyof typeof HTTP_ERRORS

/** An error as the server sends it. */
export class HttpError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message)
  }
}

export const HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' }
const JSON_HEADERS = { ...HEADERS, 'content-type': 'application/json' }

export function jsonResponse(value: unknown, status = 200, headers?: Record<string, string>): Response {
  return new Response(JSON.stringify(value ?? null), {
    status,
    headers: headers ? { ...JSON_HEADERS, ...headers } : JSON_HEADERS,
  })
}

/** Only an administrator is told the cause of a failure inside the server, which may name the store's location. */
export function toHttpError(error: unknown, isAdministrator: boolean): HttpError {
  if (error instanceof HttpError) return error
  if (error instanceof AccessError) return new HttpError('forbidden', error.message)
  if (error instanceof NotFoundError) return new HttpError('not_found', error.message)
  if (error instanceof ConflictError) return new HttpError('conflict', error.message)
  if (error instanceof InputError) return new HttpError('bad_request', error.message)
  if (!(error instanceof StoreError))
    return new HttpError('internal', isAdministrator ? messageOf(error) : 'The server failed. Its log has the cause.')
  const message = isAdministrator ? error.message : "The server's store is unavailable. Its log has the cause."
  return new HttpError('unavailable', message, { 'retry-after': '1' })
}

export function errorResponse({ code, message, headers }: HttpError): Response {
  return jsonResponse({ error: { code, message } }, HTTP_ERRORS[code].status, headers)
}
