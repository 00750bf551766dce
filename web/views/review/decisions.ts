// Reviews as this tab makes them. Each names the version that the reviewer saw, so none overturns another's unseen.

import { signal } from '@preact/signals'
import { api } from '../../api/index.js'
import type { Item, Ref, ReviewOptions } from '../../api/types.js'

/** An item at one version. */
export type Seen = Pick<Item, 'id' | 'scope' | 'version'>

/** What this tab has decided, oldest first, as each decision left its items. Those of one batch are undone together. */
export const decided = signal<Seen[][]>([])

export async function decide(
  seen: Seen,
  action: 'promote' | 'reject' | 'edit',
  options?: ReviewOptions,
): Promise<Item> {
  const item = await api('review', { id: seen.id, action, version: seen.version, ...options }, seen.scope).send()
  decided.value = [...decided.value, [item]]
  return item
}

/** Promotes in place of exactly those items that the reviewer was shown. */
export function promote(item: Item): Promise<Item> {
  return decide(item, 'promote', { supersedes: supersededBy(item) })
}

/** Whether a decision, which left `outcome` as it is, has settled an item. Promoting a procedure promotes its lessons. */
export function settles(outcome: Item, { id, scope }: Ref): boolean {
  const lessons = outcome.kind === 'procedure' && outcome.status === 'active' ? outcome.lessons : []
  return scope === outcome.scope && [outcome, ...lessons].some((each) => each.id === id)
}

export function supersededBy({ conflicts = [] }: Item): string[] {
  return conflicts.filter(({ newer }) => !newer).map(({ id }) => id)
}

/** Makes the decisions in `work` one step of Undo, even if it fails part of the way. */
export async function inOneBatch(work: () => Promise<void>): Promise<void> {
  const before = decided.value
  await work().finally(() => {
    const batch = decided.value.slice(before.length).flat()
    if (batch.length > 0) decided.value = [...before, batch]
  })
}

/** Takes back the review that gave an item its version, and with it this tab's note of that. */
export async function undo(seen: Seen): Promise<Item> {
  const item = await api('review', { id: seen.id, action: 'undo', version: seen.version }, seen.scope).send()
  dismiss(seen)
  return item
}

/** Whether an item is as one of this tab's decisions left it. */
export function isDecidedHere(seen: Seen): boolean {
  return decided.value.flat().some((each) => isSame(each, seen))
}

/** Drops the note of one decision. */
export function dismiss(seen: Seen): void {
  const isOther = (each: Seen): boolean => !isSame(each, seen)
  decided.value = decided.value.map((batch) => batch.filter(isOther)).filter((batch) => batch.length > 0)
}

function isSame(one: Seen, other: Seen): boolean {
  return one.id === other.id && one.scope === other.scope && one.version === other.version
}
