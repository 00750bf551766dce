import type { Evidence } from '../../../events/knowledge-items.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { conversationKey } from '../intake/turns.js'
import { loadWithLessons } from '../items.js'
import { findItem } from '../queries.js'

/** What a reviewer needs to judge an item. */
export interface Background {
  /** The parts of conversations that it quotes. A quote from a file, or from `remember`, has none. */
  passages: Passage[]
}

export interface BackgroundOptions {
  /** Only around the quotes from this turn, by its `event` in the item's evidence. By default around the first few. */
  turn?: number
}

export interface Passage {
  session: string
  file?: string
  turns: PassageTurn[]
}

export interface PassageTurn {
  role: 'user' | 'assistant'
  text: string
  at: string
  /** The ranges of the item's quotes, in order and without overlaps, in UTF-16 code units. */
  marks: { start: number; end: number }[]
}

const TURNS = { before: 2, after: 1 }
const MAX_PASSAGES = 5

export function loadBackground(
  context: MemoryContext,
  id: string,
  { turn }: BackgroundOptions = {},
): Promise<Background> {
  return context.store.read(async (tx) => {
    const { data, record } = await findItem(context, tx, id)
    const item = await loadWithLessons(data, record)
    const parts = [item, ...(item.kind === 'procedure' ? item.lessons : [])]
    const evidence = parts.flatMap((part) => part.evidence).filter(({ event }) => (turn ?? event) === event)
    return { passages: await loadPassages(data, evidence) }
  })
}

async function loadPassages(data: ScopeStore, evidence: Evidence[]): Promise<Passage[]> {
  const passages: Passage[] = []
  const shown = new Set<number>()
  for (const seq of evidence.flatMap(({ event }) => event ?? []).sort((a, b) => a - b)) {
    const turn = shown.has(seq) || passages.length === MAX_PASSAGES ? undefined : await data.events.get(seq)
    if (turn?.type !== 'turn') continue
    const before = await data.knowledge.turns.before(conversationKey(turn), seq, TURNS.before)
    const after = await data.knowledge.turns.after(conversationKey(turn), seq, TURNS.after)
    const turns = [...before, turn, ...after].filter((each) => !shown.has(each.seq))
    const marked = turns.map(({ role, text, at, seq }) => ({ role, text, at, marks: marksIn(seq, evidence) }))
    // Quotes a few turns apart read as one conversation.
    const continued = before.some((each) => shown.has(each.seq)) ? passages.at(-1) : undefined
    if (continued?.session === turn.session) continued.turns.push(...marked)
    else passages.push({ session: turn.session, file: turn.file, turns: marked })
    for (const each of turns) shown.add(each.seq)
  }
  return passages
}

function marksIn(turn: number, evidence: Evidence[]): PassageTurn['marks'] {
  const quotes = evidence.filter(({ event }) => event === turn).sort((a, b) => (a.start ?? 0) - (b.start ?? 0))
  const marks: PassageTurn['marks'] = []
  for (const { start = 0, end = 0 } of quotes) {
    const last = marks.at(-1)
    if (last && start <= last.end) last.end = Math.max(last.end, end)
    else if (end > start) marks.push({ start, end })
  }
  return marks
}
