// Checks a review against the version that its reviewer saw, so that no reviewer overrules another unawares.

import { ConflictError } from '../../../events/errors.js'
import { LOCAL_SOURCE } from '../../../events/events.js'
import type { ReviewEvent } from '../../../events/knowledge-events.js'
import type { ScopeStore } from '../../../store/transaction.js'
import {
  type Decision,
  type ItemRecord,
  itemStatus,
  type KnownItem,
  reviewsInForce,
  statusDecision,
  withoutReview,
} from '../items.js'
import { isVersionOf, lastReviewIn, wasShown } from '../version.js'
import { findConflicts } from './conflicts.js'

const DONE = {
  promote: 'promoted',
  reject: 'rejected',
  supersede: 'superseded',
  restate: 'restated',
  edit: 'edited',
}
const NOUNS = {
  promote: 'promotion',
  reject: 'rejection',
  supersede: 'supersession',
  restate: 'restatement',
  edit: 'edit',
}

/** The reviews that were made after a version. It throws if the item has changed in any other way. */
export function reviewsSince(record: ItemRecord, version: string): Decision[] {
  const reviews = reviewsInForce(record)
  const seen = reviews.filter(({ event }) => event <= lastReviewIn(version))
  if (!isVersionOf(version, record.item, seen)) throw staleError(record, version)
  return reviews.slice(seen.length)
}

/** Whether `source` has taken back the last review of a version, and nothing else has happened since. */
export function hasUndone(record: ItemRecord, version: string, source: string): boolean {
  const undone = record.history.find(({ event, undoneBy }) => event === lastReviewIn(version) && undoneBy === source)
  return undone !== undefined && isVersionOf(version, record.item, [...reviewsInForce(record), undone])
}

/** Says who has done what to an item that is no longer at a version. */
export function staleError(record: ItemRecord, version: string): ConflictError {
  const seen = lastReviewIn(version)
  const later = reviewsInForce(record).findLast(({ event }) => event > seen)
  const last = record.history.find(({ event }) => event === seen)
  if (later) return sinceYouLooked(did(later, 'it'))
  if (last?.undoneAt) return sinceYouLooked(undid(last, 'it'))
  return sinceYouLooked(last || seen === 0 ? 'It has changed' : 'Its last review has been rolled back')
}

/** Refuses a promotion that would change, or stand against, another item that is not as the reviewer saw it. */
export async function requireShown(
  data: ScopeStore,
  item: KnownItem,
  version: string,
  { supersedes = [], areNamed }: { supersedes?: readonly string[]; areNamed: boolean },
): Promise<void> {
  for (const old of await data.knowledge.getAll<ItemRecord>(supersedes)) requireStillActive(old)
  const lessons = item.kind === 'procedure' ? item.lessons : []
  if (lessons.some((lesson) => lesson.status === 'candidate' && !wasShown(version, lesson)))
    throw sinceYouLooked('One of its warnings has been added or changed')
  const conflicts = item.status === 'active' ? [] : (item.conflicts ?? [])
  const unseen = conflicts.find((each) => !wasShown(version, each) && !(areNamed && supersedes.includes(each.id)))
  const other = unseen && (await data.knowledge.get<ItemRecord>(unseen.id))
  const last = other && reviewsInForce(other).at(-1)
  if (last) throw new ConflictError(`${did(last, unseen.id)}, which it contradicts, and you were not shown that.`)
}

/** A candidate that was never active may be superseded too. */
function requireStillActive(record: ItemRecord): void {
  const { id } = record.item
  const status = itemStatus(record)
  if (status === 'active') return
  if (status === 'ended') throw sinceYouLooked(`The words of ${id} have gone from their file`)
  const decision = reviewsInForce(record).findLast(({ action }) => action !== 'edit')
  if (decision) throw sinceYouLooked(did(decision, id))
  const promotion = record.history.findLast(({ action }) => action === 'promote')
  if (promotion) throw sinceYouLooked(undid(promotion, id))
}

/** Refuses to take back a review if a later decision about another item rests on it. */
export async function requireUndoable(data: ScopeStore, last: Decision, source: string): Promise<void> {
  if (last.by !== undefined && last.source !== source) {
    const how = last.action === 'supersede' ? 'by promoting' : 'with'
    throw new ConflictError(`${did(last, 'it')} ${how} ${last.by}. Undo that item's promotion instead.`)
  }
  const { id, lessons = [], supersedes = [] } = (await data.events.get(last.event)) as ReviewEvent
  const changed = [id, ...lessons, ...supersedes]
  for (const record of await data.knowledge.getAll<ItemRecord>(changed)) {
    const later = reviewsInForce(record).findLast(({ event }) => event > last.event)
    if (later) throw new ConflictError(`${did(later, record.item.id)} afterwards. Undo that first.`)
    for (const other of await newConflicts(data, record, withoutReview(record, { ...last, source }))) {
      const promotion = statusDecision(other)
      if (promotion && promotion.event > last.event)
        throw new ConflictError(
          `${did(promotion, other.item.id)} afterwards, which contradicts what the undo would bring back.`,
        )
    }
  }
}

/** The active items that a record contradicts only after a change. */
async function newConflicts(data: ScopeStore, before: ItemRecord, after: ItemRecord): Promise<ItemRecord[]> {
  const idsFor = async (record: ItemRecord): Promise<string[]> =>
    itemStatus(record) === 'active' ? (await findConflicts(data, record)).map(({ id }) => id) : []
  const known = await idsFor(before)
  return data.knowledge.getAll<ItemRecord>((await idsFor(after)).filter((id) => !known.includes(id)))
}

function sinceYouLooked(change: string): ConflictError {
  return new ConflictError(`${change} since you looked.`)
}

function did({ source, action }: Decision, item: string): string {
  return `${nameOf(source)} ${DONE[action]} ${item}`
}

function undid({ undoneBy, action }: Decision, item: string): string {
  return `${nameOf(undoneBy)} undid the ${NOUNS[action]} of ${item}`
}

function nameOf(source = 'A reviewer'): string {
  return source === LOCAL_SOURCE ? 'The owner' : source
}
