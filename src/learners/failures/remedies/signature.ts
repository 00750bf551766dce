// Reduces an error to what is the same whichever command meets it. Pure.

import { stripVTControlCharacters } from 'node:util'
import type { ParsedCall } from '../../../calls/part.js'
import { printsData } from '../../../calls/shell/prints-data.js'
import type { Result } from '../../../events/call.js'
import { CAUSES } from '../classify/causes.js'
import type { FailureDiagnosis } from '../classify/classify.js'
import { FAILED_TASK, SURROUNDINGS } from '../error-patterns/general.js'
import { findMatches } from '../error-patterns/pattern.js'
import { DEPENDENCIES, SHELL_VAGUE } from '../error-patterns/shell.js'
import { knownErrorsIn } from './known-errors.js'

export interface Signature {
  /** The normalised message, or Hardwon's own words for a known error. */
  text: string
  /** For a missing table, column or module, whose `text` is the same for every name: a hash of the name. */
  subject?: string
  /** The line of the output that it is from. */
  line: string
}

/** Errors that mostly come from how things are set up, rather than from the code. */
const SET_UP = [...DEPENDENCIES, ...SURROUNDINGS, ...SHELL_VAGUE.filter(({ cause }) => cause !== 'misuse')]
/** The name of a test, a line of source and a warning may speak of an error that is not this call's. */
const NOT_THE_ERROR =
  /^(?:[✓✔√●]|ok \d|--- (?:PASS|SKIP)|=== RUN|PASS\b|\(pass\)|(?:> ?)?\d+ *\||(?:> +)?(?:throw new|raise|except) |(?:npm )?warn(?:ing)?\b)|::\S+ PASSED\b|\.\.\. ok$/i
/** What is put before a message to say that it is an error, with all that a runner or a logger puts before that. */
const ERROR_LABEL =
  /^.*(?:\w(?:Error|Exception)(?: \[\w+\])?|\b(?:error|fatal|panic)(?: \w{1,10}|\[\w{1,10}\])?):(?!:)/i
/** How Go's tests and Ruby open an error, though Go opens a test's log lines so too. */
const AT_SOURCE_LINE = /^\S+(?:_test\.go:\d+|\.rb:\d+:in [`'][^']+'): /
/** Rust and RSpec put the message on the next line. */
const MESSAGE_FOLLOWS = /panicked at \S+:$|^[\w:]+Error:$/
/** These say that something failed, and not why. */
const NO_CAUSE =
  /assert|\b(?:expected|want|should)\b|\bexit(?:ed)?\b.{0,12}\d|(?:command|task|tests?|build) failed|finished with error|failed to push|\b\d+ (?:failed|failing|failures?|errors?)\b|^(?:--- )?FAIL/i
const COMPLAINT = /\b(?:no|not|cannot|unable|failed|missing|invalid|stale|expired|out of (?:date|sync))\b|n't\b/i
/** What else runners, loggers and shells put before a message. */
const PREFIX =
  /^(?:[^\p{L}\d'"`./~([]+|E\s+|\[[^\]]{0,40}\]|\([\w.]{1,80}\)|npm (?:error|ERR!) |\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?|(?:\S{1,200}[:(]\d+(?:[:,]\d+)?\)?|\w+(?:\.\w+){2,}|\S{1,80}:[\w:-]{1,40}|caused by): )/iu
/** Ruby adds the error's class, and PHP its place. */
const SUFFIX = / \([A-Z][\w:]+\)$| in \S+:\d+$/
/** Fewer words would be shared by errors that have nothing to do with each other. */
const MIN_WORDS = 3
/** In a longer output, a line with no label could be about anything. */
const MAX_UNLABELLED_LINES = 3
export const MAX_SIGNATURE_CHARS = 200
const MAX_LINE_CHARS = 400

/** Nothing for a failure that no step could cure: one of a file tool, a mistake in the call, or a plain red test. */
export function signatureOf(
  { family, steps }: ParsedCall,
  failure: FailureDiagnosis,
  result: Result,
): Signature | undefined {
  if (family === 'file' || CAUSES[failure.cause].class === 'usage') return undefined
  // An error in a log that is printed is not the call's own.
  if (family === 'shell' && !failure.blame && steps.some(printsData)) return undefined
  const isVague = failure.cause === 'work' || failure.cause === 'unknown'
  const diagnosed = isVague && family === 'shell' ? [] : linesOf(failure.error)
  const lines = failure.blame && !isVague && diagnosed.length > 0 ? diagnosed : linesOf(result.output ?? '')
  const [known] = knownErrorsIn(lines.join('\n'))
  if (known) return known
  for (const line of isVague ? [...causeLines(lines), ...diagnosed] : [...diagnosed, ...causeLines(lines)]) {
    const text = normalise(messageOf(line)).slice(0, MAX_SIGNATURE_CHARS)
    if (text.split(' ').length >= MIN_WORDS) return { text, line }
  }
  return undefined
}

/** Folders, quotes, ids, counts and times differ from one run to the next. A port or an HTTP status does not. */
export function normalise(message: string): string {
  return message
    .toLowerCase()
    .replace(/['"`‘’“”]/g, '')
    .replace(/(?<!\S)(?:[a-z]:)?[\\/~]\S{0,300}[\\/](?=[\w.@-])/g, '')
    .replace(/(?<!\S)[\w.+-]{1,64}@[a-z][\w-]{0,60}\.[a-z.]{2,30}/g, '#')
    .replace(
      /((?:port |:)\d{4,5}\b|(?:status|code|http):? [1-5]\d\d\b)|\b(?=[a-f-]{0,40}\d)[\da-f-]{7,64}\b|(?<![a-z\d])\d+(?:\.\d+)*/g,
      (_number, kept?: string) => kept ?? '#',
    )
    .replace(/[.,;!]{1,3}(?!\S)/g, '')
    .replace(/\s+/g, ' ')
    .trim()
}

function linesOf(output: string): string[] {
  const lines = stripVTControlCharacters(output).split('\n')
  return lines.map((line) => line.trim().slice(0, MAX_LINE_CHARS)).filter((line) => line && !NOT_THE_ERROR.test(line))
}

/** The lines that may say why a call failed, the likeliest first. */
function causeLines(lines: string[]): string[] {
  const setUp = [...findMatches(lines.join('\n'), SET_UP)].map(({ line }) => line)
  const saysWhy = (line: string): boolean => !NO_CAUSE.test(line) && findMatches(line, FAILED_TASK).next().done === true
  const labelled = lines.filter(
    (line, at) =>
      ERROR_LABEL.test(line) ||
      MESSAGE_FOLLOWS.test(lines[at - 1] ?? '') ||
      (AT_SOURCE_LINE.test(line) && COMPLAINT.test(line)),
  )
  const isShort = lines.length <= MAX_UNLABELLED_LINES
  const unlabelled = isShort ? lines.filter((line) => COMPLAINT.test(line)) : []
  return [...setUp, ...[...labelled, ...unlabelled].filter(saysWhy)]
}

function messageOf(line: string): string {
  const prefix = (ERROR_LABEL.exec(line) ?? AT_SOURCE_LINE.exec(line) ?? PREFIX.exec(line))?.[0]
  return prefix ? messageOf(line.slice(prefix.length).trimStart()) : line.replace(SUFFIX, '')
}
