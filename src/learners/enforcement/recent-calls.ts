// Shows a reviewer what bindings would catch, by trying them on a scope's latest calls.

import { describeCall } from '../../calls/parse.js'
import type { Binding } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import { loadPathContext } from '../../ledger/checkouts.js'
import type { ScopeStore } from '../../store/transaction.js'
import { ACTIVITY, type Activity, afterReport } from './activity.js'
import { breachesOfCall, situationOf } from './decide.js'

export interface HeldCall {
  call: string
  times: number
  lastAt: string
}

/** Enough to show what a binding catches, and few enough to read at once. */
const RECENT_EVENTS = 2000
const MAX_CALLS = 10

/** The most frequent first. The store has no file contents, so a binding about text shows nothing here. */
export async function findCallsHeldBy(data: ScopeStore, bindings: Binding[]): Promise<HeldCall[]> {
  if (bindings.length === 0) return []
  const rules = [{ id: '', words: '', bindings }]
  const sessions = new Map<string, Activity>()
  const held = new Map<string, HeldCall>()
  for await (const page of data.events.pages((await data.events.lastSeq()) - RECENT_EVENTS)) {
    for (const event of page) {
      if (event.type !== 'call' || event.amends !== undefined) continue
      const { call, source, at } = event
      const session = digest(source, call.session)
      const activity = sessions.get(session) ?? ACTIVITY.empty()
      const paths = await loadPathContext(data, call, activity.cwd)
      const breaches = breachesOfCall(rules, situationOf(activity, call, paths), () => undefined)
      if (breaches.some(({ binding }) => !binding.remind)) {
        const text = describeCall(call)
        held.set(text, { call: text, times: (held.get(text)?.times ?? 0) + 1, lastAt: at })
      }
      sessions.set(session, afterReport(activity, event, paths))
    }
  }
  return [...held.values()].sort((a, b) => b.times - a.times || b.lastAt.localeCompare(a.lastAt)).slice(0, MAX_CALLS)
}
