import type { EventBody, LedgerEvent, NewEvent } from '../ledger/events.js'
import type { ScopeData } from '../store/scope-data.js'
import type { Store } from '../store/store.js'

/**
 * Folds one event into derived state. It must depend on nothing but the event and what is stored for the events
 * before it: no clock, no disk, no model. That is what lets a rebuild arrive at the same state.
 */
export type Fold = (data: ScopeData, event: LedgerEvent) => Promise<void>

/** The one way into the ledger: every event is appended and folded in the same transaction. */
export class Journal {
  constructor(private readonly folds: readonly Fold[]) {}

  async append<Body extends EventBody>(
    data: ScopeData,
    event: NewEvent<Body>,
    key?: string,
  ): Promise<LedgerEvent<Body>> {
    const appended = await data.events.append(event, key)
    await this.fold(data, appended)
    return appended
  }

  /** Derives a scope's state afresh, and returns the number of events. */
  async rebuild(data: ScopeData): Promise<number> {
    await data.clearDerived()
    let events = 0
    for await (const page of data.events.pages()) {
      for (const event of page) await this.fold(data, event)
      await data.flush()
      events += page.length
    }
    return events
  }

  /** Rebuilds scopes, each in a transaction of its own. */
  async rebuildEach(store: Store, scopes: string[]): Promise<{ scopes: number; events: number }> {
    let events = 0
    for (const scope of scopes) events += await store.write(async (access) => this.rebuild(await access.scope(scope)))
    return { scopes: scopes.length, events }
  }

  private async fold(data: ScopeData, event: LedgerEvent): Promise<void> {
    for (const fold of this.folds) await fold(data, event)
  }
}
