import { InputError } from '../../../events/errors.js'
import { acceptLimit } from '../../../events/intake.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { Indexed } from '../../../store/tables/knowledge-search.js'
import { loadItems } from '../items.js'
import type { KnownItem } from '../types.js'
import { availableEmbedder, loadSimilarities, type Similarity } from './embeddings.js'
import { queryTerms } from './terms.js'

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
  const alike = embedder ? await loadSimilarities(context, scope, query, embedder).catch(() => []) : []
  return context.store.read(async (tx) => {
    const data = await tx.scope(scope)
    const matches = await data.knowledge.search.matching(terms, Math.max(POOL, limit))
    const fused = fuse(matches, alike)
    const neighbours = await data.knowledge.search.at(surroundings(fused))
    const items = await loadItems(data, rank(fused, [...matches, ...neighbours], terms).slice(0, limit))
    return items.filter(({ status }) => status === 'active')
  })
}

/** An item with its score so far. */
export interface Scored {
  id: string
  seq: number
  score: number
}

/** How many matches of each kind are weighed. Further down, neither tells much from chance. */
export const POOL = 50
/** BM25 lets one rare word outweigh all the rest. This much goes to having more of the query's words. */
const COVERAGE_WEIGHT = 0.5
/** MiniLM gives unrelated sentences up to about this. */
const MIN_COSINE = 0.25
/** The best likeness counts as much as the best match of words, if it stands this far above the rest. */
const CLEAR_LEAD = 0.15
/**
 * What is said together is about the same thing, though only one remark may name it. An item gains this share of a
 * neighbour's score, by how many events apart they are: an item and its review make two.
 */
const NEIGHBOUR_SHARES = [0.5, 0.5, 0.35, 0.35]
/** Only the best lend to their neighbours. */
const LENDERS = 16

/** Joins matches of words and of meaning, each scaled to its best, and returns the best first. */
export function fuse(matches: readonly Scored[], loadSimilarities: readonly Similarity[]): Scored[] {
  const scores = new Map(
    matches.map(({ id, seq, score }) => [id, { id, seq, score: score / (matches[0]?.score || 1) }]),
  )
  const alike = loadSimilarities.toSorted((a, b) => b.cosine - a.cosine)
  const floor = Math.max(MIN_COSINE, alike[POOL]?.cosine ?? 0)
  const lead = Math.max(CLEAR_LEAD, (alike[0]?.cosine ?? 0) - floor)
  for (const { id, seq, cosine } of alike.slice(0, POOL).filter((each) => each.cosine > floor))
    scores.set(id, { id, seq, score: (scores.get(id)?.score ?? 0) + (cosine - floor) / lead })
  return [...scores.values()].sort(byScore)
}

/** The places in the ledger around the best items. */
export function surroundings(fused: readonly Scored[]): number[] {
  return [...lent(fused).keys()]
}

/** The final order. A neighbour is only moved up, never brought in: it must match the query itself. */
export function rank(fused: readonly Scored[], indexed: readonly Indexed[], query: readonly string[]): string[] {
  const coverage = new Map(
    indexed.map(({ id, terms }) => [id, query.filter((term) => terms.includes(term)).length / (query.length || 1)]),
  )
  const own = new Map<string, Scored>()
  for (const { id, seq } of indexed) if (coverage.get(id)) own.set(id, { id, seq, score: 0 })
  for (const each of fused) own.set(each.id, each)
  const [best, ...rest] = [...own.values()]
    .map((each) => ({ ...each, score: each.score + COVERAGE_WEIGHT * (coverage.get(each.id) ?? 0) }))
    .sort(byScore)
  const gains = lent(fused)
  // The best answer stays first, however well two lesser ones support each other.
  const others = rest.map((each) => ({ ...each, score: each.score + (gains.get(each.seq) ?? 0) })).sort(byScore)
  return best ? [best, ...others].map(({ id }) => id) : []
}

function lent(fused: readonly Scored[]): Map<number, number> {
  const gains = new Map<number, number>()
  for (const { seq, score } of fused.slice(0, LENDERS)) {
    for (const [gap, share] of NEIGHBOUR_SHARES.entries()) {
      for (const near of [seq - gap - 1, seq + gap + 1]) gains.set(near, Math.max(gains.get(near) ?? 0, share * score))
    }
  }
  return gains
}

/** Of two that are as good, the newer. */
function byScore(a: Scored, b: Scored): number {
  return b.score - a.score || b.seq - a.seq
}
