import type { Collection } from './tables/documents.js'

// Documents about a scope's ledger that do not follow from it. No fold reads them, and a rebuild leaves them alone.

/** How many events have been erased in place, so that a slow reader can tell whether any was erased meanwhile. */
export const ERASURE_COUNT: Collection<{ count: number }> = {
  name: 'erasures',
  survivesRebuild: true,
  empty: () => ({ count: 0 }),
}

/** How far retention has got with a scope. */
export interface RetentionProgress {
  /** When there is next something to do. */
  dueAt: string
  /** Every event up to `seq` had arrived by `at`. Oldest first. */
  arrivals: { at: string; seq: number }[]
  /** The last event that `SESSION_ENDS` takes account of. */
  surveyed: number
  /** The last event that has been considered for pruning. */
  pruned: number
}

export const RETENTION_PROGRESS: Collection<RetentionProgress> = {
  name: 'tidiness',
  survivesRebuild: true,
  empty: () => ({ dueAt: '', arrivals: [], surveyed: 0, pruned: 0 }),
}

/** By source and session: the last arrival and the latest time of each that has not expired. */
export const SESSION_ENDS: Collection<{ end?: { seq: number; at: string } }> = {
  name: 'session end',
  survivesRebuild: true,
  empty: () => ({}),
}

/** When each rule was last forgotten, by a hash of its id, so that a report that was in a spool cannot bring it back. */
export const FORGOTTEN_RULES: Collection<Record<string, string>> = {
  name: 'forgotten rules',
  survivesRebuild: true,
  empty: () => ({}),
}

export const KEPT_COLLECTIONS = [FORGOTTEN_RULES.name, ERASURE_COUNT.name, RETENTION_PROGRESS.name, SESSION_ENDS.name]
