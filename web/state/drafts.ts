import { cell, useCell } from './cell.js'

const drafts = cell<ReadonlyMap<string, unknown>>(new Map())

addEventListener('beforeunload', (event) => drafts.get().size > 0 && event.preventDefault())

/** An unsaved edit. It survives moving to another item or view, and signing in again. */
export function useDraft<Draft>(key: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const set = (draft: Draft | undefined): void => {
    const next = new Map(drafts.get())
    if (draft === undefined) next.delete(key)
    else next.set(key, draft)
    drafts.set(next)
  }
  return [useCell(drafts).get(key) as Draft | undefined, set]
}
