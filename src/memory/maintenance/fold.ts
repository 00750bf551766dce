import type { ExpireEvent } from '../../events/control-events.js'
import { ACTIVITY, editActivity } from '../../learners/enforcement/activity.js'
import { editFollowed, FOLLOWED } from '../../learners/enforcement/fold.js'
import { editSession, SESSIONS } from '../../learners/failures/state/session.js'
import { editOrder, SESSION_ORDER } from '../../learners/failures/state/session-order.js'
import { foldErasure } from '../../ledger/erasures.js'
import type { Fold } from '../../ledger/ledger.js'
import type { ScopeStore } from '../../store/transaction.js'
import { RETENTION } from './retention.js'

/** Runs after the learners' folds, and takes away what they keep of things that have been let go. */
export const foldMaintenance: Fold = async (data, event) => {
  if (event.type === 'retention') (await data.documents.edit(RETENTION)).days = event.days
  else if (event.type === 'turn' && event.text === '') await data.knowledge.turns.remove(event.seq)
  else if (event.type === 'erasure') await foldErasure(data, event)
  else if (event.type === 'expire') await expire(data, event)
}

/** A document that is as good as empty is not stored. */
async function expire(data: ScopeStore, { sessions }: ExpireEvent): Promise<void> {
  for (const [source, session] of sessions) {
    reset(await editSession(data, source, session), SESSIONS.empty())
    reset(await editOrder(data, source, session), SESSION_ORDER.empty())
    reset(await editActivity(data, source, session), ACTIVITY.empty())
    reset(await editFollowed(data, source, session), FOLLOWED.empty())
  }
}

function reset<Document extends object>(document: Document, empty: Document): void {
  for (const field of Object.keys(document)) Reflect.deleteProperty(document, field)
  Object.assign(document, empty)
}
