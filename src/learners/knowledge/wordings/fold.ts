// A wording has an id of its own, so that a person always accepts the words that they were shown. If the wording is
// masked or erased, its groups return to the queue, and no review of it passes to them.

import type { LedgerEvent } from '../../../events/events.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { Evidence } from '../../../events/knowledge-items.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { decisionsInForce, type ItemRecord, MAX_EVIDENCE, REWORDED, saveRecord } from '../items.js'

/** Whether a model may put an item in other words: an unreviewed statement that trusted conversations alone have told. */
export function isRewordable(record: ItemRecord): boolean {
  const { item } = record
  const { evidence } = item
  const standsAlone = item.kind === 'fact' || (item.kind === 'lesson' && !item.procedure)
  const isTold = evidence.length > 0 && evidence.every(({ event }) => event !== undefined)
  return standsAlone && isTold && !record.untrusted && decisionsInForce(record).length === 0
}

export function countSessions(evidence: readonly Evidence[]): number {
  return new Set(evidence.map(({ session }) => session)).size
}

export async function foldWording(data: ScopeStore, event: LedgerEvent<CandidateEvent>): Promise<void> {
  const { item, rewords = [], barred } = event
  const groups = (await data.knowledge.getAll<ItemRecord>(rewords)).filter(isRewordable)
  const told = groups.flatMap((group) => group.item.evidence)
  // A telling that has been masked since is in no group, though the event still cites it.
  const isTold = ({ event, quote }: Evidence): boolean =>
    told.some((each) => each.event === event && each.quote === quote)
  const evidence = item.evidence.filter(isTold).slice(0, MAX_EVIDENCE)
  const isTaken = !groups.some((group) => group.item.id === item.id) && (await data.knowledge.get(item.id))
  const [first] = groups
  if (barred || !first || evidence.length === 0 || isTaken) return

  for (const { item: old, gist = old.id } of groups) {
    await data.knowledge.delete(old.id)
    for (const key of [old.id, gist]) (await data.documents.edit(REWORDED, key)).id = item.id
  }
  const own = await data.documents.edit(REWORDED, item.id)
  delete own.id

  const cited = new Set(item.evidence.map(({ event }) => event))
  const uncited = told.flatMap(({ event = 0 }) => (cited.has(event) ? [] : event))
  const dropped = [...new Set([...groups.flatMap((group) => group.dropped ?? []), ...uncited])]
  const outgrows = [...new Set(groups.flatMap((group) => group.outgrows ?? []))]
  await saveRecord(data, {
    item: { ...item, evidence },
    lessons: [],
    history: [],
    seq: Math.min(...groups.map(({ seq }) => seq)),
    at:
      groups
        .map(({ at }) => at)
        .sort()
        .at(-1) ?? event.at,
    // The source decides who may see the quotes, so tellings of several sources belong to whoever joined them.
    source: groups.every(({ source }) => source === first.source) ? first.source : event.source,
    groupId: first.groupId ?? first.item.id,
    ...(dropped.length > 0 && { dropped }),
    ...(outgrows.length > 0 && { outgrows }),
  })
}
