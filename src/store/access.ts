import { type Link, run } from './backend.js'
import { Readings } from './readings.js'
import { ScopeData } from './scope-data.js'

/** The store, for the length of one read or one transaction. */
export class Access {
  readonly readings: Readings
  private readonly opened = new Map<string, ScopeData>()

  constructor(
    private readonly link: Link,
    private readonly writes: boolean,
  ) {
    this.readings = new Readings(link)
  }

  /** In a transaction this also locks the scope. */
  async scope(scope: string): Promise<ScopeData> {
    const known = this.opened.get(scope)
    if (known) return known
    if (this.writes) await this.link.backend.lock(this.link, scope)
    const data = new ScopeData(this.link, scope)
    this.opened.set(scope, data)
    return data
  }

  /** Every scope that has an event. */
  async scopes(): Promise<string[]> {
    const rows = await run(this.link, (db) => db.selectFrom('scopes').select('scope').orderBy('scope'))
    return rows.map(({ scope }) => scope)
  }

  bytes(): Promise<number> {
    return this.link.backend.bytes(this.link)
  }

  async flush(): Promise<void> {
    for (const data of this.opened.values()) await data.flush()
  }
}
