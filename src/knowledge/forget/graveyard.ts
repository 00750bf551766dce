import type { ForgetEvent } from '../../ledger/knowledge-events.js'
import type { Shelf } from '../../store/documents.js'
import type { ScopeData } from '../../store/scope-data.js'
import { blanked } from './tombstones.js'

/** What a scope has forgotten, as hashes. */
export const GRAVEYARD: Shelf<Omit<ForgetEvent, 'type'>> = {
  name: 'forgotten',
  empty: () => ({ ids: [], tombstones: [] }),
}

export async function foldForget(data: ScopeData, { ids = [], tombstones = [] }: ForgetEvent): Promise<void> {
  const graveyard = await data.documents.get(GRAVEYARD)
  graveyard.ids.push(...ids)
  graveyard.tombstones.push(...tombstones)
}

/** JSON data on its way into the ledger, with forgotten words blanked out. */
export async function withoutForgotten<Value>(data: ScopeData, value: Value): Promise<Value> {
  return blanked(value, (await data.documents.get(GRAVEYARD)).tombstones)
}
