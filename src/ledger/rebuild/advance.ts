import { latestPlausibleTime } from '../../events/intake.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { TIDINESS } from '../../store/upkeep-shelves.js'

// Intake caps an event's time at now. Version 0.1 did not, and a clock can be wrong for a while, so a ledger may still
// hold future times. A fold reads no clock and cannot tell, so they are corrected in the ledger before a rebuild.

/** No store is older. A clock that shows an earlier time has been reset, and all events would seem to lie ahead. */
const FIRST_RELEASE_YEAR = '2026'

/** The `seq`s of the last events that are dated in the future, last first. */
export async function futureEvents({ rows }: ScopeStore): Promise<number[]> {
  const latest = latestPlausibleTime()
  return latest < FIRST_RELEASE_YEAR ? [] : rows.datedAfter(latest)
}

/** Gives each such event the time of the one that arrived next, so that later outcomes answer it. Yields after each. */
export async function* redating(data: ScopeStore): AsyncGenerator<void> {
  for (let seqs = await futureEvents(data); seqs.length > 0; seqs = await futureEvents(data)) {
    for (const seq of seqs) {
      await data.rows.setTime(seq, (await data.events.get(seq + 1))?.at ?? new Date().toISOString())
      // Retention has passed over it.
      const tidiness = await data.documents.get(TIDINESS)
      tidiness.pruned = Math.min(tidiness.pruned, seq - 1)
      yield
    }
  }
}
