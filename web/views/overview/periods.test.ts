import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { nameOf, seriesOf as seriesOfCounts, ticksTo } from './periods.js'

const day = (day: string, failures = 1) => ({ day, failures })
const seriesOf = (days, lastDays?: number) => seriesOfCounts(days, ['failures'], lastDays)
const named = ({ unit, periods }: ReturnType<typeof seriesOf>) => periods.map((period) => nameOf(period, unit))

describe("the chart's periods", () => {
  it('give a single day some empty ones before it', () => {
    const names = named(seriesOf([day('2024-03-01')]))
    expect([names.length, names.at(-2), names.at(-1)]).toEqual([14, '29 Feb 2024', '1 Mar 2024'])
  })

  it('end on the last day of an old log, and not today', () => {
    const series = seriesOf([day('2020-01-01', 9), day('2020-05-02'), day('2020-05-31')], 30)
    expect(named(series).at(-1)).toBe('31 May 2020')
    expect(series.periods.map(({ failures }) => failures).join('')).toBe(`1${'0'.repeat(28)}1`)
  })

  it.each([
    ['2026-01-01', 'week', 'Week of 29 Dec 2025'],
    ['2025-06-01', 'month', 'Jun 2025'],
    ['2022-01-31', 'month', 'Jan 2022'],
    ['1970-01-01', 'year', '1970'],
  ])('from %s on are by %s', (first, unit, name) => {
    const series = seriesOf([day(first), day('2026-06-30')])
    expect([series.unit, named(series)[0]]).toEqual([unit, name])
  })

  it('lose no failure and stay few, whatever the gaps', () => {
    const offsets = fc.nat(14).chain((scale) => fc.uniqueArray(fc.nat(2 ** scale), { minLength: 1 }))
    const property = fc.property(offsets, (each) => {
      const days = each.sort((a, b) => a - b).map((at) => day(new Date(at * 86_400_000).toISOString().slice(0, 10)))
      const { periods } = seriesOf(days)
      expect(periods.reduce((sum, { failures }) => sum + failures, 0)).toBe(days.length)
      expect(periods.length).toBeLessThan(110)
    })
    fc.assert(property, { seed: 8 })
  })
})

it("the chart's axis has round whole numbers that reach the highest bar", () => {
  expect([0, 1, 7, 690].map(ticksTo)).toEqual([
    [0, 1],
    [0, 1],
    [0, 2, 4, 6, 8],
    [0, 200, 400, 600, 800],
  ])
})
