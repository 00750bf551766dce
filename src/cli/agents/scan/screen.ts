// The screen on which `scan` and `init` end: what a history shows, and what to do about it.

import type { Scan, ScanExtent } from '../../../evaluation/scan/scan.js'
import type { KnownItem } from '../../../learners/knowledge/items.js'
import { joinLines, sections, terminalWidth, wrap } from '../../output/layout.js'
import { bold, count, dim, green, plain, size } from '../../output/style.js'
import { type Row, type Section, sectionsOf } from './rows.js'

export interface Screen {
  text: string
  /** The candidates that are marked, for acceptance in one step. */
  offered: KnownItem[]
}

/** The last lines of a screen, given what it offers. */
export type Ending = (offered: readonly KnownItem[]) => string

/** A section with the rows that there is room for. */
type ShownSection = Section & { total: number }

export const MARK = '+'
const MAX_LINES = 35
const MAX_WIDTH = 100
const MAX_ROWS = 5
/** So many ids fit in a command on one line. */
const MAX_OFFERED = 4
/** The mark and the count. */
const MARGIN = 8

/** Leaves out the last rows of the longest sections until it fits, with `spareLines` left for a prompt. */
export function layOutScreen(scan: Scan, ending: Ending, spareLines = 0): Screen {
  const all = sectionsOf(scan, screenWidth() - MARGIN).filter(({ rows }) => rows.length > 0)
  const shown = all.map(({ title, rows }) => ({ title, rows: rows.slice(0, MAX_ROWS), total: rows.length }))
  // Later sections matter less, so their length counts for more.
  const weight = (section: ShownSection): number => section.rows.length + 0.6 * shown.indexOf(section)
  for (;;) {
    const offered = shown.flatMap(({ rows }) => rows.flatMap((row) => row.acceptable ?? [])).slice(0, MAX_OFFERED)
    const body = shown.map((section) => renderSection(section, offered))
    const text = sections(renderHead(scan), ...(body.length > 0 ? body : [renderNothing(scan)]), ending(offered))
    const [longest] = shown.filter(({ rows }) => rows.length > 1).sort((a, b) => weight(b) - weight(a))
    if (!longest || text.split('\n').length + spareLines <= MAX_LINES) return { text, offered }
    longest.rows.pop()
  }
}

/** Prose, in lines that fit the screen. */
export function paragraph(text: string): string {
  return wrap(plain(text), screenWidth()).join('\n')
}

export function isPartial({ bytes, read, unopened }: ScanExtent): boolean {
  return unopened > 0 || Object.values(read).some((done) => done < bytes)
}

function screenWidth(): number {
  return Math.max(2 * MARGIN, Math.min(MAX_WIDTH, terminalWidth()))
}

function renderHead({ project, extent, learned }: Scan): string {
  const { logs, bytes, period } = extent
  if (!period) return ''
  const subject = project ?? count(learned.scopes.length, 'project')
  const dates = [...new Set([period.from, period.to].map((at) => at.slice(0, 10)))].join(' to ')
  return joinLines(
    bold(paragraph(`${subject}: ${count(logs, 'log')}, ${size(bytes)}, ${dates}`)),
    isPartial(extent) && dim(paragraph(renderRead(extent))),
    project === undefined &&
      dim(paragraph("These are not this folder's logs. Run in a project, it tries that project's rules too.")),
  )
}

function renderRead({ bytes, read, unopened }: ScanExtent): string {
  const amount = (done: number): string => (done < bytes ? size(done) : 'all')
  const lists = `${amount(read.broken)} for rules, ${amount(read.repeated)} for requests, ${amount(read.failures)} for failures`
  return `Read, newest first: ${lists}.${unopened > 0 ? ` Not opened: ${count(unopened, 'older log')}.` : ''}`
}

function renderNothing({ unbroken, extent }: Scan): string {
  const rules = count(unbroken, 'written rule')
  if (!extent.period) {
    const checkable = unbroken > 0 ? ` Your instruction files have ${rules} that Hardwon can check.` : ''
    return paragraph(`No agent logs were found in the usual places.${checkable}`)
  }
  const kept = unbroken > 0 ? `Hardwon can check ${rules}, and found no breach. ` : ''
  return paragraph(`${kept}No request, and no failure that can be mended, keeps coming back.`)
}

function renderSection({ title, rows, total }: ShownSection, offered: readonly KnownItem[]): string {
  const more = total > rows.length ? ` (${rows.length} of ${total})` : ''
  const mostFirst = rows.toSorted((a, b) => b.times - a.times)
  return [bold(paragraph(title + more)), ...mostFirst.map((row) => renderRow(row, offered))].join('\n')
}

function renderRow({ times, lines, acceptable }: Row, offered: readonly KnownItem[]): string {
  const mark = acceptable && offered.includes(acceptable) ? green(MARK) : ' '
  return `${mark}${bold(`${times}×`.padStart(MARGIN - 3))}  ${lines.join(`\n${' '.repeat(MARGIN)}`)}`
}
