import stringWidth from 'string-width'
import { dim, plain } from './style.js'

export interface TableColumn<Row> {
  title: string
  /** Any stored text is fine: it is made plain here. */
  cell(row: Row): string | number | undefined
  paint?(text: string, row: Row): string
  /** It gives up width when the table is wider than the terminal. */
  shrinks?: boolean
}

export type Field = [label: string, value: string | undefined | false]

const GAP = '  '
/** For output that goes to a file or a pipe. */
const DEFAULT_WIDTH = 120
const MIN_COLUMN = 16

export function terminalWidth(): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || DEFAULT_WIDTH
}

/** Aligned columns. Numbers go to the right, and wide characters count double. A column that is `false` is left out. */
export function table<Row>(rows: readonly Row[], wanted: (TableColumn<NoInfer<Row>> | false)[]): string {
  const columns = wanted.filter((column) => column !== false)
  const cells = rows.map((row) => columns.map(({ cell }) => cell(row) ?? ''))
  const texts = cells.map((row) =>
    row.map((cell) => (typeof cell === 'number' ? cell.toLocaleString('en') : plain(cell))),
  )
  const widths = columns.map(({ title }, at) =>
    texts.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? '')), title.length),
  )
  shrink(widths, columns)
  const pad = (text: string, at: number): string => {
    const shown = truncate(text, widths[at] ?? 0)
    const padding = ' '.repeat(Math.max(0, (widths[at] ?? 0) - stringWidth(shown)))
    if (typeof cells[0]?.[at] === 'number') return padding + shown
    return at === columns.length - 1 ? shown : shown + padding
  }
  const body = rows.map((row, line) =>
    columns
      .map(({ paint = (text) => text }, at) => paint(pad(texts[line]?.[at] ?? '', at), row))
      .join(GAP)
      .trimEnd(),
  )
  return [dim(columns.map(({ title }, at) => pad(title, at)).join(GAP)), ...body].join('\n')
}

/** Labelled lines. One without a value is left out. */
export function fields(entries: Field[]): string {
  const shown = entries.filter(([, value]) => value)
  const width = Math.max(...shown.map(([label]) => label.length))
  return shown.map(([label, value]) => `${dim(label.padEnd(width))}${GAP}${value}`).join('\n')
}

/** Blocks with an empty line between them. Empty ones are left out. */
export function sections(...blocks: (string | undefined | false)[]): string {
  return blocks.filter(Boolean).join('\n\n')
}

/** Lines, of which empty ones are left out. */
export function joinLines(...lines: (string | undefined | false)[]): string {
  return lines.filter(Boolean).join('\n')
}

/** Plain text cut to a width in columns. */
export function truncate(text: string, width: number): string {
  if (stringWidth(text) <= width) return text
  let [shown, used] = ['', 1]
  for (const character of text) {
    used += stringWidth(character)
    if (used > width) break
    shown += character
  }
  return `${shown}…`
}

/** Plain text in lines of a width, broken at spaces. If it needs more than `most` lines, the last is cut. */
export function wrap(text: string, width: number, most = Number.POSITIVE_INFINITY): string[] {
  const lines: string[] = []
  for (const word of text.split(' ').filter(Boolean)) {
    const joined = `${lines.at(-1)} ${word}`
    if (lines.length > 0 && (lines.length === most || stringWidth(joined) <= width)) lines.splice(-1, 1, joined)
    else lines.push(word)
  }
  return lines.map((line) => truncate(line, width))
}

function shrink(widths: number[], columns: { shrinks?: boolean }[]): void {
  const total = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length)
  for (let excess = total - terminalWidth(); excess > 0; excess--) {
    const flexible = widths.map((width, at) => (columns[at]?.shrinks ? width : 0))
    const widest = Math.max(...flexible)
    if (widest <= MIN_COLUMN) return
    widths[flexible.indexOf(widest)] = widest - 1
  }
}
