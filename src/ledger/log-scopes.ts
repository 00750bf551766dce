// The scope of a log's entry whose folder is gone. Its path gives one, but the store may have known the folder.

import { acceptCall } from '../calls/accept.js'
import { fingerprint } from '../calls/parse.js'
import { tidyPath } from '../calls/paths.js'
import { isUniqueId } from '../events/call.js'
import { orUndefined } from '../events/errors.js'
import { type CallEntry, hintsOf, type LogEntry } from '../events/log-entry.js'
import { isHomeOrRoot, isWithin } from '../events/missing-folders.js'
import type { ScopeStore } from '../store/transaction.js'
import { CHECKOUTS, type SeenCheckout } from './checkouts.js'
import { type MemoryContext, searchableScopes, storedMachine } from './context.js'
import { callKey } from './deduplicate.js'

/** A folder that is gone, with the entries that one session made there. */
interface Visit {
  cwd: string
  entries: LogEntry[]
}

/**
 * The scopes that the store knows for entries whose folder is gone: the one that has their calls already, else the one
 * that had a checkout there. Only checkouts that were seen on a disk count, so the order of logs makes no difference.
 */
export async function findKnownScopes(context: MemoryContext, entries: LogEntry[]): Promise<Map<LogEntry, string>> {
  const visits = visitsToMissingFolders(context, entries)
  if (visits.length === 0) return new Map()
  return context.store.read(async (tx) => {
    const scopes = await tx.existing(await searchableScopes(context, tx))
    const known = new Map<LogEntry, string>()
    for (const visit of visits) {
      const call = visit.entries.find((entry) => entry.type === 'call')
      const machine = storedMachine(context, call?.call.machine)
      const scope =
        (call && (await scopeWithCall(context, scopes, call))) ?? (await scopeWithCheckout(scopes, visit.cwd, machine))
      if (scope !== undefined) for (const entry of visit.entries) known.set(entry, scope)
    }
    return known
  })
}

function visitsToMissingFolders(context: MemoryContext, entries: LogEntry[]): Visit[] {
  const visits = new Map<string, Visit>()
  for (const entry of entries) {
    const hints = hintsOf(entry)
    const { cwd } = hints
    if (typeof cwd !== 'string' || !(entry.isAssumed ?? orUndefined(() => context.locate(hints).isAssumed))) continue
    const key = `${(entry.type === 'call' ? entry.call : entry.turn).session} ${cwd}`
    const visit = visits.get(key) ?? { cwd, entries: [] }
    visits.set(key, visit)
    visit.entries.push(entry)
  }
  return [...visits.values()]
}

async function scopeWithCall(
  { source }: MemoryContext,
  scopes: ScopeStore[],
  entry: CallEntry,
): Promise<string | undefined> {
  // A call that is refused here is reported when it is added.
  const call = orUndefined(() => acceptCall(entry.call, () => ({ scope: '' }), source).call)
  if (!call) return undefined
  const key = callKey(source, call, fingerprint(call), entry.occurrence)
  for (const { scope, events } of scopes) {
    // Some logs number their sessions and calls, so two projects may each have a call with this key.
    const isSame = (await events.withKey(key)).some(
      (copy) => isUniqueId(entry.call.id) || (copy.type === 'call' && copy.call.cwd === call.cwd),
    )
    if (isSame) return scope
  }
  return undefined
}

/** Nothing if several projects have been at that path. */
async function scopeWithCheckout(scopes: ScopeStore[], cwd: string, machine?: string): Promise<string | undefined> {
  const holds = ({ top, machine: on }: SeenCheckout): boolean =>
    on === machine && !isHomeOrRoot(top) && isWithin(tidyPath(cwd), top)
  const found: { scope: string; depth: number }[] = []
  for (const { scope, documents } of scopes) {
    const depths = ((await documents.get(CHECKOUTS)).seen ?? []).filter(holds).map(({ top }) => top.length)
    if (depths.length > 0) found.push({ scope, depth: Math.max(...depths) })
  }
  const [innermost, next] = found.sort((one, other) => other.depth - one.depth)
  return innermost?.depth === next?.depth ? undefined : innermost?.scope
}
