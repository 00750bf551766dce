import { ARMS } from '../record.js'
import { type Comparison, differenceText, pText } from './comparison.js'
import { type Measure, TITLES } from './measures.js'
import type { Rate } from './rate.js'
import { BASELINES, type Line, type Summary, titleOf } from './summary.js'

const SECONDARY = (Object.keys(TITLES) as Measure[]).filter((measure) => measure !== 'success')

/** The report as Markdown, aligned so that it also reads in a terminal. */
export function tablesOf(summary: Summary): string {
  const { groups, scenarios } = summary
  const findings = groups.map(({ name, prediction, finding }) => [name, prediction, finding])
  return [
    titleOf(summary),
    'Brackets hold 95% Wilson intervals. A comparison gives the pairs that `on` alone won and lost, and an exact McNemar test.',
    successes(groups),
    table(['case', 'prediction', 'finding'], findings),
    successes(scenarios),
    secondaryRates('case', groups),
    secondaryRates('scenario', scenarios),
  ].join('\n\n')
}

function successes(lines: Line[]): string {
  const rows = lines.map(({ name, arms, against }) => [
    name,
    ...ARMS.map((arm) => rateText(arms[arm].success)),
    ...BASELINES.map((arm) => comparisonText(against[arm])),
  ])
  return table([TITLES.success, ...ARMS, ...BASELINES.map((arm) => `on against ${arm}`)], rows)
}

function secondaryRates(title: string, lines: Line[]): string {
  const rows = lines.flatMap(({ name, arms }) =>
    ARMS.map((arm, at) => [at === 0 ? name : '', arm, ...SECONDARY.map((measure) => rateText(arms[arm][measure]))]),
  )
  return table([title, 'arm', ...SECONDARY.map((measure) => TITLES[measure])], rows)
}

function comparisonText(comparison: Comparison): string {
  return `${differenceText(comparison)}, won ${comparison.gained}, lost ${comparison.lost}, ${pText(comparison)}`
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
