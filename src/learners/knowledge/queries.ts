import { NotFoundError } from '../../events/errors.js'
import { acceptLimit } from '../../events/intake.js'
import type { ItemStatus, Knowledge } from '../../events/knowledge-items.js'
import { type Visibility, visibilityFor } from '../../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../../ledger/context.js'
import type { ScopeStore } from '../../store/scope-store.js'
import type { Transaction } from '../../store/transaction.js'
import { currentItem, type Decision, decisionsInForce, type ItemRecord, loadWithLessons } from './items.js'
import { findConflicts } from './review/conflicts.js'
import type { KnownItem } from './types.js'

export interface KnowledgeQuery {
  status?: ItemStatus
  kind?: Knowledge['kind']
  /** Text that the item's words must contain, in any case. To rank active items by meaning, use `recall`. */
  search?: string
  limit?: number
  /** How many to skip. */
  offset?: number
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
}

/** An item with its quotes, their places, and every decision made about it. */
export type KnowledgeExplanation = KnownItem & { history: Decision[] }

/** The same words have the same id in every scope, so the memory's own is asked first. */
export async function findItem(
  context: MemoryContext,
  tx: Transaction,
  id: string,
): Promise<{ data: ScopeStore; dossier: ItemRecord }> {
  for (const scope of new Set([context.locate().scope, ...(await searchableScopes(context, tx))])) {
    const data = await tx.scope(scope)
    const dossier = await data.knowledge.get<ItemRecord>(String(id))
    if (dossier) return { data, dossier }
  }
  throw new NotFoundError(`There is no lesson, procedure or fact with the id ${id}.`)
}

export function listKnowledge(context: MemoryContext, { all, search, ...query }: KnowledgeQuery): Promise<KnownItem[]> {
  return context.store.read(async (tx) => {
    const limit = acceptLimit(query.limit)
    const offset = acceptLimit(query.offset, 'offset') ?? 0
    const scopes = all ? await searchableScopes(context, tx) : [context.locate().scope]
    const words = search ? String(search).toLowerCase() : undefined
    const sees = visibilityFor(context)
    const isFiltered = words !== undefined || (context.role === 'agent' && query.status !== 'active')
    // Among several scopes, or under a filter, what is skipped is known only once they are merged.
    const skipped = scopes.length === 1 && !isFiltered ? offset : 0
    const end = limit === undefined ? undefined : offset - skipped + limit
    const found: { data: ScopeStore; dossier: ItemRecord }[] = []
    for (const scope of scopes) {
      const data = await tx.scope(scope)
      const page = { limit: isFiltered ? undefined : end, offset: skipped }
      for (const dossier of await data.knowledge.list<ItemRecord>({ ...query, ...page })) {
        if (!isVisible(dossier, sees)) continue
        if (!words || currentItem(dossier, scope).text.toLowerCase().includes(words)) found.push({ data, dossier })
      }
    }
    found.sort((a, b) => b.dossier.item.confidence - a.dossier.item.confidence)
    const items: KnownItem[] = []
    for (const { data, dossier } of found.slice(offset - skipped, end)) items.push(await withConflicts(data, dossier))
    return items
  })
}

export async function explainKnowledge(
  data: ScopeStore,
  id: string,
  { sees }: { sees: Visibility },
): Promise<KnowledgeExplanation | undefined> {
  const dossier = await data.knowledge.get<ItemRecord>(id)
  if (!dossier || !isVisible(dossier, sees)) return undefined
  return { ...(await withConflicts(data, dossier)), history: dossier.history }
}

/** A candidate quotes one caller's conversation. It is for the whole scope only once a review has accepted it. */
function isVisible(dossier: ItemRecord, sees: Visibility): boolean {
  const isAccepted = decisionsInForce(dossier).some(({ action }) => action === 'promote')
  return isAccepted || sees({ source: dossier.source, session: dossier.item.evidence[0]?.session })
}

export async function countKnowledge(data: ScopeStore): Promise<{ knowledge: number; pendingReviews: number }> {
  return { knowledge: await data.knowledge.count('active'), pendingReviews: await data.knowledge.count('candidate') }
}

async function withConflicts(data: ScopeStore, dossier: ItemRecord): Promise<KnownItem> {
  const item = await loadWithLessons(data, dossier)
  const conflicts = item.status === 'candidate' ? await findConflicts(data, dossier) : []
  return conflicts.length > 0 ? { ...item, conflicts } : item
}
