import type { PathContext } from '../../../calls/paths.js'
import { digest } from '../../../events/digest.js'
import type { CallEvent, EventBody, LedgerEvent } from '../../../events/events.js'
import { latestPlausibleTime } from '../../../events/intake.js'
import { CHECKOUTS } from '../../../learners/failures/state/session.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { DELIVERIES } from '../../../ledger/deliveries.js'
import { loadMask } from '../../../ledger/rebuild/mask.js'
import { isStale } from '../../../ledger/rebuild/request.js'
import { continueRebuilds } from '../../../ledger/rebuild/worker.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { type EventRow, eventOf } from '../../../store/tables/ledger-rows.js'
import { SESSION_ENDS } from '../../../store/upkeep-shelves.js'
import { Citations } from './citations.js'
import { thinCall, withoutContents } from './thin-call.js'

/** What counts as old in one scope. */
export interface Horizon {
  /** A call must have happened before this. */
  before: string
  /** A turn, a delivery or a session must also have arrived by this `seq`, since more may come of it. */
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

/** One pass over a scope's old events. It decides outside the lock, and takes that only to write a page. */
export class Sweep {
  readonly counts = { calls: 0, turns: 0, sessions: 0, bytes: 0 }
  private readonly citations = new Citations()

  constructor(
    private readonly context: MemoryContext,
    private readonly scope: string,
    private readonly horizon: Horizon,
    private readonly preview = false,
  ) {}

  /** Prunes the next page after one `seq`, up to another, and returns the `seq` that it reached. */
  async page(after: number, until: number): Promise<number> {
    const { store } = this.context
    const plan = await store.read(async (tx) => {
      const data = await tx.scope(this.scope)
      return (await isStale(data))
        ? undefined
        : { generation: data.generation, ...(await this.plan(data, after, until)) }
    })
    // What a rebuild is about to cite is not known yet, and the rows that it has built would miss the change.
    if (!plan) return continueRebuilds(this.context, REBUILD_MS).then(() => after)
    const { generation, last, changes } = plan
    const made =
      this.preview || changes.length === 0
        ? changes
        : await store.write(async (tx) => {
            const data = await tx.scope(this.scope)
            return data.generation !== generation || (await isStale(data)) ? undefined : apply(data, changes)
          })
    if (!made) return after
    for (const { row, body } of made) {
      this.counts[row.type === 'turn' ? 'turns' : 'calls']++
      this.counts.bytes += Math.max(0, Buffer.byteLength(row.body) - Buffer.byteLength(body))
    }
    return last
  }

  /** Lets go of idle sessions, by an event, so that a rebuild does the same. */
  async expireSessions(): Promise<void> {
    const { store, ledger, source } = this.context
    const { before, settled } = this.horizon
    const idleSince = Math.min(Date.parse(before), Date.now() - LEAST_IDLE_MS)
    const notes = await store.read(async (tx) => (await tx.scope(this.scope)).documents.all(SESSION_ENDS))
    // A future time says nothing, so such a session goes by its last arrival alone.
    const latest = latestPlausibleTime()
    const idle = [...notes].filter(
      ([, { end }]) => end && end.seq <= settled && (Date.parse(end.at) < idleSince || end.at > latest),
    )
    this.counts.sessions = idle.length
    while (!this.preview && idle.length > 0) {
      const ids = idle.splice(0, SESSIONS_AT_ONCE).map(([id]) => id)
      await store.write(async (tx) => {
        const data = await tx.scope(this.scope)
        for (const id of ids) delete (await data.documents.edit(SESSION_ENDS, id)).end
        const sessions = ids.map((id) => JSON.parse(id))
        await ledger.append(data, { type: 'expire', at: new Date().toISOString(), source, sessions })
      })
    }
  }

  private async plan(data: ScopeStore, after: number, until: number): Promise<{ last: number; changes: Change[] }> {
    const rows = await data.rows.page(after, until)
    const mask = await loadMask(data)
    const changes: Change[] = []
    for (const row of rows.filter(({ at }) => at <= this.horizon.before)) {
      const event = eventOf(row)
      // What is rolled back is cited by nothing, until the rollback is undone.
      const left = mask(event) && (await this.leftOf(data, event))
      if (!left) continue
      const { scope, seq, at, source, type, ...rest } = left as LedgerEvent
      const body = JSON.stringify(rest)
      if (body !== row.body) changes.push({ row, body })
    }
    return { last: rows.at(-1)?.seq ?? until, changes }
  }

  private async leftOf(data: ScopeStore, event: LedgerEvent): Promise<EventBody | undefined> {
    const isSettled = event.seq <= this.horizon.settled
    if (event.type === 'hold') return withoutContents(event)
    if (event.type === 'call') {
      const lean = withoutContents(event)
      const thinner = (await this.citations.has(data, event.seq)) ? lean : thinCall(lean, await layoutOf(data, event))
      return { ...thinner, ...(isSettled && { delivery: undefined }) }
    }
    if (event.type !== 'turn' || event.text === '' || !isSettled) return undefined
    const isShown = await this.citations.shows(data, event)
    return isShown ? undefined : { ...event, text: '', refused: undefined, file: undefined, line: undefined }
  }
}

async function layoutOf({ documents }: ScopeStore, { call }: CallEvent): Promise<PathContext> {
  return { cwd: call.cwd, checkouts: (await documents.get(CHECKOUTS)).tops }
}

/** Changes what is derived as a rebuild of the pruned events would. */
async function apply(data: ScopeStore, changes: Change[]): Promise<Change[]> {
  const made = await data.rows.shrink(changes)
  for (const { row, body } of made) {
    if (row.type === 'turn') await data.rows.unlistTurn(row.seq)
    const { delivery } = JSON.parse(row.body)
    if (delivery && !JSON.parse(body).delivery)
      delete (await data.documents.edit(DELIVERIES, digest(row.source, delivery))).seq
  }
  return made
}
