import { setField } from './fields.js'
import { memoized } from './memo.js'
import { isSecret, type Secrecy, secrecyOf } from './secret-names.js'
import type { Span } from './secret-settings.js'
import { findSecrets } from './secrets.js'

/** What stands in a secret's place. */
export const REDACTED = '[redacted]'

/** Removing one secret can change how its neighbours read. Real text settles in two passes; the rest is built not to. */
const MAX_PASSES = 6
/** The first of a pair such as `['X-Api-Key', value]`. A list of two column names is not one. */
const HEADER_OR_VARIABLE = /^(?:\w+-[\w-]+|[A-Z\d_]+|[Aa]uthorization)$/
/** Fields that describe a secret, as in a schema, and do not hold it. */
const DESCRIPTIVE_FIELD = /^(?:type|name|id|title|description|format|kind|required|path|file|user(?:name)?)$/i

/**
 * Replaces each secret in `text` with `[redacted]`, and keeps the quotes, names and words around it.
 * Idempotent, and linear in the length of the text. Text that cannot be read through is replaced whole.
 */
export function redact(text: string): string {
  let current = text
  try {
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const next = replaceSpans(current, findSecrets(current))
      if (next === current) return current
      current = next
    }
  } catch (error) {
    // One word of many megabytes overflows the stack of a regular expression.
    if (!(error instanceof RangeError)) throw error
  }
  return REDACTED
}

/** `redact` for short texts that recur, such as the names of sessions and folders. */
export const redactName = memoized(redact)

/** What a field's name says of its value. */
const fieldOf = memoized((name) => ({
  name: redact(name),
  secrecy: secrecyOf(name, true),
  isDescriptive: DESCRIPTIVE_FIELD.test(name),
  isLabel: /^(?:name|key)$/i.test(name),
  isValue: /^value$/i.test(name),
}))

/**
 * A copy of JSON data without its secrets: those in strings and keys, under secret names, in `{ name, value }` pairs
 * and in argument lists. The caller bounds the depth.
 */
export function redactValue(value: unknown): unknown {
  return redactUnder(undefined, value)
}

function redactUnder(secrecy: Secrecy | undefined, value: unknown): unknown {
  if (typeof value === 'string') return secrecy && isSecret(value, secrecy) ? REDACTED : redact(value)
  if (typeof value === 'number') return secrecy === 'sure' ? REDACTED : value
  if (Array.isArray(value)) return redactItems(value.map((item) => redactUnder(secrecy, item)))
  return typeof value === 'object' && value !== null ? redactFields(secrecy, value as Record<string, unknown>) : value
}

function redactFields(inherited: Secrecy | undefined, fields: Record<string, unknown>): unknown {
  const keys = Object.keys(fields)
  const label = keys.find((key) => fieldOf(key).isLabel && typeof fields[key] === 'string')
  const copy = {}
  for (const [index, key] of keys.entries()) {
    const { name, secrecy, isDescriptive, isValue } = fieldOf(key)
    const stated = isValue && label !== undefined ? secrecyOf(fields[label] as string, true) : secrecy
    const value = redactUnder(stated ?? (isDescriptive ? undefined : inherited), fields[key])
    // Two secret keys must not become one field.
    setField(copy, Object.hasOwn(copy, name) ? `${name} ${index}` : name, value)
  }
  return copy
}

function redactItems(items: unknown[]): unknown[] {
  let current = items
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = redactArguments(current)
    if (next.every((item, index) => item === current[index])) break
    current = next
  }
  return current
}

/** Reads a list as one command line, each item a single word, and redacts the items that turn out to hold secrets. */
function redactArguments(items: unknown[]): unknown[] {
  const [first, second] = items
  if (items.length === 2 && typeof first === 'string' && HEADER_OR_VARIABLE.test(first)) {
    if (secrecyOf(first) === 'sure' && typeof second === 'string' && !secrecyOf(second))
      return [first, isSecret(second, 'sure') ? REDACTED : second]
  }
  if (!items.some((item) => typeof item === 'string' && item.startsWith('-'))) return items
  const words = items.map((item) => (typeof item === 'object' ? '-' : String(item).replace(/[\s"'`;|&\\]/g, '_')))
  const spans = findSecrets(words.join(' ')).sort((a, b) => b.start - a.start)
  let offset = 0
  return words.map((word, index) => {
    const item = items[index]
    const wordStart = offset
    offset += word.length + 1
    const start = spans.at(-1)?.start ?? offset
    while ((spans.at(-1)?.start ?? offset) < offset) spans.pop()
    if (start >= offset || typeof item === 'object') return item
    // What lies further into an item was judged with that item alone, where its spaces and quotes still count.
    const lead = String(item).slice(0, start - wordStart)
    return /^(?:-[a-zA-Z]|(?:--user=)?[\w.@-]*:)?$/.test(lead) &&
      !(lead.endsWith(':') && String(item)[lead.length] === ' ')
      ? lead + REDACTED
      : item
  })
}

function replaceSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text
  let result = ''
  let copied = 0
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (end <= start) continue
    if (start >= copied) result += text.slice(copied, start) + REDACTED
    copied = Math.max(copied, end)
  }
  return result + text.slice(copied)
}
