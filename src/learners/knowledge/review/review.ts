import { InputError } from '../../../events/errors.js'
import { acceptTime } from '../../../events/intake.js'
import type { Edit, ReviewEvent } from '../../../events/knowledge-events.js'
import { requireRole } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { isPinned } from '../../../ledger/trust/vector.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { decisionsInForce, type ItemRecord, type KnownItem, loadItem, loadWithLessons } from '../items.js'
import { findItem } from '../queries.js'
import { findConflicts, loadCandidates } from './conflicts.js'

export const REVIEW_ACTIONS = ['promote', 'reject', 'edit', 'supersede', 'undo'] as const

export type ReviewAction = (typeof REVIEW_ACTIONS)[number]

/** `edit` takes the changes. */
export interface ReviewOptions extends Edit {
  /** For `supersede`, the items that this one replaces. `promote` defaults to its conflicts; `[]` keeps them all. */
  supersedes?: readonly string[]
}

/** Applies a reviewer's decision, and returns the item as it is afterwards. */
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
  // Imported on demand, since the extraction rules come with it.
  const acceptEdit = action === 'edit' && (await import('./edit.js')).acceptEdit
  return context.store.write(async (tx) => {
    const { data, record } = await findItem(context, tx, id)
    const item = await loadWithLessons(data, record)
    if (acceptEdit)
      return appendReview(context, data, { id: item.id, action: 'edit', edit: await acceptEdit(changes, item) })
    if (action === 'undo') return undo(context, data, record)
    if (action === 'reject')
      return item.status === 'rejected' ? item : appendReview(context, data, { id: item.id, action })
    if (item.status === 'ended')
      throw new InputError(
        `No file has the words of ${item.id} any longer. Restore its line and run \`hardwon knowledge read\`, or reword it with an edit.`,
      )
    const conflicts =
      supersedes || item.status === 'active' ? [] : await findConflicts(data, record, await loadCandidates(data))
    const outdated = conflicts.filter(({ newer }) => !newer).map(({ id }) => id)
    const promoted = await promote(context, data, item, supersedes ?? outdated)
    // Reviewers earn no trust by promoting their own candidates.
    if (item.status !== 'active' && item.source !== context.source)
      await context.ledger.applyTrustEvidence(tx, { source: item.source, claim: item.id })
    return promoted
  })
}

/** Makes an item active, and with a procedure its candidate lessons, which the reviewer saw inside it. */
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
  const candidates = item.kind === 'procedure' ? item.lessons.filter(({ status }) => status === 'candidate') : []
  const lessons = candidates.map(({ id }) => id)
  return appendReview(context, data, { id: item.id, action: 'promote', lessons, supersedes })
}

/** Undoes an item's last review, for every item that it changed, and retracts the trust that it gave. */
async function undo(context: MemoryContext, data: ScopeStore, record: ItemRecord): Promise<KnownItem> {
  const { id } = record.item
  const last = decisionsInForce(record).findLast(({ action }) => action !== 'restate')
  if (!last) throw new InputError(`The item ${id} has no review to undo.`)
  const undone = await appendReview(context, data, { id, action: 'undo', undoes: last.event })
  const reviewed = await data.knowledge.get<ItemRecord>(last.by ?? id)
  const isPromoted =
    reviewed && decisionsInForce(reviewed).some(({ action, by }) => action === 'promote' && by === undefined)
  if (reviewed && !isPromoted && !isPinned(reviewed.source))
    await context.ledger.retract(data.tx, reviewed.source, reviewed.item.id)
  return undone
}

export async function appendReview(
  context: MemoryContext,
  data: ScopeStore,
  decision: Omit<ReviewEvent, 'type'>,
): Promise<KnownItem> {
  await context.ledger.append(data, { type: 'review', at: acceptTime(undefined), source: context.source, ...decision })
  return loadItem(data, decision.id)
}
