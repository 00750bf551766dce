import { ToolMessage } from '@langchain/core/messages'
import type { Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { resultOfValue } from '../../learners/failures/outcome.js'
import { NOTE_FIELD, textWithNote, valueWithNote } from './notes.js'

export interface ToolCall {
  name: string
  args: unknown
  id?: string
}

/** A report of failure is short. Longer JSON is data, and not worth parsing again. */
const MAX_PARSED_CHARS = 1_000_000

export function errorMessage({ name, id = '' }: ToolCall, content: string): ToolMessage {
  return new ToolMessage({ name, tool_call_id: id, status: 'error', content })
}

/** Reads a tool's answer. LangChain has by now turned an object such as `{ exitCode: 1 }` into JSON text. */
export function resultOfAnswer(answer: unknown): Result {
  if (!ToolMessage.isInstance(answer)) return resultOfValue(answer)
  if (answer.status === 'error') return { ok: false, output: answer.text }
  return resultOfValue(objectIn(answer.content) ?? answer.text)
}

/** The answer with the note in it. Content that was a JSON object still is one. */
export function answerWithNote(answer: unknown, note: ActionableAdvice): unknown {
  if (!ToolMessage.isInstance(answer)) return valueWithNote(answer, note)
  const { id, name, tool_call_id, status, artifact, metadata, additional_kwargs, response_metadata } = answer
  const content = contentWithNote(answer.content, note)
  return new ToolMessage({
    id,
    name,
    tool_call_id,
    status,
    artifact,
    metadata,
    additional_kwargs,
    response_metadata,
    content,
  })
}

function contentWithNote(content: ToolMessage['content'], note: ActionableAdvice): ToolMessage['content'] {
  if (typeof content !== 'string') return [...content, { type: 'text', text: note.message }]
  if (Object.keys(objectIn(content) ?? {}).length === 0) return textWithNote(content, note)
  return `${content.slice(0, content.lastIndexOf('}'))},"${NOTE_FIELD}":${JSON.stringify(note.message)}}`
}

function objectIn(content: unknown): Record<string, unknown> | undefined {
  if (typeof content !== 'string' || !content.startsWith('{') || content.length > MAX_PARSED_CHARS) return undefined
  try {
    const value: unknown = JSON.parse(content)
    return isRecord(value) ? value : undefined
  } catch {
    return undefined
  }
}
