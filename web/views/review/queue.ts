import type { Item, Rule } from '../../api/types.js'

/** What waits for a person: a candidate, or a rule whose fix removes a safeguard. */
export type Entry = Item | Rule

export function isItem(entry: Entry): entry is Item {
  return 'kind' in entry
}

/** Whether promoting `outer` settles `inner` too. */
function includes(outer: Entry, inner: Entry): boolean {
  if (!isItem(outer) || outer.kind !== 'procedure') return false
  return outer.scope === inner.scope && outer.lessons.some(({ id }) => id === inner.id)
}

/** Puts a procedure's lessons after it. */
export function ordered(items: Item[]): Item[] {
  const outermost = items.filter((item) => !items.some((outer) => includes(outer, item)))
  return [...new Set(outermost.flatMap((outer) => [outer, ...items.filter((item) => includes(outer, item))]))]
}

/** The entry to show once the one at `at` has become `outcome`: the next that still waits, else the one before. */
export function successor(entries: Entry[], at: number, outcome: Item): Entry | undefined {
  const waits = (entry: Entry): boolean => !(outcome.status === 'active' && includes(outcome, entry))
  return entries.slice(at + 1).find(waits) ?? entries.slice(0, Math.max(0, at)).findLast(waits)
}
