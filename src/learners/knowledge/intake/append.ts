import { InputError } from '../../../events/errors.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { BLANK, KNOWLEDGE_TOMBSTONES } from '../forget/tombstones.js'
import { findRecordFor, hasNewBindings, itemStatus, newEvidence } from '../items.js'
import { findConflicts, loadCandidates } from '../review/conflicts.js'
import type { Proposal } from './proposals.js'
import { isFrozen } from './turns.js'

/** Appends a proposal that adds an item or evidence, and was not forgotten. Returns the item's id if it is new. */
export async function appendProposal(
  context: MemoryContext,
  data: ScopeStore,
  { needsConflict, ...proposal }: Proposal,
): Promise<string[]> {
  const { id, evidence } = proposal.item
  const { ids } = await data.documents.get(KNOWLEDGE_TOMBSTONES)
  if (ids.includes(id) || ids.includes(proposal.gist ?? id) || evidence.some(({ quote }) => quote.includes(BLANK)))
    return []
  if (needsConflict && !(await liftsRule(data, proposal))) return []
  const known = await findRecordFor(data, proposal)
  const isRebound = known && itemStatus(known) === 'candidate' && hasNewBindings(known, proposal.item)
  const addsNothing = known && !isRebound && !proposal.revises && newEvidence(known, evidence).length === 0
  if (addsNothing && !known.untrusted) return []
  await appendCandidate(context, data, proposal)
  return known ? [] : [id]
}

async function liftsRule(data: ScopeStore, { item, at, source }: Proposal): Promise<boolean> {
  const record = { item, at, source, lessons: [], history: [], seq: Number.MAX_SAFE_INTEGER }
  return (await findConflicts(data, record, await loadCandidates(data))).some(({ newer }) => !newer)
}

/** Throws during a freeze, which rolls the whole transaction back. */
export async function appendCandidate(context: MemoryContext, data: ScopeStore, proposal: Proposal): Promise<void> {
  const { event } = await context.ledger.append<CandidateEvent>(data, { type: 'candidate', ...proposal })
  if (isFrozen(event))
    throw new InputError('The memory is frozen, so nothing new can be kept. Run `hardwon resume` first.')
}
