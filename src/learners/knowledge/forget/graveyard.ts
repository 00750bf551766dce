import type { LedgerEvent } from '../../../events/events.js'
import type { ForgetEvent } from '../../../events/knowledge-events.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { Collection } from '../../../store/tables/documents.js'
import { blanked } from './tombstones.js'

/** What a scope has forgotten, as hashes, and when it last did. */
export const GRAVEYARD: Collection<Omit<ForgetEvent, 'type'> & { at?: string }> = {
  name: 'forgotten',
  empty: () => ({ ids: [], tombstones: [] }),
}

export async function foldForget(
  data: ScopeStore,
  { ids = [], tombstones = [], at }: LedgerEvent<ForgetEvent>,
): Promise<void> {
  const graveyard = await data.documents.get(GRAVEYARD)
  graveyard.ids.push(...ids)
  graveyard.tombstones.push(...tombstones)
  graveyard.at = at
}

/** JSON data on its way into the ledger, with forgotten words blanked out. Given `madeAt`, only if it is older. */
export async function withoutForgotten<Value>(data: ScopeStore, value: Value, madeAt = ''): Promise<Value> {
  const { tombstones, at } = await data.documents.peek(GRAVEYARD)
  return at !== undefined && at < madeAt ? value : blanked(value, tombstones)
}
