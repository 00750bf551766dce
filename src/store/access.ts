import { CONTROL_SCOPE } from '../ledger/control-events.js'
import { type Link, run } from './backend.js'
import type { Documents } from './documents.js'
import { Readings } from './readings.js'
import { ScopeData } from './scope-data.js'

/** The store, for the length of one read or one transaction. */
export class Access {
  readonly readings: Readings
  private readonly opened = new Map<string, ScopeData>()
  private readonly locked = new Set<string>()

  constructor(
    private readonly link: Link,
    private readonly writes: boolean,
  ) {
    this.readings = new Readings(link)
  }

  /** What holds for the whole store, to read. Unlike `scope`, it keeps no other writer waiting. */
  get control(): Documents {
    return this.open(CONTROL_SCOPE).documents
  }

  /** In a transaction this also locks the scope. */
  async scope(scope: string): Promise<ScopeData> {
    if (this.writes && !this.locked.has(scope)) {
      await this.link.backend.lock(this.link, scope)
      this.locked.add(scope)
      // What was read before the lock may be out of date.
      this.opened.delete(scope)
    }
    return this.open(scope)
  }

  /** Every scope that has an event. */
  async scopes(): Promise<string[]> {
    const rows = await run(this.link, (db) => db.selectFrom('scopes').select('scope').orderBy('scope'))
    return rows.map(({ scope }) => scope).filter((scope) => scope !== CONTROL_SCOPE)
  }

  bytes(): Promise<number> {
    return this.link.backend.bytes(this.link)
  }

  async flush(): Promise<void> {
    for (const data of this.opened.values()) await data.flush()
  }

  private open(scope: string): ScopeData {
    const data = this.opened.get(scope) ?? new ScopeData(this.link, scope, this)
    this.opened.set(scope, data)
    return data
  }
}
