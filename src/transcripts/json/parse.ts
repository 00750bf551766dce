import { messageOf } from '../../errors.js'
import type { Piece } from '../../text/pieces.js'
import { isObject, type JsonObject } from './values.js'

const MAX_RECORD_MIB = 64
/** Room for a line of pasted images or a long conversation, and still safe to parse in one go. */
export const MAX_RECORD_BYTES = MAX_RECORD_MIB * 1024 * 1024
/** Far deeper than any real call, and shallow enough for code that recurses over one. */
export const MAX_DEPTH = 100

export type Parsed = { value: JsonObject | unknown[] } | { reason: string }

/** The record in a piece of a log, or why there is none. A reason never quotes the log, which may hold secrets. */
export function parseRecord({ text, start, unfinished }: Piece): Parsed {
  if (text === undefined) return { reason: `longer than the limit of ${MAX_RECORD_MIB} MiB` }
  const value = parseJson(text)
  if (value === undefined)
    return {
      reason: unfinished ? 'half-written: the log ends inside it' : `not valid JSON${faultIn(text, start.line)}`,
    }
  if (!isObject(value) && !Array.isArray(value)) return { reason: 'not a JSON object' }
  return isTooDeep(value, text) ? { reason: `nested deeper than the limit of ${MAX_DEPTH} levels` } : { value }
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
  return isObject(value) && !isTooDeep(value, text) ? value : undefined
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

/** Most records have too few brackets to be deep, and counting those is much quicker than walking the value. */
function isTooDeep(value: object, text: string): boolean {
  let brackets = 0
  for (const bracket of ['{', '[']) {
    for (let at = text.indexOf(bracket); at >= 0 && brackets <= MAX_DEPTH; at = text.indexOf(bracket, at + 1))
      brackets++
  }
  return brackets > MAX_DEPTH && nestsPast(value, MAX_DEPTH)
}

function nestsPast(value: object, levels: number): boolean {
  if (levels === 0) return true
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof child === 'object' && child !== null && nestsPast(child, levels - 1)) return true
  }
  return false
}
