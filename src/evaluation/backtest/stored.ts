// Backtests for a server, on the calls and turns in its store. They are parsed once, and only new ones are read after.

import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { expandBinding } from '../../calls/bindings/expand.js'
import { hasSubject } from '../../calls/bindings/match.js'
import { digest } from '../../events/digest.js'
import { isUserScope } from '../../events/scope.js'
import type { History, LedgerExtent } from '../../memory/history.js'
import type { LocalMemory } from '../../memory/memory.js'
import { type Backtested, Backtester, playSessions } from './backtester.js'
import { readNewest } from './preview.js'
import { type LoggedSession, LoggedSessions } from './sessions.js'
import type { DatedRule, RuleBacktest } from './tally.js'

/** A rule's result, with what it was tried on. */
export type StoredBacktest = RuleBacktest & { read: Omit<Backtested, 'rules' | 'leftOut'> }

/** The newest events of a scope that are read. No further scope is read once this many have been. */
const MAX_EVENTS = 50_000
const MAX_SCOPES = 20
/** The work pauses after this many, so that the server can answer agents meanwhile. */
const EVENTS_AT_ONCE = 25
/** A page that has been left idle this long gives its memory back. */
const EXPIRY = { ttl: 10 * 60_000, ttlAutopurge: true }

export class StoredBacktests {
  private readonly ledgers = new LRUCache<string, LedgerReader>({
    ...EXPIRY,
    updateAgeOnGet: true,
    // It holds all the scopes that are `withinLimits`, or each request would parse them anew.
    maxSize: 3 * MAX_EVENTS,
  })
  private readonly logs = new LRUCache<string, Promise<Backtester>>({ ...EXPIRY, max: 3 })
  private readonly results = new LRUCache<string, Promise<StoredBacktest[]>>({ ...EXPIRY, max: 2 * MAX_SCOPES })

  constructor(private readonly maxEvents = MAX_EVENTS) {}

  /**
   * A store keeps no file contents, so a rule about the text of edits is tried on this machine's logs. It has no result
   * if the memory may not read them, or if there are none.
   */
  async run(memory: LocalMemory, rules: readonly DatedRule[]): Promise<StoredBacktest[]> {
    const aboutContents = new Set(rules.filter(needsContents).map(({ id }) => id))
    const others = rules.filter(({ id }) => !aboutContents.has(id))
    const inStore = others.length > 0 ? await this.runOnLedgers(memory, others) : []
    if (aboutContents.size === 0 || !memory.probes) return inStore
    const inLogs = await this.runOnLogs(
      memory,
      rules.filter(({ id }) => aboutContents.has(id)),
    )
    return [...inStore, ...inLogs.filter(({ read }) => read.sessions > 0)]
  }

  private async runOnLedgers({ history, probes, scope }: LocalMemory, rules: DatedRule[]): Promise<StoredBacktest[]> {
    const extents = withinLimits(await history.extents(), ({ lastSeq }) => lastSeq, this.maxEvents)
    const person = isUserScope(scope) ? scope : undefined
    return this.once(digest(extents, rules, probes, person), async () => {
      const sessions: LoggedSession[] = []
      for (const extent of extents) sessions.push(...(await this.readerOf(extent).sessions(history)))
      const governed = person ? sessions.filter(({ userScope }) => userScope === person) : sessions
      return withExtent(await playSessions(governed, rules, probes))
    })
  }

  private runOnLogs(memory: LocalMemory, rules: DatedRule[]): Promise<StoredBacktest[]> {
    return this.once(digest(memory.scope, rules), async () => {
      const backtester = new Backtester()
      const reading = this.logs.get(memory.scope) ?? readNewest(backtester, memory).then(() => backtester)
      this.logs.set(memory.scope, reading, { noUpdateTTL: true })
      reading.catch(() => this.logs.delete(memory.scope))
      return withExtent(await (await reading).results(rules))
    })
  }

  /** A view's list and its details ask for the same results. */
  private once(key: string, work: () => Promise<StoredBacktest[]>): Promise<StoredBacktest[]> {
    const results = this.results.get(key) ?? work()
    this.results.set(key, results, { noUpdateTTL: true })
    results.catch(() => this.results.delete(key))
    return results
  }

  private readerOf(extent: LedgerExtent): LedgerReader {
    const known = this.ledgers.get(extent.scope)
    const reader = known?.canReach(extent) ? known : new LedgerReader(extent, this.maxEvents)
    this.ledgers.set(extent.scope, reader, { size: Math.min(extent.lastSeq, this.maxEvents) })
    return reader
  }
}

/** Gathers the newest events of one ledger into sessions. */
class LedgerReader {
  private readonly gathered = new LoggedSessions()
  private readonly start: number
  private lastSeq: number
  private reading: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly extent: LedgerExtent,
    private readonly maxEvents: number,
  ) {
    this.start = Math.max(0, extent.lastSeq - maxEvents)
    this.lastSeq = this.start
  }

  /** Whether reading on will do, with no need to begin again. */
  canReach({ version, lastSeq }: LedgerExtent): boolean {
    return version === this.extent.version && lastSeq - this.start <= 2 * this.maxEvents
  }

  /** Requests that arrive together read one after the other, so that no event is added twice. */
  async sessions(history: History): Promise<LoggedSession[]> {
    const readOn = (): Promise<void> => this.readToEnd(history)
    this.reading = this.reading.then(readOn, readOn)
    await this.reading
    return [...this.gathered.all.values()]
  }

  private async readToEnd(history: History): Promise<void> {
    for (;;) {
      const page = await history.read(this.extent.scope, this.lastSeq)
      if (!page) return
      for (const [at, event] of page.events.entries()) {
        this.gathered.addEvent(event)
        if (at % EVENTS_AT_ONCE === 0) await setImmediate()
      }
      const isFirstAfterCut = this.start > 0 && this.lastSeq === this.start
      if (isFirstAfterCut) for (const session of this.gathered.all.values()) session.isPartial = true
      this.lastSeq = page.lastSeq
    }
  }
}

/** Takes scopes in order, and stops at `MAX_SCOPES` or once those taken have `maxEvents` events between them. */
export function withinLimits<Scope>(
  scopes: readonly Scope[],
  eventsOf: (scope: Scope) => number,
  maxEvents = 2 * MAX_EVENTS,
): Scope[] {
  let events = 0
  return scopes.slice(0, MAX_SCOPES).filter((scope) => {
    const before = events
    events += Math.min(eventsOf(scope), MAX_EVENTS)
    return before < maxEvents
  })
}

function withExtent({ rules, sessions, calls, from, to }: Omit<Backtested, 'leftOut'>): StoredBacktest[] {
  return rules.map((rule) => ({ ...rule, read: { sessions, calls, from, to } }))
}

/** Whether a rule looks for text in what is written to files. */
function needsContents({ bindings }: DatedRule): boolean {
  return bindings.map(expandBinding).some(({ when, except, after }) => {
    const seesEdits = when.some((pattern) => pattern.change ?? pattern.create ?? !hasSubject(pattern))
    return seesEdits && [...when, ...except, ...after].some(({ text, code }) => text ?? code)
  })
}
