import { InputError } from '../events/errors.js'
import { type JsonSpan, JsonSplitter, parseJsonc } from '../events/text/json.js'

/** A top-level value of a file, or an element of a top-level list. */
export interface JsonRecord {
  value: unknown
  /** Where it starts, from 1. */
  line: number
  /** The JSON as it was written. */
  text: string
}

/** They are held in memory together. */
const MAX_RECORDS = 1_000_000
/** The code fence around JSON that was copied from a chat. */
const FENCE = /^```[a-z]{0,10} {0,10}$/gm

/**
 * The records of a JSON file that a person edits: one a line, indented over several, or in a list, with comments and
 * trailing commas.
 *
 * @throws InputError naming the line of the first record that is not JSON.
 */
export function parseRecords(text: string, file: string): JsonRecord[] {
  const splitter = new JsonSplitter({ comments: true })
  const records: JsonRecord[] = []
  for (const span of splitter.push(text.replace(FENCE, ''))) {
    if (records.length === MAX_RECORDS) throw new InputError(`${file} has more than the limit of ${MAX_RECORDS} rows.`)
    records.push(parseSpan(span, file))
  }
  records.push(...splitter.end().map((span) => parseSpan(span, file)))
  if (splitter.listLine) throw new InputError(`${file}:${splitter.listLine}: the list that opens here is never closed.`)
  return records
}

function parseSpan({ text = '', line }: JsonSpan, file: string): JsonRecord {
  const parsed = parseJsonc(text)
  if ('value' in parsed) return { value: parsed.value, line, text }
  if ('limit' in parsed) throw new InputError(`${file}:${line}: ${parsed.limit}.`)
  const see = parsed.errorLine > 1 ? ` (see line ${line + parsed.errorLine - 1})` : ''
  const hint = /['“”‘’]/.test(parsed.errorAt) ? ' JSON needs straight double quotes.' : ''
  throw new InputError(`${file}:${line}: not valid JSON${see}.${hint}`)
}
