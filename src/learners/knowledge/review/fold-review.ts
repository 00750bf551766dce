import type { LedgerEvent } from '../../../events/events.js'
import type { ReviewEvent } from '../../../events/knowledge-events.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { type Decision, type Dossier, save } from '../items.js'

/** A review of an item that was masked or forgotten does nothing, not even to the items that it superseded. */
export async function foldReview(data: ScopeStore, event: LedgerEvent<ReviewEvent>): Promise<void> {
  const { id, action, at, edit, lessons = [], supersedes = [] } = event
  const dossier = await data.knowledge.get<Dossier>(id)
  if (!dossier) return
  if (action === 'undo') return undo(data, event)
  const note = (each: Dossier, decision: Omit<Decision, 'event' | 'at'>): Promise<void> =>
    save(data, each, () => each.history.push({ ...decision, event: event.seq, at }))
  await note(dossier, { action, edit })
  for (const lesson of await data.knowledge.getAll<Dossier>(lessons)) await note(lesson, { action, by: id })
  for (const old of await data.knowledge.getAll<Dossier>(supersedes)) await note(old, { action: 'supersede', by: id })
}

async function undo(data: ScopeStore, { undoes = 0, at }: LedgerEvent<ReviewEvent>): Promise<void> {
  const review = await data.events.get(undoes)
  if (review?.type !== 'review') return
  const { id, lessons = [], supersedes = [] } = review
  for (const dossier of await data.knowledge.getAll<Dossier>([...new Set([id, ...lessons, ...supersedes])])) {
    await save(data, dossier, () => {
      for (const decision of dossier.history) if (decision.event === undoes) decision.undoneAt ??= at
    })
  }
}
