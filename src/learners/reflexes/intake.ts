import { InputError } from '../../events/errors.js'
import { acceptName } from '../../events/intake.js'
import { redact } from '../../events/redaction/redact.js'
import type { ReflexReply } from '../../events/reflex-events.js'

/** A request and what it means. */
export interface Teaching extends ReflexReply {
  text: string
  intent: string
  /** By default, the memory's source. */
  source?: string
}

export type AcceptedTeaching = Teaching & { source: string }

const REFLEX_LIMITS = {
  /** A longer request is never routine: it cannot be taught, and gets no answer. */
  textChars: 1000,
  /** An intent is a label, and is stored with every cue. */
  intentChars: 200,
  responseChars: 8000,
} as const

/** Checks, bounds and redacts an example. */
export function acceptTeaching(teaching: Teaching, defaultSource: string): AcceptedTeaching {
  if (typeof teaching !== 'object' || teaching === null)
    throw new InputError('An example must be an object with text and intent.')
  const { text, intent, response, procedure, source } = teaching
  return {
    text: redact(acceptText(text, 'text', REFLEX_LIMITS.textChars)),
    intent: acceptName(acceptText(intent, 'intent', REFLEX_LIMITS.intentChars).normalize(), 'intent'),
    response: isBlank(response) ? undefined : redact(acceptText(response, 'response', REFLEX_LIMITS.responseChars)),
    procedure: isBlank(procedure) ? undefined : acceptName(procedure, 'procedure'),
    source: source == null ? defaultSource : acceptName(source, 'source'),
  }
}

/** A request, trimmed and redacted as an example is, or `undefined` if it is empty or too long. */
export function acceptUtterance(text: unknown): string | undefined {
  if (typeof text !== 'string') throw new InputError('The text must be a string.')
  const request = text.trim()
  return request === '' || request.length > REFLEX_LIMITS.textChars ? undefined : redact(request)
}

function acceptText(text: unknown, field: string, limit: number): string {
  if (typeof text !== 'string' || isBlank(text))
    throw new InputError(`The ${field} must be a string that is not empty.`)
  const trimmed = text.trim()
  if (trimmed.length > limit) throw new InputError(`The ${field} is longer than ${limit} characters.`)
  return trimmed
}

function isBlank(value: unknown): boolean {
  return value == null || (typeof value === 'string' && value.trim() === '')
}
