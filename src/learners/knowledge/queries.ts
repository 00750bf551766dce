import { NotFoundError } from '../../events/errors.js'
import { acceptLimit } from '../../events/intake.js'
import { type Core, scopesInReach } from '../../ledger/context.js'
import { type Visibility, visibilityFor } from '../../ledger/visibility.js'
import type { ScopeData } from '../../store/scope-store.js'
import type { Access } from '../../store/transaction.js'
import { type Decision, type Dossier, itemOf, standing, wholeItem } from './dossier.js'
import { conflictsOf } from './review/conflicts.js'
import type { Knowledge, KnownItem, Status } from './types.js'

export interface KnowledgeQuery {
  status?: Status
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
export async function findItem(core: Core, access: Access, id: string): Promise<{ data: ScopeData; dossier: Dossier }> {
  for (const scope of new Set([core.locate().scope, ...(await scopesInReach(core, access))])) {
    const data = await access.scope(scope)
    const dossier = await data.knowledge.get<Dossier>(String(id))
    if (dossier) return { data, dossier }
  }
  throw new NotFoundError(`There is no lesson, procedure or fact with the id ${id}.`)
}

export function listKnowledge(core: Core, { all, search, ...query }: KnowledgeQuery): Promise<KnownItem[]> {
  return core.store.read(async (access) => {
    const limit = acceptLimit(query.limit)
    const offset = acceptLimit(query.offset, 'offset') ?? 0
    const scopes = all ? await scopesInReach(core, access) : [core.locate().scope]
    const words = search ? String(search).toLowerCase() : undefined
    const sees = visibilityFor(core)
    const isFiltered = words !== undefined || (core.role === 'agent' && query.status !== 'active')
    // Among several scopes, or under a filter, what is skipped is known only once they are merged.
    const skipped = scopes.length === 1 && !isFiltered ? offset : 0
    const end = limit === undefined ? undefined : offset - skipped + limit
    const found: { data: ScopeData; dossier: Dossier }[] = []
    for (const scope of scopes) {
      const data = await access.scope(scope)
      const page = { limit: isFiltered ? undefined : end, offset: skipped }
      for (const dossier of await data.knowledge.list<Dossier>({ ...query, ...page })) {
        if (!isVisible(dossier, sees)) continue
        if (!words || itemOf(dossier, scope).text.toLowerCase().includes(words)) found.push({ data, dossier })
      }
    }
    found.sort((a, b) => b.dossier.item.confidence - a.dossier.item.confidence)
    const items: KnownItem[] = []
    for (const { data, dossier } of found.slice(offset - skipped, end)) items.push(await withConflicts(data, dossier))
    return items
  })
}

export async function explainKnowledge(
  data: ScopeData,
  id: string,
  { sees }: { sees: Visibility },
): Promise<KnowledgeExplanation | undefined> {
  const dossier = await data.knowledge.get<Dossier>(id)
  if (!dossier || !isVisible(dossier, sees)) return undefined
  return { ...(await withConflicts(data, dossier)), history: dossier.history }
}

/** A candidate quotes one caller's conversation. It is for the whole scope only once a review has accepted it. */
function isVisible(dossier: Dossier, sees: Visibility): boolean {
  const isAccepted = standing(dossier).some(({ action }) => action === 'promote')
  return isAccepted || sees({ source: dossier.source, session: dossier.item.evidence[0]?.session })
}

export async function countKnowledge(data: ScopeData): Promise<{ knowledge: number; pendingReviews: number }> {
  return { knowledge: await data.knowledge.count('active'), pendingReviews: await data.knowledge.count('candidate') }
}

async function withConflicts(data: ScopeData, dossier: Dossier): Promise<KnownItem> {
  const item = await wholeItem(data, dossier)
  const conflicts = item.status === 'candidate' ? await conflictsOf(data, dossier) : []
  return conflicts.length > 0 ? { ...item, conflicts } : item
}
