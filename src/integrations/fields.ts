// Reads the fields of logs and of hosts' events. Other programs write them, so each field is checked as it is read.

import { posix, win32 } from 'node:path'
import { orUndefined } from '../events/errors.js'
import { exceededLimit, isRecord, parseJson } from '../events/json.js'
import { LIMITS } from '../events/limits.js'

export type JsonObject = Record<string, unknown>

const NOTHING: JsonObject = Object.freeze({})
/** Longer text is no keyword, and not worth copying in lower case. */
const MAX_KEYWORD_CHARS = 60

/** The value if it is an object, else an empty one. */
export function objectOf(value: unknown): JsonObject {
  return isRecord(value) ? value : NOTHING
}

/** The objects in a list; none for anything else. */
export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isRecord) : []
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
  const { text, thought, type } = objectOf(part)
  const isThought = thought || /^(?:reasoning|thinking)$/.test(keywordOf(type) ?? '')
  return typeof text === 'string' && !isThought ? text : ''
}

/** A tool's output as text: content parts give their words, and other data is written as JSON. */
export function outputOf(content: unknown): string {
  if (content === undefined || content === null) return ''
  const isText = typeof content === 'string' || (Array.isArray(content) && content.length > 0 && content.every(isPart))
  return isText ? textOf(content) : JSON.stringify(content)
}

function isPart(value: unknown): boolean {
  const type = keywordOf(objectOf(value).type) ?? ''
  return /(?:text|image|image_url|audio|file|media|document|resource|reference)$/.test(type)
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
  const path = orUndefined(() => decodeURIComponent(new URL(url).pathname))
  return path && /^\/[A-Za-z]:/.test(path) ? win32.normalize(path.slice(1)) : path
}

/** The object in text that is one JSON object, or undefined. */
export function parseObject(text: string): JsonObject | undefined {
  const value = /^\s*\{/.test(text) && !exceededLimit(text) ? parseJson(text) : undefined
  return isRecord(value) ? value : undefined
}

/** A call's arguments. Models send them as JSON text, which stays text when it is malformed. */
export function parseArguments(sent: unknown): unknown {
  if (typeof sent !== 'string') return sent ?? {}
  return sent === '' ? {} : (parseObject(sent) ?? sent)
}
