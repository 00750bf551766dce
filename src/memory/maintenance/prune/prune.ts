import { setImmediate as pause } from 'node:timers/promises'
import { StoreError } from '../../../events/errors.js'
import type { LedgerEvent } from '../../../events/events.js'
import { type MemoryContext, searchableScopes } from '../../../ledger/context.js'
import { futureEvents } from '../../../ledger/rebuild/advance.js'
import { requestRebuild } from '../../../ledger/rebuild/request.js'
import { continueRebuilds, finishRebuilds } from '../../../ledger/rebuild/worker.js'
import { RETENTION_PROGRESS, type RetentionProgress, SESSION_ENDS } from '../../../store/kept-collections.js'
import { eventOf } from '../../../store/tables/ledger-rows.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { acceptDays, DEFAULT_DAYS, RETENTION } from '../retention.js'
import type { Pruned, PruneOptions } from '../types.js'
import { type Cutoff, PrunePass } from './pass.js'

const DAY_MS = 24 * 60 * 60_000
/** A larger store is not compacted, and reuses its free pages. While a file is rewritten, other processes read on, and spool their writes. */
const MAX_COMPACTED_BYTES = 64 * 1024 * 1024
/** The limit for a server, which answers nothing meanwhile, and for PostgreSQL, which keeps readers out. */
const MAX_COMPACTED_SHARED_BYTES = 4 * 1024 * 1024

/** Goes through the whole ledger, since what was cited last time may no longer be. */
export async function prune(context: MemoryContext, { days: given, preview = false }: PruneOptions): Promise<Pruned> {
  const { store } = context
  const retained = (await store.read((tx) => tx.control.get(RETENTION))).days
  const days = acceptDays(given ?? retained ?? DEFAULT_DAYS, 0)
  const pruned: Pruned = { days, applied: !preview, calls: 0, turns: 0, sessions: 0, bytes: 0 }
  for (const scope of await store.read((tx) => searchableScopes(context, tx))) {
    if (!preview && (await requestRedating(context, scope))) await finishRebuilds(context, [scope])
    while (await noteSessionEnds(context, scope)) await pause()
    const progress = await noteArrivals(context, scope)
    const pass = new PrunePass(context, scope, cutoffAt(progress, days), preview)
    for (let seq = 0; seq < progress.surveyed; await pause()) seq = await pass.page(seq, progress.surveyed)
    await pass.expireSessions()
    for (const name of ['calls', 'turns', 'sessions', 'bytes'] as const) pruned[name] += pass.counts[name]
  }
  if (!preview && pruned.calls + pruned.turns > 0 && !context.allowedScopes) await compact(context)
  return pruned
}

/** Prunes what has been in the store for `days`, from where it last stopped. Returns false if time ran out. */
export async function tidy(context: MemoryContext, scopes: string[], days: number, budgetMs: number): Promise<boolean> {
  const stopAt = performance.now() + budgetMs
  for (const scope of scopes) {
    for await (const _batch of retentionSteps(context, scope, days)) {
      if (performance.now() >= stopAt) return false
      await pause()
    }
  }
  return true
}

/** Yields after each batch, when all its progress has been saved. */
async function* retentionSteps(context: MemoryContext, scope: string, days: number): AsyncGenerator<void> {
  if (await requestRedating(context, scope)) while (!(await continueRebuilds(context, 0))) yield
  while (await noteSessionEnds(context, scope)) yield
  const progress = await noteArrivals(context, scope)
  const cutoff = cutoffAt(progress, days)
  const pass = new PrunePass(context, scope, cutoff)
  for (let seq = progress.pruned; seq < cutoff.settled; yield) {
    seq = await pass.page(seq, cutoff.settled)
    await updateProgress(context, scope, (progress) => Object.assign(progress, { pruned: seq }))
  }
  await pass.expireSessions()
  await updateProgress(context, scope, (progress) => {
    progress.dueAt = new Date(Date.now() + DAY_MS).toISOString()
    progress.arrivals = progress.arrivals.filter(({ seq }) => seq >= progress.pruned)
  })
  yield
}

/** An event that is dated in the future would never age. The rebuild that this asks for redates it. */
async function requestRedating({ store }: MemoryContext, scope: string): Promise<boolean> {
  if ((await store.readScope(scope, futureEvents)).length === 0) return false
  await store.writeScope(scope, requestRebuild)
  return true
}

/** An event has the time that it happened, not the time that it arrived, so arrivals are noted here, to the day. */
function noteArrivals(context: MemoryContext, scope: string): Promise<RetentionProgress> {
  return updateProgress(context, scope, ({ arrivals, surveyed: seq }) => {
    const at = new Date().toISOString()
    // These were noted by a clock that ran ahead.
    while ((arrivals.at(-1)?.at ?? '') > at) arrivals.pop()
    if (arrivals.at(-1)?.seq === seq) return
    if (arrivals.at(-1)?.at.slice(0, 10) === at.slice(0, 10)) arrivals.pop()
    arrivals.push({ at, seq })
  })
}

function cutoffAt({ arrivals }: RetentionProgress, days: number): Cutoff {
  const before = new Date(Date.now() - days * DAY_MS).toISOString()
  return { before, settled: arrivals.findLast(({ at }) => at <= before)?.seq ?? 0 }
}

function updateProgress(
  { store }: MemoryContext,
  scope: string,
  change: (progress: RetentionProgress) => void,
): Promise<RetentionProgress> {
  return store.writeScope(scope, async ({ documents }) => {
    const progress = await documents.edit(RETENTION_PROGRESS)
    change(progress)
    return progress
  })
}

async function compact({ store, isShared }: MemoryContext): Promise<void> {
  const maxBytes = isShared || store.location.includes('://') ? MAX_COMPACTED_SHARED_BYTES : MAX_COMPACTED_BYTES
  if ((await store.read((tx) => tx.bytes())) > maxBytes) return
  // With a reader in the way, or no room for a copy, the file keeps its size and the events stay pruned.
  await store.compact().catch((error: unknown) => (error instanceof StoreError ? undefined : Promise.reject(error)))
}

/** Notes the last event of each session, for one more page of the ledger. Returns false if there is none. */
async function noteSessionEnds({ store }: MemoryContext, scope: string): Promise<boolean> {
  const events = await store.readScope(scope, nextUnsurveyed)
  if (events.length === 0) return false
  await store.writeScope(scope, async ({ documents }) => {
    const progress = await documents.edit(RETENTION_PROGRESS)
    for (const event of events.filter(({ seq }) => seq > progress.surveyed)) {
      progress.surveyed = event.seq
      const session = sessionOf(event)
      if (session !== undefined) {
        const note = await documents.edit(SESSION_ENDS, JSON.stringify([event.source, session]))
        note.end = { seq: event.seq, at: note.end && note.end.at > event.at ? note.end.at : event.at }
      } else if (event.type === 'expire') {
        for (const session of event.sessions) delete (await documents.edit(SESSION_ENDS, JSON.stringify(session))).end
      }
    }
  })
  return true
}

/** A message counts too, since written rules keep a session's latest one. */
function sessionOf(event: LedgerEvent): string | undefined {
  if (event.type === 'call' || event.type === 'hold') return event.call.session
  return 'session' in event ? event.session : undefined
}

async function nextUnsurveyed({ documents, rows }: ScopeStore): Promise<LedgerEvent[]> {
  return (await rows.page((await documents.get(RETENTION_PROGRESS)).surveyed)).map(eventOf)
}
