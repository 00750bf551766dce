import type { CallEvent, HoldEvent, LedgerEvent } from '../../../events/events.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { eventOf } from '../../../store/tables/ledger-rows.js'
import { SESSION_ENDS, TIDINESS } from '../../../store/upkeep-shelves.js'

/** Notes where each session ends, for one more page. Returns false at the end. */
export async function survey({ store }: MemoryContext, scope: string): Promise<boolean> {
  const events = await store.read(async (tx) => unsurveyed(await tx.scope(scope)))
  if (events.length === 0) return false
  await store.write(async (tx) => {
    const { documents } = await tx.scope(scope)
    const tidiness = await documents.edit(TIDINESS)
    for (const event of events.filter(({ seq }) => seq > tidiness.surveyed)) {
      tidiness.surveyed = event.seq
      if (hasCall(event)) {
        const note = await documents.edit(SESSION_ENDS, JSON.stringify([event.source, event.call.session]))
        note.end = { seq: event.seq, at: note.end && note.end.at > event.at ? note.end.at : event.at }
      } else if (event.type === 'expire') {
        for (const session of event.sessions) delete (await documents.edit(SESSION_ENDS, JSON.stringify(session))).end
      }
    }
  })
  return true
}

async function unsurveyed({ documents, rows }: ScopeStore): Promise<LedgerEvent[]> {
  return (await rows.page((await documents.get(TIDINESS)).surveyed)).map(eventOf)
}

function hasCall(event: LedgerEvent): event is LedgerEvent<CallEvent | HoldEvent> {
  return event.type === 'call' || event.type === 'hold'
}
