import type { Shelf } from '../store/documents.js'
import type { VerdictClass } from './causes.js'

/** A scope's counts. */
export interface Tally {
  sessions: number
  verdicts: Partial<Record<VerdictClass, number>>
  /** Failures of a part that had failed before. */
  repeats: number
  holds: number
  /** Held calls that the agent ran anyway, by how they ended. */
  overridden: { failed: number; worked: number }
  /** The time of the latest call. */
  latestAt: string
}

export const TALLY: Shelf<Tally> = {
  name: 'tally',
  empty: () => ({
    sessions: 0,
    verdicts: {},
    repeats: 0,
    holds: 0,
    overridden: { failed: 0, worked: 0 },
    latestAt: '',
  }),
}

export function countVerdict(tally: Tally, verdict: VerdictClass, by: number): void {
  tally.verdicts[verdict] = (tally.verdicts[verdict] ?? 0) + by
}
