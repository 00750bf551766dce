import { InputError } from '../../../events/errors.js'
import type { LedgerEvent } from '../../../events/events.js'
import { acceptEventTime } from '../../../events/intake.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import { redactValue } from '../../../events/redaction/redact.js'
import { BLANK, KNOWLEDGE_TOMBSTONES, withoutForgotten } from '../../../learners/knowledge/forget/tombstones.js'
import { cite, loadExtractor, toProposal } from '../../../learners/knowledge/intake/proposals.js'
import type { ItemRecord } from '../../../learners/knowledge/items.js'
import { acceptEdit, MAX_ITEM_CHARS } from '../../../learners/knowledge/review/edit.js'
import type { ScopeStore } from '../../../store/scope-store.js'

/** An item's words stand in it several times: as its text, its parts and its quotes. */
const MAX_CANDIDATE_CHARS = 5 * MAX_ITEM_CHARS
const ID = /^[\w-]{1,64}$/

/** Another store's item as a candidate of `source`, unless either store has forgotten any of its words. */
export async function candidateOf(
  data: ScopeStore,
  event: LedgerEvent<CandidateEvent>,
  source: string,
  turnOf: (evidence: Evidence) => Promise<LedgerEvent | undefined>,
): Promise<CandidateEvent | undefined> {
  const { item: given, lessons, verbatim, replaces = [] } = event
  const ids = [given.id, ...(lessons ?? []), ...replaces]
  const isTooLong = given.text.length > MAX_ITEM_CHARS || JSON.stringify(event).length > MAX_CANDIDATE_CHARS
  if (isTooLong || !ids.every((id) => ID.test(id))) throw new InputError('The candidate is out of bounds.')
  const rules = await loadExtractor()
  const safe = redactValue(given) as Knowledge
  const evidence: Evidence[] = []
  for (const each of safe.evidence) evidence.push(regrounded(each, await turnOf(each)))
  const { item, gist } = toProposal(
    {
      ...safe,
      status: 'candidate',
      evidence,
      // Their owner is not ours.
      extractor: safe.extractor === 'owner' ? 'proposed' : safe.extractor,
      bindings: safe.bindings && acceptEdit({ bindings: safe.bindings }, safe, rules).bindings,
    },
    rules,
    event,
  )

  const forgotten = (await data.documents.get(KNOWLEDGE_TOMBSTONES)).ids
  if (forgotten.includes(item.id) || forgotten.includes(gist ?? item.id)) return undefined
  if (JSON.stringify(await withoutForgotten(data, item)).includes(BLANK)) return undefined
  const ownShorter = (await data.knowledge.getAll<ItemRecord>(replaces)).filter((shorter) => shorter.source === source)
  return { type: 'candidate', item, gist, lessons, verbatim, replaces: ownShorter.map((shorter) => shorter.item.id) }
}

/** A quote points into our copy of its turn, if that has the words. */
function regrounded(evidence: Evidence, turn: LedgerEvent | undefined): Evidence {
  const { quote, session, file, line, start: claimed = 0 } = evidence
  const at = evidence.at && acceptEventTime(evidence.at)
  if (turn?.type !== 'turn' || !turn.text.includes(quote)) return { quote, session, at, file, line }
  const start = turn.text.startsWith(quote, claimed) ? claimed : turn.text.indexOf(quote)
  return cite({ quote, start, end: start + quote.length }, turn)
}
