import { setImmediate as pause } from 'node:timers/promises'
import { NotFoundError } from '../../../events/errors.js'
import type { LedgerEvent, NewEvent } from '../../../events/events.js'
import { acceptTime } from '../../../events/intake.js'
import type { CandidateEvent, StoredEdit, Tombstone } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import { requireRole } from '../../../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../../../ledger/context.js'
import { scopesBelow } from '../../../ledger/nested-scopes.js'
import type { Erasure } from '../../../ledger/rebuild/request.js'
import { erase } from '../../../ledger/rebuild/worker.js'
import { scan } from '../../../ledger/scan.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { deleteRecord, type ItemRecord } from '../items.js'
import { KNOWLEDGE_ERASER, type KnowledgeTarget, quotesTarget } from './eraser.js'
import { createTombstone, KNOWLEDGE_TOMBSTONES } from './tombstones.js'

export interface Forgotten {
  /** The item, and any others that had no evidence but its words. */
  ids: string[]
  /** How many events were erased or had words blanked out. */
  events: number
}

/** A scope's candidates and reviews up to `seq`, masked or not. */
interface ItemEvents {
  seq: number
  events: LedgerEvent[]
}

/** Everything that is erased with one item. */
interface Plan {
  ids: Set<string>
  dedupKeys: string[]
  /** Where its words are in stored turns. */
  spans: Evidence[]
  tombstones: Tombstone[]
}

const ITEM_EVENT_TYPES = ['candidate', 'review']
const SEARCHED_AT_ONCE = 2000

/** An item's whole text always gets a tombstone. A shorter part, such as `run the tests`, is too common for one. */
const MIN_PIECE_WORDS = 4

/** Forgets an item in every scope that the caller may search. A second call finishes what the first left undone. */
export async function forget(context: MemoryContext, id: string): Promise<Forgotten> {
  requireRole(context, 'owner', 'forget')
  const all = new Map<string, ItemEvents>()
  for (const scope of await context.store.read((tx) => searchableScopes(context, tx)))
    all.set(scope, await loadItemEvents(context, scope))
  const copies = idsOfCopies(id, [...all.values()])
  const found: string[] = []
  const plans: Plan[] = []
  for (const [scope, { events }] of all) {
    const { ids } = await context.store.readScope(scope, (data) => data.documents.get(KNOWLEDGE_TOMBSTONES))
    const plan = planFrom(copies, events)
    if (plan) plans.push(plan)
    if (plan || ids.includes(id)) found.push(scope)
  }
  if (found.length === 0) throw new NotFoundError(`Nothing has the id ${id}.`)
  const ids = new Set([id])
  const quotations = planForQuotations(plans)
  const quoting = await findQuotingScopes(context, found, quotations)
  const { events } = await erase(context, [...found, ...quoting], async (data) => {
    if (quoting.includes(data.scope)) return beginErasure(context, data, quotations)
    const { seq, events } = all.get(data.scope) as ItemEvents
    const since = await data.rows.ofTypes(ITEM_EVENT_TYPES, seq, await data.events.lastSeq())
    const plan = planFrom(copies, events.concat(since))
    for (const each of plan?.ids ?? []) ids.add(each)
    return plan && beginErasure(context, data, plan)
  })
  return { ids: [...ids], events }
}

/** What is erased in a scope that only inherited the item. */
function planForQuotations(plans: Plan[]): Plan {
  const tombstones = new Map(plans.flatMap((plan) => plan.tombstones).map((each) => [each.digest, each]))
  return {
    ids: new Set(plans.flatMap(({ ids }) => [...ids])),
    dedupKeys: [],
    spans: [],
    tombstones: [...tombstones.values()],
  }
}

/** The scopes below the item's that have its words, as when an agent repeated a hold to its user. */
async function findQuotingScopes(
  context: MemoryContext,
  homes: string[],
  { ids, tombstones }: Plan,
): Promise<string[]> {
  const target = { ids: [...ids], spans: [], tombstones }
  const quoting = new Set<string>()
  for (const scope of await context.store.read((tx) => scopesBelow(context, tx, homes))) {
    await scan(context, scope, async (_data, event) => {
      if (!quoting.has(scope) && quotesTarget(event, target)) quoting.add(scope)
    })
  }
  return [...quoting]
}

/** Reads the ledger in pages, without the write lock, and lets other work run between them. */
async function loadItemEvents({ store }: MemoryContext, scope: string): Promise<ItemEvents> {
  const last = await store.readScope(scope, (data) => data.events.lastSeq())
  const events: LedgerEvent[] = []
  for (let seq = 0; seq < last; seq += SEARCHED_AT_ONCE, await pause()) {
    const until = Math.min(seq + SEARCHED_AT_ONCE, last)
    events.push(...(await store.readScope(scope, (data) => data.rows.ofTypes(ITEM_EVENT_TYPES, seq, until))))
  }
  return { seq: last, events }
}

/** The id, then those of items with the same text: words get one id when remembered, and another when extracted. */
function idsOfCopies(id: string, scopes: ItemEvents[]): string[] {
  const events = scopes.flatMap((scope) => scope.events)
  const items = events.flatMap((event) => (event.type === 'candidate' ? [event.item] : []))
  const texts = new Set(items.filter((item) => item.id === id).map(({ text }) => text))
  return [...new Set([id, ...items.filter(({ text }) => texts.has(text)).map((item) => item.id)])]
}

/** Plans for the first of `copies` that the scope has. Masked events count too, since a rollback can be undone. */
function planFrom(copies: string[], events: LedgerEvent[]): Plan | undefined {
  const candidates = events.filter((event) => event.type === 'candidate')
  const id = copies.find((each) => candidates.some(({ item }) => item.id === each))
  if (id === undefined) return undefined
  const wordings = withWordings(id, candidates)
  const named = candidates.filter(({ item }) => wordings.has(item.id))
  const dedupKeys = new Set(named.flatMap(({ gist }) => gist ?? []))
  const restatements = candidates.filter(({ gist = '', verbatim }) => dedupKeys.has(gist) && !verbatim)
  const ids = new Set([...named, ...restatements].flatMap(({ item, lessons = [] }) => [item.id, ...lessons]))
  const items = candidates.map(({ item }) => item)
  const withProcedures = named.some(({ item }) => item.kind === 'procedure')
  for (const each of idsWithNoOtherEvidence(items, ids, withProcedures)) ids.add(each)

  const forgotten = items.filter((item) => ids.has(item.id))
  const cited = items.filter((item) => !ids.has(item.id)).flatMap(({ evidence }) => evidence)
  const spans = forgotten.flatMap((item) => item.evidence.filter((each) => !isSharedStep(each, item, cited)))
  const edits = events.flatMap((event) => (event.type === 'review' && ids.has(event.id) ? (event.edit ?? []) : []))
  return { ids, dedupKeys: [...dedupKeys], spans, tombstones: tombstonesFor(forgotten, edits, spans) }
}

/** A wording and the groups that it has replaced are one lesson, whichever of their ids is named. */
function withWordings(id: string, candidates: readonly CandidateEvent[]): Set<string> {
  const families = candidates.flatMap(({ item, rewords }) => (rewords ? [[item.id, ...rewords]] : []))
  const ids = new Set([id])
  // The loop also visits what it adds.
  for (const known of ids) for (const each of families.filter((family) => family.includes(known)).flat()) ids.add(each)
  return ids
}

/** Other items whose only evidence is the forgotten words, such as a model's paraphrase or a shorter version. */
function idsWithNoOtherEvidence(items: Knowledge[], forgotten: Set<string>, withProcedures: boolean): Set<string> {
  const spans = items.filter(({ id }) => forgotten.has(id)).flatMap(({ evidence }) => evidence)
  const others = items.filter(({ id }) => !forgotten.has(id))
  const ids = new Set(others.map(({ id }) => id))
  for (const { id, kind, evidence } of others) {
    const hasOtherEvidence = evidence.some((each) => !spans.some((span) => overlaps(each, span)))
    if (hasOtherEvidence || (kind === 'procedure' && !withProcedures)) ids.delete(id)
  }
  return ids
}

function overlaps(a: Evidence, b: Evidence): boolean {
  if (a.event === undefined) return a.quote === b.quote
  return a.event === b.event && (a.start ?? 0) < (b.end ?? 0) && (b.start ?? 0) < (a.end ?? 0)
}

/** A lesson also quotes the sentence that its pronoun refers to. That quote stays if another item cites it. */
function isSharedStep(quoted: Evidence, item: Knowledge, cited: Evidence[]): boolean {
  if (item.kind !== 'lesson' || quoted.quote.includes(item.consequence ?? '')) return false
  return cited.some((other) => overlaps(quoted, other) || other.quote.includes(quoted.quote))
}

function tombstonesFor(items: Knowledge[], edits: StoredEdit[], spans: Evidence[]): Tombstone[] {
  const texts = [...items, ...edits].flatMap(({ text }) => text ?? [])
  const pieces = [
    ...spans.map(({ quote }) => quote),
    ...items.flatMap(parts),
    ...edits.flatMap(({ steps, lesson }) => steps ?? lesson?.consequence ?? []),
  ]
  const tombstones = [
    ...texts.flatMap((text) => createTombstone(text) ?? []),
    ...pieces.flatMap((piece) => createTombstone(piece) ?? []).filter(({ words }) => words >= MIN_PIECE_WORDS),
  ]
  return [...new Map(tombstones.map((each) => [each.digest, each])).values()]
}

function parts(item: Knowledge): string[] {
  if (item.kind === 'procedure') return item.steps
  return item.kind === 'lesson' && item.consequence ? [item.consequence] : []
}

/** Removes the items, blanks their quotes and stores their tombstones. Other copies are erased later, in steps. */
async function beginErasure(
  context: MemoryContext,
  data: ScopeStore,
  { ids, dedupKeys, spans, tombstones }: Plan,
): Promise<Erasure<KnowledgeTarget>> {
  const header = { at: acceptTime(undefined), source: context.source }
  await context.ledger.append(data, { type: 'forget', ...header, ids: [...ids, ...dedupKeys], tombstones })
  for (const record of await data.knowledge.getAll<ItemRecord>([...ids])) await deleteRecord(data, record)
  const target = { ids: [...ids], spans: spans.map(({ event, start, end }) => ({ event, start, end })), tombstones }
  const append = (event: NewEvent): Promise<unknown> => context.ledger.append(data, event)
  const erasing = { data, append, target, until: await data.events.lastSeq() }
  for (const seq of new Set(spans.flatMap(({ event }) => event ?? []))) {
    const quoted = await data.events.get(seq)
    if (quoted) await KNOWLEDGE_ERASER.erase(quoted, erasing)
  }
  return { eraser: KNOWLEDGE_ERASER, target }
}
