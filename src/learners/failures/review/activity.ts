import type { ScopeStore } from '../../../store/scope-store.js'
import { DAYS, type DayCounts, TALLY } from '../state/tally.js'

/** One day's counts. */
export interface Day extends DayCounts {
  /** In UTC, as `2026-01-31`. */
  day: string
}

/** Every day on which something happened, oldest first. */
export async function activityOf(scopes: ScopeStore[]): Promise<Day[]> {
  const days = new Map<string, Day>()
  for (const { documents } of scopes) {
    const counted = await documents.all(DAYS)
    const { current } = await documents.get(TALLY)
    if (current) counted.set(current.day, current.counts)
    for (const [day, counts] of counted) {
      const sum = days.get(day) ?? { day, ...DAYS.empty() }
      for (const name of ['calls', 'failures', 'repeats', 'holds'] as const) sum[name] += counts[name]
      days.set(day, sum)
    }
  }
  return [...days.values()].sort((a, b) => a.day.localeCompare(b.day))
}
