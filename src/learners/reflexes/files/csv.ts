import { CsvError, type Info, type Options, parse } from 'csv-parse/sync'
import { InputError } from '../../../events/errors.js'
import {
  type Columns,
  type Field,
  isNumber,
  locateFields,
  MAX_ROWS,
  NAME_THEM,
  pick,
  type Row,
  simplified,
  withinLimit,
} from './columns.js'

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

const DELIMITERS = ['\t', ';', ',', '|']
/** Room for a title and notes above the header. */
const HEADER_WITHIN_ROWS = 30
const LENIENT: Options = { relax_quotes: true, relax_column_count: true, ltrim: true, skip_empty_lines: true }

/** The rows of a table, whatever its delimiter and whatever stands above its header. */
export function csvRows(text: string, file: string, columns: Columns): Row[] {
  const layout = DELIMITERS.map((delimiter) => layoutOf(text, delimiter, columns)).find(Boolean)
  if (!layout) throw new InputError(`${file} has no header with the columns text and intent. ${NAME_THEM}`)
  const { delimiter, places, top, hasHeader } = layout
  const { lines, broken } = linesOf(text, { delimiter, to: MAX_ROWS + 1 })
  if (broken) throw new InputError(`${file} has a quote that is never closed, after line ${lines.at(-1)?.line ?? 0}.`)

  const width = hasHeader ? top.cells.length : widthOf(top.cells)
  const titles = Array.from(places.values(), (at) => ({ at, title: simplified(top.cells[at] ?? '') }))
  const isHeader = (cells: string[]): boolean =>
    hasHeader && titles.every(({ at, title }) => simplified(cells[at] ?? '') === title)
  return withinLimit(lines, file)
    .filter(({ cells, line }) => line >= top.line && !isHeader(cells) && !isRemark(cells))
    .map(({ cells, line }) => {
      const place = `line ${line}`
      if (widthOf(cells) <= width) return { place, values: pick(cells, places) }
      const problem = `It has ${widthOf(cells)} cells, not ${width}. Put quotes round text that holds ${JSON.stringify(delimiter)}.`
      return { place, problem }
    })
}

function layoutOf(text: string, delimiter: string, columns: Columns): Layout | undefined {
  for (const top of linesOf(text, { delimiter, to: HEADER_WITHIN_ROWS }).lines) {
    const places = isRemark(top.cells) ? undefined : locateFields(top.cells, columns)
    if (!places) continue
    const byNumber = isNumber(columns.text) && isNumber(columns.intent)
    return { delimiter, places, top, hasHeader: !byNumber || locateFields(top.cells, {}) !== undefined }
  }
  return undefined
}

/** The rows as far as they can be read, each with the line on which it ends. */
function linesOf(text: string, options: Options): { lines: Line[]; broken: boolean } {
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
function isRemark(cells: string[]): boolean {
  const width = widthOf(cells)
  return width === 0 || (width === 1 && /^(?:#|sep=)/.test(cells[0] ?? ''))
}

function widthOf(cells: string[]): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1
}
