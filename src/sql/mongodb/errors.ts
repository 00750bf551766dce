import { MongoNetworkError, MongoOperationTimeoutError, MongoServerError, MongoServerSelectionError } from 'mongodb'
import { messageOf } from '../../events/errors.js'
import { CODES, QueryError, withUnknownEffect } from '../database.js'
import { NoAnswerError } from '../timeouts.js'
import { withoutCredentials } from '../url.js'
import { PartialWrite } from './translator/index.js'

/** What the gateway knows of the statement that failed. */
interface FailedStatement {
  url: string
  writes?: boolean
  wasWaiting?: boolean
}

const AUTHENTICATION_FAILED = 18
const TIME_LIMIT = 50
const WRITE_CONFLICT = 112
/** Someone ran `killOp`, or killed the cursor. */
const KILLED = [11601, 237]
/** The server is shutting down, or is no longer the primary. */
const STEPPING_DOWN = [91, 189, 10107, 11600, 11602, 13435, 13436]
const UNREACHABLE = [NoAnswerError, MongoNetworkError, MongoServerSelectionError]
const WAITED = 'canceled due to lock timeout: it was waiting for another transaction'

export function fromMongoError(error: unknown, statement: FailedStatement): QueryError {
  if (error instanceof QueryError && error.code !== CODES.timeout) return error
  if (error instanceof PartialWrite) {
    const { code, message } = fromMongoError(error.cause, { ...statement, writes: false })
    return new QueryError(code, `${message}\n${error.message}`)
  }
  const { url, writes = false, wasWaiting } = statement
  const code = error instanceof MongoServerError ? Number(error.code) : Number.NaN
  const message = messageOf(error)
  // The translator retries a conflict for as long as there is time, so one that arrives here was a wait.
  if (code === WRITE_CONFLICT) return new QueryError(CODES.lock, WAITED)
  // The server, the driver and the translator each enforce the timeout.
  if (code === TIME_LIMIT || error instanceof MongoOperationTimeoutError || error instanceof QueryError) {
    if (wasWaiting) return new QueryError(CODES.lock, withUnknownEffect(WAITED, writes))
    return new QueryError(String(TIME_LIMIT), withUnknownEffect(message, writes))
  }
  if (KILLED.includes(code)) return new QueryError(CODES.cancelled, withUnknownEffect(message, writes))
  if (STEPPING_DOWN.includes(code) || UNREACHABLE.some((kind) => error instanceof kind)) {
    const lost = `The connection was lost: ${withoutCredentials(message, url)}`
    return new QueryError(CODES.connectionLost, withUnknownEffect(lost, writes))
  }
  if (!(error instanceof MongoServerError)) return new QueryError(CODES.unsupported, message)
  const details = error.errInfo?.details
  return new QueryError(String(error.code), details ? `${message}\nDETAIL: ${JSON.stringify(details)}` : message)
}

export function mongoConnectionError(error: unknown, name: string, url: string): QueryError {
  const isRefused = error instanceof MongoServerError && error.code === AUTHENTICATION_FAILED
  const message = `Could not connect to ${name}: ${withoutCredentials(messageOf(error), url)}`
  return new QueryError(isRefused ? CODES.wrongPassword : CODES.noConnection, message, false)
}
