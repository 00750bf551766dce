// How a call in a trace ended, from the error or the output that a framework recorded.
import type { Result } from '../../../events/call.js'
import { inferResult } from '../output/infer.js'
import { declined, flagged } from '../output/result.js'

/** Frameworks raise these to pause, hand over or cancel a run. They say nothing of the call. */
const CONTROL_FLOW =
  /^(?:\w{1,40}\.){0,6}(?:GraphInterrupt|NodeInterrupt|ParentCommand|CallDeferred|ApprovalRequired|CancelledError|KeyboardInterrupt|AbortError)\b/
/** What Pydantic AI, LangChain and the AI SDK tell the model of a call that they did not run. */
const NOT_RUN =
  /^(?:The tool call was denied|Tool not executed|Output tool not used|User rejected the tool call|Tool (?:call )?execution denied)/
/** What they tell it of a call that was wrong. A model's span has the words without the error flag. */
const WRONG_CALL = /^(?:Unknown tool name: |Invalid input for tool |Model tried to call unavailable tool )/
const RETRY_ENDING = 'Fix the errors and try again.'

/** A call that raised an error, or that is flagged as failed. */
export function raised(message: string, type = ''): Result {
  const isStopped = CONTROL_FLOW.test(type) || CONTROL_FLOW.test(message) || NOT_RUN.test(message)
  return isStopped ? declined(message) : flagged(false, message)
}

/** A result with no error flag. */
export function answered(output: string): Result {
  if (NOT_RUN.test(output)) return declined(output)
  if (WRONG_CALL.test(output)) return flagged(false, output)
  return isRetryPrompt(output) ? flagged(false, output.slice(0, -RETRY_ENDING.length).trimEnd()) : inferResult(output)
}

/** A call that is known not to have raised. Many tools return their errors, so the output still counts. */
export function completed(output: string): Result {
  const result = answered(output)
  return result.ok && result.inferred ? flagged(true, output) : result
}

/** Whether Pydantic AI wrote this, to make the model try again. */
export function isRetryPrompt(text: string): boolean {
  return text.endsWith(`\n\n${RETRY_ENDING}`)
}

/** Of two reports of a call, the one to believe. A layer that caught the error reports a success, so a failure wins. */
export function betterResult(first: Result | undefined, second: Result | undefined): Result | undefined {
  return weightOf(second) > weightOf(first) ? second : first
}

function weightOf(result: Result | undefined): number {
  if (!result) return -1
  if (result.declined) return result.ok ? 0 : 10
  return (result.ok ? 2 : 6) + (result.inferred ? 0 : 2) + (result.output ? 1 : 0)
}
