import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { VerdictClass } from '../classify/causes.js'

/** The counts of a scope's calls. */
interface CallTally {
  sessions: number
  verdicts: Partial<Record<VerdictClass, number>>
  /** Failures of a part that had failed before. */
  repeats: number
  holds: number
  /** The time of the latest call. */
  latestAt: string
  /** The day that was counted last. It is kept here, so that a call seldom writes a second document. */
  current?: { day: string; counts: DayCounts }
}

/** What happened on one day, in UTC. */
export interface DayCounts {
  calls: number
  /** Red tests included. */
  failures: number
  repeats: number
  holds: number
}

/** By day, as `2026-01-31`. The tally has newer counts for its current day. */
export const DAYS: Collection<DayCounts> = {
  name: 'day',
  empty: () => ({ calls: 0, failures: 0, repeats: 0, holds: 0 }),
}

export const TALLY: Collection<CallTally> = {
  name: 'tally',
  empty: () => ({
    sessions: 0,
    verdicts: {},
    repeats: 0,
    holds: 0,
    latestAt: '',
  }),
}

export async function countVerdict(data: ScopeStore, at: string, verdict: VerdictClass, by: number): Promise<void> {
  const { verdicts } = await data.documents.edit(TALLY)
  verdicts[verdict] = (verdicts[verdict] ?? 0) + by
  const day = await editDay(data, at)
  day.calls += by
  if (isFailure(verdict)) day.failures += by
}

export async function countOne(data: ScopeStore, at: string, what: 'repeats' | 'holds'): Promise<void> {
  for (const counts of [await data.documents.edit(TALLY), await editDay(data, at)]) counts[what]++
}

export function isFailure(verdict: VerdictClass): boolean {
  return verdict !== 'ok' && verdict !== 'declined'
}

async function editDay({ documents }: ScopeStore, at: string): Promise<DayCounts> {
  const tally = await documents.edit(TALLY)
  const day = at.slice(0, 10)
  if (tally.current?.day === day) return tally.current.counts
  if (tally.current) Object.assign(await documents.edit(DAYS, tally.current.day), tally.current.counts)
  tally.current = { day, counts: { ...(await documents.get(DAYS, day)) } }
  return tally.current.counts
}
