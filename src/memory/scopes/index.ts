import { mayUseScope } from '../../events/scope-access.js'
import { requireRole } from '../../ledger/authority.js'
import type { MemoryContext } from '../../ledger/context.js'
import { resolveScope, scopeNames } from '../../store/merges.js'
import type { ScopeView } from './list.js'
import type { Merged, MergeOptions } from './merge.js'

export interface ScopeMethods {
  /** The scopes that have events, the latest in use first: the memory's if it was given one, else all in reach. */
  list(): Promise<ScopeView[]>
  /** The memory's scope, and then the names that lead to it because they were merged into it. */
  names(): Promise<string[]>
  /**
   * Moves everything in some scopes into another, in one transaction. Their names lead to it from then on. `into` must
   * have events, or be the memory's own scope.
   */
  merge(from: readonly string[], into: string, options?: MergeOptions): Promise<Merged>
}

/** The work is loaded when it is wanted, since every hook loads this file. */
export function scopeMethods(context: MemoryContext): ScopeMethods {
  return {
    async list() {
      requireRole(context, 'reviewer', 'list scopes')
      return (await import('./list.js')).listScopes(context)
    },
    async names() {
      const { scope } = context.locate()
      const names = scopeNames(await context.store.read((tx) => tx.merges()), scope)
      return names.filter((name) => mayUseScope(context, name))
    },
    async merge(from, into, options = {}) {
      requireRole(context, 'administrator', 'merge scopes')
      return (await import('./merge.js')).mergeScopes(context, from, into, options)
    },
  }
}

/** The first of `names`, by the merges that the store had when it was last used. */
export function currentScope(context: MemoryContext): string {
  const { scope } = context.locate()
  const merged = resolveScope(context.store.knownMerges, scope)
  return mayUseScope(context, merged) ? merged : scope
}
