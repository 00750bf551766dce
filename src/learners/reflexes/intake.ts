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

/** A longer request is never routine: it cannot be taught, and gets no answer. */
const MAX_TEXT_CHARS = 1000
/** An intent is a label, and is stored with every cue. */
const MAX_INTENT_CHARS = 200
const MAX_RESPONSE_CHARS = 8000

/** Checks, bounds and redacts an example. */
export function acceptTeaching(teaching: Teaching, defaultSource: string): AcceptedTeaching {
  if (typeof teaching !== 'object' || teaching === null)
    throw new InputError('An example must be an object with text and intent.')
  const { text, intent, response, procedure, source } = teaching
  return {
    text: redact(acceptText(text, 'text', MAX_TEXT_CHARS)),
    intent: acceptName(acceptText(intent, 'intent', MAX_INTENT_CHARS).normalize(), 'intent'),
    response: isBlank(response) ? undefined : redact(acceptText(response, 'response', MAX_RESPONSE_CHARS)),
    procedure: isBlank(procedure) ? undefined : acceptName(procedure, 'procedure'),
    source: source == null ? defaultSource : acceptName(source, 'source'),
  }
}

/** A request, trimmed and redacted as an example is, or `undefined` if it is empty or too long. */
export function acceptUtterance(text: unknown): string | undefined {
  if (typeof text !== 'string') throw new InputError('The text must be a string.')
  const request = text.trim()
  return request === '' || request.length > MAX_TEXT_CHARS ? undefined : redact(request)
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
