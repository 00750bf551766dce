// Tells from a call's result whether it failed, why, and which of its steps are known to have worked. Pure.

import { stripVTControlCharacters } from 'node:util'
import { parseAlone } from '../../../calls/parse.js'
import { CHANGES, type ParsedCall, type Step } from '../../../calls/part.js'
import { constructOf } from '../../../calls/shell/constructs.js'
import { TASK_RUNNERS } from '../../../calls/shell/programs.js'
import type { Result } from '../../../events/call.js'
import type { StoredCall } from '../../../events/events.js'
import { isOwnHold } from '../../../events/own-words.js'
import { causeOfCode, causeOfExit } from '../error-patterns/codes.js'
import { BLOCKED, DECLINED, FAILED_TASK, HOST_PREFIX, TOOL_REFUSED, WORK } from '../error-patterns/general.js'
import { ERROR_PATTERNS, NAMING_SHELL_PATTERNS } from '../error-patterns/index.js'
import { type ErrorPattern, findMatches } from '../error-patterns/pattern.js'
import { DEPENDENCIES, NO_GLOB } from '../error-patterns/shell.js'
import { type Blame, blame, blameEvident } from './blame.js'
import { CAUSES, type CauseName, type VerdictClass } from './causes.js'
import { type ErrorInfo, trimmed } from './naming.js'

/** Why a call failed. */
export interface FailureDiagnosis {
  cause: CauseName
  /** The line of output that shows it. */
  error: string
  /** Missing when only the call as a whole is to blame. */
  blame?: Blame
}

/** What a result says of its call. */
export interface Classification {
  class: VerdictClass
  failure?: FailureDiagnosis
  /** The steps that are known to have got past their program, flags and paths. */
  proven: Step[]
}

const DECLINED_WITHIN_CHARS = 400
/** From a build or a test, such an error that names nothing is about the code under test. */
const ABOUT_CODE_UNDER_TEST = new Set<VerdictClass>(['missing', 'constraint', 'trigger'])
const HOOK_RUNNER = /^(?:pre-commit|prek)$/
const MAX_ERROR_CHARS = 200
/** A line of `git log --oneline`, of `grep -n`, or of a dated log: an error in it is a quotation. */
const QUOTED_LINE = /^(?:[\da-f]{7,40} |(?:[^\s:]{1,300}\.\w{1,6}:)?\d+:\D|\[?\d{4}-\d\d-\d\d).*$/gm
/** A success whose output has none of these words is not searched for a hidden failure. */
const TROUBLE =
  /not |no such|no match|no module|no rule|no task|unknown|unrec|unexp|invalid|illegal|missing|error|fatal|fail|denied|can't|n't exist|read-only var/i

/** Names a call's outcome from its exit status, error code and error text. */
export function classify(parsed: ParsedCall, reported: Result): Classification {
  // Hosts call an exit status of 1 a success for `grep` and the like, but no higher one is.
  const result = reported.ok && (reported.exitCode ?? 0) > 1 ? { ...reported, ok: false } : reported
  const output = result.output ?? ''
  if (isDeclined(result) || neverReachedItsTool(parsed, result)) return { class: 'declined', proven: [] }
  if (result.ok && (parsed.family !== 'shell' || !TROUBLE.test(output))) return success(parsed, true)
  const text = (output.includes('\u001b') ? stripVTControlCharacters(output) : output).replaceAll('\r\n', '\n')
  const failure = result.ok ? hiddenFailure(parsed, result, text) : diagnose(parsed, result, text)
  if (!failure) return result.ok ? success(parsed, false) : { class: 'ok', proven: firstToRun(parsed) }
  return { class: CAUSES[failure.cause].class, failure, proven: provenDespite(parsed, failure) }
}

/** Whether a result is a success whatever its call's steps were, so that they need not be parsed to tell. */
export function isPlainSuccess(result: Result, isShell: boolean): boolean {
  return result.ok && !result.exitCode && !isDeclined(result) && !(isShell && TROUBLE.test(result.output ?? ''))
}

/** For a report that cannot reach the store, and so is parsed without its session. */
export function classifyWithoutStore({ call, result }: { call: StoredCall; result: Result }): VerdictClass {
  return classify(parseAlone(call), result).class
}

/** Whether the call never ran to its end, and so has no outcome. */
export function isDeclined({ ok, declined, exitCode, output = '' }: Result): boolean {
  if (declined || isOwnHold(output)) return true
  if (ok) return false
  const opening = output.slice(0, DECLINED_WITHIN_CHARS)
  if (DECLINED.test(opening)) return true
  // A command with an exit status ran, so only its very first words can be a host's.
  const refusal = opening.replace(HOST_PREFIX, '')
  const words = exitCode === undefined ? refusal : (refusal.split('\n', 1)[0] ?? '')
  return BLOCKED.some((pattern) => pattern.test(words))
}

/** A command or a statement is not at fault if the host refused the tool's other arguments, or lacks the tool. */
function neverReachedItsTool({ family }: ParsedCall, { ok, exitCode, output = '' }: Result): boolean {
  return !ok && exitCode === undefined && (family === 'shell' || family === 'sql') && TOOL_REFUSED.test(output)
}

/** Behind a pipe only the text can tell, so a step there is proven by an output with no hint of trouble. */
function success({ steps }: ParsedCall, quiet: boolean): Classification {
  const isProven = (step: Step): boolean =>
    isReported(step) || (step.role !== 'incidental' && !step.silenced && (quiet || step.readOnly))
  return { class: 'ok', proven: steps.filter(isProven) }
}

/** Whether a step's failure would show in the result. Hosts report a `find` that exits with 1 as a success. */
function isReported({ role, exit1IsAnswer }: Step): boolean {
  return role === 'decisive' && !exit1IsAnswer
}

/** A failure that the exit status does not show. */
function hiddenFailure(parsed: ParsedCall, result: Result, text: string): FailureDiagnosis | undefined {
  const hidden = parsed.steps.filter((step) => result.inferred || !isReported(step))
  if (hidden.length === 0) return undefined
  const found = namedFailure(parsed, text.replace(QUOTED_LINE, ''), hidden)
  const named = found && !result.inferred && isQuotation(found, result) ? undefined : found
  const acting = hidden.filter(({ readOnly }) => !readOnly)
  if (named || acting.length === 0) return named
  const isBuildOrTest = acting.some((step) => step.isBuildOrTest)
  const runsTask = acting.some(({ words }) => words.some((word) => TASK_RUNNERS.has(word) || HOOK_RUNNER.test(word)))
  if (!isBuildOrTest && !runsTask) return undefined
  const [match] = findMatches(text, isBuildOrTest ? [...DEPENDENCIES, ...WORK, ...FAILED_TASK] : FAILED_TASK)
  return match && withBlame(parsed, { cause: match.pattern.cause, line: match.line })
}

/** A call that succeeded cannot have lacked the program that decides its status, or have been refused as a whole. */
function isQuotation({ cause, blame: found }: FailureDiagnosis, { exitCode }: Result): boolean {
  if (cause === 'no-program') return found?.step?.role === 'decisive'
  return found !== undefined && !exitCode && constructOf(found.part)?.stops === 'at once'
}

function diagnose(parsed: ParsedCall, result: Result, text: string): FailureDiagnosis | undefined {
  const isShell = parsed.family === 'shell'
  const named = isShell && namedFailure(parsed, text, parsed.steps)
  // Offline, pip says that it found no such package.
  if (named && !(named.cause === 'no-package' && /Retrying|Temporary failure|ConnectionError/.test(text))) return named
  if (isShell && isPlainNo(parsed, result, text)) return undefined
  const coded = causeOfCode(result.code)
  const isBuildOrTest = parsed.steps.some((step) => step.isBuildOrTest && !step.readOnly)
  for (const { pattern, line, name } of errorsIn(text, ERROR_PATTERNS[parsed.family], parsed)) {
    if (
      isBuildOrTest &&
      ABOUT_CODE_UNDER_TEST.has(CAUSES[pattern.cause].class) &&
      !isAboutCall(parsed, pattern.cause, name)
    )
      continue
    // A code outranks the wording, except that PostgreSQL cancels a wait for a lock with the code of a timeout.
    const isLockWait = coded === 'timeout' && pattern.cause === 'lock'
    if (coded && CAUSES[coded].class !== CAUSES[pattern.cause].class && !isLockWait) continue
    const cause = isShell ? unnamedCause(parsed, pattern.otherwise ?? pattern.cause) : pattern.cause
    return withBlame(parsed, { cause, line, name, output: text })
  }
  const cause = coded ?? (isShell ? causeOfExit(result.exitCode) : undefined) ?? (isBuildOrTest ? 'work' : 'unknown')
  const [only, ...others] = parsed.steps
  const name = cause === 'no-program' && text.trim() === '' && others.length === 0 ? only?.words[0] : undefined
  return withBlame(parsed, { cause, line: errorLine(text), name })
}

function namedFailure(parsed: ParsedCall, text: string, steps: Step[]): FailureDiagnosis | undefined {
  for (const { pattern, line, name } of errorsIn(text, NAMING_SHELL_PATTERNS, parsed)) {
    const error = { cause: pattern.cause, line, name }
    const found = blame(parsed, error, steps)
    if (found && error.cause === 'not-found')
      return { cause: error.cause, error: excerpt(line), blame: missingName(parsed, error, found) }
    // A module that turns out to be a path is the script that Node was asked to run.
    if (found)
      return { cause: found.part.kind === 'path' ? 'no-path' : pattern.cause, error: excerpt(line), blame: found }
  }
  return undefined
}

/** The matches of these patterns, each with its culprit as the call spells it. */
function* errorsIn(text: string, patterns: ErrorPattern[], { steps }: ParsedCall): ReturnType<typeof findMatches> {
  for (const match of findMatches(text, patterns)) {
    const { culprit } = match.pattern
    // Without a name, whatever the line mentions would be blamed.
    yield culprit
      ? {
          ...match,
          name:
            culprit(
              steps.flatMap(({ words }) => words),
              match,
            ) ?? '',
        }
      : match
  }
}

/** Whether an error from a build or a test is about the command, and not about the code that it ran. */
function isAboutCall({ steps }: ParsedCall, cause: CauseName, name: string | undefined): boolean {
  if (!name || (cause !== 'not-found' && cause !== 'no-path')) return Boolean(name)
  return steps.some(({ words }) => words.includes(trimmed(name)))
}

/** Any change may define a name. And one command may make a name that the next looks for, so with both neither is blamed. */
function missingName(parsed: ParsedCall, error: ErrorInfo, found: Blame): Blame | undefined {
  const others = parsed.steps.filter((step) => step !== found.step)
  if (blame(parsed, error, others)) return undefined
  return { ...found, part: { ...found.part, invalidatedBy: [CHANGES.workspace] } }
}

/** A program that a project's own task cannot find is one of its dependencies. */
function unnamedCause({ steps }: ParsedCall, cause: CauseName): CauseName {
  const runsTask = steps.some(({ parts }) => parts.some(({ kind }) => kind === 'script'))
  return cause === 'no-program' && runsTask ? 'dependencies' : cause
}

function withBlame(parsed: ParsedCall, error: ErrorInfo): FailureDiagnosis {
  const found = blame(parsed, error) ?? blameEvident(parsed, error)
  return { cause: error.cause, error: excerpt(error.line), blame: found }
}

/** `grep` finding nothing, or `diff` finding something. */
function isPlainNo({ steps }: ParsedCall, { exitCode }: Result, text: string): boolean {
  const decisive = steps.filter(({ role }) => role === 'decisive')
  const isBlank = /^\s*(?:Exit code 1\s*)?$/.test(text)
  // The shell gives the same status when a pattern matches no file, and then runs nothing.
  if (NO_GLOB.test(text)) return false
  if (exitCode !== 1 && !(exitCode === undefined && isBlank)) return false
  const onlyAsks = decisive.every(({ readOnly, exit1IsAnswer }) => readOnly || exit1IsAnswer)
  return decisive.some(({ exit1IsAnswer }) => exit1IsAnswer) && (isBlank || onlyAsks)
}

/** A failure still shows that the chain got as far as it did, and a red test shows that its runner exists. */
function provenDespite(parsed: ParsedCall, { cause, blame: found }: FailureDiagnosis): Step[] {
  if (cause === 'work') return firstToRun(parsed)
  const failedAt = found?.step?.role === 'decisive' ? parsed.steps.indexOf(found.step) : 0
  return parsed.family === 'shell' ? parsed.steps.slice(0, failedAt).filter(({ role }) => role === 'decisive') : []
}

/** The steps up to the first that can fail of itself. */
function firstToRun({ steps }: ParsedCall): Step[] {
  const counted = steps.filter(({ role, silenced }) => role !== 'incidental' && !silenced)
  return counted.slice(0, counted.findIndex(({ readOnly, exit1IsAnswer }) => !readOnly || exit1IsAnswer) + 1)
}

function errorLine(text: string): string {
  const lines = text.split('\n').filter((line) => line.trim() !== '')
  return lines.find((line) => /\b(?:error|fatal|failed)\b/i.test(line)) ?? lines[0] ?? ''
}

function excerpt(line: string): string {
  const text = line
    .replace(/<\/?tool_use_error>/g, '')
    .replace(/\s+/g, ' ')
    .trim()
  return text.length > MAX_ERROR_CHARS ? `${text.slice(0, MAX_ERROR_CHARS - 1)}…` : text
}
