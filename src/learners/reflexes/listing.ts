import { acceptLimit } from '../../events/intake.js'
import { visibilityFor } from '../../ledger/authority.js'
import { listedScopes, type MemoryContext } from '../../ledger/context.js'
import { loadReflexView, type ReflexView, type StoredReflex } from './explain.js'
import { loadHiddenIntents } from './forget.js'

export interface ReflexQuery {
  intent?: string
  /** Text that the pattern or the intent must contain, in any case. */
  search?: string
  /** By default 50. */
  limit?: number
  /** How many to skip. */
  offset?: number
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
}

const DEFAULT_LIMIT = 50

/** The rows that a query asks for. */
export function acceptRange({ limit, offset }: ReflexQuery): { limit: number; offset: number } {
  return {
    limit: acceptLimit(limit ?? DEFAULT_LIMIT) ?? Infinity,
    offset: acceptLimit(offset ?? 0, 'offset') ?? Infinity,
  }
}

export async function listReflexes(context: MemoryContext, query: ReflexQuery = {}): Promise<ReflexView[]> {
  const { limit, offset } = acceptRange(query)
  const words = String(query.search ?? '').toLowerCase()
  const isWanted = ({ pattern, intent }: ReflexView): boolean =>
    intent === (query.intent ?? intent) && [pattern, intent].some((text) => text.toLowerCase().includes(words))
  return context.store.read(async (tx) => {
    const views: ReflexView[] = []
    for (const scope of await listedScopes(context, tx, query.all)) {
      const data = await tx.scope(scope)
      const isHidden = await loadHiddenIntents(data)
      for (const stats of await data.reflexes.cues.compiled<StoredReflex>()) {
        const view = await loadReflexView(data, stats, visibilityFor(context))
        if (!isHidden(view.intent)) views.push(view)
      }
    }
    const found = views.filter(isWanted)
    found.sort((a, b) => b.support - a.support || compare(a.id, b.id) || compare(a.scope, b.scope))
    return found.slice(offset, offset + limit)
  })
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b)
}
