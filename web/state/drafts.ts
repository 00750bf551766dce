import { signal } from '@preact/signals'

const drafts = signal<ReadonlyMap<string, unknown>>(new Map())

addEventListener('beforeunload', (event) => drafts.value.size > 0 && event.preventDefault())

/** An unsaved edit. It survives moving to another item or view, and signing in again. */
export function useDraft<Draft>(key: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const set = (draft: Draft | undefined): void => {
    const next = new Map(drafts.value)
    if (draft === undefined) next.delete(key)
    else next.set(key, draft)
    drafts.value = next
  }
  return [drafts.value.get(key) as Draft | undefined, set]
}
