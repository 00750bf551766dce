import { InputError, UnwritableError } from '../../../events/errors.js'
import { acceptName, acceptTime } from '../../../events/intake.js'
import type { TurnEvent } from '../../../events/knowledge-events.js'
import { redact } from '../../../events/redaction/redact.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { wasTurnErased } from '../../../ledger/erasures.js'
import { type Batch, inOneTransaction, inSteps } from '../../../ledger/steps.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import { ERASURES } from '../../../store/upkeep-shelves.js'
import { withoutForgotten } from '../forget/tombstones.js'
import type { SpokenTurn } from '../language/sentences.js'
import { MAX_INSTRUCTIONS_CHARS } from '../limits.js'
import type { KnownItem } from '../types.js'
import type { TurnsToRead } from './proposals.js'
import { loadItemsInSteps, type Proposal, propose } from './propose.js'
import {
  acceptTurn,
  checkTurn,
  conversationKey,
  type HeardTurn,
  isFrozen,
  isKnownTurn,
  type NewTurn,
  turnKey,
} from './turns.js'
import { MAX_INLINE_CHARS, runExtraction } from './worker-pool.js'

/** A user's turn with the reply that it answers, or a session's last reply, which the user may yet answer. */
interface Exchange {
  talk: string
  reply?: HeardTurn
  said?: HeardTurn
}

interface Unread extends TurnsToRead {
  talk: string
  /** The scope's count of erasures when the turns were fetched. */
  erasures: number
}

/** How much of a session is read again with its new turns: room for a procedure told one step a turn. */
const CONTEXT = { turns: 24, chars: 30_000 }
/** The most that are stored before the rules read them. */
const EXCHANGES_AT_ONCE = 1000
const FEW_TURNS = 100

/**
 * By conversation: the turns that are stored and whose candidates are not yet. If work in steps is cut short between
 * the two, the conversation's next turns, or the same ones sent again, finish it.
 */
const UNREAD: Collection<{ from: number; turns: number }> = {
  name: 'unread turns',
  empty: () => ({ from: 0, turns: 0 }),
}

/** Stores turns and proposes what they teach. */
export async function ingest(
  context: MemoryContext,
  turns: readonly SpokenTurn[],
): Promise<{ candidates: KnownItem[] }> {
  if (!Array.isArray(turns)) throw new InputError('The turns must be an array.')
  const heard = turns.map((turn) => ({ turn, refused: turn?.refused }))
  const isSmall =
    turns.length <= FEW_TURNS && turns.reduce((sum, turn) => sum + turn?.text?.length, 0) <= MAX_INLINE_CHARS
  const { scope } = context.locate()
  const ingested = (isSmall && !context.isShared ? inOneTransaction : inSteps)(context.store, async (batch) => {
    for (const turn of heard) {
      checkTurn(turn)
      await batch.pause()
    }
    return { candidates: await loadItemsInSteps(batch, scope, await hear(context, batch, scope, heard)) }
  })
  return ingested.catch((error: unknown) => {
    if (!(error instanceof UnwritableError && context.backlog.options.keepsTurns)) throw error
    heard.forEach(checkTurn)
    for (const turn of heard) context.backlog.add({ ...acceptTurn(turn, context.source), scope })
    return { candidates: [] }
  })
}

/** Takes the turns of one batch of a log, all of one scope, and returns the number of new candidates. */
export async function ingestBatch(
  context: MemoryContext,
  batch: Batch,
  scope: string,
  turns: readonly HeardTurn[],
): Promise<number> {
  return (await hear(context, batch, scope, turns.filter(isSound))).length
}

/** One bad line must not cost a log the rest of its batch. */
function isSound(turn: HeardTurn): boolean {
  try {
    checkTurn(turn)
    return true
  } catch {
    return false
  }
}

async function hear(
  context: MemoryContext,
  batch: Batch,
  scope: string,
  turns: readonly HeardTurn[],
): Promise<string[]> {
  const sessions = new Map<string, HeardTurn[]>()
  for (const heard of turns) {
    const { session } = heard.turn
    sessions.get(session)?.push(heard) ?? sessions.set(session, [heard])
  }
  const exchanges: Exchange[] = []
  for (const [session, heard] of sessions) {
    const talk = conversationKey({ source: context.source, session: acceptName(session, 'session') })
    for (const exchange of exchangesOf(talk, heard)) exchanges.push(exchange)
    await batch.pause()
  }
  const added: string[][] = []
  for (let start = 0; start < exchanges.length; start += EXCHANGES_AT_ONCE)
    added.push(await hearSome(context, batch, scope, exchanges.slice(start, start + EXCHANGES_AT_ONCE)))
  return added.flat()
}

/** Of the assistant's turns, only one that the user answered, or may yet answer, is kept. */
function* exchangesOf(talk: string, session: readonly HeardTurn[]): Generator<Exchange> {
  let reply: HeardTurn | undefined
  for (const heard of session) {
    if (heard.turn.role === 'user') yield { talk, reply, said: heard }
    reply = heard.turn.role === 'assistant' ? heard : undefined
  }
  if (reply) yield { talk, reply }
}

/** Stores the turns, reads them between transactions, and stores what they teach. */
async function hearSome(context: MemoryContext, batch: Batch, scope: string, exchanges: Exchange[]): Promise<string[]> {
  const ends = new Set(exchanges.filter(({ talk }, at) => talk !== exchanges[at + 1]?.talk))
  const conversations = await batch.write(exchanges, async (tx, exchange) => {
    const data = await tx.scope(scope)
    await keep(context, data, exchange)
    return ends.has(exchange) ? unreadOf(data, exchange.talk) : undefined
  })
  // A conversation's last step has no proposal, and marks it as read.
  const steps: { unread: Unread; proposal?: Proposal }[] = []
  for (const unread of conversations.filter((each) => each !== undefined)) {
    await batch.pause()
    for (const proposal of await runExtraction(context, unread)) steps.push({ unread, proposal })
    steps.push({ unread })
  }
  const added = await batch.write(steps, async (tx, { unread, proposal }) => {
    const data = await tx.scope(scope)
    if (proposal) return (await isStillQuoted(data, unread, proposal)) ? propose(context, data, [proposal]) : []
    const mark = await data.documents.edit(UNREAD, unread.talk)
    // Turns that have arrived since are their own sender's to finish.
    if (mark.turns <= unread.fresh.length) Object.assign(mark, UNREAD.empty())
    return []
  })
  return added.flat()
}

async function keep(context: MemoryContext, data: ScopeStore, { talk, reply, said }: Exchange): Promise<void> {
  const ifNew = async (heard: HeardTurn | undefined): Promise<NewTurn | undefined> => {
    const turn = heard && acceptTurn(heard, context.source)
    if (!heard || !turn?.text.trim() || (await isKnownTurn(data, turn, heard))) return undefined
    return heard.place && (await wasTurnErased(data, turn, heard.turn.at)) ? undefined : turn
  }
  const append = async (turn: NewTurn | undefined): Promise<void> => {
    if (!turn) return
    const text = await withoutForgotten(data, turn.text)
    const refused = turn.refused && { ...turn.refused, input: await withoutForgotten(data, turn.refused.input) }
    const { event } = await context.ledger.append<TurnEvent>(data, { ...turn, text, refused }, turnKey(turn))
    if (isFrozen(event)) return
    const mark = await data.documents.edit(UNREAD, talk)
    mark.from ||= event.seq
    mark.turns++
  }
  const answer = await ifNew(said)
  if (said && !answer) return
  await append(await ifNew(reply))
  await append(answer)
}

/** Nothing unless the user has said something new. */
async function unreadOf(data: ScopeStore, talk: string): Promise<Unread | undefined> {
  const { turns } = data.knowledge
  const mark = await data.documents.edit(UNREAD, talk)
  const fresh = mark.turns > 0 ? await turns.after(talk, mark.from - 1, mark.turns) : []
  if (!fresh.some(({ role }) => role === 'user')) return void Object.assign(mark, UNREAD.empty())
  mark.turns = fresh.length
  const earlier = lastFew(await turns.before(talk, mark.from, CONTEXT.turns))
  return { talk, earlier, fresh, erasures: (await data.documents.get(ERASURES)).count }
}

/** A forget may have run while the turns were being read. */
async function isStillQuoted(data: ScopeStore, { erasures }: Unread, { item }: Proposal): Promise<boolean> {
  if ((await data.documents.get(ERASURES)).count === erasures) return true
  for (const { event = 0, quote } of item.evidence) {
    const turn = await data.events.get(event)
    if (turn?.type !== 'turn' || !turn.text.includes(quote)) return false
  }
  return true
}

function lastFew(turns: StoredTurn[]): StoredTurn[] {
  let chars = 0
  const tooFar = turns.findLastIndex(({ text }) => {
    chars += text.length
    return chars > CONTEXT.chars
  })
  return turns.slice(tooFar + 1)
}

/** An instruction file, such as AGENTS.md. */
export interface Instructions {
  /** Its name, for the evidence. */
  file: string
  text: string
}

/** Proposes what a file teaches. Only the quotes are stored, and reading it again adds only what has changed. */
export async function ingestInstructions(
  context: MemoryContext,
  instructions: Instructions,
): Promise<{ candidates: KnownItem[] }> {
  const file = acceptName(instructions?.file, 'file')
  if (typeof instructions.text !== 'string') throw new InputError(`The text of ${file} must be a string.`)
  if (instructions.text.length > MAX_INSTRUCTIONS_CHARS)
    throw new InputError(`${file} is longer than the limit of ${MAX_INSTRUCTIONS_CHARS} characters.`)
  const { scope } = context.locate()
  const safe = redact(instructions.text)
  const text = await context.store.read(async (tx) => withoutForgotten(await tx.scope(scope), safe))
  const proposals = await runExtraction(context, { file, text, at: acceptTime(undefined), source: context.source })
  return inSteps(context.store, async (batch) => {
    const added = await batch.write(proposals, async (tx, proposal) =>
      propose(context, await tx.scope(scope), [proposal]),
    )
    return { candidates: await loadItemsInSteps(batch, scope, added.flat()) }
  })
}
