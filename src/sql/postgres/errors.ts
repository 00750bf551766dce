import type { DatabaseError } from 'pg'
import { messageOf } from '../../events/errors.js'
import { CODES, QueryError, withUnknownEffect } from '../database.js'
import { withoutCredentials } from '../url.js'

/** What the gateway saw while the statement ran. */
interface Observations {
  ranOutOfTime: boolean
  wasWaiting: boolean
  write: boolean
}

const WAITING_FOR_ROW = /^while (?:updating|deleting|locking|rechecking updated|inserting index) tuple/

export type ServerError = DatabaseError & { code: string }

/** An application's pool may come from another copy of the driver, whose errors are of another class. */
export function isServerError(error: unknown): error is ServerError {
  return error instanceof Error && 'severity' in error && typeof (error as DatabaseError).code === 'string'
}

export function fromPostgresError(error: unknown, observed: Observations): QueryError {
  if (error instanceof QueryError) return error
  if (!isServerError(error)) {
    const message = `The connection was lost: ${messageOf(error)}`
    return new QueryError(CODES.connectionLost, withUnknownEffect(message, observed.write))
  }
  const code = codeOf(error, observed)
  const waited = code === CODES.lock && error.code === CODES.timeout
  const lines = [
    waited ? 'canceling statement due to lock timeout: it was waiting for another transaction' : error.message,
    error.detail && `DETAIL: ${error.detail}`,
    error.hint && `HINT: ${error.hint}`,
    error.where && `CONTEXT: ${error.where}`,
    error.constraint && `CONSTRAINT: ${error.constraint}`,
  ]
  return new QueryError(code, lines.filter(Boolean).join('\n'))
}

export function postgresConnectionError(error: unknown, name: string, url: string): QueryError {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause = error instanceof AggregateError ? error.errors[0] : error
  if (/client password must be/.test(messageOf(cause)))
    return new QueryError(CODES.wrongPassword, `Could not connect to ${name}: it needs a password.`, false)
  const code = (isServerError(cause) && cause.code) || CODES.noConnection
  return new QueryError(code, `Could not connect to ${name}: ${withoutCredentials(messageOf(cause), url)}`, false)
}

/** 57014 covers a slow statement, a wait for a lock and a cancel. If messages are localized, elapsed time decides. */
function codeOf({ code, message, where = '' }: ServerError, { ranOutOfTime, wasWaiting }: Observations): string {
  // This protocol violation is caused by the caller's parameters, and says nothing about the connection.
  if (code === '08P01' && message.startsWith('bind message')) return '42601'
  if (code !== CODES.timeout) return code
  if (message.includes('user request') || !(ranOutOfTime || message.includes('timeout'))) return CODES.cancelled
  return wasWaiting || WAITING_FOR_ROW.test(where) ? CODES.lock : code
}
