import { InputError } from '../../../events/errors.js'
import { acceptLimit } from '../../../events/intake.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { wholeItems } from '../dossier.js'
import type { KnownItem } from '../types.js'
import { availableEmbedder } from './embedder.js'
import { fuse, POOL, rank, surroundings } from './rank.js'
import { queryTerms } from './terms.js'
import { likenesses } from './vectors.js'

export interface RecallOptions {
  /** By default 10. */
  limit?: number
  /** With `false`, full text alone, even where embeddings are set up. */
  embeddings?: boolean
}

const DEFAULT_LIMIT = 10
/** Only this much of a longer query is read. */
const QUERY_CHARS = 10_000

/** The active items that best answer a query. */
export async function recall(context: MemoryContext, text: string, options: RecallOptions = {}): Promise<KnownItem[]> {
  if (typeof text !== 'string') throw new InputError('The query must be a string.')
  const limit = acceptLimit(options.limit ?? DEFAULT_LIMIT) ?? Number.MAX_SAFE_INTEGER
  const { scope } = context.locate()
  const query = text.slice(0, QUERY_CHARS)
  const terms = queryTerms(query)
  const embedder = options.embeddings !== false && query.trim() ? await availableEmbedder() : undefined
  // Embeddings only improve on full text, so a model that fails, or a store too busy to take vectors, costs no answer.
  const alike = embedder ? await likenesses(context, scope, query, embedder).catch(() => []) : []
  return context.store.read(async (tx) => {
    const data = await tx.scope(scope)
    const matches = await data.knowledge.search.matching(terms, Math.max(POOL, limit))
    const fused = fuse(matches, alike)
    const neighbours = await data.knowledge.search.at(surroundings(fused))
    const items = await wholeItems(data, rank(fused, [...matches, ...neighbours], terms).slice(0, limit))
    return items.filter(({ status }) => status === 'active')
  })
}
