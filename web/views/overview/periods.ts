type Unit = 'day' | 'week' | 'month' | 'year'

/** The counts of one bar. `start` is in UTC, as the server's days are. */
export type Period<Count extends string = never> = Record<Count, number> & { start: Date }
export type Day<Count extends string> = Record<Count, number> & { day: string }

export interface Series<Count extends string> {
  unit: Unit
  periods: Period<Count>[]
}

const DAY_MS = 86_400_000
/** The longest span for each unit, in days. Bars must fit a phone, and the axis gives a day no year. */
const LONGEST: [Unit, number][] = [
  ['day', 92],
  ['week', 365],
  ['month', 106 * 30],
]
/** One day alone would be a single slab. */
const MIN_DAYS = 14

/** Days as periods with no gaps. They end on the last day that had anything, however long ago that was. */
export function seriesOf<Count extends string>(
  days: Day<Count>[],
  counts: readonly Count[],
  lastDays = Infinity,
): Series<Count> {
  const times = days.map(({ day }) => Date.parse(day))
  const end = times.at(-1)
  if (end === undefined) return { unit: 'day', periods: [] }
  const span = Math.min(lastDays, Math.max(MIN_DAYS, (end - (times[0] ?? end)) / DAY_MS + 1))
  const begin = end - (span - 1) * DAY_MS
  const unit = LONGEST.find(([, longest]) => span <= longest)?.[0] ?? 'year'
  const periods = new Map<number, Period<Count>>()
  const zeros = Object.fromEntries(counts.map((name) => [name, 0])) as Record<Count, number>
  for (let start = startOf(begin, unit); start.getTime() <= end; start = following(start, unit))
    periods.set(start.getTime(), { ...zeros, start })
  for (const day of days) {
    const time = Date.parse(day.day)
    const period: Record<Count, number> | undefined =
      time < begin ? undefined : periods.get(startOf(time, unit).getTime())
    if (period) for (const name of counts) period[name] += day[name]
  }
  return { unit, periods: [...periods.values()] }
}

export function nameOf({ start }: Period, unit: Unit, { isShort = false } = {}): string {
  const hasDay = unit === 'day' || unit === 'week'
  const name = start.toLocaleDateString('en-GB', {
    timeZone: 'UTC',
    day: hasDay ? 'numeric' : undefined,
    month: unit === 'year' ? undefined : 'short',
    year: isShort && hasDay ? undefined : 'numeric',
  })
  return unit === 'week' && !isShort ? `Week of ${name}` : name
}

/** Round whole numbers from 0 to at least `highest`, in at most four steps. */
export function ticksTo(highest: number): number[] {
  const least = Math.max(1, highest / 4)
  const magnitude = 10 ** Math.floor(Math.log10(least))
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= least) ?? 10)
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, at) => at * step)
}

function startOf(time: number, unit: Unit): Date {
  const start = new Date(time)
  if (unit === 'week') start.setUTCDate(start.getUTCDate() - ((start.getUTCDay() + 6) % 7))
  if (unit === 'month') start.setUTCDate(1)
  if (unit === 'year') start.setUTCMonth(0, 1)
  return start
}

function following(start: Date, unit: Unit): Date {
  const next = new Date(start)
  if (unit === 'day' || unit === 'week') next.setUTCDate(next.getUTCDate() + (unit === 'day' ? 1 : 7))
  else next.setUTCMonth(next.getUTCMonth() + (unit === 'month' ? 1 : 12))
  return next
}
