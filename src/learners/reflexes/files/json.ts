import { InputError } from '../../../events/errors.js'
import { parseJsonc } from '../../../events/text/json.js'
import { type Columns, locateFields, NAME_THEM, pick, type Row, withinLimit } from './columns.js'

const OPENING_LINES = 30
/** A line between records that is empty or a comment. */
const REMARK = /^(?:$|#|\/\/)/
/** No JSON string spans lines, so this cannot be part of one. */
const HASH_COMMENT = /(?<=^|\n)[ \t]*#[^\n]*/g
const NOT_JSON = 'not valid JSON. Look for a stray comma or quote'
const OPENS_LIST = /^\s*\[\s*[[{]/

/** How a JSON file of examples opens, and a table does not. */
export function looksLikeJson(text: string): boolean {
  const opening = text.split('\n', OPENING_LINES).filter((line) => !REMARK.test(line.trim()))
  return /^(?:\{\s*["}]|\[\s*[[{"\]])/.test(opening.join('').trimStart())
}

/** The records of JSON Lines, of one array, or of the one array in an object. */
export function jsonRows(text: string, file: string, columns: Columns): Row[] {
  const whole = parseJsonc(text.replace(HASH_COMMENT, ''))
  if ('limit' in whole && OPENS_LIST.test(text)) throw new InputError(`${file} is ${whole.limit}.`)
  if ('value' in whole) {
    const records = withinLimit(listIn(whole.value, columns) ?? [whole.value], file)
    return records.map((record, at) => rowOf(record, `record ${at + 1}`, columns))
  }
  const lines = text.split('\n').flatMap((padded, at) => {
    const line = padded.trim().replace(/,$/, '')
    return REMARK.test(line) ? [] : [{ line, place: `line ${at + 1}` }]
  })
  return withinLimit(lines, file).map(({ line, place }) => rowOnLine(line, place, columns))
}

function rowOnLine(line: string, place: string, columns: Columns): Row {
  const parsed = parseJsonc(line)
  if ('value' in parsed) return rowOf(parsed.value, place, columns)
  return { place, problem: `It is ${'limit' in parsed ? parsed.limit : NOT_JSON}.` }
}

function listIn(value: unknown, columns: Columns): unknown[] | undefined {
  if (Array.isArray(value)) return typeof value[0] === 'string' ? undefined : value
  if (!isObject(value) || locateFields(Object.keys(value), columns)) return undefined
  const lists = Object.values(value).filter(Array.isArray)
  return lists.length === 1 ? lists[0] : undefined
}

function rowOf(record: unknown, place: string, columns: Columns): Row {
  if (!isObject(record)) return { place, problem: 'It is not an object with text and intent.' }
  const names = Array.isArray(record) ? ['text', 'intent', 'response'] : Object.keys(record)
  const places = locateFields(names, columns)
  if (!places) return { place, problem: `It lacks the field text or intent. ${NAME_THEM}` }
  // Data sets number their labels.
  const cells = Object.values(record).map((value) => (typeof value === 'number' ? String(value) : value))
  return { place, values: pick(cells, places) }
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null
}
