import { setImmediate as pause } from 'node:timers/promises'
import { CONTROL_SCOPE } from '../../../events/control-events.js'
import { StoreError } from '../../../events/errors.js'
import { mayUseScope } from '../../../events/scope-access.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { finishErasures } from '../../../ledger/rebuild/worker.js'
import { ERASURE_COUNT } from '../../../store/kept-collections.js'
import { type Merge, scopeNames } from '../../../store/merges.js'
import type { Tables } from '../../../store/schema.js'
import type { Store } from '../../../store/store.js'
import type { EventRecord } from '../event-schema.js'
import { HEADER, inAscii, Summary } from './format.js'

/** These tell of other scopes, so only an export of the whole store has them. */
const WHOLE_STORE_EVENTS = new Set(['token', 'revoke', 'erasure', 'merge'])

/** The ledger as it stood at one instant. Since it only grows, that takes no lock: it is enough to note each scope's last `seq`. */
export async function* exportLines(context: MemoryContext): AsyncGenerator<string> {
  const summary = new Summary()
  const line = (record: object): string => inAscii(summary.add(record))
  const isWhole = context.namedScope === undefined && context.allowedScopes === undefined

  // An erasure that is under way, or was interrupted, has left forgotten words in the ledger.
  await finishErasures(context)
  yield line(HEADER)
  // First, so that no log counts as read beyond the events that follow.
  if (isWhole) for await (const row of readCursorRows(context.store)) yield line({ ...row, body: JSON.parse(row.body) })
  const extents = await context.store.readScope(CONTROL_SCOPE, ({ rows }) => rows.extents())
  const merges = await context.store.read((tx) => tx.merges())
  const scopes = [...extents.keys()].sort().filter((scope) => scope === CONTROL_SCOPE || covers(context, merges, scope))
  const store = context.store.pinned(scopes)
  const snapshots = scopes.map((scope) => new Snapshot(store, scope, extents.get(scope) ?? 0))
  for (const snapshot of snapshots) {
    for await (const record of snapshot.events())
      yield line(isWhole || !WHOLE_STORE_EVENTS.has(record.type) ? record : { ...record, type: 'erased', body: {} })
  }
  for (const snapshot of snapshots) {
    if (await snapshot.holdsForgotten())
      throw new StoreError(
        'Something was forgotten during the export, which may therefore still hold it. Export again.',
      )
  }
  yield JSON.stringify(summary.trailer())
}

function covers(context: MemoryContext, merges: readonly Merge[], scope: string): boolean {
  const isCovered = (name: string): boolean =>
    context.namedScope === undefined ? mayUseScope(context, name) : name === context.namedScope
  return scopeNames(merges, scope).some(isCovered)
}

/** The stored progress of every log, read a page at a time. */
export async function* readCursorRows(store: Store): AsyncGenerator<Tables['readings']> {
  for (let page = await store.read((tx) => tx.logCursors.page()); page.length > 0; await pause()) {
    yield* page
    page = await store.read((tx) => tx.logCursors.page(page.at(-1)))
  }
}

/** One scope's ledger as it stood when `end` was its last event, though writers go on. */
class Snapshot {
  /** The amendments that have arrived since, by the call that each amends. An amendment takes its call's key. */
  private readonly amendments = new Map<number, { seq: number; key: string | null }>()
  private seen: number
  private erasuresBefore = 0
  private hasForgotten = false

  constructor(
    private readonly store: Store,
    private readonly scope: string,
    private readonly end: number,
  ) {
    this.seen = end
  }

  async *events(): AsyncGenerator<EventRecord> {
    this.erasuresBefore = await this.erasures()
    for (let after = 0; after < this.end; ) {
      const page = await this.store.readScope(this.scope, ({ rows }) => rows.page(after, this.end))
      if (page.some(({ type, key }) => type === 'call' && key === null)) await this.catchUp()
      for (const row of page) yield { ...row, key: row.key ?? this.takenKey(row.seq), body: JSON.parse(row.body) }
      after = page.at(-1)?.seq ?? this.end
    }
  }

  /** Whether `events` may have given something that has been forgotten since. */
  async holdsForgotten(): Promise<boolean> {
    await this.catchUp()
    return this.hasForgotten || (await this.erasures()) !== this.erasuresBefore
  }

  private erasures(): Promise<number> {
    return this.store.readScope(this.scope, async ({ documents }) => (await documents.get(ERASURE_COUNT)).count)
  }

  private async catchUp(): Promise<void> {
    const last = await this.store.readScope(this.scope, ({ events }) => events.lastSeq())
    // Only erasing the whole scope makes a ledger shorter.
    if (last < this.seen) this.hasForgotten = true
    while (this.seen < last) {
      const page = await this.store.readScope(this.scope, ({ rows }) => rows.page(this.seen))
      for (const { seq, type, key, body } of page) {
        const amends: number | undefined = type === 'call' ? JSON.parse(body).amends : undefined
        if (amends !== undefined) this.amendments.set(amends, { seq, key })
        if (type === 'forget' || type === 'forget-example') this.hasForgotten = true
      }
      this.seen = page.at(-1)?.seq ?? last
    }
  }

  private takenKey(seq: number): string | null {
    const amendment = this.amendments.get(seq)
    return amendment ? (amendment.key ?? this.takenKey(amendment.seq)) : null
  }
}
