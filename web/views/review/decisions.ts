import { createContext } from 'preact'
import { api } from '../../api/index.js'
import type { Item, Ref, ReviewOptions } from '../../api/types.js'
import { cell } from '../../state/cell.js'

/** The items that this tab has decided about, oldest first, once for each decision. */
export const decided = cell<Ref[]>([])

/** How the queue moves on from an item that has been promoted or rejected. Elsewhere the item stays in view. */
export const Advance = createContext<((from: Item) => void) | undefined>(undefined)

export async function decide(ref: Ref, action: 'promote' | 'reject' | 'edit', options?: ReviewOptions): Promise<Item> {
  const item = await api('review', { id: ref.id, action, ...options }, ref.scope).send()
  decided.set([...decided.get(), { id: item.id, scope: item.scope }])
  return item
}

/** Takes back an item's last review, and with it this tab's note of one. */
export async function undo(ref: Ref): Promise<Item> {
  const item = await api('review', { id: ref.id, action: 'undo' }, ref.scope).send()
  dismiss(item)
  return item
}

/** Drops the last note of a decision about an item. */
export function dismiss(ref: Ref): void {
  const last = decided.get().findLastIndex(({ id, scope }) => id === ref.id && scope === ref.scope)
  decided.set(decided.get().filter((_, at) => at !== last))
}
