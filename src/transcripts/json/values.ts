// Logs are written by other programs, so every field is checked as it is read.
import { LIMITS } from '../../ledger/limits.js'

export type JsonObject = Record<string, unknown>

const NOTHING: JsonObject = Object.freeze({})
const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?( ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?)?$/i
const CANONICAL_TIME = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/
/** Epoch times from 1973 to 5138, in milliseconds. A smaller number is a counter, not a time. */
const EPOCH_RANGE = { least: 1e11, most: 1e14 }
/** What turns seconds, milliseconds, microseconds and nanoseconds into milliseconds. */
const EPOCH_SCALES = [1e3, 1, 1e-3, 1e-6]

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The value if it is an object, else an empty one. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : NOTHING
}

/** The objects in a list; none for anything else. */
export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : []
}

/** A string that is not empty. */
export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}

/**
 * A string that names something, such as a folder. One record may name it for all that follow, so an overlong one is
 * cut, to a length that the ledger still refuses.
 */
export function labelOf(value: unknown): string | undefined {
  return stringOf(value)?.slice(0, LIMITS.nameChars + 1)
}

/** An identifier, which some logs write as a number. */
export function nameOf(value: unknown): string | undefined {
  return typeof value === 'number' ? String(value) : labelOf(value)
}

/** A whole number, also when it is written as text. */
export function integerOf(value: unknown): number | undefined {
  if (typeof value === 'string') return /^-?\d{1,10}$/.test(value) ? Number(value) : undefined
  return Number.isInteger(value) ? (value as number) : undefined
}

/** ISO time from ISO text or an epoch number. A time with no zone is UTC, so that every machine reads it alike. */
export function timeOf(value: unknown): string | undefined {
  if (typeof value === 'number') return epochTime(value)
  if (typeof value !== 'string') return undefined
  if (CANONICAL_TIME.test(value)) return value
  const match = ISO_TIME.exec(value)
  if (!match) return /^\d{9,19}(?:\.\d{1,9})?$/.test(value) ? epochTime(Number(value)) : undefined
  const time = Date.parse(match[1] ? value.replace(/(:\d\d(?:\.\d+)?[+-]\d\d)$/, '$1:00') : `${value}Z`)
  return Number.isNaN(time) ? undefined : new Date(time).toISOString()
}

function epochTime(value: number): string | undefined {
  const time = EPOCH_SCALES.map((scale) => value * scale).find((ms) => ms >= EPOCH_RANGE.least && ms < EPOCH_RANGE.most)
  return time === undefined ? undefined : new Date(time).toISOString()
}

/** The words of a message's content: a string, or the text parts of a list. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content
  return (Array.isArray(content) ? content : [content])
    .map(partText)
    .filter((text) => text !== '')
    .join('\n')
}

function partText(part: unknown): string {
  if (typeof part === 'string') return part
  const { text, type, thought } = objectOf(part)
  const isThought = thought || type === 'reasoning' || type === 'thinking'
  return typeof text === 'string' && !isThought ? text : ''
}

/** A tool's output as text: content parts give their words, and other data is written as JSON. */
export function outputOf(content: unknown): string {
  if (content === undefined || content === null) return ''
  const isText = typeof content === 'string' || (Array.isArray(content) && content.length > 0 && content.every(isPart))
  return isText ? textOf(content) : JSON.stringify(content)
}

function isPart(value: unknown): boolean {
  const { type } = objectOf(value)
  return typeof type === 'string' && /(?:text|image|image_url|audio|file|media|document|resource|reference)$/.test(type)
}
