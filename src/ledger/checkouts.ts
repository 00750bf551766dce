// Where a scope's calls run, so that every learner gives a path the same name.

import { isAbsolute, type PathContext, tidyPath, withCheckout, withStartFolder } from '../calls/paths.js'
import type { Call } from '../events/call.js'
import type { Collection } from '../store/tables/documents.js'
import type { ScopeStore } from '../store/transaction.js'

/** The top folders of a scope's known checkouts. */
export const CHECKOUTS: Collection<{ tops: readonly string[] }> = { name: 'checkouts', empty: () => ({ tops: [] }) }

/** A call's folder, and the checkouts with its own. `lastCwd` is where the session's last call ran, if it had one. */
export async function loadPathContext(
  data: ScopeStore,
  call: Pick<Call, 'cwd' | 'checkout'>,
  lastCwd: string | undefined,
): Promise<PathContext> {
  const { tops } = await data.documents.get(CHECKOUTS)
  const cwd = call.cwd && isAbsolute(call.cwd) ? tidyPath(call.cwd) : lastCwd
  if (call.checkout) return { cwd, checkouts: withCheckout(tops, tidyPath(call.checkout)) }
  return { cwd, checkouts: cwd && !lastCwd ? withStartFolder(tops, cwd) : tops }
}
