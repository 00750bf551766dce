import type { KnowledgeQuery } from '../../learners/knowledge/queries.js'
import type { KnownItem } from '../../learners/knowledge/types.js'
import type { Memory } from '../../memory/local.js'

/** This repository's items or, where it has none at all, every scope's: `learn` may have been run from anywhere. */
export async function itemsInView(memory: Memory, query: KnowledgeQuery): Promise<KnownItem[]> {
  const all = query.all || (await memory.knowledge({ limit: 1 })).length === 0
  return memory.knowledge({ ...query, all })
}

/** The candidates, the surest first. A waiting procedure's lessons follow it, since promoting it settles them too. */
export async function reviewQueue(memory: Memory, { all, limit }: KnowledgeQuery): Promise<KnownItem[]> {
  const candidates = await itemsInView(memory, { status: 'candidate', all })
  const byKey = new Map(candidates.map((item) => [`${item.id} ${item.scope}`, item]))
  const lessonsOf = (item: KnownItem): KnownItem[] =>
    item.kind === 'procedure' ? item.lessons.flatMap(({ id }) => byKey.get(`${id} ${item.scope}`) ?? []) : []
  const inside = new Set(candidates.flatMap(lessonsOf))
  return [...new Set(candidates.flatMap((item) => (inside.has(item) ? [] : [item, ...lessonsOf(item)])))].slice(
    0,
    limit,
  )
}
