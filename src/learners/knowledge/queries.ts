import { expandBinding, listOf } from '../../calls/bindings/expand.js'
import { OMITTED } from '../../calls/structure.js'
import type { Binding } from '../../events/bindings.js'
import { NotFoundError } from '../../events/errors.js'
import { acceptLimit, acceptOffset } from '../../events/intake.js'
import type { ItemStatus, Knowledge } from '../../events/knowledge-items.js'
import { mayUseScope } from '../../events/scope-access.js'
import { matchesSearch } from '../../events/search.js'
import { type Visibility, visibilityFor } from '../../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../../ledger/context.js'
import { reviewedScopes } from '../../ledger/nested-scopes.js'
import type { ScopeStore, Transaction } from '../../store/transaction.js'
import {
  type Decision,
  decisionsInForce,
  type ItemRecord,
  isRewritten,
  type KnownItem,
  loadWithLessons,
} from './items.js'
import { findConflicts } from './review/conflicts.js'
import { isWritten } from './sources.js'
import { versionShowing } from './version.js'

export interface KnowledgeQuery {
  status?: ItemStatus
  kind?: Knowledge['kind']
  /** Text in the item's words, id, reason, files or bindings, in any case. To rank active items by meaning, use `recall`. */
  search?: string
  limit?: number
  /** How many to skip. */
  offset?: number
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
}

/** An item with its quotes, their places, and every decision made about it. */
export type KnowledgeExplanation = KnownItem & { history: Decision[] }

export function listKnowledge(context: MemoryContext, { all, search, ...query }: KnowledgeQuery): Promise<KnownItem[]> {
  return context.store.read(async (tx) => {
    const limit = acceptLimit(query.limit)
    const offset = acceptOffset(query.offset)
    const isEverywhere = all && context.namedScope === undefined
    const scopes = await tx.existing(
      isEverywhere ? await searchableScopes(context, tx) : await reviewedScopes(context, tx),
    )
    const needle = search ? String(search) : undefined
    const sees = visibilityFor(context)
    const isFiltered = needle !== undefined || (context.role === 'agent' && query.status !== 'active')
    // The store can page only one unfiltered scope. Otherwise the page is cut after merging.
    const skipped = scopes.length === 1 && !isFiltered ? offset : 0
    const end = limit === undefined ? undefined : offset - skipped + limit
    const found: { data: ScopeStore; record: ItemRecord }[] = []
    for (const data of scopes) {
      const page = { limit: isFiltered ? undefined : end, offset: skipped }
      for (const record of await data.knowledge.list<ItemRecord>({ ...query, ...page })) {
        if (!isVisible(record, sees)) continue
        if (!needle || matchesSearch(needle, searchedTexts(await loadWithLessons(data, record))))
          found.push({ data, record })
      }
    }
    found.sort((a, b) => b.record.item.confidence - a.record.item.confidence)
    const items: KnownItem[] = []
    for (const { data, record } of found.slice(offset - skipped, end)) items.push(await withConflicts(data, record))
    return items
  })
}

function searchedTexts(item: KnownItem): (string | undefined)[] {
  return [
    item.id,
    item.text,
    // A list shows a procedure that has no name as its steps in one line.
    item.kind === 'procedure' ? item.steps.join(' → ') : undefined,
    item.kind === 'lesson' ? item.consequence : undefined,
    ...item.evidence.filter(isWritten).map(({ file }) => file),
    ...(item.bindings ?? []).flatMap(namedBy),
  ]
}

/** The commands, paths and other names in a binding. */
function namedBy(binding: Binding): (string | undefined)[] {
  const { when, except, after, passed, done, within, instead } = expandBinding(binding)
  const values = [...when, ...except, ...after, ...passed, ...done].flatMap((pattern) =>
    Object.values(pattern).flatMap(listOf),
  )
  return [...values.filter((value) => typeof value === 'string'), ...within, instead]
}

/** A candidate quotes one caller's conversation, so others in the scope see it only once it has been promoted. */
function isVisible(record: ItemRecord, sees: Visibility): boolean {
  const wasPromoted = decisionsInForce(record).some(({ action }) => action === 'promote')
  return wasPromoted || sees({ source: record.source, session: record.item.evidence[0]?.session })
}

/** An item as a reviewer is shown it. An active one was compared with the others when it was promoted, unless edited. */
export async function withConflicts(data: ScopeStore, record: ItemRecord): Promise<KnownItem> {
  const item = await loadWithLessons(data, record)
  const mayConflict = item.status === 'active' ? isRewritten(record) : item.status !== 'ended'
  const conflicts = mayConflict ? await findConflicts(data, record) : []
  return conflicts.length > 0 ? { ...item, conflicts, version: versionShowing(item.version, conflicts) } : item
}

export async function explainKnowledge(
  data: ScopeStore,
  id: string,
  { sees }: { sees: Visibility },
): Promise<KnowledgeExplanation | undefined> {
  const record = await data.knowledge.get<ItemRecord>(id)
  if (!record || !isVisible(record, sees)) return undefined
  return { ...(await withConflicts(data, record)), history: record.history.map((each) => asSeen(each, sees)) }
}

/** A decision without what is stored only for the fold. It names only the sources whose events the caller may see. */
function asSeen({ source, undoneBy, edit, ...decision }: Decision, sees: Visibility): Decision {
  const { lesson, stepChanges, ...changes } = edit ?? {}
  return {
    ...decision,
    ...(edit && { edit: changes }),
    ...(source && sees({ source }) && { source }),
    ...(undoneBy && sees({ source: undoneBy }) && { undoneBy }),
  }
}

/**
 * An item as a caller sees it who only inherits from its scope: the words that were accepted. Who said them and where
 * is that scope's business, and so is whatever a rewording took out of them.
 */
export function asInherited<Item extends Knowledge & { edited?: boolean }>(item: Item): Item {
  const [first] = item.edited ? [] : item.evidence
  // Quotes from other sessions are other callers' tellings of it.
  const quotes = item.evidence.filter(({ session }) => first && session === first.session)
  return {
    ...item,
    ...('source' in item && { source: OMITTED, version: OMITTED }),
    evidence: quotes.map(({ quote, lead, at }) => ({ quote, lead, at })),
    examples: undefined,
    ...(item.kind === 'procedure' && {
      notes: !item.edited || item.text.includes(item.notes ?? '') ? item.notes : undefined,
      lessons: item.lessons.map(asInherited),
    }),
  }
}

export async function countKnowledge(data: ScopeStore): Promise<{ knowledge: number; pendingReviews: number }> {
  return { knowledge: await data.knowledge.count('active'), pendingReviews: await data.knowledge.count('candidate') }
}

/** An id can be in several of the scopes that the caller may search, so the memory's own scope comes first. */
export async function findItem(
  context: MemoryContext,
  tx: Transaction,
  id: string,
): Promise<{ data: ScopeStore; record: ItemRecord }> {
  const near = (await reviewedScopes(context, tx)).filter((scope) => mayUseScope(context, scope))
  for (const scope of new Set([...near, ...(await searchableScopes(context, tx))])) {
    const data = await tx.scope(scope)
    const record = await data.knowledge.get<ItemRecord>(String(id))
    if (record) return { data, record }
  }
  throw new NotFoundError(`There is no lesson, procedure or fact with the id ${id}.`)
}
