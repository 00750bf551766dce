import type { Result } from '../../../events/call.js'
import { type JsonObject, objectOf, stringOf } from '../../fields.js'
import { declined, exited, flagged, noOutcome } from './result.js'

/** What Copilot CLI says of a command, after what it printed. */
export interface ShellStatus {
  output: string
  /** Later calls name the command by this. */
  shell?: string
  /** Missing while it runs. */
  exitCode?: number
}

const SHELL_TOOLS = new Set(['bash', 'powershell'])
/** Logs keep what hooks added to a result. */
const HOOK_GUIDANCE = /\n\nTool "[^"\n]{1,200}" \w+\. Additional guidance from /
const STATUS_LINE = /^<(?:(?:detached )?command |shellId: |exited with )[^\n]{1,600}>[ \t]*$/gm
const REFUSAL = /^(?:The user rejected this tool call|Denied by |Permission denied (?:and|because) )/
const FEEDBACK = /^The user rejected this tool call\. User feedback: (.+)/s

/** A result from the text that Copilot CLI shows the model. `isError` is its flag, which a non-zero exit leaves unset. */
export function copilotResult(tool: string, text: string, isError: boolean): Result {
  const [shown = ''] = text.split(HOOK_GUIDANCE, 1)
  if (isError && REFUSAL.test(shown)) return declined(shown)
  if (!isCopilotShell(tool)) return flagged(!isError, shown)
  const { output, exitCode } = shellStatus(shown)
  if (exitCode !== undefined) return exited(exitCode, output)
  // The flag is set for a command that was never started.
  return isError ? declined(output) : noOutcome(output)
}

export function isCopilotShell(tool: string): boolean {
  return SHELL_TOOLS.has(tool)
}

/** The last status counts, since a command may print such a line itself. */
export function shellStatus(text: string): ShellStatus {
  const status = [...text.matchAll(STATUS_LINE)].at(-1)
  if (!status) return { output: text }
  const exitCode = /with exit code (-?\d{1,10})>/.exec(status[0])?.[1]
  return {
    output: text.slice(0, status.index).trimEnd(),
    shell: /(?:shellId|id): ([^\s>]+)/.exec(status[0])?.[1],
    exitCode: exitCode === undefined ? undefined : Number(exitCode),
  }
}

/** What the user typed when refusing a call. */
export function copilotFeedback({ declined, output = '' }: Result): string | undefined {
  return declined ? FEEDBACK.exec(output)?.[1] : undefined
}

/** The reason with which a hook made the main agent go on, if an event of the log tells of that. */
export function stopReasonIn({ data, agentId }: JsonObject): string | undefined {
  const { hookType, output } = objectOf(data)
  return hookType === 'agentStop' && !agentId ? stringOf(objectOf(output).reason) : undefined
}
