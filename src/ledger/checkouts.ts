// Where a scope's calls run, so that every learner gives a path the same name.

import { isAbsolute, type PathContext, tidyPath, withCheckout, withStartFolder } from '../calls/paths.js'
import type { Call } from '../events/call.js'
import type { LedgerEvent } from '../events/events.js'
import { isThisMachine } from '../events/machine.js'
import type { Collection } from '../store/tables/documents.js'
import type { ScopeStore } from '../store/transaction.js'

/** A checkout that was seen on a disk. It names no machine if that is the store's own. */
export interface SeenCheckout {
  top: string
  machine?: string
}

/** The top folders of a scope's known checkouts, some of them assumed, and the latest of those that were seen. */
export const CHECKOUTS: Collection<{ tops: readonly string[]; seen?: SeenCheckout[] }> = {
  name: 'checkouts',
  empty: () => ({ tops: [] }),
}

/** The document is read on every call, so it stays small. */
const MAX_SEEN = 64

/** Notes where a call's checkout was, so that its logs still find the scope once it has been deleted. */
export async function foldCheckouts({ documents }: ScopeStore, event: LedgerEvent): Promise<undefined> {
  if (event.type !== 'call' || event.barred || !event.call.checkout) return
  const [top, { machine }] = [tidyPath(event.call.checkout), event.call]
  const { seen = [] } = await documents.get(CHECKOUTS)
  if (seen.some((each) => each.top === top && each.machine === machine)) return
  ;(await documents.edit(CHECKOUTS)).seen = [...seen.slice(1 - MAX_SEEN), { top, machine }]
}

/** The tops of the checkouts that were seen on this machine, the latest last. `home` is the store's own machine. */
export async function loadCheckoutsHere({ documents }: ScopeStore, home: string): Promise<string[]> {
  const { seen = [] } = await documents.get(CHECKOUTS)
  return seen.filter(({ machine = home }) => isThisMachine(machine)).map(({ top }) => top)
}

/** A call's folder, and the checkouts with its own. `lastCwd` is where the session's last call ran, if it had one. */
export async function loadPathContext(
  data: ScopeStore,
  call: Pick<Call, 'cwd' | 'checkout' | 'assumedCheckout'>,
  lastCwd: string | undefined,
): Promise<PathContext> {
  return pathContextOf((await data.documents.get(CHECKOUTS)).tops, call, lastCwd)
}

/** The same, given the tops of the checkouts that are known so far. */
export function pathContextOf(
  tops: readonly string[],
  call: Pick<Call, 'cwd' | 'checkout' | 'assumedCheckout'>,
  lastCwd: string | undefined,
): PathContext {
  const cwd = call.cwd && isAbsolute(call.cwd) ? tidyPath(call.cwd) : lastCwd
  if (call.checkout) return { cwd, checkouts: withCheckout(tops, tidyPath(call.checkout)) }
  if (call.assumedCheckout) return { cwd, checkouts: withStartFolder(tops, tidyPath(call.assumedCheckout)) }
  return { cwd, checkouts: cwd && !lastCwd ? withStartFolder(tops, cwd) : tops }
}
