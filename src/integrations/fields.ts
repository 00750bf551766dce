import { posix, win32 } from 'node:path'
import { messageOf } from '../events/errors.js'
import { LIMITS } from '../events/limits.js'
import { NOT_UTF8 } from '../events/text/encoding.js'
import { excessOf } from '../events/text/json-limits.js'
import type { Piece } from '../events/text/pieces.js'

// Logs are written by other programs, so every field is checked as it is read.

export type JsonObject = Record<string, unknown>

const NOTHING: JsonObject = Object.freeze({})
/** Longer text is no keyword, and not worth copying in lower case. */
const MAX_KEYWORD_CHARS = 60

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
  if (typeof value === 'string') return /^\s*[+-]?\d{1,10}(?:\.0+)?\s*$/.test(value) ? Number(value) : undefined
  return Number.isInteger(value) ? (value as number) : undefined
}

/** A word such as a type, a role or a status, in lower case, without padding or a full stop. */
export function keywordOf(value: unknown): string | undefined {
  if (typeof value !== 'string' || value.length > MAX_KEYWORD_CHARS) return undefined
  return value.normalize('NFKC').trim().replace(/\.$/, '').toLowerCase()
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
  const { text, thought } = objectOf(part)
  const type = keywordOf(objectOf(part).type)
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
  const type = keywordOf(objectOf(value).type)
  return typeof type === 'string' && /(?:text|image|image_url|audio|file|media|document|resource|reference)$/.test(type)
}

const WINDOWS_PATH = /^(?:[A-Za-z]:[\\/]|\\\\)/

/** Where a command ran: its own folder, which may be relative or a `file:` URL, else the session's. */
export function workingFolder(own: unknown, session: string | undefined): string | undefined {
  const folder = stringOf(own)
  if (folder === undefined) return session
  if (folder.startsWith('file://')) return urlPath(folder) ?? session
  if (folder.startsWith('/') || WINDOWS_PATH.test(folder)) return folder
  return session && (WINDOWS_PATH.test(session) ? win32 : posix).join(session, folder)
}

/** Unlike `fileURLToPath`, reads the URL by the rules of the system that wrote it. */
function urlPath(url: string): string | undefined {
  try {
    const path = decodeURIComponent(new URL(url).pathname)
    return /^\/[A-Za-z]:/.test(path) ? win32.normalize(path.slice(1)) : path
  } catch {
    return undefined
  }
}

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
