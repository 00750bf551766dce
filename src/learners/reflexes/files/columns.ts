import { InputError } from '../../../events/errors.js'

export type Field = 'text' | 'intent' | 'response' | 'procedure'

/** For fields whose column has an unusual name, or none: its name, or its number from 1. */
export type Columns = Partial<Record<Field, string>>

/** One example of a file, as yet unchecked, or why it could not be read. */
export type Row = { place: string } & ({ values: Partial<Record<Field, unknown>> } | { problem: string })

/** The names that exports and data sets use, the likeliest first. */
const NAMES: Record<Field, string[]> = {
  text: ['text', 'utterance', 'request', 'phrase', 'query', 'question', 'message', 'sentence', 'example', 'input'],
  intent: ['intent', 'intentname', 'labeltext', 'label', 'category', 'class'],
  response: ['response', 'reply', 'answer'],
  procedure: ['procedure', 'procedureid'],
}

const FIELDS = Object.keys(NAMES) as Field[]
export const NAME_THEM = 'Name them with --text-column and --intent-column, by header or by number.'

/** A file is held in memory whole. CLINC150 has about a tenth as many. */
export const MAX_ROWS = 200_000

/** The rows as they are, unless there are too many. */
export function withinLimit<Item>(rows: Item[], file: string): Item[] {
  if (rows.length > MAX_ROWS) throw new InputError(`${file} has more than the limit of ${MAX_ROWS} rows. Split it.`)
  return rows
}

/** Where each field stands, if the text and the intent are there, and every column that was asked for. */
export function locateFields(header: string[], columns: Columns): Map<Field, number> | undefined {
  const names = header.map(simplified)
  const places = new Map<Field, number>()
  for (const field of FIELDS) {
    const asked = columns[field]
    const wanted = asked === undefined ? NAMES[field].flatMap((name) => [name, `${name}s`]) : [simplified(asked)]
    const found = isNumber(asked) ? [Number(asked) - 1] : wanted.map((name) => names.indexOf(name))
    const place = found.find((at) => at >= 0 && at < header.length)
    if (place !== undefined) places.set(field, place)
    else if (asked !== undefined || field === 'text' || field === 'intent') return undefined
  }
  return places
}

export function pick(cells: unknown[], places: Map<Field, number>): Partial<Record<Field, unknown>> {
  return Object.fromEntries(Array.from(places, ([field, at]) => [field, cells[at]]))
}

export function isNumber(column: string | undefined): boolean {
  return /^\d+$/.test(column ?? '')
}

export function simplified(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
}
