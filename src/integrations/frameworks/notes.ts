import { orUndefined } from '../../events/errors.js'
import { isRecord } from '../../events/json.js'
import { stripOwnMessages } from '../../events/own-words.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'

/** The field that carries a note in a result that is an object. */
export const NOTE_FIELD = 'hardwon'

export function textWithNote(text: string, { message }: ActionableAdvice): string {
  return text === '' ? message : `${text}\n\n${message}`
}

/** A value of the same type that carries the note. Anything but text or a plain object comes back as it is. */
export function valueWithNote<Value>(value: Value, note: ActionableAdvice): Value {
  if (typeof value === 'string') return textWithNote(value, note) as Value
  const isPlain = isRecord(value) && Object.getPrototypeOf(value) === Object.prototype
  return isPlain ? { ...value, [NOTE_FIELD]: note.message } : value
}

/** As `valueWithNote`, for a value that only the model reads. One that cannot carry the note becomes its JSON text. */
export function outputWithNote(value: unknown, note: ActionableAdvice): unknown {
  const noted = valueWithNote(value, note)
  return noted === value ? (orUndefined(() => textWithNote(JSON.stringify(value) ?? '', note)) ?? value) : noted
}

/** Frameworks show the model an error's message. The error is changed in place, as no copy could keep its class. */
export function errorWithNote(error: unknown, note: ActionableAdvice): unknown {
  if (!(error instanceof Error)) return valueWithNote(error, note)
  const { message: before, stack } = error
  if (typeof before !== 'string') return error
  // A tool may throw one error object again and again.
  const message = textWithNote(stripOwnMessages(before), note)
  const setText = (field: string, value: string): boolean =>
    Reflect.defineProperty(error, field, { value, writable: true, configurable: true })
  setText('message', message)
  if (typeof stack === 'string' && before !== '') setText('stack', stack.split(before).join(message))
  return error
}

/** For a framework that turns a thrown error into a message itself. */
export function rethrowWithNote(error: unknown, note: ActionableAdvice): never {
  throw errorWithNote(error, note)
}

/** A tool's result as the AI SDK and Mastra send it to the model. */
export interface ModelOutput {
  type: string
  value?: unknown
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
