import type { Result } from '../../../events/call.js'
import { unwrapElement, withoutElements } from './host-words.js'
import { declined, exited, flagged, noOutcome } from './result.js'

const HOOK_CONTEXT = /<(hook_context)>/g
const REFUSAL =
  /^(?:Tool execution (?:blocked|denied|for "[^"]{1,200}" (?:denied|requires user confirmation))|\[Operation Cancelled\]|(?:Command|Tool call) (?:was )?cancelled by user|User (?:cancelled|denied))/
const TIMED_OUT = 'Command was automatically cancelled'
const TRAILER_LINE = /^(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)$/
/** The order of the lines after a command's output. Each may be missing. */
const TRAILER = ['Error', 'Exit Code', 'Signal', 'Background PIDs', 'Process Group PGID']
const NONE = '(none)'

/** A result from the text that Gemini CLI shows the model. `isError` is its flag, which a non-zero exit leaves unset. */
export function geminiResult(tool: string, text: string, isError: boolean): Result {
  const output = unwrapElement(withoutElements(text, HOOK_CONTEXT), 'untrusted_context')
  const isShell = tool === 'run_shell_command'
  if ((isError || isShell) && REFUSAL.test(output)) return declined(output)
  if (!isShell) return flagged(!isError, output)
  // Without its frame, a command is in the background, or its output was summarised along with the exit code.
  const hasFailed = isError || output.startsWith(TIMED_OUT)
  return shellResult(output, isError) ?? (hasFailed ? flagged(false, output) : noOutcome(output))
}

function shellResult(framed: string, isError: boolean): Result | undefined {
  // Some exports escape the frame's line breaks a second time.
  const text = !framed.includes('\n') && framed.includes('\\nExit Code: ') ? framed.replaceAll('\\n', '\n') : framed
  const opening = /^(?:Command|Output): /.test(text) ? /^(?:Output|Stdout): /m.exec(text) : null
  if (!opening) return undefined
  const lines = text.slice(opening.index + opening[0].length).split('\n')
  const trailer = takeTrailer(lines)
  const printed = lines.join('\n')
  const output = [printed === '(empty)' ? '' : printed, trailer.get('Error')].filter(Boolean).join('\n')
  const exitCode = Number(trailer.get('Exit Code') ?? Number.NaN)
  if (Number.isInteger(exitCode) && !(isError && exitCode === 0)) return exited(exitCode, output)
  if (isError || (trailer.get('Signal') ?? '0') !== '0') return flagged(false, output)
  if (trailer.has('Background PIDs')) return noOutcome(output)
  // An `Error:` line with no exit code may be the command's own last line, so it decides nothing.
  return exited(0, output)
}

/** Removes the closing lines from `lines`, and returns those that say something. */
function takeTrailer(lines: string[]): Map<string, string> {
  const trailer = new Map<string, string>()
  for (const label of TRAILER.toReversed()) {
    const match = lines.length > 1 ? TRAILER_LINE.exec(lines.at(-1) ?? '') : null
    if (match?.[1] !== label) continue
    lines.pop()
    if (match[2] !== NONE) trailer.set(label, (label === 'Error' ? match[0] : match[2]) ?? '')
  }
  return trailer
}
