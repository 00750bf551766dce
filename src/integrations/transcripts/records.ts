// Cuts a log's bytes into JSON records. A record that cannot be read costs only itself.
import { exceededLimit, isRecord, parseJson } from '../../events/json.js'
import type { JsonSpan } from '../../events/text/json.js'
import { decodeSegment, NOT_UTF8, splitLines, type TextPosition, type TextSegment } from '../../events/text/read.js'
import type { JsonObject } from '../fields.js'

/** A line of a log, an element of its array, or one of its pretty-printed values. */
export interface LogRecord {
  segment: TextSegment & Partial<Pick<JsonSpan, 'opensList'>>
  /** Absent for a blank line, and when there is a `problem`. */
  value?: JsonObject | unknown[]
  /** Why it cannot be read. It never quotes the log, which may hold secrets. */
  problem?: string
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

/** Reads one record a line. `start` is where the first chunk stands in its file. */
export async function* lineRecords(
  chunks: AsyncIterable<Buffer>,
  lineEnd: number,
  start: TextPosition,
): AsyncGenerator<LogRecord> {
  for await (const line of splitLines(chunks, { maxBytes: MAX_RECORD_BYTES, lineEnd, start })) yield parseRecord(line)
}

/** Reads the elements of an array of any size, or pretty-printed values. */
export async function* valueRecords(chunks: AsyncIterable<Buffer>): AsyncGenerator<LogRecord> {
  const { findErrorLine, JsonSplitter } = await import('../../events/text/json.js')
  const splitter = new JsonSplitter({ maxChars: MAX_RECORD_BYTES })
  const toRecord = ({ text, start, line, ...span }: JsonSpan): LogRecord => {
    const bytes = text === undefined ? undefined : Buffer.from(text, 'latin1')
    return parseRecord({ ...decodeSegment(bytes), start: { offset: start, line }, ...span }, findErrorLine)
  }
  // In Latin-1 each byte is one character, so the offsets are those of the file. Each record is then decoded alone.
  for await (const chunk of chunks) for (const span of splitter.push(chunk.toString('latin1'))) yield toRecord(span)
  yield* splitter.end().map(toRecord)
}

function parseRecord(segment: LogRecord['segment'], findErrorLine?: (text: string) => number | undefined): LogRecord {
  const { text, fault, start, unfinished } = segment
  // A log that is being written may end inside a character, and a crash may leave a run of NUL.
  if (fault === 'not UTF-8') return { segment, problem: `${unfinished ? 'half-written' : 'damaged'}, or ${NOT_UTF8}` }
  if (text === undefined) return { segment, problem: `longer than the limit of ${MAX_RECORD_MIB} MiB` }
  if (!/\S/.test(text)) return { segment }
  const limit = exceededLimit(text)
  if (limit) return { segment, problem: limit }
  const value = parseJson(text)
  if (isRecord(value) || Array.isArray(value)) return { segment, value }
  if (value !== undefined) return { segment, problem: 'not a JSON object' }
  if (unfinished) return { segment, problem: 'half-written: the log ends inside it' }
  const line = text.trimEnd().includes('\n') ? findErrorLine?.(text) : undefined
  return { segment, problem: line ? `not valid JSON (see line ${start.line + line - 1})` : 'not valid JSON' }
}
