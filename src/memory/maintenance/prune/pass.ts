import { digest } from '../../../events/digest.js'
import type { EventBody, LedgerEvent } from '../../../events/events.js'
import { latestPlausibleTime } from '../../../events/intake.js'
import { CHECKOUTS } from '../../../ledger/checkouts.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { DELIVERIES } from '../../../ledger/deliveries.js'
import { loadMask } from '../../../ledger/rebuild/mask.js'
import { isStale } from '../../../ledger/rebuild/request.js'
import { continueRebuilds } from '../../../ledger/rebuild/worker.js'
import { SESSION_ENDS } from '../../../store/kept-collections.js'
import { type EventRow, eventOf } from '../../../store/tables/ledger-rows.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type Citations, isTurnShown, loadCitations } from './citations.js'
import { thinCall, withoutContents } from './thin-call.js'

/** What counts as old in one scope. */
export interface Cutoff {
  /** A call must have happened before this. */
  before: string
  /** A turn, a delivery or a session must also have arrived by this `seq`, since it may still be reported again or extracted from. */
  settled: number
}

interface Change {
  row: EventRow
  body: string
}

/** Even a prune of everything leaves alone the sessions that may be running. */
const LEAST_IDLE_MS = 24 * 60 * 60_000
const SESSIONS_AT_ONCE = 200
const REBUILD_MS = 50
/** While the ledger grows, its citations are loaded again after this many events have been passed. */
const RELOAD_AFTER = 1000

/** One pass over a scope's old events. It decides outside the lock, and takes that only to write a page. */
export class PrunePass {
  readonly counts = { calls: 0, turns: 0, sessions: 0, bytes: 0 }
  private citations: Citations | undefined
  /** Where the pass was when `citations` were loaded. */
  private loadedAt = 0

  constructor(
    private readonly context: MemoryContext,
    private readonly scope: string,
    private readonly cutoff: Cutoff,
    private readonly preview = false,
  ) {}

  /** Prunes the next page after one `seq`, up to another, and returns the `seq` that it reached. */
  async page(after: number, until: number): Promise<number> {
    const { store } = this.context
    const citations = await this.currentCitations(after)
    const { generation } = citations
    // What a rebuild is about to cite is not known yet, and the rows that it has built would miss the change.
    const isCurrent = async (data: ScopeStore): Promise<boolean> =>
      data.generation === generation && !(await isStale(data))
    const plan = await store.readScope(this.scope, async (data) =>
      (await isCurrent(data)) ? this.plan(data, await data.rows.page(after, until), citations) : undefined,
    )
    if (!plan) return continueRebuilds(this.context, REBUILD_MS).then(() => after)
    const { last = until, changes } = plan
    const write = async (data: ScopeStore): Promise<Change[] | undefined> =>
      (await isCurrent(data)) ? apply(data, changes) : undefined
    const made = this.preview || changes.length === 0 ? changes : await store.writeScope(this.scope, write)
    if (!made) return after
    for (const { row, body } of made) {
      this.counts[row.type === 'turn' ? 'turns' : 'calls']++
      this.counts.bytes += Math.max(0, Buffer.byteLength(row.body) - Buffer.byteLength(body))
    }
    return last
  }

  /** Drops the state of idle sessions. It appends an event, so that a rebuild does the same. */
  async expireSessions(): Promise<void> {
    const { store, ledger, source } = this.context
    const { before, settled } = this.cutoff
    const idleSince = Math.min(Date.parse(before), Date.now() - LEAST_IDLE_MS)
    const ends = await store.readScope(this.scope, (data) => data.documents.all(SESSION_ENDS))
    // A future time says nothing, so such a session goes by its last arrival alone.
    const latest = latestPlausibleTime()
    const idle = [...ends].filter(
      ([, { end }]) => end && end.seq <= settled && (Date.parse(end.at) < idleSince || end.at > latest),
    )
    this.counts.sessions = idle.length
    while (!this.preview && idle.length > 0) {
      const ids = idle.splice(0, SESSIONS_AT_ONCE).map(([id]) => id)
      await store.writeScope(this.scope, async (data) => {
        for (const id of ids) delete (await data.documents.edit(SESSION_ENDS, id)).end
        const sessions = ids.map((id) => JSON.parse(id))
        await ledger.append(data, { type: 'expire', at: new Date().toISOString(), source, sessions })
      })
    }
  }

  private async currentCitations(seq: number): Promise<Citations> {
    const { store } = this.context
    const { citations } = this
    const isUsable = await store.readScope(this.scope, async ({ generation, events }) => {
      if (generation !== citations?.generation) return false
      return seq - this.loadedAt < RELOAD_AFTER || (await events.lastSeq()) === citations.lastSeq
    })
    if (citations && isUsable) return citations
    this.citations = await loadCitations(store, this.scope)
    this.loadedAt = seq
    return this.citations
  }

  private async plan(
    data: ScopeStore,
    rows: EventRow[],
    citations: Citations,
  ): Promise<{ last?: number; changes: Change[] }> {
    const mask = await loadMask(data)
    const changes: Change[] = []
    for (const row of rows.filter(({ at }) => at <= this.cutoff.before)) {
      const event = eventOf(row)
      // What is rolled back is cited by nothing, until the rollback is undone.
      const left = mask(event) && (await this.pruned(data, event, citations))
      if (!left) continue
      const { scope, seq, at, source, type, ...rest } = left as LedgerEvent
      const body = JSON.stringify(rest)
      if (body !== row.body) changes.push({ row, body })
    }
    return { last: rows.at(-1)?.seq, changes }
  }

  /** What is left of an old event. Nothing if it stays as it is. */
  private async pruned(data: ScopeStore, event: LedgerEvent, citations: Citations): Promise<EventBody | undefined> {
    const isSettled = event.seq <= this.cutoff.settled
    if (event.type === 'hold') return withoutContents(event)
    if (event.type === 'call') {
      const lean = withoutContents(event)
      const { tops: checkouts } = await data.documents.get(CHECKOUTS)
      const thinner = citations.seqs.has(event.seq) ? lean : thinCall(lean, { cwd: event.call.cwd, checkouts })
      return { ...thinner, ...(isSettled && { delivery: undefined }) }
    }
    if (event.type !== 'turn' || event.text === '' || !isSettled) return undefined
    const isShown = await isTurnShown(data, event, citations)
    return isShown ? undefined : { ...event, text: '', refused: undefined, file: undefined, line: undefined }
  }
}

/** Writes the pruned events, and changes what is derived as a rebuild from them would. */
async function apply(data: ScopeStore, changes: Change[]): Promise<Change[]> {
  const made = await data.rows.shrink(changes)
  for (const { row, body } of made) {
    if (row.type === 'turn') await data.knowledge.turns.remove(row.seq)
    const { delivery } = JSON.parse(row.body)
    if (delivery && !JSON.parse(body).delivery)
      delete (await data.documents.edit(DELIVERIES, digest(row.source, delivery))).seq
  }
  return made
}
