// Counts by day as a bar chart, with a legend and the same numbers as a table.

import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { route, wholeNumber } from '../../state/route.js'
import { Choices } from '../../ui/filters.js'
import { capital, number } from '../../ui/format.js'
import type { Tone } from '../../ui/layout.js'
import { type Day, nameOf, type Period, type Series, seriesOf, ticksTo } from './periods.js'

interface Bar<Count> {
  name: Count
  tone: Tone
  /** An amount of it in words. */
  say(amount: number): string
}

interface PlotProps<Count extends string> {
  days: Day<Count>[]
  /** Those of the table. */
  columns: readonly Count[]
  bars: Bar<Count>[]
}

interface ChartProps<Count extends string> extends Series<Count>, Pick<PlotProps<Count>, 'bars'> {
  summary: string
  onPoint(period: Period<Count> | undefined): void
}

const SPANS = [{ name: '30 days', value: '30' }, { name: '90 days', value: '90' }, { name: 'All' }]
const HEIGHT = 190
const MARGIN = { top: 8, bottom: 24, left: 44 }
const FLOOR = HEIGHT - MARGIN.bottom
const LABEL_WIDTH = 76
const MAX_BAR_WIDTH = 26
/** One failure among thousands must still show. */
const MIN_BAR_HEIGHT = 1.5

/** Chooses the span of every plot on the page. */
export function SpanChoices({ of }: { of: string }): VNode {
  return <Choices label={`Time span of ${of}`} param="days" choices={SPANS} />
}

export function Plot<Count extends string>({ days, columns, bars }: PlotProps<Count>): VNode {
  const { unit, periods } = seriesOf(days, columns, wholeNumber(route.value.params.days) || Infinity)
  const [pointed, setPointed] = useState<Period<Count>>()
  const [first, last] = [periods[0], periods.at(-1)]
  if (!first || !last) return <p class="quiet">No call has been recorded.</p>
  const total = ({ name, say }: Bar<Count>, among: Period<Count>[]): string =>
    say(among.reduce((sum, period) => sum + period[name], 0))
  const span = `${nameOf(first, unit)} to ${nameOf(last, unit).replace('Week of ', '')}`.replace('Week', 'Weeks')
  const summary = `${span}: ${bars.map((bar) => total(bar, periods)).join(', of which ')}.`
  return (
    <>
      <p class="legend">
        {bars.map((bar) => (
          <span key={bar.name} class={`swatch ${bar.tone}`}>
            {total(bar, pointed ? [pointed] : periods)}
          </span>
        ))}
        <span class="span">{pointed ? nameOf(pointed, unit) : span}</span>
      </p>
      <Chart unit={unit} periods={periods} bars={bars} summary={summary} onPoint={setPointed} />
      <details>
        <summary>The same, as a table</summary>
        <Table
          unit={unit}
          periods={periods.filter((period) => columns.some((name) => period[name] > 0))}
          columns={columns}
        />
      </details>
    </>
  )
}

function Table<Count extends string>({
  unit,
  periods,
  columns,
}: Series<Count> & Pick<PlotProps<Count>, 'columns'>): VNode {
  return (
    <table class="numbers">
      <thead>
        <tr>
          <th scope="col">{capital(unit)}, in UTC</th>
          {columns.map((name) => (
            <th key={name} scope="col">
              {capital(name)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {periods.toReversed().map((period) => (
          <tr key={period.start.getTime()}>
            <th scope="row">{nameOf(period, unit)}</th>
            {columns.map((name) => (
              <td key={name}>{number(period[name])}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

/** A period's bars overlap, the last on top. The chart is drawn at its real width, so that its text is not scaled. */
function Chart<Count extends string>({ unit, periods, bars, summary, onPoint }: ChartProps<Count>): VNode {
  const [frame, width] = useWidth()
  const ticks = ticksTo(Math.max(...periods.flatMap((period) => bars.map(({ name }) => period[name]))))
  const heightOf = (amount: number): number =>
    amount && Math.max(MIN_BAR_HEIGHT, ((FLOOR - MARGIN.top) * amount) / (ticks.at(-1) ?? 1))
  const slot = Math.max(0, width - MARGIN.left) / periods.length
  const barWidth = Math.min(MAX_BAR_WIDTH, slot * 0.72)
  const labelEvery = Math.ceil(LABEL_WIDTH / slot)
  const bar = (look: string, amount: number): VNode => (
    <rect
      key={look}
      class={look}
      x={-barWidth / 2}
      width={barWidth}
      y={FLOOR - heightOf(amount)}
      height={heightOf(amount)}
    />
  )
  return (
    <div class="chart" ref={frame}>
      <svg role="img" aria-label={summary} width={width} height={HEIGHT} onPointerLeave={() => onPoint(undefined)}>
        {ticks.map((tick) => (
          <g key={tick} transform={`translate(0 ${FLOOR - heightOf(tick)})`}>
            <line x1={MARGIN.left} x2={width} />
            <text x={MARGIN.left - 8} dy="0.32em" text-anchor="end">
              {number(tick)}
            </text>
          </g>
        ))}
        {periods.map((period, at) => (
          <g
            key={period.start.getTime()}
            class="period"
            transform={`translate(${MARGIN.left + slot * (at + 0.5)})`}
            onPointerEnter={() => onPoint(period)}
          >
            <rect class="slot" x={-slot / 2} width={slot} y={MARGIN.top} height={FLOOR - MARGIN.top} />
            {bars.map(({ name, tone }) => bar(tone, period[name]))}
            {(periods.length - 1 - at) % labelEvery === 0 && (
              <text y={HEIGHT - 6} text-anchor="middle">
                {nameOf(period, unit, { isShort: true })}
              </text>
            )}
          </g>
        ))}
      </svg>
    </div>
  )
}

function useWidth(): [frame: { current: HTMLDivElement | null }, width: number] {
  const frame = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0))
    if (frame.current) observer.observe(frame.current)
    return () => observer.disconnect()
  }, [])
  return [frame, width]
}
