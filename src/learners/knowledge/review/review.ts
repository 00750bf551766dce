import { InputError } from '../../../events/errors.js'
import { acceptTime } from '../../../events/intake.js'
import type { Edit, ReviewEvent } from '../../../events/knowledge-events.js'
import { requireRole } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { isPinned } from '../../../ledger/trust/vector.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { loadExtractor } from '../intake/propose.js'
import { decisionsInForce, type ItemRecord, loadItems, loadWithLessons } from '../items.js'
import { findItem } from '../queries.js'
import type { KnownItem } from '../types.js'
import { findConflicts } from './conflicts.js'
import { acceptEdit } from './edit.js'

export const REVIEW_ACTIONS = ['promote', 'reject', 'edit', 'supersede', 'undo'] as const

export type ReviewAction = (typeof REVIEW_ACTIONS)[number]

/** `edit` takes the changes. */
export interface ReviewOptions extends Edit {
  /** For `supersede`, the items that this one replaces. `promote` defaults to its conflicts; `[]` keeps them all. */
  supersedes?: readonly string[]
}

/** Applies the owner's decision, and returns the item as it then stands. */
export async function review(
  context: MemoryContext,
  id: string,
  action: ReviewAction,
  options: ReviewOptions = {},
): Promise<KnownItem> {
  requireRole(context, 'reviewer', 'review')
  if (!REVIEW_ACTIONS.includes(action)) throw new InputError(`A review is one of: ${REVIEW_ACTIONS.join(', ')}.`)
  const { supersedes, ...changes } = options
  if (supersedes !== undefined && !Array.isArray(supersedes)) throw new InputError('Supersedes must be a list of ids.')
  if (action === 'supersede' && !supersedes?.length) throw new InputError(`Name the item that ${id} supersedes.`)
  const rules = action === 'edit' ? await loadExtractor() : undefined
  return context.store.write(async (tx) => {
    const { data, dossier } = await findItem(context, tx, id)
    const item = await loadWithLessons(data, dossier)
    if (rules) return editItem(context, data, item, acceptEdit(changes, item, rules))
    if (action === 'undo') return undo(context, data, dossier)
    if (action === 'reject') return reject(context, data, item)
    const decided = await promote(context, data, item, supersedes ?? (await outdatedBy(data, dossier, item)))
    // A reviewer's own candidates are no evidence about the reviewer.
    if (item.status !== 'active' && item.source !== context.source)
      await context.ledger.applyTrustEvidence(tx, { source: item.source, claim: item.id })
    return decided
  })
}

/** Makes an item active, with a procedure's waiting lessons, which the reviewer saw inside it. */
export async function promote(
  context: MemoryContext,
  data: ScopeStore,
  item: KnownItem,
  old: readonly string[],
): Promise<KnownItem> {
  const supersedes = [...new Set(old)]
  for (const id of supersedes) {
    if (id === item.id) throw new InputError('An item cannot supersede itself.')
    if (!(await data.knowledge.get(String(id)))) throw new InputError(`There is no item ${id} in the same scope.`)
  }
  if (item.status === 'active' && supersedes.length === 0) return item
  const waiting = item.kind === 'procedure' ? item.lessons.filter(({ status }) => status === 'candidate') : []
  const lessons = waiting.map(({ id }) => id)
  return decide(context, data, { id: item.id, action: 'promote', lessons, supersedes })
}

export function editItem(
  context: MemoryContext,
  data: ScopeStore,
  { id }: KnownItem,
  changes: Edit,
): Promise<KnownItem> {
  return decide(context, data, { id, action: 'edit', edit: changes })
}

async function reject(context: MemoryContext, data: ScopeStore, item: KnownItem): Promise<KnownItem> {
  return item.status === 'rejected' ? item : decide(context, data, { id: item.id, action: 'reject' })
}

/** Takes back the last review that touched an item, for every item that it touched, and the trust that it gave. */
async function undo(context: MemoryContext, data: ScopeStore, dossier: ItemRecord): Promise<KnownItem> {
  const { id } = dossier.item
  const last = decisionsInForce(dossier).findLast(({ action }) => action !== 'restate')
  if (!last) throw new InputError(`The item ${id} has no review to undo.`)
  const undone = await decide(context, data, { id, action: 'undo', undoes: last.event })
  const reviewed = await data.knowledge.get<ItemRecord>(last.by ?? id)
  const isPromoted =
    reviewed && decisionsInForce(reviewed).some(({ action, by }) => action === 'promote' && by === undefined)
  if (reviewed && !isPromoted && !isPinned(reviewed.source))
    await context.ledger.retract(data.tx, reviewed.source, reviewed.item.id)
  return undone
}

async function outdatedBy(data: ScopeStore, dossier: ItemRecord, { status }: KnownItem): Promise<string[]> {
  const conflicts = status === 'active' ? [] : await findConflicts(data, dossier)
  return conflicts.filter(({ newer }) => !newer).map(({ id }) => id)
}

async function decide(
  context: MemoryContext,
  data: ScopeStore,
  decision: Omit<ReviewEvent, 'type'>,
): Promise<KnownItem> {
  await context.ledger.append(data, { type: 'review', at: acceptTime(undefined), source: context.source, ...decision })
  return (await loadItems(data, [decision.id]))[0] as KnownItem
}
