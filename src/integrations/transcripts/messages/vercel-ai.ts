import type { Result } from '../../../events/call.js'
import { type JsonObject, keywordOf, nameOf, objectOf, objectsOf, outputOf, stringOf } from '../json/values.js'
import { inferResult } from '../output/infer.js'
import { flagOf } from '../output/outcome.js'
import { declined, flagged } from '../output/result.js'
import type { Step } from './dialect.js'

/** The AI SDK's model messages, and its UI messages, where one part holds both a call and its result. */
export function vercelAi(message: JsonObject): Step[] {
  const parts = message.parts ?? message.content
  return Array.isArray(parts) ? objectsOf(parts).flatMap(stepsOf) : []
}

function stepsOf(part: JsonObject): Step[] {
  const id = nameOf(part.toolCallId)
  if (id === undefined) return []
  if (keywordOf(part.type) === 'tool-result') return [{ type: 'result', id, result: modelResult(part) }]
  if (keywordOf(part.type) === 'tool-error')
    return [{ type: 'result', id, result: flagged(false, outputOf(part.error)) }]
  if (keywordOf(part.type) !== 'tool-call' && part.state === undefined) return []
  const tool = stringOf(part.toolName) ?? stringOf(part.type)?.replace(/^tool-/, '')
  const call: Step = { type: 'call', id, tool, input: part.input ?? part.args ?? part.rawInput ?? {} }
  const result = uiResult(part)
  return result ? [call, { type: 'result', id, result }] : [call]
}

function modelResult(part: JsonObject): Result {
  const { value, reason } = objectOf(part.output)
  const type = keywordOf(objectOf(part.output).type)
  if (type === 'execution-denied') return declined(outputOf(reason))
  const output = outputOf(value ?? part.output ?? part.result)
  return type === 'error-text' || type === 'error-json' || flagOf(part.isError)
    ? flagged(false, output)
    : returned(output)
}

function uiResult(part: JsonObject): Result | undefined {
  const { output, errorText, approval } = part
  const state = keywordOf(part.state)
  if (state === 'output-denied') return declined(outputOf(objectOf(approval).reason))
  if (state === 'output-error') return flagged(false, outputOf(errorText))
  return state === 'output-available' ? returned(outputOf(output)) : undefined
}

/** The flag says only that the tool did not throw: a shell tool returns its exit code as a value. */
function returned(output: string): Result {
  const result = inferResult(output)
  return result.inferred ? flagged(true, output) : result
}
