// Decides how much of a call's output is stored. Outputs may hold files and data, so only what shows a failure is kept.

import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util'
import { droppedContents } from '../../../calls/accept.js'
import { parseAlone } from '../../../calls/parse.js'
import type { ParsedCall, Step } from '../../../calls/part.js'
import { printsData } from '../../../calls/shell/prints-data.js'
import type { Call, Result } from '../../../events/call.js'
import type { StoredCall } from '../../../events/events.js'
import { acceptResult } from '../../../events/intake.js'
import { boundInput } from '../../../events/limits.js'
import { HOLD_OPENING } from '../../../events/own-words.js'
import { REDACTED, withoutSecretsOf } from '../../../events/redaction/redact.js'
import { type Signature, signatureOf } from '../remedies/signature.js'
import { type Classification, classify } from './classify.js'

/** Some output stays where there was any, so that a copy of the call with its output does not count as more complete. */
const OMITTED = '[omitted]'
/** For an output that left in doubt the steps behind a pipe. The word "not" is what the verdict goes by. */
const OMITTED_DOUBTFUL = '[omitted; not clean]'
/** For a refusal that only its wording shows. */
const OMITTED_DECLINED = '[omitted; the tool use was rejected]'
const MASK = '[…]'
/** A shorter run of characters is shared by an error and a file by chance. */
const MIN_QUOTE_CHARS = 8
const MIN_WHOLE_QUOTE_CHARS = 4
/** PowerShell spreads an error over this many lines. */
const BLOCK_LINES = [4, 5]
const SILENT_PROGRAM = /^(?:cd|pushd|popd|export|unset|source|\.|mkdir|sleep)$/
/** `fatal: …`, or `sed: …`. */
const ERROR_OPENING = /^(?:error|fatal)\b|^[\w./-]+: .*\b(?:error|fatal|failed)\b/i

/** A result that is fit to keep or send. `call` is what `acceptCall` made of `given`. Idempotent. */
export function acceptOutcome(given: Pick<Call, 'tool' | 'input'>, call: StoredCall, result: Result): Result {
  const mayRepeatSecret = typeof result?.output === 'string' && JSON.stringify(call.input).includes(REDACTED)
  const safe = mayRepeatSecret
    ? { ...result, output: withoutSecretsOf(boundInput(given.input, { cutsText: false }), result.output ?? '') }
    : result
  return withKeptOutput(given, call, acceptResult(safe))
}

/**
 * A result with no more output than its verdict rests on. A failure keeps all of its output as evidence, unless that
 * may show a file or what another command printed, or `isEvidence` is false. Text is dropped only if the call is
 * judged the same without it.
 */
export function withKeptOutput(
  given: Pick<Call, 'tool' | 'input'>,
  call: StoredCall,
  result: Result,
  { isEvidence = true } = {},
): Result {
  const { output } = result
  if (!output) return result
  const parsed = parseAlone(call)
  const classification = classify(parsed, result)
  const { failure } = classification
  const isAlike = judgedAlike(parsed, result, classification)
  if (!failure)
    return { ...result, output: [OMITTED, OMITTED_DOUBTFUL, OMITTED_DECLINED, HOLD_OPENING].find(isAlike) ?? output }

  const contents = droppedContents(given)
  // A read is taken for a failure when the file opens like an error.
  const printsFile =
    parsed.family === 'shell' ? parsed.steps.some(printsData) : parsed.family === 'file' && result.inferred
  const hasFailed = !result.ok || (result.exitCode ?? 0) > 1
  const mayShowData = printsFile || (parsed.family === 'shell' && parsed.steps.filter(mayPrint).length > 1)
  if (isEvidence && hasFailed && contents.length === 0 && !mayShowData) return result
  // With no known wording, the line that was taken for the error may be any line of the file.
  if (printsFile && failure.cause === 'unknown' && !ERROR_OPENING.test(failure.error) && isAlike(OMITTED))
    return { ...result, output: OMITTED }
  const cause = signatureOf(parsed, failure, result)?.line
  const lines = errorLines(stripVTControlCharacters(output), { error: failure.error, cause }, isAlike)
  return { ...result, output: withoutQuotes(lines ?? output, contents, isAlike) }
}

/** Whether the call would teach the same with another output. */
function judgedAlike(parsed: ParsedCall, result: Result, classification: Classification): (output: string) => boolean {
  const outcomeOf = ({ class: verdict, failure, proven }: Classification, of: Result): unknown[] => [
    verdict,
    failure?.cause,
    failure?.blame,
    failure && keyOf(signatureOf(parsed, failure, of)),
    proven.length,
    ...proven,
  ]
  const expected = outcomeOf(classification, result)
  // After a success every value is the very same, which spares a hook compiling Node's deep comparison.
  const isExpected = (value: unknown, at: number): boolean =>
    value === expected[at] || isDeepStrictEqual(value, expected[at])
  return (output) => outcomeOf(classify(parsed, { ...result, output }), { ...result, output }).every(isExpected)
}

/**
 * The least of an output that shows its failure: the error as it is quoted, else its whole line, else a few lines. The
 * `cause` that a remedy goes by may have a line of its own.
 */
function errorLines(
  output: string,
  { error, cause }: { error: string; cause?: string },
  isAlike: (output: string) => boolean,
): string | undefined {
  const lines = output.split('\n')
  const pairs = lines.slice(1).map((line, at) => `${lines[at]}\n${line}`)
  const start = lines.findIndex(
    (line) => line.trim() !== '' && error.startsWith(line.replace(/\s+/g, ' ').trim().slice(0, MIN_QUOTE_CHARS)),
  )
  const blocks = start < 0 ? [] : BLOCK_LINES.map((length) => lines.slice(start, start + length).join('\n'))
  for (const text of [error, ...lines, ...(cause ? [`${error}\n${cause}`] : []), ...pairs, ...blocks]) {
    const found = [text, `${text}\n${OMITTED_DOUBTFUL}`].find((each) => each !== '' && isAlike(each))
    if (found) return found
  }
  return undefined
}

function keyOf(signature: Signature | undefined): string | undefined {
  return signature && `${signature.text} ${signature.subject}`
}

function mayPrint({ words }: Step): boolean {
  return !SILENT_PROGRAM.test(words[0] ?? '')
}

/** Masks what an error repeats of a file's contents, but for words that the verdict needs. */
function withoutQuotes(error: string, contents: string[], isAlike: (output: string) => boolean): string {
  if (contents.length === 0) return error
  const texts = contents.map((text) => text.replace(/\s+/g, ' ').trim())
  const quotable = texts.flatMap((text) => [text, JSON.stringify(text)]).join('\n')
  const quotes = texts.flatMap((text) => (text === '' ? [] : ['`', '"', "'"].map((mark) => mark + text + mark)))
  quotes.push(...texts.filter((text) => text.length >= MIN_WHOLE_QUOTE_CHARS))
  for (let start = 0; start + MIN_QUOTE_CHARS <= error.length; start++) {
    let end = start + MIN_QUOTE_CHARS
    if (!quotable.includes(error.slice(start, end))) continue
    while (end < error.length && quotable.includes(error.slice(start, end + 1))) end++
    quotes.push(error.slice(start, end).trim())
    start = end - 1
  }
  return quotes.reduce((text, quote) => {
    const masked = text.replaceAll(quote, MASK)
    return masked !== text && isAlike(masked) ? masked : text
  }, error)
}
