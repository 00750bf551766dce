import { InputError, UnwritableError } from '../../../events/errors.js'
import { acceptName } from '../../../events/intake.js'
import type { TurnEvent } from '../../../events/knowledge-events.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { wasTurnErased } from '../../../ledger/erasures.js'
import { type Batch, inOneTransaction, inSteps } from '../../../ledger/steps.js'
import { ERASURE_COUNT } from '../../../store/kept-collections.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { withoutForgotten } from '../forget/tombstones.js'
import { type KnownItem, loadItems } from '../items.js'
import type { ConversationTurn } from '../language/sentences.js'
import { appendProposal } from './append.js'
import { isKnownTurn, turnKey } from './known-turns.js'
import type { Proposal, TurnsToRead } from './proposals.js'
import {
  acceptTurn,
  checkTurn,
  conversationKey,
  type IncomingTurn,
  isFrozen,
  type NewTurn,
  turnProblem,
} from './turns.js'
import { MAX_INLINE_CHARS, runExtraction } from './worker-pool.js'

/** A user's turn with the reply that it answers, or a session's last reply, which the user may yet answer. */
interface Exchange {
  conversation: string
  reply?: IncomingTurn
  prompt?: IncomingTurn
  /** From the last prompt on: the number of turns that the report has after this exchange. */
  following?: number
}

interface Unread extends TurnsToRead {
  conversation: string
  /** The scope's count of erasures when the turns were fetched. */
  erasures: number
}

/** How much of a session is read again with its new turns: enough for a procedure given one step a turn. */
const CONTEXT = { turns: 24, chars: 30_000 }
/** How many exchanges are stored before the extractor reads them. */
const EXCHANGES_AT_ONCE = 1000
const MAX_INLINE_TURNS = 100

/**
 * By conversation, the turns that are stored but not yet extracted. If the process stops in between, the next ingest of
 * that conversation extracts them.
 */
const UNREAD: Collection<{ from: number; turns: number }> = {
  name: 'unread turns',
  empty: () => ({ from: 0, turns: 0 }),
}

/** Stores turns, and proposes the candidates that the rules extract from them. */
export async function ingest(
  context: MemoryContext,
  turns: readonly ConversationTurn[],
): Promise<{ candidates: KnownItem[] }> {
  if (!Array.isArray(turns)) throw new InputError('The turns must be an array.')
  const incoming = turns.map((turn) => ({ turn, refused: turn?.refused }))
  const isSmall =
    turns.length <= MAX_INLINE_TURNS && turns.reduce((sum, turn) => sum + turn?.text?.length, 0) <= MAX_INLINE_CHARS
  const { scope } = context.locate()
  const ingested = (isSmall && !context.isShared ? inOneTransaction : inSteps)(context.store, async (batch) => {
    for (const turn of incoming) {
      checkTurn(turn)
      await batch.pause()
    }
    return { candidates: await loadItemsInSteps(batch, scope, await ingestTurns(context, batch, scope, incoming)) }
  })
  return ingested.catch((error: unknown) => {
    if (!(error instanceof UnwritableError && context.backlog.options.keepsTurns)) throw error
    incoming.forEach(checkTurn)
    for (const turn of incoming) context.backlog.add({ ...acceptTurn(turn, context.source), scope })
    return { candidates: [] }
  })
}

async function loadItemsInSteps(batch: Batch, scope: string, ids: readonly string[]): Promise<KnownItem[]> {
  return (await batch.write(ids, async (tx, id) => loadItems(await tx.scope(scope), [id]))).flat()
}

async function ingestTurns(
  context: MemoryContext,
  batch: Batch,
  scope: string,
  turns: readonly IncomingTurn[],
): Promise<string[]> {
  const sessions = new Map<string, IncomingTurn[]>()
  for (const incoming of turns) {
    const { session } = incoming.turn
    sessions.get(session)?.push(incoming) ?? sessions.set(session, [incoming])
  }
  const exchanges: Exchange[] = []
  for (const [session, incoming] of sessions) {
    const conversation = conversationKey({ source: context.source, session: acceptName(session, 'session') })
    for (const exchange of toExchanges(conversation, incoming)) exchanges.push(exchange)
    await batch.pause()
  }
  const added: string[][] = []
  for (let start = 0; start < exchanges.length; start += EXCHANGES_AT_ONCE)
    added.push(await ingestExchanges(context, batch, scope, exchanges.slice(start, start + EXCHANGES_AT_ONCE)))
  return added.flat()
}

/** Of the assistant's turns, only one that the user answered, or may yet answer, is kept. */
function* toExchanges(conversation: string, session: readonly IncomingTurn[]): Generator<Exchange> {
  let reply: IncomingTurn | undefined
  const lastPrompt = session.findLastIndex(({ turn }) => turn.role === 'user')
  for (const [at, incoming] of session.entries()) {
    const following = at === lastPrompt ? session.length - 1 - at : undefined
    if (incoming.turn.role === 'user') yield { conversation, reply, prompt: incoming, following }
    reply = incoming.turn.role === 'assistant' ? incoming : undefined
  }
  if (reply) yield { conversation, reply, following: 0 }
}

/** Stores the turns, runs the extractor outside any transaction, and then stores its candidates. */
async function ingestExchanges(
  context: MemoryContext,
  batch: Batch,
  scope: string,
  exchanges: Exchange[],
): Promise<string[]> {
  const ends = new Set(exchanges.filter(({ conversation }, at) => conversation !== exchanges[at + 1]?.conversation))
  const conversations = await batch.write(exchanges, async (tx, exchange) => {
    const data = await tx.scope(scope)
    await storeExchange(context, data, exchange)
    return ends.has(exchange) ? loadUnread(data, exchange.conversation) : undefined
  })
  // A conversation's last step has no proposal, and marks it as read.
  const steps: { unread: Unread; proposal?: Proposal }[] = []
  const unreads = conversations.filter((each) => each !== undefined)
  for (const unread of unreads) {
    await batch.pause()
    for (const proposal of await runExtraction(context, unread)) steps.push({ unread, proposal })
    steps.push({ unread })
  }
  const added = await batch.write(steps, async (tx, { unread, proposal }) => {
    const data = await tx.scope(scope)
    if (proposal) return (await isStillQuoted(data, unread, proposal)) ? appendProposal(context, data, proposal) : []
    const cursor = await data.documents.edit(UNREAD, unread.conversation)
    // Turns that have arrived since are left for the call that stored them.
    if (cursor.turns <= unread.fresh.length) Object.assign(cursor, UNREAD.empty())
    return []
  })
  // A log's known turns are looked at again, because the calls that answered them may have only now arrived.
  const logged = exchanges.flatMap(({ prompt }) => (prompt?.place ? prompt.turn.text : []))
  const said = [...unreads.flatMap(newPrompts), ...logged]
  if (said.length === 0) return []
  // Imported on demand, since the extraction rules come with it.
  const { proposeRepeats } = await import('../repeats/propose.js')
  return [...added.flat(), ...(await proposeRepeats(context, batch, scope, said))]
}

/** A session's first message is looked at again with its second, which shows that a person is there. */
function newPrompts({ earlier, fresh }: TurnsToRead): string[] {
  const before = earlier.filter(({ role }) => role === 'user')
  return [...(before.length === 1 ? before : []), ...fresh.filter(({ role }) => role === 'user')].map(
    ({ text }) => text,
  )
}

async function storeExchange(
  context: MemoryContext,
  data: ScopeStore,
  { conversation, reply, prompt, following }: Exchange,
): Promise<void> {
  const ifNew = async (incoming: IncomingTurn | undefined, fromEnd?: number): Promise<NewTurn | undefined> => {
    const turn = incoming && acceptTurn(incoming, context.source)
    if (!incoming || !turn?.text.trim() || (await isKnownTurn(data, turn, incoming, fromEnd))) return undefined
    return incoming.place && (await wasTurnErased(data, turn, incoming.turn.at)) ? undefined : turn
  }
  const append = async (turn: NewTurn | undefined): Promise<void> => {
    if (!turn) return
    const text = await withoutForgotten(data, turn.text)
    const refused = turn.refused && { ...turn.refused, input: await withoutForgotten(data, turn.refused.input) }
    const { event } = await context.ledger.append<TurnEvent>(data, { ...turn, text, refused }, turnKey(turn))
    if (isFrozen(event)) return
    const cursor = await data.documents.edit(UNREAD, conversation)
    cursor.from ||= event.seq
    cursor.turns++
  }
  const newPrompt = await ifNew(prompt, following === undefined ? undefined : following + 1)
  if (prompt && !newPrompt) return
  await append(await ifNew(reply, following === undefined ? undefined : 1))
  await append(newPrompt)
}

/** The turns to extract from. If the user has said nothing new, clears the cursor and returns nothing. */
async function loadUnread(data: ScopeStore, conversation: string): Promise<Unread | undefined> {
  const { turns } = data.knowledge
  const cursor = await data.documents.edit(UNREAD, conversation)
  const fresh = cursor.turns > 0 ? await turns.after(conversation, cursor.from - 1, cursor.turns) : []
  if (!fresh.some(({ role }) => role === 'user')) return void Object.assign(cursor, UNREAD.empty())
  cursor.turns = fresh.length
  const earlier = withinContextChars(await turns.before(conversation, cursor.from, CONTEXT.turns))
  return { conversation, earlier, fresh, erasures: (await data.documents.get(ERASURE_COUNT)).count }
}

function withinContextChars(turns: StoredTurn[]): StoredTurn[] {
  let chars = 0
  const tooFar = turns.findLastIndex(({ text }) => {
    chars += text.length
    return chars > CONTEXT.chars
  })
  return turns.slice(tooFar + 1)
}

/** A forget may have erased the quotes while the extractor ran. */
async function isStillQuoted(data: ScopeStore, { erasures }: Unread, { item }: Proposal): Promise<boolean> {
  if ((await data.documents.get(ERASURE_COUNT)).count === erasures) return true
  for (const { event = 0, quote } of item.evidence) {
    const turn = await data.events.get(event)
    if (turn?.type !== 'turn' || !turn.text.includes(quote)) return false
  }
  return true
}

/** Ingests one scope's turns as part of a batch, and returns the number of new candidates. */
export async function ingestBatch(
  context: MemoryContext,
  batch: Batch,
  scope: string,
  turns: readonly IncomingTurn[],
): Promise<number> {
  // An invalid line of a log is skipped, so that the rest of its batch is still read.
  const valid = turns.filter((turn) => !turnProblem(turn))
  return (await ingestTurns(context, batch, scope, valid)).length
}
