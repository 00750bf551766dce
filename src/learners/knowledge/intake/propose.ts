import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { Batch } from '../../../ledger/steps.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import { findRecordFor, newEvidence } from '../fold.js'
import { BLANK, KNOWLEDGE_TOMBSTONES } from '../forget/tombstones.js'
import { loadItems } from '../items.js'
import type { KnownItem } from '../types.js'
import { isFrozen } from './turns.js'

export type Proposal = Omit<CandidateEvent, 'type'> & { at: string; source: string }

export type RuleExtractor = typeof import('../extract/index.js')

const ITEMS_AT_ONCE = 100

/** The rules take tens of milliseconds to load, which a tool call must not pay. */
export function loadExtractor(): Promise<RuleExtractor> {
  return import('../extract/index.js')
}

/** An item in the form that the ledger keeps. */
export function toProposal(item: Knowledge, rules: RuleExtractor, header: Pick<Proposal, 'at' | 'source'>): Proposal {
  const gist = rules.dedupKey(item)
  const base = { at: header.at, source: header.source, gist: gist && digest(gist) }
  if (item.kind !== 'procedure') return { ...base, item }
  return { ...base, item: { ...item, lessons: [] }, lessons: item.lessons.map(({ id }) => id) }
}

/** Evidence that points into the ledger, rather than into an extractor's input. */
export function cite({ quote, start, end }: Evidence, { session, seq, at, file, line }: StoredTurn): Evidence {
  return { quote, session, start, end, event: seq, at, file, line }
}

/** Appends the candidates that tell something new, and returns the ids of the items that were not there before. */
export async function propose(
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

/** The items that a batch has added, whole and in order. */
export async function loadItemsInSteps(batch: Batch, scope: string, ids: readonly string[]): Promise<KnownItem[]> {
  const pages = Array.from({ length: Math.ceil(ids.length / ITEMS_AT_ONCE) }, (_, page) => page * ITEMS_AT_ONCE)
  const items = await batch.write(pages, async (tx, start) =>
    loadItems(await tx.scope(scope), ids.slice(start, start + ITEMS_AT_ONCE)),
  )
  return items.flat()
}

/** Appends one candidate. Throws while frozen, which takes the whole transaction back. */
export async function appendCandidate(context: MemoryContext, data: ScopeStore, proposal: Proposal): Promise<void> {
  const { event } = await context.ledger.append<CandidateEvent>(data, { type: 'candidate', ...proposal })
  if (isFrozen(event))
    throw new InputError('The memory is frozen, so nothing new can be kept. Run `hardwon resume` first.')
}
