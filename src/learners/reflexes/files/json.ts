import { InputError } from '../../../events/errors.js'
import { excessOf } from '../../../events/text/json-limits.js'
import { type Columns, locateFields, NAME_THEM, pick, type Row, withinLimit } from './columns.js'

const OPENING_LINES = 30
/** A line between records that is empty or a comment. */
const REMARK = /^(?:$|#|\/\/)/
/** No JSON string spans lines, so this cannot be part of one. */
const COMMENT_LINE = /(?<=^|\n)[ \t]*(?:#|\/\/)[^\n]*/g
const OPENS_LIST = /^\s*\[\s*[[{]/

/** How a JSON file of examples opens, and a table does not. */
export function looksLikeJson(text: string): boolean {
  const opening = text.split('\n', OPENING_LINES).filter((line) => !REMARK.test(line.trim()))
  return /^(?:\{\s*["}]|\[\s*[[{"\]])/.test(opening.join('').trimStart())
}

/** The records of JSON Lines, of one array, or of the one array in an object. */
export function jsonRows(text: string, file: string, columns: Columns): Row[] {
  const excess = excessOf(text)
  if (excess && OPENS_LIST.test(text)) throw new InputError(`${file} is ${excess}.`)
  const whole = excess ? undefined : parsed(text.replace(COMMENT_LINE, ''))
  const list = listIn(whole, columns)
  if (list) return withinLimit(list, file).map((record, at) => rowOf(record, `record ${at + 1}`, columns))
  if (whole !== undefined) return [rowOf(whole, 'record 1', columns)]
  const lines = text.split('\n').flatMap((padded, at) => {
    const line = padded.trim().replace(/,$/, '')
    return REMARK.test(line) ? [] : [{ line, place: `line ${at + 1}` }]
  })
  return withinLimit(lines, file).map(({ line, place }) => rowOnLine(line, place, columns))
}

function rowOnLine(line: string, place: string, columns: Columns): Row {
  const excess = excessOf(line)
  return excess ? { place, problem: `It is ${excess}.` } : rowOf(parsed(line), place, columns)
}

function listIn(value: unknown, columns: Columns): unknown[] | undefined {
  if (Array.isArray(value)) return typeof value[0] === 'string' ? undefined : value
  if (!isObject(value) || locateFields(Object.keys(value), columns)) return undefined
  const lists = Object.values(value).filter(Array.isArray)
  return lists.length === 1 ? lists[0] : undefined
}

function rowOf(record: unknown, place: string, columns: Columns): Row {
  if (record === undefined) return { place, problem: 'It is not valid JSON. Look for a stray comma or quote.' }
  if (!isObject(record)) return { place, problem: 'It is not an object with text and intent.' }
  const names = Array.isArray(record) ? ['text', 'intent', 'response'] : Object.keys(record)
  const places = locateFields(names, columns)
  if (!places) return { place, problem: `It lacks the field text or intent. ${NAME_THEM}` }
  // Data sets number their labels.
  const cells = Object.values(record).map((value) => (typeof value === 'number' ? String(value) : value))
  return { place, values: pick(cells, places) }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null
}
