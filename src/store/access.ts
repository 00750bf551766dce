import { CONTROL_SCOPE } from '../ledger/control-events.js'
import { Interrupted, type Link, run } from './backend.js'
import type { Documents } from './documents.js'
import { Readings } from './readings.js'
import { ScopeData } from './scope-data.js'

/** The store, for the length of one read or one transaction. */
export class Access {
  readonly readings: Readings
  private readonly opened = new Map<string, ScopeData>()
  private readonly locked = new Set<string>()
  /** The scopes that there were when they were first listed. */
  private listed: string[] | undefined
  /** How long the control scope's ledger was when it was locked. */
  private controlSeq: number | undefined

  constructor(
    private readonly link: Link,
    private readonly writes: boolean,
  ) {
    this.readings = new Readings(link)
  }

  /** What holds for the whole store, to read. It needs no lock: no other writer can change it during a transaction. */
  get control(): Documents {
    return this.open(CONTROL_SCOPE).documents
  }

  /** In a transaction this also locks the scope. */
  async scope(scope: string): Promise<ScopeData> {
    if (this.writes && !this.locked.has(scope)) {
      await this.link.backend.lock(this.link, scope)
      this.locked.add(scope)
      if (scope === CONTROL_SCOPE) this.controlSeq ??= await this.open(scope).events.lastSeq()
    }
    return this.open(scope)
  }

  /** Every scope that has an event. */
  async scopes(): Promise<string[]> {
    const rows = await run(this.link, (db) => db.selectFrom('scopes').select('scope').orderBy('scope'))
    const scopes = rows.map(({ scope }) => scope).filter((scope) => scope !== CONTROL_SCOPE)
    this.listed ??= scopes
    return scopes
  }

  bytes(): Promise<number> {
    return this.link.backend.bytes(this.link)
  }

  async flush(): Promise<void> {
    for (const data of this.opened.values()) await data.flush()
  }

  /** The last step of a transaction. */
  async finish(): Promise<void> {
    await this.flush()
    const { backend } = this.link
    if (!backend.lockAll) return
    // A freeze or a change of trust must not overtake a writer that has passed the gate and has yet to commit.
    if (this.controlSeq !== undefined && this.controlSeq !== (await this.open(CONTROL_SCOPE).events.lastSeq()))
      await backend.lockAll(this.link)
    // Work on every scope, such as a checkpoint or a withdrawal, must not miss one that began meanwhile.
    const isLocked = (scope: string): boolean => this.locked.has(scope)
    if (this.listed?.every(isLocked) && !(await this.scopes()).every(isLocked)) throw new Interrupted('contended')
  }

  private open(scope: string): ScopeData {
    const data = this.opened.get(scope) ?? new ScopeData(this.link, scope, this)
    this.opened.set(scope, data)
    return data
  }
}
