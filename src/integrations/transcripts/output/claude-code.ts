import type { Result } from '../../../events/call.js'
import { type JsonObject, outputOf } from '../../fields.js'
import { unwrapElement, withoutElements } from './host-words.js'
import { backgroundResult, declined, exited, flagged, noOutcome, statedOutcome } from './result.js'

const REMINDER = /<(system-reminder)>/g
const EXIT_HEADER = /^(?:Error: )?Exit code (-?\d{1,10})(?:\r?\n|$)/
const INTERRUPTED = '[Request interrupted by user'
const USER_REFUSAL =
  /^(?:The user doesn't want to (?:proceed|take this action)|Permission for this (?:tool use|action))/
const OTHER_REFUSALS = [
  /^\[Request interrupted by user|^Interrupted by user|^Tool (?:use|call) (?:was )?(?:rejected|cancelled)/,
  /^Sibling tool call errored|^Cancelled: parallel tool call/,
  /^PreToolUse:\S{1,200} hook|^Hook PreToolUse:|^Blocked by hook/,
  /^Claude requested permissions? to |^This command requires approval|^This Bash command contains multiple operations/,
]
const USER_SAID =
  /(?:To tell you how to proceed, the user said|The user provided the following reason for the rejection):\s/
/** What the host may add after the user's words. */
const TRAILING_NOTE = /\n\n(?:Note: The user's next message|IMPORTANT: You \*may\* attempt)/
/** A notice of a background command's end, or the answer to a wait for it. Its fields come in this order. */
const TASK_END =
  /<task[-_]id>([\w-]{1,64})<(?:(?!<task[-_]id>|<output>).){0,2000}?(?:exit code (\d{1,3})\)?<\/summary>|<exit_code>(\d{1,3})<)/gs

/** A result from the text that Claude Code shows the model, and its error flag. */
export function claudeCodeResult(text: string, isError: boolean): Result {
  const bare = withoutElements(text, REMINDER)
  if (!isError) return flagged(true, bare)
  const output = unwrapElement(bare, 'tool_use_error')
  const header = EXIT_HEADER.exec(output)
  if (!header) return isRefusal(output) ? declined(output) : flagged(false, output)
  const printed = output.slice(header[0].length)
  return printed.startsWith(INTERRUPTED) ? declined(printed) : { ...exited(Number(header[1]), printed), ok: false }
}

/** The result in a `tool_result` block. */
export function blockResult(block: JsonObject): Result {
  const [text, outcome] = [outputOf(block.content), statedOutcome(block)?.outcome]
  if (outcome === 'unreadable') return noOutcome(text)
  return outcome === 'declined' ? declined(text) : claudeCodeResult(text, outcome === 'failed')
}

/** What the user typed when refusing a call. Output that merely quotes a refusal gives nothing. */
export function refusalWords({ declined, output = '' }: Result): string | undefined {
  const marker = declined && USER_REFUSAL.test(output) ? USER_SAID.exec(output) : null
  return marker ? output.slice(marker.index + marker[0].length).split(TRAILING_NOTE, 1)[0] : undefined
}

/** How the background commands that a text reports on have ended, by their ids. Their output is not in the text. */
export function taskResults(text: string): Map<string | undefined, Result> {
  return new Map(
    [...text.matchAll(TASK_END)].map(([, id, inNotice, inAnswer]) => [
      id,
      backgroundResult(Number(inNotice ?? inAnswer)),
    ]),
  )
}

function isRefusal(output: string): boolean {
  if (output.startsWith('Permission to use ')) return output.includes(' denied')
  return USER_REFUSAL.test(output) || OTHER_REFUSALS.some((pattern) => pattern.test(output))
}
