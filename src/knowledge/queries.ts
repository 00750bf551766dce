import { InputError } from '../errors.js'
import { type Core, scopesInReach } from '../governance/learner.js'
import type { Access } from '../store/access.js'
import type { ScopeData } from '../store/scope-data.js'
import { type Decision, type Dossier, wholeItem } from './dossier.js'
import { conflictsOf } from './review/conflicts.js'
import type { Knowledge, KnownItem, Status } from './types.js'

export interface KnowledgeQuery {
  status?: Status
  kind?: Knowledge['kind']
  limit?: number
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
}

/** An item with its quotes, their places, and every decision made about it. */
export type KnowledgeExplanation = KnownItem & { history: Decision[] }

export function acceptLimit(limit: number | undefined): number | undefined {
  if (limit == null || limit === Infinity) return undefined
  if (!Number.isSafeInteger(limit) || limit < 0) throw new InputError('The limit must be a whole number.')
  return limit
}

/** The same words have the same id in every scope, so the memory's own is asked first. */
export async function findItem(core: Core, access: Access, id: string): Promise<{ data: ScopeData; dossier: Dossier }> {
  for (const scope of new Set([core.locate().scope, ...(await scopesInReach(core, access))])) {
    const data = await access.scope(scope)
    const dossier = await data.knowledge.get<Dossier>(String(id))
    if (dossier) return { data, dossier }
  }
  throw new InputError(`There is no lesson, procedure or fact with the id ${id}.`)
}

export function listKnowledge(core: Core, { all, ...query }: KnowledgeQuery): Promise<KnownItem[]> {
  return core.store.read(async (access) => {
    const limit = acceptLimit(query.limit)
    const items: KnownItem[] = []
    for (const scope of all ? await scopesInReach(core, access) : [core.locate().scope]) {
      const data = await access.scope(scope)
      for (const dossier of await data.knowledge.list<Dossier>({ ...query, limit }))
        items.push(await withConflicts(data, dossier))
    }
    return items.sort((a, b) => b.confidence - a.confidence).slice(0, limit)
  })
}

export async function explainKnowledge(data: ScopeData, id: string): Promise<KnowledgeExplanation | undefined> {
  const dossier = await data.knowledge.get<Dossier>(id)
  return dossier && { ...(await withConflicts(data, dossier)), history: dossier.history }
}

export async function countKnowledge(data: ScopeData): Promise<{ knowledge: number; pendingReviews: number }> {
  return { knowledge: await data.knowledge.count('active'), pendingReviews: await data.knowledge.count('candidate') }
}

async function withConflicts(data: ScopeData, dossier: Dossier): Promise<KnownItem> {
  const item = await wholeItem(data, dossier)
  const conflicts = item.status === 'candidate' ? await conflictsOf(data, dossier) : []
  return conflicts.length > 0 ? { ...item, conflicts } : item
}
