import { MongoNetworkError, MongoOperationTimeoutError, MongoServerError, MongoServerSelectionError } from 'mongodb'
import { InputError, messageOf } from '../../errors.js'
import { withoutCredentials } from '../address.js'
import { Overdue } from '../deadline.js'
import { CODES, QueryError, withDoubt } from '../query-error.js'
import { Refusal, SqlError } from '../translate/index.js'

/** What the gateway knows of the statement that failed. */
export interface Circumstances {
  url: string
  writes?: boolean
  wasWaiting?: boolean
}

const AUTHENTICATION_FAILED = 18
const TIME_LIMIT = 50
/** Someone ran `killOp`, or killed the cursor. */
const KILLED = [11601, 237]
/** The server is shutting down, or is no longer the primary. */
const STEPPING_DOWN = [91, 189, 10107, 11600, 11602, 13435, 13436]

/** Why a statement failed. */
export function failureOf(error: unknown, { url, writes = false, wasWaiting }: Circumstances): Error {
  if (error instanceof QueryError || error instanceof InputError) return error
  if (error instanceof Refusal) return new QueryError(CODES.untranslatable, error.message)
  if (error instanceof SqlError) return new QueryError(error.code, error.message)
  const code = error instanceof MongoServerError ? Number(error.code) : Number.NaN
  if (code === TIME_LIMIT || error instanceof Overdue || error instanceof MongoOperationTimeoutError) {
    const message = wasWaiting
      ? 'canceled due to lock timeout: it was waiting for another transaction'
      : messageOf(error)
    return new QueryError(wasWaiting ? CODES.lock : String(TIME_LIMIT), withDoubt(message, writes))
  }
  if (KILLED.includes(code)) return new QueryError(CODES.cancelled, withDoubt(messageOf(error), writes))
  if (
    STEPPING_DOWN.includes(code) ||
    error instanceof MongoNetworkError ||
    error instanceof MongoServerSelectionError
  ) {
    const message = `The connection was lost: ${withoutCredentials(messageOf(error), url)}`
    return new QueryError(CODES.connectionLost, withDoubt(message, writes))
  }
  if (!(error instanceof MongoServerError)) return new QueryError(CODES.unsupported, messageOf(error))
  const details = error.errInfo?.details
  return new QueryError(
    String(error.code),
    details ? `${error.message}\nDETAIL: ${JSON.stringify(details)}` : error.message,
  )
}

/** Why no connection could be made. */
export function connectionFailure(error: unknown, name: string, url: string): QueryError {
  const isRefused = error instanceof MongoServerError && error.code === AUTHENTICATION_FAILED
  const message = `Could not connect to ${name}: ${withoutCredentials(messageOf(error), url)}`
  return new QueryError(isRefused ? CODES.wrongPassword : CODES.noConnection, message, false)
}
