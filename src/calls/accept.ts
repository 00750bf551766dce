import type { Call } from '../events/call.js'
import { digest } from '../events/digest.js'
import { InputError } from '../events/errors.js'
import type { StoredCall } from '../events/events.js'
import {
  type AcceptedCall,
  acceptEventTime,
  acceptName,
  acceptTime,
  latestPlausibleTime,
  optionalName,
} from '../events/intake.js'
import { boundInput, LIMITS } from '../events/limits.js'
import { isThisMachine } from '../events/machine.js'
import { REDACTED, redact, redactValue } from '../events/redaction/redact.js'
import { readBranch } from '../events/repository.js'
import type { Located } from '../events/scope.js'
import { mapContents } from './contents.js'
import { type CallRequest, fingerprint } from './parse.js'

/** What stands in the place of a file's contents. */
const PLACEHOLDER = /^\[(?:… [\da-f]{12,24}|redacted)\]$/
const PLACEHOLDER_HASH_CHARS = 12

/** Checks, bounds and redacts a call, and drops file contents. The caller settles its scope, since that may take the disk. */
export function acceptCall(call: Call, locate: (call: Call) => Located, source: string): AcceptedCall {
  if (typeof call !== 'object' || call === null)
    throw new InputError('A call must be an object with tool, input and session.')
  const tool = acceptName(call.tool, 'tool')
  const request = acceptRequest({ tool, input: call.input, fingerprint: optionalName(call.fingerprint, 'fingerprint') })
  const stored: StoredCall = {
    tool,
    input: request.input,
    fingerprint: request.fingerprint,
    session: acceptName(call.session, 'session'),
    id: optionalName(call.id, 'id'),
    agent: optionalName(call.agent, 'agent'),
    machine: optionalName(call.machine, 'machine'),
    cwd: optionalName(call.cwd, 'cwd'),
    checkout: undefined,
    assumedCheckout: undefined,
    branch: optionalName(call.branch, 'branch'),
    misdated: undefined,
  }
  const at = acceptEventTime(call.at)
  // A time that was accepted unchanged is not in the future, and need not be parsed again.
  if (at !== call.at && call.at != null && acceptTime(call.at) > latestPlausibleTime()) stored.misdated = true
  const { scope, checkout, assumedCheckout } = locate(call)
  stored.checkout = optionalName(call.checkout ?? checkout, 'checkout')
  stored.assumedCheckout = optionalName(call.assumedCheckout ?? assumedCheckout, 'checkout')
  return { scope, source: optionalName(call.source, 'source') ?? source, at, call: stored }
}

/**
 * Gives a call that is being made now, on this machine, the branch of its checkout. It is never cached, since the call
 * before may have changed it.
 */
export function fillInBranch(call: StoredCall): void {
  if (call.branch !== undefined || call.checkout === undefined) return
  if (call.machine === undefined || isThisMachine(call.machine))
    call.branch = optionalName(readBranch(call.checkout), 'branch')
}

/**
 * A request that is fit to keep or send. If it had file contents, it carries the fingerprint that it had with them, so
 * different edits stay different calls, and a copy that was stored whole is still recognised. Idempotent.
 */
export function acceptRequest({ tool, input, fingerprint: given }: CallRequest): CallRequest {
  const whole = redactValue(boundInput(input))
  // Contents are sought in the uncut text, since a cut could fall across the end of a here-document.
  const uncut = boundInput(input, { cutsText: false })
  let hasSecret: boolean | undefined
  const lean = mapContents({ tool, input: uncut }, (contents) => {
    if (contents.trim() === '' || PLACEHOLDER.test(contents)) return contents
    // A call with a secret makes no rule about itself, so the sign of the secret must stay.
    hasSecret ??= JSON.stringify(whole).includes(REDACTED)
    return hasSecret ? REDACTED : placeholderOf(contents)
  })
  if (lean === uncut) return { tool, input: whole, fingerprint: given }
  return { tool, input: redactValue(boundInput(lean)), fingerprint: given ?? fingerprint({ tool, input: whole }) }
}

/** The texts that `acceptRequest` drops from a request, or the placeholders that it has for them. */
export function droppedContents({ tool, input }: CallRequest): string[] {
  const found: string[] = []
  mapContents({ tool, input: boundInput(input, { cutsText: false }) }, (contents) => {
    found.push(contents)
    return contents
  })
  return found
}

/** Equal texts get equal placeholders, by which an edit is recognised when it is retried at another path. */
function placeholderOf(contents: string): string {
  return `[… ${digest(redact(contents.slice(0, LIMITS.bulkChars)), contents.length).slice(0, PLACEHOLDER_HASH_CHARS)}]`
}
