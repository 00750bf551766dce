import { InputError, NotFoundError } from '../../../events/errors.js'
import { eventId, seqOf } from '../../../events/events.js'
import { acceptLimit, acceptName, acceptTime } from '../../../events/intake.js'
import type { Knowledge } from '../../../events/knowledge-items.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type KnownItem, loadItems } from '../items.js'
import type { ConversationTurn } from '../language/sentences.js'
import { CONTEXT_TURNS } from '../limits.js'
import type { Group, GroupQuery } from '../wordings/groups.js'
import { appendProposal } from './append.js'
import { conversationKey } from './turns.js'

/** A turn of the user that an extractor has yet to read. */
export interface PendingTurn {
  id: string
  /** With the call that it refused, if any. */
  turn: ConversationTurn
  /** A few earlier turns of its session, oldest first. */
  before: ConversationTurn[]
}

/** The queue of turns for an extractor that runs apart from `ingest`, such as a model. */
export interface Extraction {
  /** The turns that this version of an extractor has not finished, oldest first. */
  pending(extractor: string, options?: { limit?: number }): Promise<PendingTurn[]>
  /** Marks a turn as read, and proposes those candidates whose quotes are really in it. Returns the new ones. */
  complete(id: string, extractor: string, candidates: readonly Knowledge[]): Promise<{ candidates: KnownItem[] }>
  /** The candidates that were said in several sessions, for a model to put in better words with `proposeWording`. */
  groups(query?: GroupQuery): Promise<Group[]>
  /** Notes that an extractor has no wording for a group, so that it is not given the group again. */
  skipGroup(id: string, extractor: string): Promise<{ id: string }>
}

const DEFAULT_PENDING = 1000

export function extractionMethods(context: MemoryContext): Extraction {
  return {
    pending: async (extractor, { limit } = {}) =>
      context.store.readScope(context.locate().scope, (data) =>
        loadPending(data, acceptName(extractor, 'extractor'), limit),
      ),
    complete: (id, extractor, candidates) => complete(context, id, extractor, candidates),
    groups: async (query) => (await import('../wordings/groups.js')).listGroups(context, query ?? {}),
    skipGroup: async (id, extractor) => (await import('../wordings/groups.js')).skipGroup(context, id, extractor),
  }
}

async function loadPending(data: ScopeStore, extractor: string, limit: number | undefined): Promise<PendingTurn[]> {
  const toTurn = ({ role, text, session, at, refused }: StoredTurn): ConversationTurn => ({
    role,
    text,
    session,
    at,
    ...(refused && { refused }),
  })
  const pending: PendingTurn[] = []
  for (const seq of await data.knowledge.turns.pending(extractor, acceptLimit(limit) ?? DEFAULT_PENDING)) {
    const turn = (await data.events.get(seq)) as StoredTurn
    const before = await data.knowledge.turns.before(conversationKey(turn), seq, CONTEXT_TURNS)
    pending.push({ id: eventId(turn), turn: toTurn(turn), before: before.map(toTurn) })
  }
  return pending
}

async function complete(
  context: MemoryContext,
  id: string,
  name: string,
  candidates: readonly Knowledge[],
): ReturnType<Extraction['complete']> {
  const extractor = acceptName(name, 'extractor')
  if (!Array.isArray(candidates)) throw new InputError('The candidates must be an array.')
  const { fromCandidates } = await import('./proposals.js')
  const { loadGroupedTellings, repeatsTelling } = await import('../wordings/repeats.js')
  return context.store.writeScope(context.locate().scope, async (data) => {
    const seq = seqOf(String(id), data.scope)
    const turn = seq ? await data.events.get(seq) : undefined
    if (turn?.type !== 'turn') throw new NotFoundError(`There is no turn ${id}.`)
    if ((await data.knowledge.turns.pending(extractor, 1, turn.seq))[0] !== turn.seq) return { candidates: [] }
    const added: string[] = []
    const proposals = fromCandidates(candidates, turn, extractor)
    const grouped = proposals.length > 0 ? await loadGroupedTellings(data) : []
    for (const proposal of proposals.filter(({ item }) => !repeatsTelling(item, grouped)))
      added.push(...(await appendProposal(context, data, proposal)))
    const at = acceptTime(undefined)
    await context.ledger.append(data, { type: 'extraction', at, source: context.source, extractor, turn: turn.seq })
    return { candidates: await loadItems(data, added) }
  })
}
