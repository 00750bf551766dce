import type { Correction, WrittenRule } from '../../events/bindings.js'
import type { ScopeStore } from '../../store/transaction.js'
import { decisionsInForce, findRecordFor, itemStatus } from './items.js'

/**
 * The rule of a session's correction, while its item is a candidate: an active one holds calls by itself. The words are
 * those of this session, since the item may have begun with another caller's.
 */
export async function loadCorrectionRule(data: ScopeStore, correction: Correction): Promise<WrittenRule | undefined> {
  const event = correction.event === undefined ? undefined : await data.events.get(correction.event)
  const record = event?.type === 'candidate' ? await findRecordFor(data, event) : undefined
  if (event?.type !== 'candidate' || !record || itemStatus(record) !== 'candidate') return undefined
  const edited = decisionsInForce(record).findLast(({ edit }) => edit?.bindings)?.edit?.bindings
  return { id: record.item.id, words: event.item.text, bindings: edited ?? correction.bindings, correction }
}
