import { join } from 'node:path'
import { setImmediate as yieldToOthers } from 'node:timers/promises'
import { digest } from '../events/digest.js'
import { messageOf, StoreError, UnwritableError } from '../events/errors.js'
import type { HoldEvent, NewEvent } from '../events/events.js'
import type { AcceptedCall } from '../events/intake.js'
import type { TurnEvent } from '../events/knowledge-events.js'
import { dataFolder } from '../store/default-location.js'
import { type Label, nextStamp, SPOOL_LIMITS, Spool } from '../store/spool.js'
import { IN_MEMORY } from '../store/sqlite/backend.js'
import type { Store } from '../store/store.js'
import type { ScopeStore, Transaction } from '../store/transaction.js'
import type { CallReport } from './deduplicate.js'

export type DeferredCall = (CallReport & { type: 'call' }) | (AcceptedCall & HoldEvent)

/** A write on an agent's path that the store could not take. It has been bounded and redacted. */
export type DeferredWrite = DeferredCall | (NewEvent<TurnEvent> & { scope: string })

/** Puts a deferred write in the ledger. Two processes may both deliver it, so it must count once for each `delivery`. */
export type DeliverWrite = (
  data: ScopeStore,
  deferred: DeferredWrite,
  spooled: { delivery: string; madeAt: string },
) => Promise<void>

interface BacklogOptions {
  /** How long a write on a call's path waits for another process's lock. */
  waitMs: number
  /** Whether the process outlives the call, so that a write which cannot be spooled is worth keeping in memory. */
  isLongLived: boolean
  /** Whether turns are deferred too. A hook needs that: its prompt will not be sent again, and it uses no answer. */
  keepsTurns: boolean
  /** Whether the process serves many callers. */
  isShared: boolean
  report(error: unknown): void
}

/** A deferred write, in a spool or in memory. */
interface Pending extends Label {
  bytes: number
  /** Undefined if another process has delivered it. */
  read(): DeferredWrite | undefined
  remove(): void
  refuse(): void
}

/** A server's callers share one spool, so it has more room than a client's. */
const LIMITS = { ...SPOOL_LIMITS, reports: 20_000, bytes: 64 * 1024 * 1024 }
/** How long one delivery holds the lock, and so the most that it adds to a call. */
const BATCH_MS = 30
/** Shorter than the time after which a client takes its server for absent. */
const REPLICA_WAIT_MS = 200
/** How long `close` goes on delivering. */
const CLOSING_MS = 1000
const RETRY_MS = 500

/**
 * A store's spools, in the order in which they are tried. The first is beside a SQLite file, where every user of the
 * file finds it. The one in the data folder is for PostgreSQL, and for a file whose own disk is full.
 */
export function storeSpools(location: string): Spool[] {
  if (location === IN_MEMORY) return []
  const beside = location.includes('://') ? [] : [`${location}-spool`]
  return [...beside, join(dataFolder(), 'spools', digest(location))].map((folder) => new Spool(folder, LIMITS, false))
}

/** Writes to the first spool that takes it. */
export function spool(spools: Spool[], deferred: DeferredWrite, label = labelOf(deferred)): void {
  for (const each of spools) {
    try {
      each.add(label, JSON.stringify(deferred))
      return
    } catch (error) {
      if (each === spools.at(-1)) throw error
    }
  }
}

/** Keeps the holds, outcomes and prompts that a local store cannot take now, and delivers each once, oldest first. */
export class Backlog {
  private readonly spools: Spool[]
  private readonly inMemory = new Set<Pending>()
  /** The last listing, and what this process has added since. Listing a long spool at every call would be slow. */
  private listed: (Label & { bytes: number })[] = []
  private delivering: Promise<void> | undefined
  private timer: NodeJS.Timeout | undefined
  private isClosed = false
  private readonly reported = new Set<string>()

  constructor(
    private readonly store: Store,
    private readonly deliver: DeliverWrite,
    readonly options: BacklogOptions,
  ) {
    this.spools = storeSpools(store.location)
  }

  /** Runs a write on a call's path. Returns undefined if the store cannot take it now, or earlier ones are pending. */
  async tryWrite<T>(scope: string, work: (tx: Transaction) => Promise<T>): Promise<T | undefined> {
    if (!this.isClosed && this.hasPending(scope)) {
      await this.deliverSome()
      if (this.hasPending(scope)) return undefined
    }
    try {
      return await this.store.with({ waitMs: this.options.waitMs }).write(work)
    } catch (error) {
      if (!(error instanceof UnwritableError)) throw error
      if (error.reason !== 'locked') this.reportOnce(error)
      return undefined
    }
  }

  /** Runs the write of a call's outcome. If the store cannot take it now, spools the report and returns undefined. */
  async writeOrSpool<T>(report: CallReport, work: (tx: Transaction) => Promise<T>): Promise<T | undefined> {
    // A server on PostgreSQL may run in a container whose disk is temporary. A client that gives its reports ids sends
    // them again after an error, which is safer than this spool.
    if (this.options.isShared && this.store.location.includes('://') && report.delivery !== undefined)
      return this.store.with({ waitMs: REPLICA_WAIT_MS, before: () => this.before('read') }).write(work)
    const written = await this.tryWrite(report.scope, work)
    if (written === undefined) this.add({ type: 'call', ...report })
    return written
  }

  /** Defers a write. Throws if the spool is full or cannot be written, so that a server's client keeps the write. */
  add(deferred: DeferredWrite): void {
    const label = labelOf(deferred)
    const bytes = Buffer.byteLength(JSON.stringify(deferred))
    const allBytes = this.listed.reduce((sum, each) => sum + each.bytes, bytes)
    if (this.listed.length >= LIMITS.reports || allBytes > LIMITS.bytes)
      throw new StoreError(`The store ${this.store.location} cannot be written, and its spool is full.`)
    try {
      spool(this.spools, deferred, label)
    } catch (error) {
      if (!this.options.isLongLived) throw error
      const remove = (): void => void this.inMemory.delete(pending)
      const pending: Pending = { ...label, bytes, read: () => deferred, remove, refuse: remove }
      this.inMemory.add(pending)
    }
    this.listed.push({ ...label, bytes })
    this.deliverLater(RETRY_MS)
  }

  /** The deferred writes of a call's session, oldest first. */
  pendingInSession(call: AcceptedCall): DeferredWrite[] {
    const [scope, session] = [digest(call.scope), sessionTag(call.source, call.call.session)]
    const pending = this.list().filter((each) => each.scope === scope && each.token === session)
    return pending.flatMap((each) => each.read() ?? [])
  }

  /**
   * Runs before each use of the store. A read waits for one batch, if the lock is free. A write waits for the whole
   * backlog, so that a freeze, a rollback or a forget covers earlier reports, and a log finds a hook's report of a call.
   */
  before(use: 'read' | 'write'): Promise<void> | undefined {
    if (this.isClosed || !this.hasPending()) return undefined
    return use === 'read' ? this.deliverSome() : this.deliverAll(undefined)
  }

  /** Delivers what is pending now, in short transactions, until the store refuses or `budgetMs` is spent. */
  async deliverAll(waitMs: number | undefined, budgetMs = Infinity): Promise<void> {
    const stopAt = performance.now() + budgetMs
    const until = this.list().at(-1)?.stamp ?? 0
    while (until > 0 && (await this.deliverBatch(waitMs, until)) && performance.now() < stopAt) await yieldToOthers()
  }

  /** Reports an error that must not fail a call. Each message is reported once. */
  reportOnce(error: unknown): undefined {
    if (!this.reported.has(messageOf(error))) this.options.report(error)
    this.reported.add(messageOf(error))
  }

  async close(): Promise<void> {
    if (this.isClosed) return
    this.isClosed = true
    clearTimeout(this.timer)
    await this.delivering
    if (this.options.isLongLived && this.hasPending()) await this.deliverAll(0, CLOSING_MS)
    if (this.inMemory.size > 0)
      this.reportOnce(new StoreError(`${this.inMemory.size} reports are lost, since no disk took them.`))
  }

  private hasPending(scope?: string): boolean {
    const listed = this.listed.length > 0 ? this.listed : this.list()
    if (listed.length === 0 || scope === undefined) return listed.length > 0
    const tag = digest(scope)
    return listed.some((each) => each.scope === tag)
  }

  /** Everything that is pending, oldest first. */
  private list(): Pending[] {
    const spooled = this.spools.flatMap((from) =>
      from.list().map((report) => ({
        ...report,
        read: () => from.read(report) as DeferredWrite | undefined,
        remove: () => from.remove(report),
        refuse: () => from.drop(report, 'refused'),
      })),
    )
    const pending = [...this.inMemory, ...spooled]
    this.listed = [...pending]
    return pending.sort((a, b) => a.stamp - b.stamp)
  }

  /** Delivers one batch if the lock is free. Concurrent callers share it. */
  private deliverSome(): Promise<void> {
    this.delivering ??= this.deliverBatch(0).then(() => {
      this.delivering = undefined
    })
    return this.delivering
  }

  /** Delivers for about `BATCH_MS`. Returns whether it made progress and more is due by `until`. It never rejects. */
  private async deliverBatch(waitMs: number | undefined, until = Infinity): Promise<boolean> {
    let total = 0
    let spentMs = 0
    // PostgreSQL locks each scope separately, and one that is stuck must not delay the others.
    for (const scope of new Set(this.listed.map((each) => each.scope))) {
      const started = performance.now()
      const count = await this.deliverScope(scope, waitMs, until)
      total += count
      if (count > 0) spentMs += performance.now() - started
      if (spentMs >= BATCH_MS) break
    }
    if (this.listed.length > 0) this.deliverLater(total > 0 ? BATCH_MS : RETRY_MS)
    return total > 0 && this.listed.some(({ stamp }) => stamp <= until)
  }

  /** Returns how many writes left the backlog. A file is removed only after its transaction has committed. */
  private async deliverScope(scope: string, waitMs: number | undefined, until: number): Promise<number> {
    // The write that is being delivered, which is dropped if it causes an error.
    let current: Pending | undefined
    try {
      const delivered = await this.store.with({ waitMs }).write(async (tx) => {
        const due = this.list().filter((each) => each.scope === scope && each.stamp <= until)
        const taken: Pending[] = []
        let stopAt: number | undefined
        for (current of due) {
          const deferred = current.read()
          const spooled = { delivery: current.delivery, madeAt: new Date(current.stamp / 1000).toISOString() }
          if (deferred) await this.deliver(await tx.scope(deferred.scope), deferred, spooled)
          taken.push(current)
          stopAt ??= performance.now() + BATCH_MS
          if (performance.now() >= stopAt) break
        }
        current = undefined
        return taken
      })
      for (const each of delivered) each.remove()
      const gone = new Set(delivered.map(({ delivery }) => delivery))
      this.listed = this.listed.filter(({ delivery }) => !gone.has(delivery))
      return delivered.length
    } catch (error) {
      if (error instanceof UnwritableError && error.reason === 'locked') return 0
      if (error instanceof StoreError || !current) {
        this.reportOnce(error)
        return 0
      }
      current.refuse()
      this.list()
      this.reportOnce(new StoreError(`A report from the spool was refused, and is dropped: ${messageOf(error)}`))
      return 1
    }
  }

  private deliverLater(delayMs: number): void {
    if (this.isClosed || this.timer) return
    this.timer = setTimeout(() => {
      this.timer = undefined
      void this.deliverSome()
    }, delayMs).unref()
  }
}

function labelOf(deferred: DeferredWrite): Label {
  const stamp = nextStamp()
  const token = sessionTag(deferred.source, deferred.type === 'turn' ? deferred.session : deferred.call.session)
  return { stamp, token, scope: digest(deferred.scope), delivery: digest(stamp, process.pid, Math.random()) }
}

function sessionTag(source: string, session: string): string {
  return digest(source, session)
}
