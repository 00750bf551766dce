// A group is a fact or a lesson that the user has told in several sessions. A model may put it in better words: a wording, which is
// a candidate of its own and takes the group's place (fold.ts). This lists the groups for the model.

import type { Binding } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { NotFoundError } from '../../../events/errors.js'
import { acceptName, acceptTime, optionalName } from '../../../events/intake.js'
import type { Evidence } from '../../../events/knowledge-items.js'
import { clip } from '../../../events/limits.js'
import { requireRole, type Visibility, visibilityFor } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { ItemRecord } from '../items.js'
import { oneLine } from '../render.js'
import { isModelWording } from '../sources.js'
import { loadActionsAfter } from './actions.js'
import { countSessions, isRewordable } from './fold.js'

/** A candidate that was said in several sessions, and that nobody has reviewed. */
export interface Group {
  id: string
  text: string
  bindings: Binding[]
  /** Its text is a model's already. */
  worded: boolean
  sessions: number
  /** Oldest first. */
  tellings: GroupTelling[]
}

/** One time that it was said. Only the latest few have `message` and `actions`. */
export interface GroupTelling {
  /** The `seq` of its turn, by which a wording can drop it. */
  event: number
  at: string
  quote: string
  /** The part of the user's message around the quote, if there is more. */
  message?: string
  /** What the agent did in answer, such as `run make test` and `change lib/a.rb`. */
  actions?: string[]
}

export interface GroupQuery {
  /** An extractor's name. The groups that it has skipped are left out. */
  extractor?: string
}

const DETAILED_TELLINGS = 5
const CONTEXT_CHARS = 150
const QUOTE_CHARS = 400

/** The groups that the caller may word, those of the most sessions first. */
export function listGroups(context: MemoryContext, query: GroupQuery): Promise<Group[]> {
  const extractor = optionalName(query.extractor, 'extractor')
  return context.store.readScope(context.locate().scope, async (data) => {
    const groups: Group[] = []
    for (const record of await data.knowledge.list<ItemRecord>({ status: 'candidate' })) {
      if (!isRewordable(record) || countSessions(record.item.evidence) < 2) continue
      if (extractor && (await isSkipped(data, record, extractor))) continue
      const turns = await loadOwnTurns(data, record, visibilityFor(context))
      if (turns) groups.push(await toGroup(data, record, turns))
    }
    return groups.sort((a, b) => b.sessions - a.sessions)
  })
}

/** Notes that an extractor has no wording for a group. The group stays in the queue as it is. */
export function skipGroup(context: MemoryContext, id: string, name: string): Promise<{ id: string }> {
  requireRole(context, 'reviewer', 'skip a group')
  const extractor = acceptName(name, 'extractor')
  return context.store.writeScope(context.locate().scope, async (data) => {
    const record = await data.knowledge.get<ItemRecord>(String(id))
    if (record?.item.evidence[0]?.event === undefined) throw new NotFoundError(`There is no group ${id}.`)
    const header = { at: acceptTime(undefined), source: context.source }
    if (!(await isSkipped(data, record, extractor)))
      await context.ledger.append(data, { type: 'extraction', ...header, ...skipMark(record, extractor) })
    return { id: record.item.id }
  })
}

/** The turns that an item quotes, by `seq`. Nothing if any of them is gone, or is not the caller's to see. */
export async function loadOwnTurns(
  data: ScopeStore,
  { item }: ItemRecord,
  sees: Visibility,
): Promise<Map<number, StoredTurn> | undefined> {
  const turns = new Map<number, StoredTurn>()
  for (const { event = 0 } of item.evidence) {
    const turn = await data.events.get(event)
    if (turn?.type !== 'turn' || !sees(turn)) return undefined
    turns.set(event, turn)
  }
  return turns
}

/** A skip is kept as the reading of the group's first turn. That turn may be in other groups too, hence the id. */
function skipMark({ item }: ItemRecord, extractor: string): { extractor: string; turn: number } {
  return { extractor: digest(extractor, item.id), turn: item.evidence[0]?.event ?? 0 }
}

async function isSkipped(data: ScopeStore, record: ItemRecord, name: string): Promise<boolean> {
  const { extractor, turn } = skipMark(record, name)
  return (await data.knowledge.turns.pending(extractor, 1, turn))[0] !== turn
}

async function toGroup(data: ScopeStore, { item }: ItemRecord, turns: Map<number, StoredTurn>): Promise<Group> {
  const told = item.evidence
    .map((evidence) => ({ evidence, turn: turns.get(evidence.event ?? 0) as StoredTurn }))
    .sort((a, b) => a.turn.at.localeCompare(b.turn.at))
  const tellings: GroupTelling[] = []
  for (const [index, { evidence, turn }] of told.entries()) {
    const telling = { event: turn.seq, at: turn.at, quote: clip(evidence.quote, QUOTE_CHARS, ' … ') }
    if (index < told.length - DETAILED_TELLINGS) tellings.push(telling)
    else tellings.push({ ...telling, message: around(evidence, turn), actions: await loadActionsAfter(data, turn) })
  }
  const { id, text, bindings = [], evidence } = item
  return { id, text, bindings, worded: isModelWording(item), sessions: countSessions(evidence), tellings }
}

function around({ quote, start = 0, end = 0 }: Evidence, { text }: StoredTurn): string | undefined {
  const [from, to] = [Math.max(0, start - CONTEXT_CHARS), Math.min(end, start + QUOTE_CHARS) + CONTEXT_CHARS]
  if (!/\p{L}/u.test(text.replace(quote, ''))) return undefined
  return `${from > 0 ? '…' : ''}${oneLine(text.slice(from, to))}${to < text.length ? '…' : ''}`
}
