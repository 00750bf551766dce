import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../../calls/family.js'
import { parseCall } from '../../calls/parse.js'
import type { ParsedCall } from '../../calls/part.js'
import type { Layout } from '../../calls/paths.js'
import { teaches } from '../../failures/causes.js'
import { type Judgement, judge } from '../../failures/verdict.js'
import type { Result } from '../../ledger/call.js'
import type { CallEvent, StoredCall } from '../../ledger/events.js'

// A success may retire a rule, fix a failure, show that a path exists or meet a prerequisite, and which of these it
// does changes with every rollback and change of trust. So nothing here asks whether a call has mattered. Text goes
// only if the learners, asked with it and without it, take the call for the same parts with the same outcome.

const PRUNED = '[pruned]'
/** For an output that left in doubt the steps behind a pipe. */
const PRUNED_DOUBTFUL = '[pruned; not clean]'
/** Just past what a call's parts, and then what its description, read of a string. */
const CUTS = [121, 401]

/** A call with no more text than learning needs. Nothing for a failure that teaches, which is evidence as a whole. */
export function thinCall(event: CallEvent, layout: Layout, isDisputed: boolean): CallEvent | undefined {
  const parsed = parseCall(event.call, layout)
  const judgement = judge(parsed, event.result)
  if (teaches(judgement.class)) return undefined
  const input = thinInput(event.call, layout, parsed, isDisputed)
  const result = thinResult(event.result, parsed, judgement)
  return { ...event, call: { ...event.call, id: undefined, input }, result }
}

/** Whether pruning could cut any of a call's input. */
export function isLong({ input }: StoredCall): boolean {
  return !isDeepStrictEqual(cut(input, Math.min(...CUTS)), input)
}

function thinInput({ tool, input }: StoredCall, layout: Layout, parsed: ParsedCall, isDisputed: boolean): unknown {
  const readsAlike = (other: unknown): boolean => {
    const { exact, ...rest } = parseCall({ tool, input: other }, layout)
    return isDeepStrictEqual({ ...rest, exact: { ...exact, key: isDisputed ? exact.key : parsed.exact.key } }, parsed)
  }
  // A shell tool's other fields are mostly a description.
  const shapes = isRecord(input) && 'command' in input ? [{ command: input.command }, input] : [input]
  const trials = shapes.flatMap((shape) => [...CUTS.map((limit) => cut(shape, limit)), shape])
  return trials.find((trial) => isDeepStrictEqual(trial, input) || readsAlike(trial))
}

function thinResult(result: Result, parsed: ParsedCall, judgement: Judgement): Result {
  const outcomeOf = ({ class: verdict, failure, proven }: Judgement): unknown => {
    return [verdict, failure?.cause, failure?.blame, proven]
  }
  const lean = { ...result, durationMs: undefined }
  // Some output stays where there was any, or the log's copy of the call would pass for a richer one.
  const output = [PRUNED, PRUNED_DOUBTFUL, `${judgement.failure?.error}\n${PRUNED}`].find(
    (each) =>
      Boolean(result.output) &&
      isDeepStrictEqual(outcomeOf(judge(parsed, { ...lean, output: each })), outcomeOf(judgement)),
  )
  return { ...lean, output: output ?? result.output }
}

function cut(value: unknown, limit: number): unknown {
  if (typeof value === 'string') return value.length > limit + PRUNED.length ? value.slice(0, limit) + PRUNED : value
  if (Array.isArray(value)) return value.map((each) => cut(each, limit))
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([field, each]) => [field, cut(each, limit)]))
}
