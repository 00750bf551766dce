import { messageOf, StoreError, UnwritableError } from '../../events/errors.js'
import { RetryableError } from '../backend.js'

export const LOCK_TIMEOUT = '55P03'
const DISK_FULL = '53100'
const UNREACHABLE = 'cannot be reached'
/** By SQLSTATE, or by the system's code. */
const CAUSES: [RegExp, string][] = [
  [/^28/, 'refused the user or the password'],
  [/^3D000/, 'names a database that does not exist'],
  [/^42501/, 'needs a privilege that this user lacks'],
  [/^25006/, 'is read-only, as a replica is'],
  [/^55P03/, 'is locked by another process'],
  [/^53100/, 'is on a full disk'],
  [/^53300/, 'has no connection to spare'],
  [/^(?:42P01|3F000)/, 'has lost its tables'],
  [/^(?:26000|42P05)/, 'lost track of a prepared statement: behind a pooler, add ?prepared_statements=false'],
  [/^XX00[12]/, 'is damaged'],
  [/CERT|SSL/, 'has no TLS certificate that can be trusted'],
]
/** The server is going away, or has ended the session. */
const SESSION_ENDED = /^(?:08|57P0|25P03)/

/** Whatever the driver threw, so that it is never taken for an error of the work that ran the query. */
export class DriverError extends Error {
  readonly code: string
  readonly fromServer: boolean
  /** The connection is of no more use, or was never made. */
  readonly disconnected: boolean

  constructor(cause: unknown) {
    const { code = '', severity } = cause as { code?: string; severity?: string }
    // Node reports a host with several addresses as one error without a message.
    super(messageOf(cause) || code, { cause })
    this.code = code
    this.fromServer = severity !== undefined
    this.disconnected = !this.fromServer || SESSION_ENDED.test(code)
  }
}

export function explain(error: unknown, location: string): unknown {
  const driverError = error instanceof RetryableError ? error.cause : error
  if (!(driverError instanceof DriverError)) return error
  const { code, cause } = driverError
  const message = `The store ${location} ${causeOf(driverError)} (${driverError.message}).`
  if (code === LOCK_TIMEOUT) return new UnwritableError(message, 'locked', { cause })
  if (causeOf(driverError) === UNREACHABLE) return new UnwritableError(message, 'unreachable', { cause })
  return code === DISK_FULL ? new UnwritableError(message, 'disk', { cause }) : new StoreError(message, { cause })
}

function causeOf({ code, message, disconnected }: DriverError): string {
  if (message.startsWith('SASL: ') && message.includes('password')) return 'needs a password'
  return CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? (disconnected ? UNREACHABLE : 'failed')
}
