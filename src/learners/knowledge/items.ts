import type { Edit } from '../../events/knowledge-events.js'
import type { ItemStatus, Knowledge, Lesson } from '../../events/knowledge-items.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { boundProgram } from './enforce/match.js'
import { watchPrerequisites } from './enforce/prerequisites.js'
import { indexTerms } from './recall/terms.js'
import type { KnownItem } from './types.js'

/** One line of an item's history. */
export interface Decision {
  /** `restate` is the user saying a superseded thing again, which puts it back in the queue. */
  action: 'promote' | 'reject' | 'supersede' | 'restate' | 'edit'
  /** The `seq` of the event. */
  event: number
  at: string
  /** The item whose review this was part of, if another. */
  by?: string
  edit?: Edit
  undoneAt?: string
}

/** All that is kept of an item. Its status and its wording follow from its history, which is what makes undoing easy. */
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
  gist?: string
  /** Active items of which this is a longer telling. */
  outgrows?: string[]
}

const STATUS_AFTER = { promote: 'active', reject: 'rejected', supersede: 'superseded', restate: 'candidate' } as const

/** The decisions that have not been undone. */
export function decisionsInForce({ history }: ItemRecord): Decision[] {
  return history.filter(({ undoneAt }) => undoneAt === undefined)
}

export function itemStatus(dossier: ItemRecord): ItemStatus {
  const action = statusDecision(dossier)?.action
  return action && action !== 'edit' ? STATUS_AFTER[action] : 'candidate'
}

/** The decision that gave the item its status. */
export function statusDecision(dossier: ItemRecord): Decision | undefined {
  return decisionsInForce(dossier).findLast(({ action }) => action !== 'edit')
}

/** The item as it now reads, without a procedure's lessons. */
export function currentItem(dossier: ItemRecord, scope: string): KnownItem {
  const { item, source, at, untrusted } = dossier
  const edits: Edit = Object.assign({}, ...decisionsInForce(dossier).map(({ edit }) => edit))
  const status = itemStatus(dossier)
  const known: KnownItem = { ...item, ...edits, status, scope, source, at }
  if (untrusted) known.untrusted = true
  if (edits.text !== undefined) known.edited = true
  if (status === 'superseded') known.supersededBy = statusDecision(dossier)?.by
  if (known.kind === 'procedure' && !known.steps.includes(known.criticalStep ?? '')) delete known.criticalStep
  return known
}

/** The item whole. An active procedure has only those of its lessons that are active too. */
export async function loadWithLessons(data: ScopeStore, dossier: ItemRecord): Promise<KnownItem> {
  const item = currentItem(dossier, data.scope)
  if (item.kind !== 'procedure') return item
  const lessons = (await data.knowledge.getAll<ItemRecord>(dossier.lessons))
    .map((lesson) => currentItem(lesson, data.scope))
    .filter(({ status }) => status === 'active' || (status === 'candidate' && item.status !== 'active'))
  return { ...item, lessons: lessons as Lesson[] }
}

/** The items that have these ids, whole and in this order. */
export async function loadItems(data: ScopeStore, ids: readonly string[]): Promise<KnownItem[]> {
  const items: KnownItem[] = []
  for (const dossier of await data.knowledge.getAll<ItemRecord>(ids)) items.push(await loadWithLessons(data, dossier))
  return items
}

/** Changes a dossier and stores it. Only an active item can be recalled or hold a call, so only it is indexed. */
export async function saveRecord(data: ScopeStore, dossier: ItemRecord, change?: () => void): Promise<void> {
  const before = currentItem(dossier, data.scope)
  change?.()
  const after = currentItem(dossier, data.scope)
  const { id, kind, status, confidence } = after
  await data.knowledge.put({ id, kind, status, confidence, seq: dossier.seq, gist: dossier.gist ?? null }, dossier)
  if (effectOf(before) === effectOf(after)) return
  if (before.status === 'active') await withdraw(data, before)
  if (after.status === 'active') await enact(data, after, dossier.seq)
}

/** Takes an item out of the scope's knowledge. */
export async function deleteRecord(data: ScopeStore, dossier: ItemRecord): Promise<void> {
  const item = currentItem(dossier, data.scope)
  if (item.status === 'active') await withdraw(data, item)
  await data.knowledge.delete(item.id)
}

function effectOf({ status, text, bindings }: KnownItem): string {
  return status === 'active' ? JSON.stringify([text, bindings]) : ''
}

async function enact(data: ScopeStore, { id, text, bindings = [] }: KnownItem, seq: number): Promise<void> {
  await data.knowledge.search.add({ id, seq, terms: indexTerms(text) })
  if (bindings.length === 0) return
  const held = bindings.map((binding) => (binding.type === 'order' ? binding.before : binding.command))
  await data.knowledge.bind(id, held.map(boundProgram))
  await watchPrerequisites(data, id, bindings)
}

async function withdraw(data: ScopeStore, { id, bindings = [] }: KnownItem): Promise<void> {
  await data.knowledge.search.remove(id)
  if (bindings.length === 0) return
  await data.knowledge.unbind(id)
  await watchPrerequisites(data, id, [])
}
