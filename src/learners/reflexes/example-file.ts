// Reads a file of examples: CSV, TSV, JSON Lines or JSON.

import { CsvError, type Info, type Options, parse } from 'csv-parse/sync'
import { InputError } from '../../events/errors.js'
import { LOCAL_SOURCE } from '../../events/events.js'
import { isRecord } from '../../events/json.js'
import { parseJsonc } from '../../events/text/json.js'
import { EncodingError, matchesPast, readText } from '../../events/text/read.js'
import { acceptTeaching, type Teaching } from './intake.js'

export interface ExampleFile {
  /** A file never names their source: whoever loads it does. */
  examples: Omit<Teaching, 'source'>[]
  /** The rows that could not be used, each as "line 7: why". */
  problems: string[]
  /** Intents that were changed to their commonest spelling in the file. */
  respelled: Respelling[]
}

export interface Respelling {
  from: string
  to: string
}

type Field = 'text' | 'intent' | 'response' | 'procedure'

/** For fields whose column has an unusual name, or none: its name, or its number from 1. */
export type Columns = Partial<Record<Field, string>>

/** One unchecked example, or the reason why its row could not be read. */
type Row = { place: string } & ({ values: Partial<Record<Field, unknown>> } | { problem: string })

interface Line {
  cells: string[]
  line: number
}

interface Layout {
  delimiter: string
  places: Map<Field, number>
  /** The header; in a file without one, the first row. */
  top: Line
  hasHeader: boolean
}

/** A file is held in memory whole. CLINC150 has about a tenth as many. */
const MAX_ROWS = 200_000
const MAX_FILE_BYTES = 32 * 1024 * 1024
/** Parsing takes memory for every line and cell, so they are counted first. This allows ten for each row. */
const MAX_BREAKS = 10 * MAX_ROWS

/** The names that exports and data sets use, the likeliest first. */
const COLUMN_NAMES: Record<Field, string[]> = {
  text: ['text', 'utterance', 'request', 'phrase', 'query', 'question', 'message', 'sentence', 'example', 'input'],
  intent: ['intent', 'intentname', 'labeltext', 'label', 'category', 'class'],
  response: ['response', 'reply', 'answer'],
  procedure: ['procedure', 'procedureid'],
}

const FIELDS = Object.keys(COLUMN_NAMES) as Field[]
const COLUMN_HINT = 'Name them with --text-column and --intent-column, by header or by number.'

const DELIMITERS = ['\t', ';', ',', '|']
/** Room for a title and notes above the header. */
const HEADER_WITHIN_ROWS = 30
const LENIENT: Options = { relax_quotes: true, relax_column_count: true, ltrim: true, skip_empty_lines: true }

const OPENING_LINES = 30
/** A line between records that is empty or a comment. */
const BLANK_OR_COMMENT = /^(?:$|#|\/\/)/
/** No JSON string spans lines, so this cannot be part of one. */
const HASH_COMMENT = /(?<=^|\n)[ \t]*#[^\n]*/g
const NOT_JSON = 'not valid JSON. Look for a stray comma or quote'
const OPENS_LIST = /^\s*\[\s*[[{]/

export async function readExamples(file: string, columns: Columns = {}, encoding?: string): Promise<ExampleFile> {
  const text = unfenced(await readText(file, MAX_FILE_BYTES, encoding).catch(offerEncoding))
  if (text.trim() === '') throw new InputError(`${file} is empty.`)
  if (matchesPast(text, /[\n\t;,|]/g, MAX_BREAKS))
    throw new InputError(`${file} has more than the limit of ${MAX_BREAKS} lines and cells. Split it.`)
  const rows = looksLikeJson(text) ? jsonRows(text, file, columns) : csvRows(text, file, columns)
  if (rows.length === 0) throw new InputError(`${file} holds no examples.`)
  const checked = rows.map(toExample)
  const examples = checked.filter((example) => typeof example !== 'string')
  return { ...withOneSpelling(examples), problems: checked.filter((problem) => typeof problem === 'string') }
}

/** Text copied from a chat or a README is in a code fence. Its lines are left empty, to keep line numbers right. */
function unfenced(text: string): string {
  return text.trimStart().startsWith('```') ? text.replace(/^```.*$/gm, '') : text
}

function offerEncoding(error: unknown): never {
  if (!(error instanceof EncodingError)) throw error
  throw new InputError(`${error.message} Or name its encoding, such as --encoding windows-1252, shift_jis or gbk.`)
}

function looksLikeJson(text: string): boolean {
  const opening = text.split('\n', OPENING_LINES).filter((line) => !BLANK_OR_COMMENT.test(line.trim()))
  return /^(?:\{\s*["}]|\[\s*[[{"\]])/.test(opening.join('').trimStart())
}

/** The records of JSON Lines, of one array, or of the one array in an object. */
function jsonRows(text: string, file: string, columns: Columns): Row[] {
  const whole = parseJsonc(text.replace(HASH_COMMENT, ''))
  if ('limit' in whole && OPENS_LIST.test(text)) throw new InputError(`${file} is ${whole.limit}.`)
  if ('value' in whole) {
    const records = withinLimit(listIn(whole.value, columns) ?? [whole.value], file)
    return records.map((record, at) => toRow(record, `record ${at + 1}`, columns))
  }
  const lines = text.split('\n').flatMap((padded, at) => {
    const line = padded.trim().replace(/,$/, '')
    return BLANK_OR_COMMENT.test(line) ? [] : [{ line, place: `line ${at + 1}` }]
  })
  return withinLimit(lines, file).map(({ line, place }) => rowOnLine(line, place, columns))
}

function withinLimit<Item>(rows: Item[], file: string): Item[] {
  if (rows.length > MAX_ROWS) throw new InputError(`${file} has more than the limit of ${MAX_ROWS} rows. Split it.`)
  return rows
}

function listIn(value: unknown, columns: Columns): unknown[] | undefined {
  if (Array.isArray(value)) return typeof value[0] === 'string' ? undefined : value
  if (!isRecord(value) || locateFields(Object.keys(value), columns)) return undefined
  const lists = Object.values(value).filter(Array.isArray)
  return lists.length === 1 ? lists[0] : undefined
}

/** The column of each field, or `undefined` if the text, the intent or a requested column is missing. */
function locateFields(header: string[], columns: Columns): Map<Field, number> | undefined {
  const names = header.map(columnKey)
  const places = new Map<Field, number>()
  for (const field of FIELDS) {
    const asked = columns[field]
    const wanted = asked === undefined ? COLUMN_NAMES[field].flatMap((name) => [name, `${name}s`]) : [columnKey(asked)]
    const found = isColumnNumber(asked) ? [Number(asked) - 1] : wanted.map((name) => names.indexOf(name))
    const place = found.find((at) => at >= 0 && at < header.length)
    if (place !== undefined) places.set(field, place)
    else if (asked !== undefined || field === 'text' || field === 'intent') return undefined
  }
  return places
}

function columnKey(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
}

function isColumnNumber(column: string | undefined): boolean {
  return /^\d+$/.test(column ?? '')
}

function toRow(record: unknown, place: string, columns: Columns): Row {
  if (typeof record !== 'object' || record === null)
    return { place, problem: 'It is not an object with text and intent.' }
  const names = Array.isArray(record) ? ['text', 'intent', 'response'] : Object.keys(record)
  const places = locateFields(names, columns)
  if (!places) return { place, problem: `It lacks the field text or intent. ${COLUMN_HINT}` }
  // Data sets number their labels.
  const cells = Object.values(record).map((value) => (typeof value === 'number' ? String(value) : value))
  return { place, values: pickFields(cells, places) }
}

function pickFields(cells: unknown[], places: Map<Field, number>): Partial<Record<Field, unknown>> {
  return Object.fromEntries(Array.from(places, ([field, at]) => [field, cells[at]]))
}

function rowOnLine(line: string, place: string, columns: Columns): Row {
  const parsed = parseJsonc(line)
  if ('value' in parsed) return toRow(parsed.value, place, columns)
  return { place, problem: `It is ${'limit' in parsed ? parsed.limit : NOT_JSON}.` }
}

/** The rows of a table, whatever its delimiter and whatever stands above its header. */
function csvRows(text: string, file: string, columns: Columns): Row[] {
  const layout = DELIMITERS.map((delimiter) => detectLayout(text, delimiter, columns)).find(Boolean)
  if (!layout) throw new InputError(`${file} has no header with the columns text and intent. ${COLUMN_HINT}`)
  const { delimiter, places, top, hasHeader } = layout
  const { lines, broken } = parseTable(text, { delimiter, to: MAX_ROWS + 1 })
  if (broken) throw new InputError(`${file} has a quote that is never closed, after line ${lines.at(-1)?.line ?? 0}.`)

  const width = hasHeader ? top.cells.length : filledWidth(top.cells)
  const titles = Array.from(places.values(), (at) => ({ at, title: columnKey(top.cells[at] ?? '') }))
  const isHeader = (cells: string[]): boolean =>
    hasHeader && titles.every(({ at, title }) => columnKey(cells[at] ?? '') === title)
  return withinLimit(lines, file)
    .filter(({ cells, line }) => line >= top.line && !isHeader(cells) && !isBlankOrComment(cells))
    .map(({ cells, line }) => {
      const place = `line ${line}`
      if (filledWidth(cells) <= width) return { place, values: pickFields(cells, places) }
      const problem = `It has ${filledWidth(cells)} cells, not ${width}. Put quotes round text that holds ${JSON.stringify(delimiter)}.`
      return { place, problem }
    })
}

function detectLayout(text: string, delimiter: string, columns: Columns): Layout | undefined {
  for (const top of parseTable(text, { delimiter, to: HEADER_WITHIN_ROWS }).lines) {
    const places = isBlankOrComment(top.cells) ? undefined : locateFields(top.cells, columns)
    if (!places) continue
    const byNumber = isColumnNumber(columns.text) && isColumnNumber(columns.intent)
    return { delimiter, places, top, hasHeader: !byNumber || locateFields(top.cells, {}) !== undefined }
  }
  return undefined
}

/** The rows as far as they can be read, each with the line on which it ends. */
function parseTable(text: string, options: Options): { lines: Line[]; broken: boolean } {
  const lines: Line[] = []
  const on_record = (cells: string[], info: Info): null => {
    lines.push({ cells, line: info.lines })
    return null
  }
  try {
    parse(text, { ...LENIENT, ...options, on_record })
    return { lines, broken: false }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    return { lines, broken: true }
  }
}

/** An empty row, or a comment. */
function isBlankOrComment(cells: string[]): boolean {
  const width = filledWidth(cells)
  return width === 0 || (width === 1 && /^(?:#|sep=)/.test(cells[0] ?? ''))
}

function filledWidth(cells: string[]): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1
}

/** The example in a row, or else its place and its problem. */
function toExample(row: Row): Teaching | string {
  if ('problem' in row) return `${row.place}: ${row.problem}`
  try {
    acceptTeaching(row.values as Teaching, LOCAL_SOURCE)
    return row.values as Teaching
  } catch (error) {
    if (error instanceof InputError) return `${row.place}: ${error.message}`
    throw error
  }
}

/** "Refund", "refund" and "refund." in one column are one intent: as three, they would veto each other's answers. */
function withOneSpelling(examples: Teaching[]): { examples: Teaching[]; respelled: Respelling[] } {
  const uses = new Map<string, number>()
  for (const { intent } of examples) uses.set(intent.trim(), (uses.get(intent.trim()) ?? 0) + 1)
  const commonest = new Map<string, string>()
  for (const [intent] of [...uses].sort((a, b) => b[1] - a[1])) {
    if (!commonest.has(spellingKey(intent))) commonest.set(spellingKey(intent), intent)
  }
  const respell = (intent: string): string => commonest.get(spellingKey(intent)) ?? intent
  return {
    examples: examples.map((example) => ({ ...example, intent: respell(example.intent) })),
    respelled: [...uses.keys()].map((from) => ({ from, to: respell(from) })).filter(({ from, to }) => from !== to),
  }
}

function spellingKey(intent: string): string {
  return intent.normalize('NFKC').trim().toLowerCase().replace(/\.$/, '')
}
