import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { number } from '../../ui/format.js'
import { nameOf, type Period, type Series, ticksTo } from './periods.js'

const HEIGHT = 190
const MARGIN = { top: 8, bottom: 24, left: 44 }
const FLOOR = HEIGHT - MARGIN.bottom
const LABEL_WIDTH = 76
const MAX_BAR_WIDTH = 26
/** One failure among thousands must still show. */
const MIN_BAR_HEIGHT = 1.5

interface ChartProps extends Series {
  summary: string
  onPoint(period: Period | undefined): void
}

/** Failures as bars, with the repeats among them. It is drawn at its real width, so that its type is never scaled. */
export function Chart({ unit, periods, summary, onPoint }: ChartProps): VNode {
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
