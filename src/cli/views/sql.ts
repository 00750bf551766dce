import type { Json, QueryAnswer, Row } from '../../sql/index.js'
import { type Column, sections, table } from '../output/layout.js'
import { count, dim, plain, plainLines, red, yellow } from '../output/style.js'

/** The rows or the error, then whatever the memory has to say. */
export function renderAnswer(answer: QueryAnswer): string {
  const { rows, columns = [], rowCount = 0, notice, error, verdict, advice, durationMs } = answer
  const tally = columns.length > 0 ? count(rowCount, 'row') : `Done: ${count(rowCount, 'row')}`
  return sections(
    rows && columns.length > 0 && table(rows, columns.map(columnOf)),
    rows && (notice ? yellow(notice) : dim(`${tally} in ${durationMs} ms`)),
    error &&
      [red([...new Set([verdict?.class, plain(error.code)])].join(': ')), ...plainLines(error.message)].join('\n'),
    advice.action !== 'pass' && yellow(plain(advice.message)),
  )
}

/** No cell is shortened, and no number is given separators: the values may be copied into the next query. */
function columnOf(name: string): Column<Row> {
  return { title: plain(name), cell: (row) => textOf(row[name] ?? null) }
}

function textOf(value: Json): string {
  if (value === null) return 'NULL'
  return typeof value === 'string' && value === plain(value) ? value : JSON.stringify(value)
}
