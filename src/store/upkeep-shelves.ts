import type { Shelf } from './documents.js'

// Notes about a scope's ledger that do not follow from it. No learner reads them, and a rebuild leaves them alone.

/** How often events have been erased in place, by which a slow reader can tell that it missed nothing. */
export const ERASURES: Shelf<{ count: number }> = { name: 'erasures', empty: () => ({ count: 0 }) }

/** How far tidying has got with a scope. */
export interface Tidiness {
  /** When there is next something to do. */
  dueAt: string
  /** Every event up to `seq` had arrived by `at`. Oldest first. */
  arrivals: { at: string; seq: number }[]
  /** The last event whose session has been noted. */
  noted: number
  /** The last event that has been considered for pruning. */
  pruned: number
}

export const TIDINESS: Shelf<Tidiness> = {
  name: 'tidiness',
  empty: () => ({ dueAt: '', arrivals: [], noted: 0, pruned: 0 }),
}

/** The last event of each session that has not expired. */
export const SESSION_ENDS: Shelf<{ seq?: number }> = { name: 'session end', empty: () => ({}) }

export const KEPT_SHELVES = [ERASURES.name, TIDINESS.name, SESSION_ENDS.name]
