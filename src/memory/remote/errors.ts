import {
  AccessError,
  ConflictError,
  InputError,
  messageOf,
  NotFoundError,
  orUndefined,
  StoreError,
} from '../../events/errors.js'

/** The server could not be reached, or could not answer. A write may or may not have happened. */
export class OutageError extends StoreError {}

/** The server had closed a connection that was kept open. */
export class StaleConnectionError extends OutageError {}

/** The server answered this request with an internal error. */
export class ServerFaultError extends OutageError {}

/** No request was made, since a recent one timed out. */
export class CircuitOpenError extends OutageError {}

/** The server refuses every request of this client. */
export class AuthError extends AccessError {}

const MAX_MESSAGE_CHARS = 1000

/** Whether a call's request failed through no fault of the call. Its routes look up no id, so a 404 means a wrong URL. */
export function isServerProblem(error: unknown): boolean {
  return error instanceof OutageError || error instanceof AuthError || error instanceof NotFoundError
}

/** The error that an answer other than 200 stands for. Only Hardwon's own refusals are final: a proxy's may be brief. */
export function responseError(url: string, status: number, body: string): Error {
  const { code, message: said } = orUndefined(() => JSON.parse(body).error) ?? {}
  const message = typeof said === 'string' ? said.slice(0, MAX_MESSAGE_CHARS) : ''
  if (code === 'forbidden' && !message.includes('--allow-host')) return new AccessError(message)
  if (code === 'not_found') return new NotFoundError(message)
  if (code === 'conflict') return new ConflictError(message)
  if (code === 'bad_request' || code === 'too_large') return new InputError(message)
  if (status === 401 || status === 403) {
    const refused = code === 'forbidden' ? 'the name in its URL' : 'the token'
    return new AuthError(`The server at ${url} refused ${refused} (${status}). ${message}`.trim())
  }
  const isRedirect = status >= 300 && status < 400
  const cause = isRedirect ? 'A redirect is never followed, since the token would go with it.' : message
  return new (code === 'internal' ? ServerFaultError : OutageError)(
    `The server at ${url} answered ${status}. ${cause}`.trim(),
  )
}

export function foreignAnswer(url: string): OutageError {
  return new OutageError(`The answer from ${url} is not a Hardwon server's.`)
}

export function unreachableError(url: string, error: unknown, Kind = OutageError): OutageError {
  // A name with several addresses fails with an error that has only a code.
  const cause = messageOf(error).trim() || (error as NodeJS.ErrnoException).code
  return new Kind(`The server at ${url} is unreachable: ${cause}.`)
}
