import type { Result } from '../../../events/call.js'
import { isOwnHold, stripOwnMessages } from '../../../events/own-words.js'
import { integerOf, type JsonObject, keywordOf } from '../../fields.js'

const MAX_OWN_EXIT_CODE = 128

/** A call that the log shows no outcome for. It is counted, teaches nothing, and a copy with an outcome replaces it. */
export function noOutcome(output = ''): Result {
  return { ok: true, output: stripOwnMessages(output), inferred: true, declined: true }
}

/** A call that was refused, denied or cancelled. */
export function declined(output: string): Result {
  return { ok: false, output: stripOwnMessages(output), declined: true }
}

/** A command that ran to its end. */
export function exited(exitCode: number, output: string): Result {
  return { ok: exitCode === 0, output: stripOwnMessages(output), exitCode }
}

/** A command that ended in the background. Higher exit codes mean a signal, as when a server is stopped. */
export function backgroundResult(exitCode: number, output = ''): Result {
  return exitCode > MAX_OWN_EXIT_CODE ? noOutcome() : exited(exitCode, output)
}

/** A call that the log flags as a success or a failure. Our own hold is a refusal, not a failure. */
export function flagged(ok: boolean, output: string): Result {
  return !ok && isOwnHold(output) ? declined(output) : { ok, output: stripOwnMessages(output) }
}

// The rest reads the fields in which a record says how a call ended, in the spellings that exports use.

type Outcome = 'ok' | 'failed' | 'declined' | 'unreadable'

/** What a record says, and in which field. */
interface StatedOutcome {
  outcome: Outcome
  field: string
}

/** Undefined where the value decides nothing. */
type FieldReader = (value: unknown) => Outcome | undefined

const TRUE = /^(?:true|t|yes|y|1|1\.0)$/
const FALSE = /^(?:false|f|no|n|0|0\.0)$/
const SUCCEEDED = /^(?:ok|success|successful|succeeded|pass|passed)$/
const FAILED = /^(?:err|error|errored|fail|failed|failure|fatal|exception|crashed|killed|time[d_ -]*out)$/
const STOPPED = /^(?:cancell?ed|declined|denied|rejected|aborted|interrupted|skipped)$/
/** They say that the call is over, and not how it went. */
const ENDED = /^(?:completed?|done|finished)$/

const succeeded: FieldReader = (value) => {
  const flag = flagOf(value)
  return flag === undefined ? (wordOutcome(value) ?? 'unreadable') : flag ? 'ok' : 'failed'
}
const failed: FieldReader = (value) => {
  const flag = flagOf(value)
  return flag === undefined ? 'unreadable' : flag ? 'failed' : undefined
}
const exit: FieldReader = (value) => {
  const code = integerOf(value)
  return code === undefined ? 'unreadable' : code === 0 ? 'ok' : 'failed'
}
const status: FieldReader = (value) => {
  const code = integerOf(value)
  if (code === undefined) return ENDED.test(keywordOf(value) ?? '') ? undefined : succeeded(value)
  // 0 and 1 may be exit codes or flags, which mean the opposite.
  if (code === 0 || code === 1) return 'unreadable'
  return code >= 200 && code < 400 && code !== 255 ? 'ok' : 'failed'
}
const error: FieldReader = (value) => {
  const isEmpty = typeof value === 'object' && Object.keys(value ?? {}).length === 0
  return isEmpty || flagOf(value) === false || /^(?:none|null)$/.test(keywordOf(value) ?? '') ? undefined : 'failed'
}
/** A result is most often the output, so only a word for a failure counts. */
const result: FieldReader = (value) => (value === false || wordOutcome(value) === 'failed' ? 'failed' : undefined)

export const EXIT_FIELDS = ['exitcode', 'exitstatus', 'returncode', 'exit', 'rc']
const READERS = new Map<string, FieldReader>([
  ...readAs(succeeded, ['ok', 'isok', 'success', 'issuccess', 'successful', 'succeeded', 'passed']),
  ...readAs(failed, ['failed', 'failure', 'iserror', 'haserror', 'errored', 'timedout']),
  ...readAs(exit, EXIT_FIELDS),
  ...readAs(status, ['status', 'statuscode', 'httpstatus', 'outcome', 'state']),
  ...readAs(error, ['error', 'err', 'errormessage', 'exception']),
  ...readAs(result, ['result']),
])
/** Where fields disagree, the first of these counts. */
const PRECEDENCE: Outcome[] = ['declined', 'failed', 'unreadable', 'ok']

/** How a record says that its call ended, if it does. `ok` decides alone; of the rest, a failure outweighs a success. */
export function statedOutcome(record: JsonObject): StatedOutcome | undefined {
  const stated: StatedOutcome[] = []
  for (const [field, value] of Object.entries(record)) {
    const outcome =
      value == null || (value === '' && field !== 'ok') ? undefined : READERS.get(plainName(field))?.(value)
    if (outcome && field === 'ok') return { outcome, field }
    if (outcome) stated.push({ outcome, field })
  }
  // A status has many uses, so one that cannot be read gives way to any other field.
  const clear = stated.filter(
    ({ outcome, field }) => outcome !== 'unreadable' || READERS.get(plainName(field)) !== status,
  )
  return clear.sort((a, b) => PRECEDENCE.indexOf(a.outcome) - PRECEDENCE.indexOf(b.outcome))[0] ?? stated[0]
}

/** The result of a call whose record does not say that it worked. Undefined if it does, or says nothing. */
export function unlessSucceeded(record: JsonObject, output: string): Result | undefined {
  const outcome = statedOutcome(record)?.outcome
  if (outcome === 'unreadable') return noOutcome(output)
  if (outcome === 'declined') return declined(output)
  return outcome === 'failed' ? flagged(false, output) : undefined
}

export function hasOutcomeField(record: JsonObject): boolean {
  return Object.keys(record).some((field) => READERS.has(plainName(field)))
}

/** The value of the first of these fields that is set, whatever its case and underscores. */
export function fieldOf(record: JsonObject, names: readonly string[]): unknown {
  const set = Object.keys(record).filter((field) => record[field] != null && record[field] !== '')
  const plain = set.map(plainName)
  const field = set[plain.indexOf(names.find((name) => plain.includes(name)) ?? '?')]
  return field === undefined ? undefined : record[field]
}

/** Exports write a flag as text or as a number. */
export function flagOf(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value
  const word = typeof value === 'number' ? String(value) : (keywordOf(value) ?? '')
  return TRUE.test(word) || (FALSE.test(word) ? false : undefined)
}

function wordOutcome(value: unknown): Outcome | undefined {
  const word = keywordOf(value) ?? ''
  if (SUCCEEDED.test(word)) return 'ok'
  if (STOPPED.test(word)) return 'declined'
  return FAILED.test(word) ? 'failed' : undefined
}

function plainName(field: string): string {
  return field.toLowerCase().replace(/[\s_-]/g, '')
}

function readAs(reader: FieldReader, names: string[]): [string, FieldReader][] {
  return names.map((name) => [name, reader])
}
