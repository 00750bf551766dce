import { bindingKeys } from '../../calls/bindings/keys.js'
import { digest } from '../../events/digest.js'
import type { CandidateEvent, StoredEdit } from '../../events/knowledge-events.js'
import type { Evidence, Fact, ItemStatus, Knowledge, Lesson, Procedure } from '../../events/knowledge-items.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'
import { applyEdits, followStep } from './edited.js'
import { indexTerms } from './recall/terms.js'
import { isUnwritten } from './sources.js'
import { versionOf, versionShowing } from './version.js'

/** One entry in an item's history. */
export interface Decision {
  /** `restate` means that the user said a superseded item again, which makes it a candidate again. */
  action: 'promote' | 'reject' | 'supersede' | 'restate' | 'edit'
  /** The `seq` of the event. */
  event: number
  at: string
  /** Who made it. An agent is told only its own name. */
  source?: string
  /** The item that was reviewed, if this decision followed from the review of another. */
  by?: string
  edit?: StoredEdit
  undoneAt?: string
  undoneBy?: string
}

/** The stored form of an item. Its status and wording are computed from its history, so any review can be undone. */
export interface ItemRecord {
  /** As proposed, with the evidence of its restatements. */
  item: Knowledge
  /** For a procedure, the ids of its lessons. */
  lessons: string[]
  history: Decision[]
  /** The `seq` of its first event. */
  seq: number
  /** When it was last said. */
  at: string
  source: string
  untrusted?: boolean
  /** The hash of its `dedupKey`. */
  gist?: string
  /** The ids of active items that this one extends, such as the same procedure with fewer steps. */
  outgrows?: string[]
  /** The `seq`s of turns that a model's wording left out, as being about something else. */
  dropped?: number[]
  /** For a wording, the id of its first group. Later tellings are appended to that, so that they outlast the wording. */
  groupId?: string
}

/** An item that another seems to contradict, or was replaced by. It is active, unless one of the two reports a change. */
export interface Conflict {
  id: string
  text: string
  /** It was said after the candidate, so promoting the candidate does not supersede it. */
  newer?: boolean
}

interface Versioned {
  /** Stands for the item as it is shown here. `review` takes it, and refuses if the item has changed since. */
  version: string
}

interface KnownProcedure extends Procedure {
  lessons: (Lesson & Versioned)[]
}

/** An item as a memory returns it: with its edits applied, its status and its origin. */
export type KnownItem = (Lesson | Fact | KnownProcedure) &
  Versioned & {
    scope: string
    /** Who proposed it. */
    source: string
    /** When it was last said. */
    at: string
    /** Its source was below the trust threshold. */
    untrusted?: boolean
    /** The owner has reworded it. */
    edited?: boolean
    /** Repeating a call that it holds does not let the call through. */
    strict?: boolean
    /** Its entry in the project's rules file holds calls, and its own bindings do not. */
    inRulesFile?: boolean
    supersededBy?: string
    /** Set in a listing, an explanation or a review's answer, for an item that can be promoted or has been edited. */
    conflicts?: Conflict[]
  }

const STATUS_AFTER = { promote: 'active', reject: 'rejected', supersede: 'superseded', restate: 'candidate' } as const
/** A record keeps an item's first quotes. The ledger has the rest. */
export const MAX_EVIDENCE = 100

/** By the id and the gist of a candidate, the wording that has taken its place. */
export const REWORDED: Collection<{ id?: string }> = { name: 'reworded', empty: () => ({}) }

/** The item with its edits applied, and without a procedure's lessons. */
export function currentItem(record: ItemRecord, scope: string): KnownItem {
  const { item, source, at, untrusted } = record
  const status = itemStatus(record)
  const version = versionOf(item, reviewsInForce(record))
  const known = { ...applyEdits(item, editsOf(record)), status, version, scope, source, at } as KnownItem
  if (untrusted) known.untrusted = true
  if (isReworded(record)) known.edited = true
  if (status === 'superseded') known.supersededBy = statusDecision(record)?.by
  return known
}

function editsOf(record: ItemRecord): StoredEdit[] {
  return decisionsInForce(record).flatMap(({ edit }) => edit ?? [])
}

export function itemStatus(record: ItemRecord): ItemStatus {
  const action = statusDecision(record)?.action
  const status = action && action !== 'edit' ? STATUS_AFTER[action] : 'candidate'
  const hasEnded = (status === 'active' || status === 'candidate') && isUnwritten(record.item) && !isReworded(record)
  return hasEnded ? 'ended' : status
}

function isReworded(record: ItemRecord): boolean {
  const text = decisionsInForce(record).findLast(({ edit }) => edit?.text !== undefined)?.edit?.text
  return text !== undefined && text !== record.item.text
}

/** Whether a reviewer has given an item words or bindings. */
export function isRewritten(record: ItemRecord): boolean {
  return decisionsInForce(record).some(({ edit }) => edit?.text !== undefined || edit?.bindings !== undefined)
}

/** Whether a newer version of the rules finds other bindings in an item's words, and the owner has chosen none. */
export function hasNewBindings(known: ItemRecord, { id, extractor, bindings }: Knowledge): boolean {
  const old = known.item
  const isNewer = extractor !== old.extractor && [extractor, old.extractor].every((name) => name.startsWith('rules/'))
  const areChosen = decisionsInForce(known).some(({ edit }) => edit?.bindings)
  return id === old.id && isNewer && !areChosen && bindings !== undefined && digest(bindings) !== digest(old.bindings)
}

/** The decision that gave the item its status. */
export function statusDecision(record: ItemRecord): Decision | undefined {
  return decisionsInForce(record).findLast(({ action }) => action !== 'edit')
}

/** The decisions that have not been undone. */
export function decisionsInForce({ history }: ItemRecord): Decision[] {
  return history.filter(({ undoneAt }) => undoneAt === undefined)
}

/** The decisions in force that reviewers made. */
export function reviewsInForce(record: ItemRecord): Decision[] {
  return decisionsInForce(record).filter(({ action }) => action !== 'restate')
}

/** The record once `source` has undone the review `event`. A restatement that only lifted that review goes with it. */
export function withoutReview(
  record: ItemRecord,
  { event, at, source }: Pick<Decision, 'event' | 'at' | 'source'>,
): ItemRecord {
  const statuses = decisionsInForce(record).filter(({ action }) => action !== 'edit')
  const revival = statuses.find(({ action }, place) => action === 'restate' && statuses[place - 1]?.event === event)
  const isUndone = (each: Decision): boolean => each === revival || (each.event === event && !each.undoneAt)
  const history = record.history.map((each) => (isUndone(each) ? { ...each, undoneAt: at, undoneBy: source } : each))
  return { ...record, history }
}

/** The evidence that a record lacks. Lines of a file move, so a quote from a file is compared by its words alone. */
export function newEvidence({ item, dropped }: ItemRecord, evidence: readonly Evidence[]): Evidence[] {
  const key = ({ event, session, disk, lead, quote }: Evidence): string =>
    JSON.stringify([event ?? session, disk?.repository, lead, quote])
  const known = new Set(item.evidence.map(key))
  const isNew = (each: Evidence): boolean =>
    !known.has(key(each)) && !dropped?.includes(each.event ?? 0) && !item.evidence.some((old) => overlaps(old, each))
  return evidence.filter(isNew).slice(0, Math.max(0, MAX_EVIDENCE - item.evidence.length))
}

/** Whether two quotes share words of one turn, and so are one telling. */
export function overlaps(one: Evidence, other: Pick<Evidence, 'event' | 'start' | 'end'>): boolean {
  const isSameTurn = one.event !== undefined && one.event === other.event
  return isSameTurn && (one.start ?? 0) < (other.end ?? 0) && (other.start ?? 0) < (one.end ?? 0)
}

/** The record that has a candidate's id, or else the one that the candidate restates. */
export async function findRecordFor(
  data: ScopeStore,
  { item, gist, verbatim }: Omit<CandidateEvent, 'type'>,
): Promise<ItemRecord | undefined> {
  const same = await findRecord(data, item.id)
  if (!gist || verbatim || (same && itemStatus(same) !== 'superseded')) return same
  const alike = await data.knowledge.withDedupKey<ItemRecord>(gist)
  const wording = await findRecord(data, gist)
  if (wording) alike.push(wording)
  // Only a review changes an active item, so a reason for it is a candidate of its own.
  const open = alike.filter((each) => itemStatus(each) !== 'active' || !addsReason(each.item, item))
  const current = open.find((each) => itemStatus(each) !== 'superseded')
  return current ?? same ?? (open.length === alike.length ? open[0] : undefined)
}

/** Whether a restatement gives the reason that an item lacks. */
export function addsReason(item: Knowledge, restatement: Knowledge): boolean {
  const hasReason = (each: Knowledge): boolean => each.kind === 'lesson' && each.consequence !== undefined
  return item.kind !== 'procedure' && hasReason(restatement) && !hasReason(item)
}

/** The record with an id, or else the wording that has taken its place. */
export async function findRecord(data: ScopeStore, id: string): Promise<ItemRecord | undefined> {
  const record = await data.knowledge.get<ItemRecord>(id)
  const wording = record ? undefined : (await data.documents.get(REWORDED, id)).id
  return wording === undefined ? record : findRecord(data, wording)
}

/** An item that is known to exist. */
export async function loadItem(data: ScopeStore, id: string): Promise<KnownItem> {
  return (await loadItems(data, [id]))[0] as KnownItem
}

/** Those of the items that exist, with their lessons, in the order of `ids`. */
export async function loadItems(data: ScopeStore, ids: readonly string[]): Promise<KnownItem[]> {
  const items: KnownItem[] = []
  for (const record of await data.knowledge.getAll<ItemRecord>(ids)) items.push(await loadWithLessons(data, record))
  return items
}

/**
 * The current item, with a procedure's lessons, or with a lesson's step as its procedure now words it. An active
 * procedure has only its active lessons.
 */
export async function loadWithLessons(data: ScopeStore, record: ItemRecord): Promise<KnownItem> {
  const item = currentItem(record, data.scope)
  if (item.kind === 'lesson' && item.procedure)
    return asPartOf(await data.knowledge.get<ItemRecord>(item.procedure), item)
  if (item.kind !== 'procedure') return item
  const lessons = (await data.knowledge.getAll<ItemRecord>(record.lessons))
    .map((lesson) => asPartOf(record, currentItem(lesson, data.scope)))
    .filter(({ status }) => status === 'active' || (status === 'candidate' && item.status !== 'active'))
  const waiting = lessons.filter(({ status }) => status === 'candidate')
  return { ...item, lessons: lessons as KnownProcedure['lessons'], version: versionShowing(item.version, waiting) }
}

function asPartOf(procedure: ItemRecord | undefined, item: KnownItem): KnownItem {
  const isPart = procedure?.item.kind === 'procedure' && item.kind === 'lesson'
  return isPart ? followStep(item, procedure.item as Procedure, editsOf(procedure)) : item
}

/** Stores a record in place of `previous`. Only an active item can be recalled or hold a call, so only it is indexed. */
export async function saveRecord(data: ScopeStore, record: ItemRecord, previous = record): Promise<void> {
  const [before, after] = [currentItem(previous, data.scope), currentItem(record, data.scope)]
  const { id, kind, status, confidence } = after
  await data.knowledge.put({ id, kind, status, confidence, seq: record.seq, gist: record.gist ?? null }, record)
  if (indexedContent(before) === indexedContent(after)) return
  if (before.status === 'active') await removeFromIndexes(data, before)
  if (after.status === 'active') await addToIndexes(data, after, record.seq)
}

function indexedContent({ status, text, bindings }: KnownItem): string {
  return status === 'active' ? JSON.stringify([text, bindings]) : ''
}

async function removeFromIndexes(data: ScopeStore, { id, bindings = [] }: KnownItem): Promise<void> {
  await data.knowledge.search.remove(id)
  if (bindings.length > 0) await data.knowledge.unbind(id)
}

async function addToIndexes(data: ScopeStore, { id, text, bindings = [] }: KnownItem, seq: number): Promise<void> {
  await data.knowledge.search.add({ id, seq, terms: indexTerms(text) })
  await data.knowledge.bind(id, bindings.flatMap(bindingKeys))
}

export async function deleteRecord(data: ScopeStore, record: ItemRecord): Promise<void> {
  const item = currentItem(record, data.scope)
  if (item.status === 'active') await removeFromIndexes(data, item)
  await data.knowledge.delete(item.id)
}
