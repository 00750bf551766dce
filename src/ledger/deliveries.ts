import { digest } from '../events/digest.js'
import type { LedgerEvent } from '../events/events.js'
import type { Collection } from '../store/tables/documents.js'
import type { ScopeStore } from '../store/transaction.js'

// A reporter that got no answer cannot know whether its report arrived, and so sends it again.

/** By a digest of the source and its id for the report. */
export const DELIVERIES: Collection<{ seq?: number }> = { name: 'delivery', empty: () => ({}) }

export async function foldDelivery({ documents }: ScopeStore, event: LedgerEvent): Promise<undefined> {
  if (event.type === 'call' && event.delivery)
    (await documents.edit(DELIVERIES, digest(event.source, event.delivery))).seq = event.seq
}

/** The event that an earlier delivery of a report became. */
export async function findDelivered(data: ScopeStore, source: string, id: string): Promise<LedgerEvent | undefined> {
  const { seq } = await data.documents.get(DELIVERIES, digest(source, id))
  return seq ? data.events.get(seq) : undefined
}
