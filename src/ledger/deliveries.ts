import { digest } from '../events/digest.js'
import type { LedgerEvent } from '../events/events.js'
import type { Collection } from '../store/tables/documents.js'
import type { ScopeStore } from '../store/transaction.js'

// A reporter that has heard no answer cannot know whether its report arrived, and so sends it again.

/** By a digest of the source and its name for the report. */
export const DELIVERIES: Collection<{ seq?: number }> = { name: 'delivery', empty: () => ({}) }

export async function foldDelivery({ documents }: ScopeStore, event: LedgerEvent): Promise<undefined> {
  if (event.type === 'call' && event.delivery)
    (await documents.edit(DELIVERIES, digest(event.source, event.delivery))).seq = event.seq
}

/** The event that an earlier delivery of a report became. */
export async function deliveredBefore(
  { documents, events }: ScopeStore,
  source: string,
  delivery: string,
): Promise<LedgerEvent | undefined> {
  const { seq } = await documents.get(DELIVERIES, digest(source, delivery))
  return seq ? events.get(seq) : undefined
}
