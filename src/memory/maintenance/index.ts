import type { Forgotten } from '../../learners/knowledge/forget/forget.js'
import { requireRole } from '../../ledger/authority.js'
import { type MemoryContext, searchableScopes, withPinnedScopes } from '../../ledger/context.js'
import { continueRebuilds } from '../../ledger/rebuild/worker.js'
import { RETENTION_PROGRESS } from '../../store/kept-collections.js'
import { RETENTION, retention } from './retention.js'
import type { Imported, ImportOptions, Pruned, PruneOptions, Retention } from './types.js'

export { foldMaintenance } from './fold.js'
export { SESSION_ERASER } from './forget/eraser.js'

export interface MaintenanceMethods {
  /** The ledger as lines of JSON, without their endings: the memory's scope if it was given one, else all in reach. */
  export(): AsyncIterable<string>
  /** Restores an export into an empty store or, given a source, takes in its claims behind the trust gate. */
  import(lines: AsyncIterable<string> | Iterable<string>, options?: ImportOptions): Promise<Imported>
  /** Drops old payloads that nothing cites. What has been learned stays, and so does what it follows from. */
  prune(options?: PruneOptions): Promise<Pruned>
  /**
   * Erases a session's calls, holds and turns, with all that rests on them or quotes them: from the memory's scope if it
   * was given one, else from all in reach. Without `source`, it takes every source's session of that name.
   */
  forgetSession(session: string, options?: { source?: string }): Promise<Forgotten>
  /** Erases a scope, with everything in it. */
  forgetScope(scope: string): Promise<Forgotten>
  /** The store's retention, after changing it if one is given. */
  retention(change?: Retention): Promise<Retention>
  /**
   * Goes on with any rebuild or erasure that is pending, and applies the retention once a day. It begins no new batch
   * after `budgetMs`, and goes on when it is next called.
   */
  tidy(options?: { budgetMs?: number }): Promise<{ done: boolean }>
}

/** Too short to be felt at the end of an agent's turn. */
const DEFAULT_BUDGET_MS = 50
/** Retention is due a day after it last ran. */
const MAX_WAIT_MS = 25 * 60 * 60_000

/** The work is loaded when it is wanted, since every hook loads this file. */
export function maintenanceMethods(context: MemoryContext): MaintenanceMethods {
  return {
    async *export() {
      requireRole(context, 'owner', 'export')
      yield* (await import('./transfer/export.js')).exportLines(context)
    },
    async import(lines, options = {}) {
      requireRole(context, 'owner', 'import')
      return (await import('./transfer/import.js')).importLines(context, lines, options)
    },
    async prune(options = {}) {
      requireRole(context, 'owner', 'prune')
      return (await import('./prune/prune.js')).prune(withPinnedScopes(context), options)
    },
    forgetSession: async (session, options) =>
      (await import('./forget/forget.js')).forgetSession(withPinnedScopes(context), session, options),
    forgetScope: async (scope) => (await import('./forget/forget.js')).forgetScope(withPinnedScopes(context), scope),
    retention: (change) => retention(context, change),
    async tidy({ budgetMs = DEFAULT_BUDGET_MS } = {}) {
      if (!(await continueRebuilds(context, budgetMs))) return { done: false }
      const { days } = await context.store.read((tx) => tx.control.get(RETENTION))
      const scopes = days === null ? [] : await scopesDue(context)
      if (days === null || scopes.length === 0) return { done: true }
      return { done: await (await import('./prune/prune.js')).tidy(withPinnedScopes(context), scopes, days, budgetMs) }
    },
  }
}

function scopesDue(context: MemoryContext): Promise<string[]> {
  const now = new Date().toISOString()
  return context.store.read(async (tx) => {
    const due: string[] = []
    for (const scope of await searchableScopes(context, tx)) {
      const { dueAt } = await (await tx.scope(scope)).documents.get(RETENTION_PROGRESS)
      // A later time was set by a clock that ran ahead.
      if (dueAt <= now || Date.parse(dueAt) > Date.now() + MAX_WAIT_MS) due.push(scope)
    }
    return due
  })
}
