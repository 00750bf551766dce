import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import { acceptTime } from '../../../events/intake.js'
import type { Edit, ReviewEvent, StoredEdit } from '../../../events/knowledge-events.js'
import { requireRole } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { isPinned } from '../../../ledger/trust/vector.js'
import type { ScopeStore } from '../../../store/transaction.js'
import {
  type Decision,
  decisionsInForce,
  type ItemRecord,
  itemStatus,
  type KnownItem,
  loadItem,
  loadWithLessons,
  reviewsInForce,
} from '../items.js'
import { findItem, withConflicts } from '../queries.js'
import { findConflicts, loadCandidates } from './conflicts.js'
import { hasUndone, requireShown, requireUndoable, reviewsSince, staleError } from './stale.js'

export const REVIEW_ACTIONS = ['promote', 'reject', 'edit', 'supersede', 'undo'] as const

export type ReviewAction = (typeof REVIEW_ACTIONS)[number]

/** `edit` takes the changes. */
export interface ReviewOptions extends Edit {
  /** For `supersede`, the items that this one replaces. `promote` defaults to its conflicts; `[]` keeps them all. */
  supersedes?: readonly string[]
  /** The item's `version` when the reviewer saw it. With it, a request that is repeated does nothing twice. */
  version?: string
}

interface ReviewRequest extends ReviewOptions {
  action: ReviewAction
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
  const { supersedes, version } = options
  if (supersedes !== undefined && !Array.isArray(supersedes)) throw new InputError('Supersedes must be a list of ids.')
  if (action === 'supersede' && !supersedes?.length) throw new InputError(`Name the item that ${id} supersedes.`)
  if (version !== undefined && (typeof version !== 'string' || !/^\d+-/.test(version)))
    throw new InputError('The version must be the `version` of an item.')
  const request = { ...options, action }
  return context.store.write(async (tx) => {
    const { data, record } = await findItem(context, tx, id)
    if (!(await isRepeat(data, record, request, context.source))) await decide(context, data, record, request)
    return withConflicts(data, (await data.knowledge.get<ItemRecord>(record.item.id)) as ItemRecord)
  })
}

/** Whether this very request is all that has happened since its version. Throws if anything else has. */
async function isRepeat(
  data: ScopeStore,
  record: ItemRecord,
  request: ReviewRequest,
  source: string,
): Promise<boolean> {
  const { action, version, supersedes } = request
  if (version === undefined) return false
  if (action === 'undo' && hasUndone(record, version, source)) return true
  const stored = action === 'supersede' ? 'promote' : action
  const isAlike = (each: Decision): boolean => each.action === stored && each.source === source
  // A reviewer who accepts a procedure and then its lesson has promoted the lesson already.
  const [made, ...later] = reviewsSince(record, version).filter((each) => !(isAlike(each) && each.by))
  if (!made) return false
  if (later.length > 0 || !isAlike(made)) throw staleError(record, version)
  if (action === 'edit') {
    const before = { ...record, history: record.history.filter((each) => each !== made) }
    if (digest(await editOf(data, before, request)) !== digest(made.edit)) throw staleError(record, version)
  } else if (stored === 'promote' && supersedes) {
    const event = (await data.events.get(made.event)) as ReviewEvent
    if (digest([...new Set(supersedes)]) !== digest(event.supersedes)) throw staleError(record, version)
  }
  return true
}

async function decide(
  context: MemoryContext,
  data: ScopeStore,
  record: ItemRecord,
  request: ReviewRequest,
): Promise<void> {
  const { id } = record.item
  const { action, version } = request
  if (action === 'edit') await appendReview(context, data, { id, action, edit: await editOf(data, record, request) })
  else if (action === 'undo') await undo(context, data, record, version)
  else if (action !== 'reject') await activate(context, data, record, request)
  else if (itemStatus(record) !== 'rejected') await appendReview(context, data, { id, action })
}

async function editOf(data: ScopeStore, record: ItemRecord, changes: Edit): Promise<StoredEdit> {
  // Imported on demand, since the extraction rules come with it.
  const { acceptEdit } = await import('./edit.js')
  return acceptEdit(changes, await loadWithLessons(data, record))
}

async function activate(
  context: MemoryContext,
  data: ScopeStore,
  record: ItemRecord,
  { action, supersedes, version }: ReviewRequest,
): Promise<void> {
  const item = await (version === undefined ? loadWithLessons : withConflicts)(data, record)
  if (item.status === 'ended')
    throw new InputError(
      `No file has the words of ${item.id} any longer. Restore its line and run \`hardwon knowledge read\`, or reword it with an edit.`,
    )
  if (version !== undefined) await requireShown(data, item, version, { supersedes, areNamed: action === 'supersede' })
  const conflicts =
    supersedes || item.status === 'active' ? [] : await findConflicts(data, record, await loadCandidates(data))
  const outdated = conflicts.filter(({ newer }) => !newer).map(({ id }) => id)
  await promote(context, data, item, supersedes ?? outdated)
  // Reviewers earn no trust by promoting their own candidates.
  if (item.status !== 'active' && item.source !== context.source)
    await context.ledger.applyTrustEvidence(data.tx, { source: item.source, claim: item.id })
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
async function undo(context: MemoryContext, data: ScopeStore, record: ItemRecord, version?: string): Promise<void> {
  const { id } = record.item
  const last = reviewsInForce(record).at(-1)
  if (!last) throw new InputError(`The item ${id} has no review to undo.`)
  if (version !== undefined) await requireUndoable(data, last, context.source)
  await appendReview(context, data, { id, action: 'undo', undoes: last.event })
  const reviewed = await data.knowledge.get<ItemRecord>(last.by ?? id)
  const isPromoted =
    reviewed && decisionsInForce(reviewed).some(({ action, by }) => action === 'promote' && by === undefined)
  if (reviewed && !isPromoted && !isPinned(reviewed.source))
    await context.ledger.retract(data.tx, reviewed.source, reviewed.item.id)
}

export async function appendReview(
  context: MemoryContext,
  data: ScopeStore,
  decision: Omit<ReviewEvent, 'type'>,
): Promise<KnownItem> {
  await context.ledger.append(data, { type: 'review', at: acceptTime(undefined), source: context.source, ...decision })
  return loadItem(data, decision.id)
}
