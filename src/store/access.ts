import { CONTROL_SCOPE } from '../ledger/control-events.js'
import { Interrupted, type Link, run } from './backend.js'
import type { Documents } from './documents.js'
import { generationOf, unfinishedScopes } from './generations.js'
import { Readings } from './readings.js'
import { ScopeData } from './scope-data.js'
import { requestScrub } from './scrub.js'
import { cacheOf } from './sqlite-cache.js'

/** A server may be asked about any number of scopes. */
const MAX_REMEMBERED = 5000

/** The store, for the length of one read or one transaction. */
export class Access {
  readonly readings: Readings
  /** The scopes that this transaction has asked to have rebuilt. */
  readonly rebuildsRequested = new Set<string>()
  private readonly opened = new Map<string, ScopeData>()
  private readonly locked = new Set<string>()
  /** The scopes that there were when they were first listed. */
  private listed: string[] | undefined
  /** How long the control scope's ledger was when it was locked. */
  private controlSeq: number | undefined

  constructor(
    private readonly link: Link,
    private readonly writes: boolean,
    /** Each scope's live generation, as last seen. A read starts from this, and checks it at its end. */
    private readonly lastLive: Map<string, number>,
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
    if (this.opened.has(scope) || scope === CONTROL_SCOPE) return this.open(scope)
    return this.open(scope, (this.writes ? undefined : this.lastLive.get(scope)) ?? (await this.liveOf(scope)))
  }

  /** The last step of a read. If a rebuild has replaced a generation that it used, it may have missed rows. */
  async wasOvertaken(): Promise<boolean> {
    cacheOf(this.link)?.doubt()
    let moved = false
    for (const { scope, generation } of this.opened.values())
      if (scope !== CONTROL_SCOPE && generation !== (await this.liveOf(scope))) moved = true
    return moved
  }

  /** The scopes, the control scope among them, that are outdated or have work pending. */
  unfinishedScopes(): Promise<string[]> {
    return unfinishedScopes(this.link)
  }

  /** Notes that what has been deleted so far is to be cleared out of the store's files. */
  requestScrub(): Promise<void> {
    return requestScrub(this.link)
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

  private async liveOf(scope: string): Promise<number> {
    const { live } = await generationOf(this.link, scope)
    if (this.lastLive.size >= MAX_REMEMBERED) this.lastLive.clear()
    this.lastLive.set(scope, live)
    return live
  }

  private open(scope: string, generation = 0): ScopeData {
    const data = this.opened.get(scope) ?? new ScopeData(this.link, scope, this, generation)
    this.opened.set(scope, data)
    return data
  }
}
