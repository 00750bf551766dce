import { ARMS, type Arm } from '../record.js'
import { differenceText, pText } from './comparison.js'
import { type Measure, TITLES } from './measures.js'
import type { Rate } from './rate.js'
import { BASELINES, type Line, type Summary, titleOf } from './summary.js'

/** They stay apart for colour-blind readers, and the arms always come in this order. */
const COLOURS: Record<Arm, string> = { off: '#767676', on: '#0072b2', control: '#d98c00' }
const LEGEND: Record<Arm, string> = { off: 'memory off', on: 'memory on', control: 'control' }
const MEASURES = Object.keys(TITLES) as Measure[]
const MARGIN = 16
const LEFT = 180
const TOP = 100
const AXIS = 130
const PANEL = 200
const ARM_HEIGHT = 13
const LINE_HEIGHT = 54
/** The comparisons take the second panel, beside task success. */
const COMPARISONS_LEFT = LEFT + PANEL
const WIDTH = LEFT + PANEL * (MEASURES.length + 1)

/** One panel a measure, with a dot for each rate and a bar for its interval. */
export function chartOf(summary: Summary): string {
  const { groups, scenarios } = summary
  const lines = [...groups, ...scenarios]
  const bottom = TOP + lines.length * LINE_HEIGHT
  const height = bottom + 2 * MARGIN
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="#222">`,
    '<title>Task success, repeats, silent incompleteness and over-steering in each arm</title>',
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<rect y="${TOP}" width="${WIDTH}" height="${groups.length * LINE_HEIGHT}" fill="#f1f4f7"/>`,
    text(MARGIN, 26, titleOf(summary), 'font-size="15" font-weight="bold"'),
    ...ARMS.map(legend),
    text(MARGIN + 120 * ARMS.length, 52, 'Bars are 95% Wilson intervals. The shaded rows pool the scenarios below.'),
    ...MEASURES.flatMap((measure, at) => axis(TITLES[measure], panelLeft(at), bottom)),
    text(COMPARISONS_LEFT, TOP - 12, 'success in on, against', 'font-weight="bold"'),
    ...lines.flatMap((line, at) => row(line, TOP + at * LINE_HEIGHT)),
    '</svg>\n',
  ].join('\n')
}

function panelLeft(measure: number): number {
  return LEFT + PANEL * (measure === 0 ? 0 : measure + 1)
}

function legend(arm: Arm, at: number): string {
  const x = MARGIN + 120 * at
  return `<circle cx="${x + 4}" cy="48" r="4" fill="${COLOURS[arm]}"/>${text(x + 14, 52, LEGEND[arm])}`
}

function axis(title: string, left: number, bottom: number): string[] {
  const ticks = [0, 50, 100].map((percent) => {
    const x = left + (AXIS * percent) / 100
    return (
      segment(x, TOP, x, bottom, '#ddd') + text(x, bottom + 16, `${percent}%`, 'font-size="10" text-anchor="middle"')
    )
  })
  return [text(left, TOP - 12, title, 'font-weight="bold"'), ...ticks]
}

function row({ name, arms, against }: Line, top: number): string[] {
  const middle = top + LINE_HEIGHT / 2
  const marks = MEASURES.flatMap((measure, panel) =>
    ARMS.map((arm, at) => mark(arms[arm][measure], panelLeft(panel), middle + (at - 1) * ARM_HEIGHT, COLOURS[arm])),
  )
  const comparisons = BASELINES.map((arm, at) => {
    const words = `${arm}: ${differenceText(against[arm])}, ${pText(against[arm])}`
    return text(COMPARISONS_LEFT, middle - 3 + at * ARM_HEIGHT, words, 'font-size="10"')
  })
  return [segment(0, top, WIDTH, top, '#ddd'), text(MARGIN, middle + 4, name), ...marks, ...comparisons]
}

function mark({ count, of, estimate }: Rate, left: number, y: number, colour: string): string {
  const small = `font-size="10" fill="${colour}"`
  const counts = text(left + AXIS + 10, y + 3, `${count}/${of}`, small)
  if (!estimate) return text(left + 4, y + 3, 'not established', small) + counts
  const x = (share: number): number => Math.round(left + AXIS * share)
  const dot = `<circle cx="${x(estimate.share)}" cy="${y}" r="4" fill="${colour}"/>`
  return segment(x(estimate.low), y, x(estimate.high), y, colour, 2) + dot + counts
}

function segment(x1: number, y1: number, x2: number, y2: number, colour: string, width = 1): string {
  return `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke="${colour}" stroke-width="${width}"/>`
}

function text(x: number, y: number, content: string, attributes = ''): string {
  const inert = content.replace(/\p{Cc}/gu, ' ').replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`)
  return `<text x="${x}" y="${y}"${attributes && ` ${attributes}`}>${inert}</text>`
}
