import { digest } from './digest.js'
import { InputError } from './errors.js'
import { setField } from './json.js'
import { redact } from './redaction/redact.js'

export const LIMITS = {
  /** Nesting of a call's input. Real inputs stay under ten. */
  inputDepth: 64,
  /** Values in a call's input, counted before any are dropped. */
  inputValues: 100_000,
  /** Items kept of one list or object. */
  items: 200,
  /** One string of the input: room for any command or query that can be learned from. */
  textChars: 8000,
  /** File contents and prompts in the input, which only have to be told apart. */
  bulkChars: 400,
  /** Errors stand at the start or the end of an output. */
  failureChars: 4000,
  /** How much of a success is searched for a failure that a pipe hid. */
  successChars: 1200,
  /** A tool, session, scope, source or id. */
  nameChars: 1000,
} as const

const BULK_FIELD =
  /^(?:content|contents|file_text|prompt|plan|body|thought)$|^(?:old|new)_?(?:str|string|text|source)$/i
/** Redaction sees this much beyond a cut, so that no secret is missed for being cut in two. A private key fits. */
const REDACTION_MARGIN = 4096
/** The marker of a part that was left out. A client bounds a call, and its server must not cut it again. */
const GAP = /\[… [\da-f]{24}\]/
/** Room for a gap, and for a secret at the cut to be replaced by something longer. */
const GAP_CHARS = 64

/** Redacted text of about `limit` characters at most, with the middle left out. */
export function clip(text: string, limit: number, gap = '\n[…]\n'): string {
  if (text.length <= limit) return redact(text)
  const half = limit / 2
  const reach = half + REDACTION_MARGIN
  const safe = text.length <= 2 * reach ? redact(text) : redact(text.slice(0, reach)) + redact(text.slice(-reach))
  return safe.length <= limit ? safe : safe.slice(0, half) + gap + safe.slice(-half)
}

/** A call's input as bounded JSON data. What is left out leaves a hash, so different inputs stay different. */
export function boundInput(input: unknown, { cutsText = true } = {}): unknown {
  let values = 0
  const bound = (value: unknown, depth: number, field: string): unknown => {
    if (++values > LIMITS.inputValues)
      throw new InputError(`A call's input has more than ${LIMITS.inputValues} values.`)
    if (depth > LIMITS.inputDepth) {
      throw new InputError(`A call's input is circular or nested more than ${LIMITS.inputDepth} levels deep.`)
    }
    if (typeof value === 'string') {
      if (!cutsText || value.length <= LIMITS.bulkChars) return value
      return boundText(value, BULK_FIELD.test(field) ? LIMITS.bulkChars : LIMITS.textChars)
    }
    if (typeof value === 'bigint') return String(value)
    if (typeof value === 'number') return Number.isFinite(value) ? value : String(value)
    if (typeof value === 'boolean') return value
    if (typeof value !== 'object' || value === null) return null
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes ${digest(bytesOf(value))}]`
    if ('toJSON' in value && typeof value.toJSON === 'function') return bound(value.toJSON(), depth + 1, field)
    if (Array.isArray(value) || value instanceof Set)
      return firstItems([...value].map((item) => bound(item, depth + 1, field)))
    const entries: [string, unknown][] = []
    for (const [key, inner] of value instanceof Map ? value : Object.entries(value)) {
      if (inner !== undefined)
        entries.push([boundText(String(key), LIMITS.bulkChars), bound(inner, depth + 1, String(key))])
    }
    const isCut = entries.length === LIMITS.items + 1 && entries.at(-1)?.[0] === '…'
    if (entries.length > LIMITS.items && !isCut) entries.splice(LIMITS.items, Infinity, ['…', digest(entries)])
    const fields = {}
    for (const [key, inner] of entries) setField(fields, key, inner)
    return fields
  }
  return bound(input, 0, '')
}

function boundText(text: string, limit: number): string {
  if (text.length <= limit || (text.length <= limit + GAP_CHARS && GAP.test(text))) return text
  return clip(text, limit, `\n[… ${digest(text)}]\n`)
}

function firstItems(items: unknown[]): unknown[] {
  const last = items.at(-1)
  const isCut = items.length === LIMITS.items + 1 && typeof last === 'string' && GAP.test(last)
  return items.length > LIMITS.items && !isCut ? [...items.slice(0, LIMITS.items), `[… ${digest(items)}]`] : items
}

function bytesOf(view: ArrayBufferView): string {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('latin1')
}
