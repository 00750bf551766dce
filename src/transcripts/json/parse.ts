import type { Piece } from '../../text/pieces.js'
import { isObject, type JsonObject } from './values.js'

const MAX_RECORD_MIB = 64
/** Room for a line of pasted images or a long conversation, and still safe to parse in one go. */
export const MAX_RECORD_BYTES = MAX_RECORD_MIB * 1024 * 1024
/** Far deeper than any real call, and shallow enough for code that recurses over one. */
export const MAX_DEPTH = 100

export type Parsed = { value: JsonObject | unknown[] } | { reason: string }

/** The record in a piece of a log, or why there is none. A reason never quotes the log, which may hold secrets. */
export function parseRecord({ text, unfinished }: Piece): Parsed {
  if (text === undefined) return { reason: `longer than the limit of ${MAX_RECORD_MIB} MiB` }
  const value = parseJson(text)
  if (value === undefined) return { reason: unfinished ? 'half-written: the log ends inside it' : 'not valid JSON' }
  if (!isObject(value) && !Array.isArray(value)) return { reason: 'not a JSON object' }
  return nestsPast(value, MAX_DEPTH) ? { reason: `nested deeper than the limit of ${MAX_DEPTH} levels` } : { value }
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
  const value = /^\s*\{/.test(text) ? parseJson(text) : undefined
  return isObject(value) && !nestsPast(value, MAX_DEPTH) ? value : undefined
}

/** A call's arguments. Models send them as JSON text, which stays text when it is malformed. */
export function parseArguments(sent: unknown): unknown {
  if (typeof sent !== 'string') return sent ?? {}
  return sent === '' ? {} : (parseObject(sent) ?? sent)
}

function nestsPast(value: object, levels: number): boolean {
  if (levels === 0) return true
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof child === 'object' && child !== null && nestsPast(child, levels - 1)) return true
  }
  return false
}
