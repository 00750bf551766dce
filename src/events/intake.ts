import type { ResourceVersions, Result } from './call.js'
import { digest } from './digest.js'
import { InputError } from './errors.js'
import type { StoredCall } from './events.js'
import { clip, LIMITS } from './limits.js'
import { stripOwnMessages } from './own-words.js'
import { redact, redactName } from './redaction/redact.js'

// Everything from outside passes through here: checked, bounded and redacted before anything else sees it.

const CLOCK_SKEW_MS = 5 * 60_000

/** A call that has been checked, bounded and redacted, with the header of its event. */
export interface AcceptedCall {
  scope: string
  source: string
  at: string
  call: StoredCall
}

/** Checks, bounds and redacts a result. `acceptOutcome` also drops the output that is not needed. */
export function acceptResult(result: Result): Result {
  if (typeof result?.ok !== 'boolean') throw new InputError('A result must have ok: true or false.')
  const { ok, output, code } = result
  if (output != null && typeof output !== 'string') throw new InputError("A result's output must be a string.")
  const exitCode = optionalNumber(result.exitCode, 'exitCode')
  const limit = ok && !exitCode ? LIMITS.successChars : LIMITS.failureChars
  return {
    ok,
    output: output ? clip(stripOwnMessages(output), limit) : undefined,
    exitCode,
    code: optionalName(typeof code === 'number' ? String(code) : code, 'code'),
    durationMs: optionalNumber(result.durationMs, 'durationMs'),
    inferred: result.inferred ? true : undefined,
    declined: result.declined ? true : undefined,
    basis: ok ? undefined : acceptVersions(result.basis),
  }
}

export function acceptVersions(basis: ResourceVersions | undefined): ResourceVersions | undefined {
  if (basis == null) return undefined
  const things = Object.entries(basis).slice(0, LIMITS.items)
  return Object.fromEntries(
    things.map(([name, state]) => [
      acceptName(name, 'name in a basis'),
      { version: hashed(state?.version), rows: optionalNumber(state?.rows, 'number of rows') },
    ]),
  )
}

/** A remote client has hashed it already. */
function hashed(version: unknown): string {
  return typeof version === 'string' && /^[\da-f]{24}$/.test(version) ? version : digest(version)
}

/** A name such as a session or a scope. One that held a secret keeps a hash, so that two such names stay two. */
export function acceptName(name: unknown, field: string): string {
  const problem = nameProblem(name, field)
  if (problem || typeof name !== 'string') throw new InputError(problem)
  // Ids never recur, so they would only push other names out of the cache.
  const safe = field === 'id' ? redact(name) : redactName(name)
  return safe === name || field === 'scope' ? safe : `${safe} ${digest(name).slice(0, 8)}`
}

/** Why `acceptName` would refuse a name, if it would. */
export function nameProblem(name: unknown, field: string): string | undefined {
  if (typeof name !== 'string' || name === '') return `The ${field} must be a string that is not empty.`
  if (name.length > LIMITS.nameChars) return `The ${field} is longer than ${LIMITS.nameChars} characters.`
  return name.includes('\0') ? `The ${field} contains a NUL character.` : undefined
}

/** Checks a limit on rows. Returns undefined for no limit. */
export function acceptLimit(limit: number | undefined): number | undefined {
  return limit == null || limit === Infinity ? undefined : wholeNumber(limit, 'limit')
}

export function acceptOffset(offset: number | undefined): number {
  return wholeNumber(offset ?? 0, 'offset')
}

function wholeNumber(value: number, field: string): number {
  if (!Number.isSafeInteger(value) || value < 0) throw new InputError(`The ${field} must be a whole number.`)
  return value
}

/** An ISO time in UTC, which sorts as text. Now, when none is given. */
export function acceptTime(at: unknown): string {
  const problem = timeProblem(at)
  if (problem) throw new InputError(problem)
  return (typeof at === 'string' ? new Date(at) : new Date()).toISOString()
}

/** Why `acceptTime` would refuse a time, if it would. */
export function timeProblem(at: unknown): string | undefined {
  const isTime = typeof at === 'string' && /^\d{4}-\d\d-\d\d/.test(at) && !Number.isNaN(Date.parse(at))
  if (at == null || (isTime && isRealDay(at.slice(0, 10)))) return undefined
  return `The time ${JSON.stringify(String(at).slice(0, 40))} is not an ISO time such as 2026-01-31T09:30:00Z.`
}

/** When a thing happened. A future time counts as now, or no later outcome could follow it and it would never age. */
export function acceptEventTime(at: unknown): string {
  const time = acceptTime(at)
  return Date.parse(time) > Date.now() ? acceptTime(undefined) : time
}

/** The latest time that a stored event may have. The clocks of machines that share a store differ a little. */
export function latestPlausibleTime(): string {
  return new Date(Date.now() + CLOCK_SKEW_MS).toISOString()
}

/** `Date` takes the 31st of February for a day in March. */
function isRealDay(day: string): boolean {
  return new Date(day).getUTCDate() === Number(day.slice(8))
}

export function optionalName(name: unknown, field: string): string | undefined {
  return name == null || name === '' ? undefined : acceptName(name, field)
}

/** Text such as `"false"` from the environment must not switch a flag on. */
export function optionalFlag(value: unknown, field: string): true | undefined {
  if (value != null && typeof value !== 'boolean') throw new InputError(`The option ${field} must be true or false.`)
  return value || undefined
}

function optionalNumber(value: unknown, field: string): number | undefined {
  if (value == null) return undefined
  if (typeof value !== 'number' || !Number.isFinite(value))
    throw new InputError(`A result's ${field} must be a number.`)
  return value
}
