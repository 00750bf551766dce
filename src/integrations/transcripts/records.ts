// Cuts a log's bytes into JSON records. A record that cannot be read costs only itself.
import { exceededLimit, isRecord, parseJson } from '../../events/json.js'
import type { JsonSpan } from '../../events/text/json.js'
import { decodeSegment, NOT_UTF8, splitLines, type TextPosition, type TextSegment } from '../../events/text/read.js'
import type { JsonObject } from '../fields.js'

/** A line of a log, an element of its array, or one of its pretty-printed values. */
export interface LogRecord extends Omit<TextSegment, 'text'> {
  /** Absent for a blank line, and when there is a `problem`. */
  value?: JsonObject | unknown[]
  /** Why it cannot be read. It never quotes the log, which may hold secrets. */
  problem?: string
  /** It is the first element of a top-level array. */
  opensList?: boolean
}

/** Takes a log's chunks as they arrive. A record is parsed only when it is reached. */
export interface RecordSplitter {
  push(chunk: Buffer): Iterable<LogRecord>
  end(): Iterable<LogRecord>
}

const MAX_RECORD_MIB = 64
/** Room for a line of pasted images or a long conversation, and still safe to parse in one go. */
const MAX_RECORD_BYTES = MAX_RECORD_MIB * 1024 * 1024

/**
 * Whether a log that opens with these bytes has one record a line. If not, it is an array or pretty-printed JSON.
 * No parser can tell, since the first line may be damaged or longer than `head`, so the second line counts too.
 */
export function hasRecordPerLine(head: Buffer): boolean {
  const [opening = '', second = ''] = head
    .toString()
    .split(/[\r\n]/)
    .filter((line) => line.trim() !== '')
  const first = opening.trim()
  const ending = first.at(-1) ?? ''
  if (/^\[\s*(?:[[{\]]|$)/.test(first)) return second.startsWith('[') && !'[,'.includes(ending)
  if (!first.startsWith('{')) return true
  const continues = /^\s*"|^\s+[[{]/.test(second) || (ending === '[' && second.trimEnd().endsWith(','))
  return ending === '}' || !continues
}

/** Reads one record a line. `from` is where the first chunk stands in its file. */
export function lineRecords(lineEnd: number, from?: TextPosition): RecordSplitter {
  const lines = splitLines(MAX_RECORD_BYTES, lineEnd, from)
  function* parse(segments: TextSegment[]): Generator<LogRecord> {
    for (const segment of segments) yield parseRecord(segment)
  }
  return { push: (chunk) => parse(lines.push(chunk)), end: () => parse(lines.end()) }
}

/** Reads the elements of an array of any size, or pretty-printed values. */
export async function valueRecords(): Promise<RecordSplitter> {
  const { findErrorOffset, JsonSplitter } = await import('../../events/text/json.js')
  const values = new JsonSplitter({ maxChars: MAX_RECORD_BYTES })
  function* parse(spans: Iterable<JsonSpan>): Generator<LogRecord> {
    for (const { text, start, line, ...rest } of spans) {
      const bytes = text === undefined ? undefined : Buffer.from(text, 'latin1')
      yield parseRecord({ ...decodeSegment(bytes), start: { offset: start, line }, ...rest }, findErrorOffset)
    }
  }
  // In Latin-1 each byte is one character, so the offsets are those of the file. Each record is then decoded alone.
  return { push: (chunk) => parse(values.push(chunk.toString('latin1'))), end: () => parse(values.end()) }
}

function parseRecord(segment: TextSegment & Pick<LogRecord, 'opensList'>, findError?: ErrorFinder): LogRecord {
  const { fault, start, end, unfinished, opensList } = segment
  const parsed = parseText(segment, findError)
  const [value, problem] = typeof parsed === 'string' ? [undefined, parsed] : [parsed, undefined]
  return { value, problem, fault, start, end, unfinished, opensList }
}

/** Gives the offset of the first error in some JSON. */
type ErrorFinder = (text: string) => number | undefined

/** A record's value, or why it has none. */
function parseText(
  { text, fault, start, unfinished }: TextSegment,
  findError?: ErrorFinder,
): LogRecord['value'] | string {
  // A log that is being written may end inside a character, and a crash may leave a run of NUL.
  if (fault === 'not UTF-8') return `${unfinished ? 'half-written' : 'damaged'}, or ${NOT_UTF8}`
  if (text === undefined) return `longer than the limit of ${MAX_RECORD_MIB} MiB`
  if (!/\S/.test(text)) return undefined
  const limit = exceededLimit(text)
  if (limit) return limit
  const value = parseJson(text)
  if (isRecord(value) || Array.isArray(value)) return value
  if (value !== undefined) return 'not a JSON object'
  if (unfinished) return 'half-written: the log ends inside it'
  const offset = text.trimEnd().includes('\n') ? findError?.(text) : undefined
  if (offset === undefined) return 'not valid JSON'
  return `not valid JSON (see line ${start.line + text.slice(0, offset).split('\n').length - 1})`
}
