import { InputError } from '../../../events/errors.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { BLANK, KNOWLEDGE_TOMBSTONES } from '../forget/tombstones.js'
import { findRecordFor, newEvidence } from '../items.js'
import type { Proposal } from './proposals.js'
import { isFrozen } from './turns.js'

/** Appends the proposals that add an item or evidence and were not forgotten. Returns the ids of the new items. */
export async function appendProposals(
  context: MemoryContext,
  data: ScopeStore,
  proposals: readonly Proposal[],
): Promise<string[]> {
  const added: string[] = []
  const forgotten = new Set((await data.documents.get(KNOWLEDGE_TOMBSTONES)).ids)
  for (const proposal of proposals) {
    const { id, evidence } = proposal.item
    if (forgotten.has(id) || forgotten.has(proposal.gist ?? id) || evidence.some(({ quote }) => quote.includes(BLANK)))
      continue
    const known = await findRecordFor(data, proposal)
    if (known && !known.untrusted && newEvidence(known, evidence).length === 0) continue
    await appendCandidate(context, data, proposal)
    if (!known) added.push(id)
  }
  return added
}

/** Throws during a freeze, which rolls the whole transaction back. */
export async function appendCandidate(context: MemoryContext, data: ScopeStore, proposal: Proposal): Promise<void> {
  const { event } = await context.ledger.append<CandidateEvent>(data, { type: 'candidate', ...proposal })
  if (isFrozen(event))
    throw new InputError('The memory is frozen, so nothing new can be kept. Run `hardwon resume` first.')
}
