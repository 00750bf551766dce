// A model that reads one turn at a time finds a repeated lesson in each of its tellings. The group stands for them all.

import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type ItemRecord, overlaps } from '../items.js'
import { contentStems, sharedStems } from '../language/lexicon.js'
import { countSessions } from './fold.js'

/** Whether a fact says only what some tellings say. A quote may be a sentence with a second lesson, so words count too. */
export function repeatsTelling({ kind, text, evidence }: Knowledge, tellings: readonly Evidence[]): boolean {
  const repeats = (quote: Evidence, telling: Evidence): boolean => {
    if (!overlaps(quote, telling)) return false
    const shared = sharedStems(text, telling.quote)
    return shared > 0 && 2 * shared >= Math.min(contentStems(text).size, contentStems(telling.quote).size)
  }
  return kind === 'fact' && evidence.every((each) => tellings.some((telling) => repeats(each, telling)))
}

/** The tellings of every group, reviewed or not, so that a rejected lesson does not come back in other words. */
export async function loadGroupedTellings(data: ScopeStore): Promise<Evidence[]> {
  const records = await data.knowledge.list<ItemRecord>({})
  return records.flatMap(({ item, untrusted }) => (untrusted || countSessions(item.evidence) < 2 ? [] : item.evidence))
}
