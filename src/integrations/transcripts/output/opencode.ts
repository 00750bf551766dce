import type { Call, Result } from '../../../events/call.js'
import { stripOwnMessages } from '../../../events/own-words.js'
import { integerOf, objectOf, outputOf, stringOf } from '../../fields.js'
import { declined, exited, flagged, noOutcome } from './result.js'

/** How OpenCode says that a call ended, to its plugins and in its database alike. */
export interface ToolEnd {
  output: unknown
  /** A command's exit code. It is null if the command was stopped. */
  exit: unknown
  isError: boolean
}

/** OpenCode turns a call that it cannot make into a call of this tool, which always succeeds. */
export const INVALID_TOOL = 'invalid'

const SHELL_TOOL = 'bash'
const REFUSAL = /^(?:Error: )?(?:The user (?:rejected|dismissed|has specified a rule)|Tool execution aborted)/
const FEEDBACK = /^(?:Error: )?The user rejected permission [a-z ]{1,60} with the following feedback: (.+)/s
const METADATA = /\n\n<(?:shell|bash)_metadata>\n([^<]{0,1000})<\/(?:shell|bash)_metadata>$/
const NO_OUTPUT = '(no output)'

/** A call as the model meant it, with its result, and what the user typed if they refused it. */
export function opencodeOutcome<Made extends Call>(
  call: Made,
  end: ToolEnd,
): { call: Made; result: Result; words?: string } {
  if (call.tool === INVALID_TOOL) return invalidCall(call)
  // An MCP server's error is a list of parts, so it cannot pass for the user's words.
  const words = end.isError ? FEEDBACK.exec(stringOf(end.output) ?? '')?.[1] : undefined
  return { call, result: resultOf(call.tool, end), words }
}

/** The arguments are lost, so only a tool that does not exist teaches anything. */
function invalidCall<Made extends Call>(call: Made): { call: Made; result: Result } {
  const { tool, error } = objectOf(call.input)
  const text = outputOf(error)
  const result = text.startsWith('Model tried to call unavailable tool') ? flagged(false, text) : declined(text)
  return { call: { ...call, tool: stringOf(tool) ?? call.tool, input: {} }, result }
}

function resultOf(tool: string, { output, exit, isError }: ToolEnd): Result {
  const text = stripOwnMessages(outputOf(output))
  // The shell tool throws only if it could not run the command.
  if (isError) return tool === SHELL_TOOL || REFUSAL.test(text) ? declined(text) : flagged(false, text)
  if (tool !== SHELL_TOOL) return output === undefined ? noOutcome() : flagged(true, text)
  const [trailer = '', remarks = ''] = METADATA.exec(text) ?? []
  const shown = text.slice(0, text.length - trailer.length)
  const printed = shown === NO_OUTPUT ? '' : shown
  if (remarks.includes('exceeding timeout')) return flagged(false, `Command timed out\n${printed}`)
  if (remarks.includes('User aborted')) return declined(printed)
  const exitCode = integerOf(exit)
  return exitCode === undefined ? noOutcome(printed) : exited(exitCode, printed)
}
