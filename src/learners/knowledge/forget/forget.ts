import { setImmediate as pause } from 'node:timers/promises'
import { NotFoundError } from '../../../events/errors.js'
import type { LedgerEvent, NewEvent } from '../../../events/events.js'
import { acceptTime } from '../../../events/intake.js'
import type { CandidateEvent, ReviewEvent, Tombstone } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import { requireRole } from '../../../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../../../ledger/context.js'
import type { Erasure } from '../../../ledger/rebuild/request.js'
import { erase } from '../../../ledger/rebuild/worker.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { deleteRecord, type ItemRecord } from '../items.js'
import { KNOWLEDGE_ERASER, type KnowledgeTarget } from './eraser.js'
import { createTombstone, KNOWLEDGE_TOMBSTONES } from './tombstones.js'

export interface Forgotten {
  /** The item, and whatever rested on its words alone. */
  ids: string[]
  /** How many events were erased or had words blanked out. */
  events: number
}

/** A scope's candidates and reviews up to `seq`, masked or not. */
interface Proposals {
  seq: number
  events: LedgerEvent[]
}

const PROPOSAL_TYPES = ['candidate', 'review']
const SEARCHED_AT_ONCE = 2000

/** Forgets an item in every scope within reach. Forgetting it twice only finishes what was left undone. */
export async function forget(context: MemoryContext, id: string): Promise<Forgotten> {
  requireRole(context, 'owner', 'forget')
  const all = new Map<string, Proposals>()
  for (const scope of await context.store.read((tx) => searchableScopes(context, tx)))
    all.set(scope, await proposalsIn(context, scope))
  const copies = idsOfCopies(
    id,
    [...all.values()].flatMap(({ events }) => events),
  )
  const found = new Map<string, Proposals>()
  for (const [scope, proposals] of all) {
    const { ids } = await context.store.read(async (tx) => (await tx.scope(scope)).documents.get(KNOWLEDGE_TOMBSTONES))
    if (ids.includes(id) || planFrom(copies, proposals.events)) found.set(scope, proposals)
  }
  if (found.size === 0) throw new NotFoundError(`Nothing has the id ${id}.`)
  const ids = new Set([id])
  const { events } = await erase(context, [...found.keys()], async (data) => {
    const { seq, events } = found.get(data.scope) as Proposals
    const since = await data.rows.ofTypes(PROPOSAL_TYPES, seq, await data.events.lastSeq())
    const plan = planFrom(copies, events.concat(since))
    for (const each of plan?.ids ?? []) ids.add(each)
    return plan && hide(context, data, plan)
  })
  return { ids: [...ids], events }
}

/** Searches the ledger without the lock, and lets other work run between its parts. */
async function proposalsIn({ store }: MemoryContext, scope: string): Promise<Proposals> {
  const last = await store.read(async (tx) => (await tx.scope(scope)).events.lastSeq())
  const events: LedgerEvent[] = []
  for (let seq = 0; seq < last; seq += SEARCHED_AT_ONCE, await pause()) {
    const until = Math.min(seq + SEARCHED_AT_ONCE, last)
    events.push(...(await store.read(async (tx) => (await tx.scope(scope)).rows.ofTypes(PROPOSAL_TYPES, seq, until))))
  }
  return { seq: last, events }
}

/** The id, then any other that its words have: they get one id when remembered, and another when extracted. */
function idsOfCopies(id: string, events: LedgerEvent[]): string[] {
  const items = events.flatMap((event) => (event.type === 'candidate' ? [event.item] : []))
  const texts = new Set(items.filter((item) => item.id === id).map(({ text }) => text))
  return [...new Set([id, ...items.filter(({ text }) => texts.has(text)).map((item) => item.id)])]
}

/** For the first of the ids that the scope has. */
function planFrom(ids: string[], events: LedgerEvent[]): Plan | undefined {
  const candidates = events.filter((event) => event.type === 'candidate')
  const id = ids.find((each) => candidates.some(({ item }) => item.id === each))
  if (id === undefined) return undefined
  return planOf(
    id,
    candidates,
    events.filter((event) => event.type === 'review'),
  )
}

/** From here on the items do not answer, their quotes are blank, and their words are refused if they come again. */
async function hide(
  context: MemoryContext,
  data: ScopeStore,
  { ids, gists, spans, tombstones }: Plan,
): Promise<Erasure<KnowledgeTarget>> {
  const header = { at: acceptTime(undefined), source: context.source }
  await context.ledger.append(data, { type: 'forget', ...header, ids: [...ids, ...gists], tombstones })
  for (const dossier of await data.knowledge.getAll<ItemRecord>([...ids])) await deleteRecord(data, dossier)
  const target = { ids: [...ids], spans: spans.map(({ event, start, end }) => ({ event, start, end })), tombstones }
  const append = (event: NewEvent): Promise<unknown> => context.ledger.append(data, event)
  const erasing = { data, append, target, until: await data.events.lastSeq() }
  for (const seq of new Set(spans.flatMap(({ event }) => event ?? []))) {
    const quoted = await data.events.get(seq)
    if (quoted) await KNOWLEDGE_ERASER.erase(quoted, erasing)
  }
  return { eraser: KNOWLEDGE_ERASER, target }
}

/** What forgetting one item takes with it. */
export interface Plan {
  ids: Set<string>
  gists: string[]
  /** Where its words stand in stored turns. */
  spans: Evidence[]
  tombstones: Tombstone[]
}

/** An item's whole text is always hunted down. A shorter piece of it, like `run the tests`, is everybody's. */
const MIN_PIECE_WORDS = 4

/** Decides from every candidate in a ledger, masked ones too, since a rollback can be undone. */
export function planOf(id: string, candidates: CandidateEvent[], reviews: ReviewEvent[]): Plan | undefined {
  const named = candidates.filter(({ item }) => item.id === id)
  if (named.length === 0) return undefined
  const gists = new Set(named.flatMap(({ gist }) => gist ?? []))
  const restatements = candidates.filter(({ gist = '', verbatim }) => gists.has(gist) && !verbatim)
  const ids = new Set([...named, ...restatements].flatMap(({ item, lessons = [] }) => [item.id, ...lessons]))
  const itemsOf = (doomed: boolean): Knowledge[] =>
    candidates.map(({ item }) => item).filter((item) => ids.has(item.id) === doomed)
  const isProcedure = named.some(({ item }) => item.kind === 'procedure')
  for (const each of restingOnly(itemsOf(false), itemsOf(true), isProcedure)) ids.add(each)

  const [doomed, others] = [itemsOf(true), itemsOf(false)]
  const cited = others.flatMap(({ evidence }) => evidence)
  const spans = doomed.flatMap((item) => item.evidence.filter((each) => !isBorrowed(each, item, cited)))
  const edits = reviews.flatMap((review) => (ids.has(review.id) ? (review.edit ?? []) : []))
  const texts = [...doomed, ...edits].flatMap(({ text }) => text ?? [])
  const pieces = [
    ...spans.map(({ quote }) => quote),
    ...doomed.flatMap(piecesOf),
    ...edits.flatMap(({ steps }) => steps ?? []),
  ]
  const tombstones = [
    ...texts.flatMap((text) => createTombstone(text) ?? []),
    ...pieces.flatMap((piece) => createTombstone(piece) ?? []).filter(({ words }) => words >= MIN_PIECE_WORDS),
  ]
  return {
    ids,
    gists: [...gists],
    spans,
    tombstones: [...new Map(tombstones.map((each) => [each.digest, each])).values()],
  }
}

function piecesOf(item: Knowledge): string[] {
  if (item.kind === 'procedure') return item.steps
  return item.kind === 'lesson' && item.consequence ? [item.consequence] : []
}

/** The ids of items that have no ground but the doomed words: a model's paraphrase, or a shorter telling. */
function restingOnly(others: Knowledge[], doomed: Knowledge[], withProcedures: boolean): Set<string> {
  const spans = doomed.flatMap(({ evidence }) => evidence)
  const ids = new Set(others.map(({ id }) => id))
  for (const { id, kind, evidence } of others) {
    const stands = evidence.some((each) => !spans.some((span) => overlaps(each, span)))
    if (stands || (kind === 'procedure' && !withProcedures)) ids.delete(id)
  }
  return ids
}

/** A lesson also quotes the sentence that its pronoun points to. If that is a step of a procedure, it stays. */
function isBorrowed(quoted: Evidence, item: Knowledge, cited: Evidence[]): boolean {
  if (item.kind !== 'lesson' || quoted.quote.includes(item.consequence ?? '')) return false
  return cited.some((other) => overlaps(quoted, other) || other.quote.includes(quoted.quote))
}

function overlaps(a: Evidence, b: Evidence): boolean {
  if (a.event === undefined) return a.quote === b.quote
  return a.event === b.event && (a.start ?? 0) < (b.end ?? 0) && (b.start ?? 0) < (a.end ?? 0)
}
