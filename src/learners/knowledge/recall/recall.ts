import { InputError } from '../../../events/errors.js'
import { acceptLimit } from '../../../events/intake.js'
import { mayUseScope } from '../../../events/scope-access.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { scopesInForce } from '../../../ledger/nested-scopes.js'
import type { Indexed } from '../../../store/tables/knowledge-search.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type KnownItem, loadItems } from '../items.js'
import { asInherited } from '../queries.js'
import { availableEmbedder, loadSimilarities, type Similarity } from './embeddings.js'
import { queryTerms } from './terms.js'

export interface RecallOptions {
  /** By default 10. */
  limit?: number
  /** With `false`, full text alone, even where embeddings are set up. */
  embeddings?: boolean
}

/** An item with its score so far. */
interface Scored {
  id: string
  scope: string
  seq: number
  score: number
}

type InScope<Row> = Row & { scope: string }

export const DEFAULT_LIMIT = 10
/** Only this much of a longer query is read. */
const QUERY_CHARS = 10_000

/** How many matches of each kind are ranked. Further down, neither score is much better than chance. */
const POOL = 50
/** BM25 lets one rare word outweigh all the rest, so the share of query terms matched is added with this weight. */
const COVERAGE_WEIGHT = 0.5
/** MiniLM gives unrelated sentences up to about this. */
const MIN_COSINE = 0.25
/** The best similarity counts as much as the best text match if it is this far above the rest. */
const CLEAR_LEAD = 0.15
/**
 * Items said together share a topic, even if only one names it. An item gains this share of a neighbour's score, by
 * their distance in events. An item and its review are two events.
 */
const NEIGHBOUR_SHARES = [0.5, 0.5, 0.35, 0.35]
/** Only this many of the best items boost their neighbours. */
const BOOSTING_ITEMS = 16

/** The active items that best answer a query, in the memory's scope and those above it. */
export async function recall(context: MemoryContext, text: string, options: RecallOptions = {}): Promise<KnownItem[]> {
  if (typeof text !== 'string') throw new InputError('The query must be a string.')
  const limit = acceptLimit(options.limit ?? DEFAULT_LIMIT) ?? Number.MAX_SAFE_INTEGER
  const names = await context.store.read((tx) => scopesInForce(context, tx))
  const query = text.slice(0, QUERY_CHARS)
  const terms = queryTerms(query)
  const embedder = options.embeddings !== false && query.trim() ? await availableEmbedder() : undefined
  // Embeddings are optional. If the model fails, or the store is too busy to take vectors, full text still answers.
  const similar = embedder ? await loadSimilarities(context, names, query, embedder).catch(() => []) : []
  return context.store.read(async (tx) => {
    const scopes = await tx.existing(names)
    const matches = await gather(scopes, (data) => data.knowledge.search.matching(terms, Math.max(POOL, limit)))
    const fused = fuse(nearestCopies(matches), nearestCopies(similar))
    const neighbours = await gather(scopes, (data) =>
      data.knowledge.search.at([...neighbourBoosts(fused, data.scope).keys()]),
    )
    const best = rank(fused, nearestCopies([...matches, ...neighbours]), terms).slice(0, limit)
    const found = await gather(scopes, (data) =>
      loadItems(
        data,
        best.flatMap(({ id, scope }) => (scope === data.scope ? id : [])),
      ),
    )
    const items = new Map(found.map((item) => [item.id, mayUseScope(context, item.scope) ? item : asInherited(item)]))
    return best.flatMap(({ id }) => items.get(id) ?? []).filter(({ status }) => status === 'active')
  })
}

/** The rows of each scope in turn, marked with their scope. */
async function gather<Row>(scopes: ScopeStore[], load: (data: ScopeStore) => Promise<Row[]>): Promise<InScope<Row>[]> {
  const all: InScope<Row>[] = []
  for (const data of scopes) for (const row of await load(data)) all.push({ ...row, scope: data.scope })
  return all
}

/** The same words may have the same id in several scopes. */
function nearestCopies<Row extends { id: string }>(rows: readonly Row[]): Row[] {
  const seen = new Set<string>()
  return rows.filter(({ id }) => seen.size < seen.add(id).size)
}

/** Adds the full-text and the embedding scores, each scaled to its best, and returns the best first. */
function fuse(matches: readonly Scored[], similarities: readonly Similarity[]): Scored[] {
  const best = matches.reduce((most, { score }) => Math.max(most, score), 0) || 1
  const scores = new Map(matches.map(({ id, scope, seq, score }) => [id, { id, scope, seq, score: score / best }]))
  const similar = similarities.toSorted((a, b) => b.cosine - a.cosine)
  const floor = Math.max(MIN_COSINE, similar[POOL]?.cosine ?? 0)
  const lead = Math.max(CLEAR_LEAD, (similar[0]?.cosine ?? 0) - floor)
  for (const { id, scope, seq, cosine } of similar.slice(0, POOL).filter((each) => each.cosine > floor))
    scores.set(id, { id, scope, seq, score: (scores.get(id)?.score ?? 0) + (cosine - floor) / lead })
  return [...scores.values()].sort(byScore)
}

/** Within a scope, ties go to the newer item. */
function byScore(a: Scored, b: Scored): number {
  return b.score - a.score || (a.scope === b.scope ? b.seq - a.seq : 0)
}

/** The final order. A neighbour is boosted only if it matches the query itself. */
function rank(fused: readonly Scored[], indexed: readonly InScope<Indexed>[], query: readonly string[]): Scored[] {
  const coverage = new Map(
    indexed.map(({ id, terms }) => [id, query.filter((term) => terms.includes(term)).length / (query.length || 1)]),
  )
  const own = new Map<string, Scored>()
  for (const { id, scope, seq } of indexed) if (coverage.get(id)) own.set(id, { id, scope, seq, score: 0 })
  for (const each of fused) own.set(each.id, each)
  const [best, ...rest] = [...own.values()]
    .map((each) => ({ ...each, score: each.score + COVERAGE_WEIGHT * (coverage.get(each.id) ?? 0) }))
    .sort(byScore)
  const scopes = new Set(rest.map(({ scope }) => scope))
  const boosts = new Map([...scopes].map((scope) => [scope, neighbourBoosts(fused, scope)]))
  // The best answer stays first, however well two lesser ones support each other.
  const others = rest.map((each) => ({ ...each, score: each.score + (boosts.get(each.scope)?.get(each.seq) ?? 0) }))
  return best ? [best, ...others.sort(byScore)] : []
}

/** What the items of one scope gain, by their `seq`. */
function neighbourBoosts(fused: readonly Scored[], scope: string): Map<number, number> {
  const boosts = new Map<number, number>()
  for (const { seq, score } of fused.slice(0, BOOSTING_ITEMS).filter((each) => each.scope === scope)) {
    for (const [gap, share] of NEIGHBOUR_SHARES.entries()) {
      for (const near of [seq - gap - 1, seq + gap + 1])
        boosts.set(near, Math.max(boosts.get(near) ?? 0, share * score))
    }
  }
  return boosts
}
