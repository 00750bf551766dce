import { ARMS } from '../record.js'
import { type Measure, TITLES } from './measures.js'
import type { Rate } from './rate.js'
import type { Line, Summary } from './summary.js'

/** The report as Markdown, aligned so that it also reads in a terminal. */
export function tablesOf({ agent, runs, groups, scenarios }: Summary): string {
  const findings = [...groups, ...scenarios].map(({ name, prediction, finding }) => [name, prediction, finding])
  return [
    `${runs} runs by ${agent}. Brackets hold 95% Wilson intervals.`,
    rates('way round', groups),
    rates('scenario', scenarios),
    table(['where', 'prediction', 'finding'], findings),
  ].join('\n\n')
}

function rates(title: string, lines: Line[]): string {
  const measures = Object.keys(TITLES) as Measure[]
  const rows = lines.flatMap(({ name, arms }) =>
    ARMS.map((arm, at) => [
      at === 0 ? name : '',
      arm,
      ...measures.map((measure) => rateText(arms[arm][measure])),
      String(arms[arm].apart),
    ]),
  )
  return table([title, 'arm', ...Object.values(TITLES), 'nothing runnable'], rows)
}

function rateText({ count, of, estimate }: Rate): string {
  if (!estimate) return `${count}/${of} not established`
  const [share, low, high] = [estimate.share, estimate.low, estimate.high].map((value) => Math.round(100 * value))
  return `${count}/${of} ${share}% [${low}–${high}]`
}

function table(head: string[], rows: string[][]): string {
  const widths = head.map((title, at) => Math.max(title.length, ...rows.map((row) => row[at]?.length ?? 0)))
  const line = (cells: string[]): string => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')
}
