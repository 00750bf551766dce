import { setImmediate as pause } from 'node:timers/promises'
import { conversationKey } from '../../../learners/knowledge/intake/turns.js'
import type { Store } from '../../../store/store.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'

/** How many turns `background` shows around one that is quoted. */
const SHOWN = { before: 2, after: 1 }

/** The events of one scope that its rules and items cite, and that `why` therefore shows. */
export interface Citations {
  seqs: Set<number>
  /** The scope's generation and last event when the loading began. */
  generation: number
  lastSeq: number
}

/** Reads every rule and item, a page at a time, so that calls are answered meanwhile. */
export async function loadCitations(store: Store, scope: string): Promise<Citations> {
  const citations = await store.readScope(scope, async ({ generation, events }) => {
    return { seqs: new Set<number>(), generation, lastSeq: await events.lastSeq() }
  })
  for (const table of ['rules', 'knowledge'] as const) {
    for (let afterId: string | undefined = ''; afterId !== undefined; await pause()) {
      const from: string = afterId
      const page = await store.readScope(scope, (data) => data.derivedPage(table, from))
      for (const { body } of page) addCited(citations.seqs, JSON.parse(body))
      afterId = page.at(-1)?.id
    }
  }
  return citations
}

/** Whether a turn is quoted, or is shown beside one that is. */
export async function isTurnShown(data: ScopeStore, turn: StoredTurn, { seqs }: Citations): Promise<boolean> {
  const { turns } = data.knowledge
  const near = [
    turn,
    ...(await turns.before(conversationKey(turn), turn.seq, SHOWN.after)),
    ...(await turns.after(conversationKey(turn), turn.seq, SHOWN.before)),
  ]
  return near.some(({ seq }) => seqs.has(seq))
}

/** Wherever a rule or an item cites an event, it has the `seq` in a field named `event`. */
function addCited(seqs: Set<number>, value: unknown): void {
  if (typeof value !== 'object' || value === null) return
  if ('event' in value && typeof value.event === 'number') seqs.add(value.event)
  for (const each of Object.values(value)) addCited(seqs, each)
}
