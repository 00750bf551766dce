import type { Result } from '../../../events/call.js'
import { stripOwnMessages } from '../../../events/own-words.js'
import { declined, exited, flagged, noOutcome } from './result.js'

const SHELL_TOOLS = new Set(['bash', 'powershell'])
const EXIT_TRAILER = /(?:^|\n\n)Command exited with code (-?\d{1,10})$/
const TIMED_OUT = /(?:^|\n\n)Command timed out after \d[^\n]{0,300}$/
const REFUSAL = /^(?:Operation aborted|Tool execution was blocked|Skipped due to queued user message)/
const NO_OUTPUT = '(no output)'

/** A result from the text that pi shows the model, and its error flag. */
export function piResult(tool: string, shown: string, isError: unknown): Result {
  const text = stripOwnMessages(shown)
  if (typeof isError !== 'boolean') return noOutcome(text)
  if (!SHELL_TOOLS.has(tool)) return isError && REFUSAL.test(text) ? declined(text) : flagged(!isError, text)
  const printed = (output: string): string => (output === NO_OUTPUT ? '' : output)
  if (!isError) return exited(0, printed(text))
  const exit = EXIT_TRAILER.exec(text)
  if (exit) return exited(Number(exit[1]), printed(text.slice(0, exit.index)))
  // An extension may block a command with any words, so only those of a timeout show that it ran.
  return TIMED_OUT.test(text) ? flagged(false, text) : declined(text)
}
