// Reduces an error to what is the same whichever command meets it. Pure.

import { stripVTControlCharacters } from 'node:util'
import type { ParsedCall } from '../../../calls/part.js'
import { printsData } from '../../../calls/shell/prints-data.js'
import type { Result } from '../../../events/call.js'
import { digest } from '../../../events/digest.js'
import { CAUSES, type CauseName } from '../classify/causes.js'
import type { FailureDiagnosis } from '../classify/classify.js'
import { FAILED_TASK, SURROUNDINGS } from '../error-patterns/general.js'
import { type ErrorPattern, findMatches } from '../error-patterns/pattern.js'
import { DEPENDENCIES, SHELL_VAGUE } from '../error-patterns/shell.js'
import { SQL } from '../error-patterns/sql.js'

export interface Signature {
  /** The normalised message. For a missing table, column or module, the same whatever its name and wording. */
  text: string
  /** A hash of that name. */
  subject?: string
  /** The line of the output that it is from. */
  line: string
}

/** What one step, such as a migration or an install, often cures for every name. */
const ANY_NAME: Partial<Record<CauseName, string>> = {
  'no-table': 'a table does not exist',
  'no-column': 'a column does not exist',
  'no-module': 'a module cannot be found',
}
const NAMING: ErrorPattern[] = [
  ...SQL.filter(({ cause }) => cause in ANY_NAME),
  { cause: 'no-module', patterns: [/No module named §/, /Cannot find (?:module|package) (?!['"][./])§/] },
]
/** Errors that mostly come from how things are set up, rather than from the code. */
const SET_UP = [...DEPENDENCIES, ...SURROUNDINGS, ...SHELL_VAGUE.filter(({ cause }) => cause !== 'misuse')]
const ERROR_LINE = /\w(?:Error|Exception)\b[:\]]|\b(?:error|fatal)(?: \w{1,10}|\[\w{1,10}\])?:/i
/** These say that something failed, and not why. */
const NO_CAUSE =
  /assert|\bexpected\b|exit(?:ed with)? (?:code|status)|(?:command|task|tests?|build) failed|failed to push/i
/** What runners, loggers and shells put before a message. */
const LABELS = [
  /^(?:FAILED|ERROR) \S+ - /,
  /^(?:[^\p{L}\d'"`./~([]+|E\s+|\[[^\]]{0,40}\]|\([\w.]{1,80}\))/u,
  /^(?:\S{0,80}(?:Error|Exception)(?: \[\w+\])?|\w+(?:\.\w+){2,}|(?:npm )?(?:error|err!?|fatal)(?: \w{1,10}|\[\w+\])?|caused by):/i,
  /^(?:npm (?:error|ERR!) |\S{1,200}[:(]\d+(?:[:,]\d+)?\)?:|(?:\S*\/)?(?:ba|z)?sh:(?: line \d+:)?|\S{1,80}:[\w:-]{1,40}: )/,
  /^\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?/,
]
/** Fewer words would be shared by errors that have nothing to do with each other. */
const MIN_WORDS = 3
const MAX_CHARS = 200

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
  const output = isVague || !failure.blame ? stripVTControlCharacters(result.output ?? '') : failure.error
  const [named] = namedSignatures(output)
  if (named) return named
  const [known] = isVague ? findMatches(output, SET_UP) : []
  const line = isVague ? (known?.line ?? causeLine(output) ?? (family === 'shell' ? '' : failure.error)) : failure.error
  const text = normalise(withoutLabels(line.trim().slice(0, 2 * MAX_CHARS))).slice(0, MAX_CHARS)
  return text.split(' ').length >= MIN_WORDS ? { text, line: line.trim().slice(0, 2 * MAX_CHARS) } : undefined
}

/** The missing tables, columns and modules that a text speaks of. */
export function* namedSignatures(text: string): Generator<Signature> {
  for (const { pattern, name = '', line } of findMatches(text, NAMING))
    yield {
      text: ANY_NAME[pattern.cause] ?? '',
      subject: digest(name.toLowerCase().split('.').at(-1)).slice(0, 8),
      line,
    }
}

/** Folders, quotes, ids, counts and times differ from one run to the next. A port says which service is meant. */
export function normalise(message: string): string {
  return message
    .toLowerCase()
    .replace(/['"`‘’“”]/g, '')
    .replace(/(?<!\S)(?:[a-z]:)?[\\/~]\S{0,300}[\\/](?=\S)/g, '')
    .replace(
      /((?:port |:)\d{4,5}\b)|\b(?=[a-f-]{0,40}\d)[\da-f-]{7,64}\b|\d+(?:\.\d+)*/g,
      (_number, port?: string) => port ?? '#',
    )
    .replace(/[.,;!]{1,3}(?!\S)/g, '')
    .replace(/\s+/g, ' ')
    .trim()
}

function causeLine(output: string): string | undefined {
  const isSummary = (line: string): boolean => NO_CAUSE.test(line) || !findMatches(line, FAILED_TASK).next().done
  return output.split('\n').find((line) => ERROR_LINE.test(line) && !isSummary(line))
}

function withoutLabels(line: string): string {
  const label = LABELS.map((pattern) => pattern.exec(line)?.[0]).find(Boolean)
  return label ? withoutLabels(line.slice(label.length).trimStart()) : line
}
