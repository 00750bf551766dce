import { CONTROL_SCOPE, type MaskEvent } from '../ledger/control-events.js'
import { digest } from '../ledger/digest.js'
import { type CallEvent, type EventBody, type LedgerEvent, LOCAL_SOURCE, type NewEvent } from '../ledger/events.js'
import type { Access } from '../store/access.js'
import type { ScopeData } from '../store/scope-data.js'
import type { Store } from '../store/store.js'
import { foldDelivery } from './deliveries.js'
import { admission, foldGate, GATE_COUNTS, isTrusted, trustOf } from './gate.js'
import { currentMask, MASK_KEY } from './mask.js'
import { foldTokens } from './token-shelf.js'
import { isModel, isPinned } from './trust.js'

/** Evidence about a source. */
export interface Testimony {
  source: string
  good: boolean
  /** What it is about. Each claim counts once; the owner's report names none and always counts. */
  claim?: string
  /** The witness. By default the owner. */
  by?: string
}

/**
 * Folds one event into derived state. It must depend on nothing but the event and what is stored for the events
 * before it: no clock, no disk, no model. That is what lets a rebuild arrive at the same state.
 * It may return what the event shows of other sources' claims, which counts when the event first arrives.
 */
export type Fold = (data: ScopeData, event: LedgerEvent) => Promise<Testimony[] | undefined> | Promise<void>

/** The one way into the ledger: every event passes the gate, and is appended and folded in the same transaction. */
export class Journal {
  private readonly folds: Fold[]

  constructor(
    folds: readonly Fold[],
    /** Blanks out words that the scope has forgotten. */
    private readonly sieve: <Value>(data: ScopeData, value: Value) => Promise<Value>,
  ) {
    this.folds = [foldGate, foldDelivery, foldTokens, ...folds]
  }

  async append<Body extends EventBody>(
    data: ScopeData,
    event: NewEvent<Body>,
    key?: string,
  ): Promise<LedgerEvent<Body>> {
    // A refusal carries the user's words, and another log may bring them again.
    const kept = isRefusal(event) ? { ...event, result: await this.sieve(data, event.result) } : event
    const bar = await admission(data.access.control, event)
    const appended = await data.events.append<Body>(bar ? { ...kept, ...bar } : kept, key)
    for (const testimony of await this.fold(data, appended)) await this.vouch(data.access, testimony)
    return appended
  }

  /** Appends an event that changes which of the earlier ones count, and derives the scope afresh. */
  async remask(data: ScopeData, event: MaskEvent): Promise<void> {
    await this.append(data, { ...event, at: new Date().toISOString(), source: LOCAL_SOURCE }, MASK_KEY)
    await this.rebuild(data)
  }

  /** Moves a source's trust. If it falls below the gate, what the source taught is withdrawn. */
  async vouch(access: Access, { source, good, claim, by = LOCAL_SOURCE }: Testimony): Promise<void> {
    if (isPinned(source) || source === by) return
    // An agent can bring about whatever it has foretold, so only the owner's own word raises its trust.
    if (isModel(source) && good && claim !== undefined) return
    const control = await access.scope(CONTROL_SCOPE)
    const { documents } = control
    if (!(await isTrusted(documents, by))) return
    // A source that has turned must not be able to drag down those with a better record than its own.
    if (!good && (await trustOf(documents, by)).score < (await trustOf(documents, source)).score) return
    const key = claim === undefined ? undefined : digest(source, claim)
    if (key && (await control.events.withKey(key)).length > 0) return
    const wasTrusted = await isTrusted(documents, source)
    await this.append(
      control,
      { type: 'trust', at: new Date().toISOString(), source: by, subject: source, good, claim },
      key,
    )
    if (wasTrusted && !(await isTrusted(documents, source))) await this.withdraw(access, source)
  }

  /** Takes out of every scope whatever rested on one source alone. */
  async withdraw(access: Access, subject: string): Promise<void> {
    for (const scope of await access.scopes()) {
      const data = await access.scope(scope)
      const { admitted, frozen } = await data.documents.get(GATE_COUNTS, subject)
      // What is rolled back is not counted, yet could return.
      const mayHaveTaught =
        admitted + frozen > 0 || (await data.events.withKey(MASK_KEY)).some(({ type }) => type === 'rollback')
      if (mayHaveTaught) await this.remask(data, { type: 'withdraw', subject })
    }
  }

  /** Derives a scope's state afresh, and returns the number of events. */
  async rebuild(data: ScopeData): Promise<number> {
    await data.clearDerived()
    const mask = await currentMask(data)
    let events = 0
    for await (const page of data.events.pages()) {
      for (const event of page.flatMap((each) => mask(each) ?? [])) await this.fold(data, event)
      await data.flush()
      events += page.length
    }
    return events
  }

  /** Rebuilds scopes, each in a transaction of its own, and the store's trust with them. */
  async rebuildEach(store: Store, scopes: string[]): Promise<{ scopes: number; events: number }> {
    let events = 0
    for (const scope of [CONTROL_SCOPE, ...scopes])
      events += await store.write(async (access) => this.rebuild(await access.scope(scope)))
    return { scopes: scopes.length, events }
  }

  private async fold(data: ScopeData, event: LedgerEvent): Promise<Testimony[]> {
    const testimonies: Testimony[] = []
    for (const fold of this.folds) {
      const shown = await fold(data, event)
      if (shown) testimonies.push(...shown)
    }
    return testimonies
  }
}

function isRefusal(event: EventBody): event is CallEvent {
  return event.type === 'call' && !event.result.ok
}
