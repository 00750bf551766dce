import { messageOf } from '../../../events/errors.js'
import { NOT_UTF8 } from '../../../events/text/encoding.js'
import { excessOf } from '../../../events/text/json-limits.js'
import type { Piece } from '../../../events/text/pieces.js'
import { isObject, type JsonObject } from './values.js'

const MAX_RECORD_MIB = 64
/** Room for a line of pasted images or a long conversation, and still safe to parse in one go. */
export const MAX_RECORD_BYTES = MAX_RECORD_MIB * 1024 * 1024

const HALF_WRITTEN = 'half-written: the log ends inside it'

export type Parsed = { value: JsonObject | unknown[] } | { reason: string }

/** The record in a piece of a log, or why there is none. A reason never quotes the log, which may hold secrets. */
export function parseRecord({ text, fault, start, unfinished }: Piece): Parsed {
  // A log that is being written may end inside a character.
  if (fault === 'not UTF-8') return { reason: unfinished ? `half-written, or ${NOT_UTF8}` : NOT_UTF8 }
  if (text === undefined) return { reason: `longer than the limit of ${MAX_RECORD_MIB} MiB` }
  const excess = excessOf(text)
  if (excess) return { reason: excess }
  const value = parseJson(text)
  if (value === undefined) {
    if (text.includes('\0')) return { reason: `damaged, or ${NOT_UTF8}` }
    return { reason: unfinished ? HALF_WRITTEN : `not valid JSON${faultIn(text, start.line)}` }
  }
  if (!isObject(value) && !Array.isArray(value)) return { reason: 'not a JSON object' }
  return { value }
}

/** The value that JSON text spells, or undefined. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** The object in text that is one JSON object, or undefined. */
export function parseObject(text: string): JsonObject | undefined {
  const value = /^\s*\{/.test(text) && !excessOf(text) ? parseJson(text) : undefined
  return isObject(value) ? value : undefined
}

/** A call's arguments. Models send them as JSON text, which stays text when it is malformed. */
export function parseArguments(sent: unknown): unknown {
  if (typeof sent !== 'string') return sent ?? {}
  return sent === '' ? {} : (parseObject(sent) ?? sent)
}

/** Where a record of several lines goes wrong, when the parser says. */
function faultIn(text: string, firstLine: number): string {
  try {
    if (text.includes('\n')) JSON.parse(text)
  } catch (error) {
    const position = / at position (\d+)/.exec(messageOf(error))?.[1]
    if (position) return ` (see line ${firstLine + text.slice(0, Number(position)).split('\n').length - 1})`
  }
  return ''
}
