import type { ScopeStore } from '../../../store/scope-store.js'
import { type Dossier, itemOf, statusOf } from '../dossier.js'
import { queryTerms } from '../recall/terms.js'
import type { Conflict } from '../types.js'
import { contradicts, relatedWords } from './contradiction.js'

/** A contradiction shares most of its words with what it contradicts, so it is among the first few matches. */
const NEAREST = 20

/** The active items that an item seems to contradict, or to tell at greater length. */
export async function conflictsOf(data: ScopeStore, dossier: Dossier): Promise<Conflict[]> {
  const item = itemOf(dossier, data.scope)
  const { outgrows = [] } = dossier
  const near = await data.knowledge.search.matching(queryTerms(`${relatedWords(item)} ${item.text}`), NEAREST)
  const ids = new Set([...outgrows, ...near.map(({ id }) => id)])
  ids.delete(item.id)
  return (await data.knowledge.getAll<Dossier>([...ids])).flatMap((other) => {
    const { id, text, ...rest } = itemOf(other, data.scope)
    if (statusOf(other) !== 'active') return []
    if (!outgrows.includes(id) && (saidTogether(dossier, other) || !contradicts(item, { id, text, ...rest }))) return []
    const newer = other.at === dossier.at ? other.seq > dossier.seq : other.at > dossier.at
    return [newer ? { id, text, newer } : { id, text }]
  })
}

/** Nobody contradicts themselves in one turn, or in one reading of a file. */
function saidTogether(one: Dossier, other: Dossier): boolean {
  const [a, b] = [one.item.evidence.at(-1), other.item.evidence.at(-1)]
  if (a?.event !== undefined) return a.event === b?.event
  return a?.file !== undefined && a.file === b?.file && a.at === b.at
}
