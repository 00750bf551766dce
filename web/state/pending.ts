import { signal } from '@preact/signals'

/** How many requests are under way that will alter what is shown: changes to the store, and reads of it. */
export const pending = { changes: signal(0), reads: signal(0) }

/** Counts a request until the returned function is called. */
export function countPending(kind: keyof typeof pending): () => void {
  const count = pending[kind]
  count.value++
  return () => void count.value--
}
