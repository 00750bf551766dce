import { isDeepStrictEqual } from 'node:util'
import { acceptRequest } from '../../../calls/accept.js'
import { fingerprint, parseCall } from '../../../calls/parse.js'
import type { ParsedCall } from '../../../calls/part.js'
import type { PathContext } from '../../../calls/paths.js'
import type { CallEvent, HoldEvent, StoredCall } from '../../../events/events.js'
import { isRecord } from '../../../events/json.js'
import { isLasting } from '../../../learners/failures/classify/causes.js'
import { classify } from '../../../learners/failures/classify/classify.js'
import { withKeptOutput } from '../../../learners/failures/classify/kept-output.js'

// A success may retire a rule, fix a failure, show that a path exists or meet a prerequisite, and which of these it
// does changes with every rollback and change of trust. So nothing here asks whether a call has mattered. Text goes
// only if the learners, asked with it and without it, take the call for the same parts with the same outcome.

const PRUNED = '[pruned]'
/** The lengths that strings are cut to: just past what a call's parts read of one, and what its description reads. */
const CUTS = [121, 401]

/** An event without the file contents and outputs that stores of format 1 kept. */
export function withoutContents<Event extends CallEvent | HoldEvent>(event: Event): Event {
  const request = acceptRequest(event.call)
  const call = request.fingerprint === event.call.fingerprint ? event.call : { ...event.call, ...request }
  return { ...event, call, ...(event.type === 'call' && { result: withKeptOutput(event.call, call, event.result) }) }
}

/** A call with no more text than learning needs. A failure that teaches a rule is kept whole, as its evidence. */
export function thinCall(event: CallEvent, paths: PathContext): CallEvent {
  const parsed = parseCall(event.call, paths)
  if (isLasting(classify(parsed, event.result).class)) return event
  const result = withKeptOutput(event.call, event.call, event.result, { isEvidence: false })
  const call = thinRequest(event.call, paths, parsed)
  return { ...event, call: { ...call, id: undefined }, result: { ...result, durationMs: undefined } }
}

function thinRequest(call: StoredCall, paths: PathContext, parsed: ParsedCall): StoredCall {
  const { tool, input } = call
  const whole = fingerprint(call)
  const readsAlike = (other: unknown): boolean =>
    isDeepStrictEqual(parseCall({ tool, input: other, fingerprint: whole }, paths), parsed)
  // A shell tool's other fields are mostly a description.
  const shapes = isRecord(input) && 'command' in input ? [{ command: input.command }, input] : [input]
  const trials = shapes.flatMap((shape) => [...CUTS.map((limit) => cut(shape, limit)), shape])
  const thin = { ...call, input: trials.find((trial) => isDeepStrictEqual(trial, input) || readsAlike(trial)) }
  return fingerprint(thin) === whole ? thin : { ...thin, fingerprint: whole }
}

function cut(value: unknown, limit: number): unknown {
  if (typeof value === 'string') return value.length > limit + PRUNED.length ? value.slice(0, limit) + PRUNED : value
  if (Array.isArray(value)) return value.map((each) => cut(each, limit))
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([field, each]) => [field, cut(each, limit)]))
}
