// An item's version says what a reviewer saw. It has three parts: the `seq` of its last review, a hash of its reviews
// and its content, and a mark for each other item that was shown with it and that promoting it would change.

import { digest } from '../../events/digest.js'
import type { Knowledge } from '../../events/knowledge-items.js'

type Shown = Pick<Knowledge, 'id' | 'text' | 'bindings'>

const STATE_CHARS = 12
const MARK_CHARS = 8

/** `item` is as it was proposed, and `reviews` are those in force. Evidence is left out, so a telling changes nothing. */
export function versionOf(item: Knowledge, reviews: readonly { event: number }[]): string {
  const events = reviews.map(({ event }) => event)
  const parts = item.kind === 'procedure' ? item.criticalStep : item.kind === 'lesson' && item.consequence
  return `${events.at(-1) ?? 0}-${digest(events, item.text, item.bindings ?? [], parts).slice(0, STATE_CHARS)}`
}

/** The version of an item that is shown with others: its conflicts, or a procedure's candidate lessons. */
export function versionShowing(version: string, others: readonly Shown[]): string {
  return [version, ...others.map(markOf).sort()].join('.')
}

export function wasShown(version: string, other: Shown): boolean {
  return version.split('.').includes(markOf(other))
}

/** Whether a version is that of the item after these reviews, whatever was shown with it. */
export function isVersionOf(version: string, item: Knowledge, reviews: readonly { event: number }[]): boolean {
  return version.split('.')[0] === versionOf(item, reviews)
}

/** The `seq` of the last review that was in force, or 0. */
export function lastReviewIn(version: string): number {
  return Number.parseInt(version, 10)
}

function markOf({ id, text, bindings = [] }: Shown): string {
  return digest(id, text, bindings).slice(0, MARK_CHARS)
}
