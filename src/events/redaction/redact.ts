import { isRecord, setField } from '../json.js'
import { memoized } from '../memo.js'
import { isSecret, type Secrecy, secrecyOf } from './names.js'
import { findSecrets } from './secrets.js'
import type { Span } from './settings.js'

// Every constant that this folder exports is shared with the Python client's redactor, through its `patterns.json`.

export const REDACTED = '[redacted]'

/** Removing one secret can change how its neighbours read. Real text needs two passes; only hostile text needs more. */
export const MAX_PASSES = 6
/** The first of a pair such as `['X-Api-Key', value]`. A list of two column names is not one. */
export const HEADER_OR_VARIABLE = /^(?:\w+-[\w-]+|[A-Z\d_]+|[Aa]uthorization)$/
/** Fields that describe a secret, as in a schema, and do not hold it. */
export const DESCRIPTIVE_FIELD = /^(?:type|name|id|title|description|format|kind|required|path|file|user(?:name)?)$/i
/** Within one text, only a secret with letters and a digit is looked for again. A word may have been code. */
export const DISTINCTIVE = /^(?=\D{0,64}\d)(?=[^A-Za-z]{0,64}[A-Za-z])[^\s[(<]{7,256}$/
export const PLAIN_WORD = /^[A-Za-z_ .-]{0,19}$/
/** Stock passwords, which errors also use as ordinary words. */
export const STOCK_PASSWORD =
  /^(?:password|secret\d?|postgres(?:ql)?|mariadb|mongodb|rabbitmq|default|example|docker|invalid|testing|localhost)$/i
/** A shorter secret would be found in text that does not repeat it. */
export const MIN_REPEAT_LENGTH = 6
/** Each secret costs a scan of the text, so their number is bounded. */
export const MAX_REPEATS = 32

/**
 * Replaces each secret in `text` with `[redacted]`, and keeps the quotes, names and words around it.
 * Idempotent, and linear in the length of the text. Text that cannot be scanned is replaced whole.
 */
export function redact(text: string): string {
  return redactText(text)
}

/** `found` collects the secrets that were removed. */
function redactText(text: string, found?: Set<string>): string {
  let current = text
  try {
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const spans = findSecrets(current)
      const next = replaceSpans(current, spans)
      if (next === current) return current
      spans.sort((a, b) => a.start - b.start || a.end - b.end)
      const secrets = spans.map(({ start, end }) => current.slice(start, end))
      for (const secret of secrets) found?.add(secret)
      const distinctive = secrets.filter((secret) => DISTINCTIVE.test(secret))
      current = withoutRepeats(next, distinctive)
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

/** An output without the secrets of its call's input, which an error may repeat with nothing to mark them. */
export function withoutSecretsOf(input: unknown, output: string): string {
  const found = new Set<string>()
  const safe = redactUnder(undefined, input, found)
  if (found.size === 0) return output
  // A word that is also visible in the call, such as its user or database, is needed to understand the error.
  const visible = JSON.stringify(safe)
  const secrets = [...found].filter((secret) => !(PLAIN_WORD.test(secret) && visible.includes(secret)))
  return withoutRepeats(output, secrets)
}

function withoutRepeats(text: string, secrets: string[]): string {
  const distinct = new Set(
    secrets.filter(
      (secret) =>
        secret.length >= MIN_REPEAT_LENGTH &&
        !STOCK_PASSWORD.test(secret) &&
        !REDACTED.includes(secret) &&
        !secret.includes(REDACTED),
    ),
  )
  const spans: Span[] = []
  for (const secret of [...distinct].slice(0, MAX_REPEATS)) {
    // A word or a number counts only as a whole.
    const isWord = /^(?:[A-Za-z]+|\d+)$/.test(secret)
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
      const end = start + secret.length
      if (!isWord || !/[A-Za-z\d]/.test(text.charAt(start - 1) + text.charAt(end))) spans.push({ start, end })
    }
  }
  return replaceSpans(text, spans)
}

/** Redacts a value that stands under a name of this secrecy. */
function redactUnder(secrecy: Secrecy | undefined, value: unknown, found?: Set<string>): unknown {
  if (typeof value === 'string' || typeof value === 'number') {
    const isWhole =
      typeof value === 'number' && secrecy !== 'numeric'
        ? secrecy === 'sure'
        : secrecy && isSecret(String(value), secrecy)
    if (!isWhole) return typeof value === 'string' ? redactText(value, found) : value
    // Of `Bearer …`, an error repeats only the last word.
    found?.add(String(value)).add(String(value).replace(/^(?:bearer|basic|token) /i, ''))
    return REDACTED
  }
  if (Array.isArray(value)) return redactItems(secrecy, value, found)
  return isRecord(value) ? redactFields(secrecy, value, found) : value
}

function redactFields(inherited: Secrecy | undefined, fields: Record<string, unknown>, found?: Set<string>): unknown {
  const keys = Object.keys(fields)
  const label = keys.find((key) => fieldOf(key).isLabel && typeof fields[key] === 'string')
  const copy = {}
  for (const [index, key] of keys.entries()) {
    const { name, secrecy, isDescriptive, isValue } = fieldOf(key)
    const stated = isValue && label !== undefined ? secrecyOf(fields[label] as string, true) : secrecy
    const value = redactUnder(stated ?? (isDescriptive ? undefined : inherited), fields[key], found)
    // Two secret keys must not become one field.
    setField(copy, Object.hasOwn(copy, name) ? `${name} ${index}` : name, value)
  }
  return copy
}

function redactItems(secrecy: Secrecy | undefined, list: unknown[], found?: Set<string>): unknown[] {
  const items = list.map((item) => redactUnder(secrecy, item, found))
  let current = items
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = redactArguments(current)
    if (next.every((item, index) => item === current[index])) break
    current = next
  }
  for (const [index, item] of current.entries()) {
    if (item !== items[index]) found?.add(String(items[index]).slice(String(item).length - REDACTED.length))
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
