import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Day } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { route, wholeNumber } from '../../state/route.js'
import { Choices } from '../../ui/filters.js'
import { capital, count, number } from '../../ui/format.js'
import { Card } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { nameOf, type Period, type Series, seriesOf, ticksTo } from './periods.js'

const SPANS = [{ name: '30 days', value: '30' }, { name: '90 days', value: '90' }, { name: 'All' }]
const COLUMNS = ['calls', 'failures', 'repeats', 'holds'] as const
const HEIGHT = 190
const MARGIN = { top: 8, bottom: 24, left: 44 }
const FLOOR = HEIGHT - MARGIN.bottom
const LABEL_WIDTH = 76
const MAX_BAR_WIDTH = 26
/** One failure among thousands must still show. */
const MIN_BAR_HEIGHT = 1.5

export function Activity({ query }: { query: Query<Day[]> }): VNode {
  const lastDays = wholeNumber(route.value.params.days) || Infinity
  return (
    <Card title="Failures and repeats" aside={<Choices label="Time span" param="days" choices={SPANS} />}>
      <Loaded query={query}>{(days) => <Plot {...seriesOf(days, lastDays)} />}</Loaded>
    </Card>
  )
}

function Plot({ unit, periods }: Series): VNode {
  const [pointed, setPointed] = useState<Period>()
  const [first, last] = [periods[0], periods.at(-1)]
  if (!first || !last) return <p class="quiet">No call has been recorded.</p>
  const sum = (name: 'failures' | 'repeats', among: Period[]): number =>
    among.reduce((total, period) => total + period[name], 0)
  const span = `${nameOf(first, unit)} to ${nameOf(last, unit).replace('Week of ', '')}`.replace('Week', 'Weeks')
  const summary = `${span}: ${count(sum('failures', periods), 'failure')}, with ${count(sum('repeats', periods), 'repeat')} among them.`
  const read = pointed ? [pointed] : periods
  return (
    <>
      <p class="legend">
        <span class="swatch failures">{count(sum('failures', read), 'failure')}</span>
        <span class="swatch repeats">{count(sum('repeats', read), 'repeat')}</span>
        <span class="span">{pointed ? nameOf(pointed, unit) : span}</span>
      </p>
      <Chart unit={unit} periods={periods} summary={summary} onPoint={setPointed} />
      <details>
        <summary>The same, as a table</summary>
        <Table unit={unit} periods={periods.filter(({ calls, holds }) => calls + holds > 0)} />
      </details>
    </>
  )
}

function Table({ unit, periods }: Series): VNode {
  return (
    <table class="numbers">
      <thead>
        <tr>
          <th scope="col">{capital(unit)}, in UTC</th>
          {COLUMNS.map((name) => (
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
            {COLUMNS.map((name) => (
              <td key={name}>{number(period[name])}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

interface ChartProps extends Series {
  summary: string
  onPoint(period: Period | undefined): void
}

/** Failures as bars, with the repeats among them. It is drawn at its real width, so that its type is never scaled. */
function Chart({ unit, periods, summary, onPoint }: ChartProps): VNode {
  const [frame, width] = useWidth()
  const ticks = ticksTo(Math.max(...periods.map(({ failures }) => failures)))
  const heightOf = (amount: number): number =>
    amount && Math.max(MIN_BAR_HEIGHT, ((FLOOR - MARGIN.top) * amount) / (ticks.at(-1) ?? 1))
  const slot = Math.max(0, width - MARGIN.left) / periods.length
  const barWidth = Math.min(MAX_BAR_WIDTH, slot * 0.72)
  const labelEvery = Math.ceil(LABEL_WIDTH / slot)
  const bar = (look: string, amount: number): VNode => (
    <rect class={look} x={-barWidth / 2} width={barWidth} y={FLOOR - heightOf(amount)} height={heightOf(amount)} />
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
            {bar('failures', period.failures)}
            {bar('repeats', period.repeats)}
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
