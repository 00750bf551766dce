import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { textWithNote } from './notes.js'

/** A tool's result as the AI SDK sends it to the model. */
export interface ModelOutput {
  type: string
  value?: unknown
}

/** Whether `toModelOutput` was given a call with its output, as by version 6 of the SDK, and not the output alone. */
export function isToolResult(value: unknown): value is { toolCallId: string; output: unknown } {
  return isRecord(value) && typeof value.toolCallId === 'string' && 'input' in value && 'output' in value
}

/** What the AI SDK sends for a tool that has no `toModelOutput`. */
export function plainModelOutput(output: unknown): ModelOutput {
  return typeof output === 'string' ? { type: 'text', value: output } : { type: 'json', value: output ?? null }
}

export function modelOutputWithNote(output: ModelOutput, note: ActionableAdvice): ModelOutput {
  const { type, value } = output
  if (type === 'content' && Array.isArray(value))
    return { ...output, value: [...value, { type: 'text', text: note.message }] }
  if (type === 'text' || type === 'error-text') return { ...output, value: textWithNote(String(value), note) }
  if (type !== 'json' && type !== 'error-json') return output
  try {
    return { ...output, type: type.replace('json', 'text'), value: textWithNote(JSON.stringify(value), note) }
  } catch {
    return output
  }
}
