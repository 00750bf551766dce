import type { CompiledQuery, DatabaseConnection } from 'kysely'
import { CONTROL_SCOPE } from '../events/control-events.js'
import { Interrupted, type Link, run } from './backend.js'
import { generationOf, type PendingErasure, unfinishedScopes } from './generations.js'
import { ScopeStore } from './scope-store.js'
import { requestScrub } from './scrub.js'
import type { Documents } from './tables/documents.js'
import { LogCursors } from './tables/log-cursors.js'

/** A server may be asked about any number of scopes. */
const MAX_REMEMBERED = 5000

/** Blanks out of a row's parsed body what some erasures are about to erase. */
export type Conceal = (body: unknown, erasures: PendingErasure[]) => unknown

/** What a read needs to know of a scope before it begins. */
export interface ScopeVersion {
  live: number
  erasures: PendingErasure[]
}

/** The store, for the length of one read or one transaction. */
export class Transaction {
  readonly logCursors: LogCursors
  /** The scopes that this transaction has asked to have rebuilt. */
  readonly rebuildsRequested = new Set<string>()
  private readonly opened = new Map<string, ScopeStore>()
  private readonly assumed = new Map<string, ScopeVersion>()
  private readonly locked = new Set<string>()
  /** The scopes that there were when they were first listed. */
  private listed: string[] | undefined
  /** How long the control scope's ledger was when it was locked. */
  private controlSeq: number | undefined

  constructor(
    private readonly link: Link,
    readonly writes: boolean,
    /** Each scope as last seen. A read starts from this, and checks it at its end. */
    private readonly lastSeen: Map<string, ScopeVersion>,
    private readonly conceal?: Conceal,
  ) {
    this.logCursors = new LogCursors(link)
  }

  /** What holds for the whole store, to read. It needs no lock: no other writer can change it during a transaction. */
  get control(): Documents {
    return this.open(CONTROL_SCOPE).documents
  }

  /** In a transaction this also locks the scope. */
  async scope(scope: string): Promise<ScopeStore> {
    if (this.writes && !this.locked.has(scope)) {
      await this.link.backend.lock(this.link, scope)
      this.locked.add(scope)
      if (scope === CONTROL_SCOPE) this.controlSeq ??= await this.open(scope).events.lastSeq()
    }
    if (this.opened.has(scope) || scope === CONTROL_SCOPE) return this.open(scope)
    const version = (this.writes ? undefined : this.lastSeen.get(scope)) ?? (await this.versionOf(scope))
    if (!this.assumed.has(scope)) this.assumed.set(scope, version)
    return this.open(scope, version)
  }

  /** The last step of a read. After a swap it may have missed rows, and after a forget it may have read the words. */
  async wasOvertaken(): Promise<boolean> {
    let moved = false
    for (const [scope, assumed] of this.assumed) {
      const { live, erasures } = await this.versionOf(scope)
      if (live !== assumed.live || erasures.length !== assumed.erasures.length) moved = true
    }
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

  private async versionOf(scope: string): Promise<ScopeVersion> {
    const { live, pending } = await generationOf(this.link, scope)
    const version = { live, erasures: pending?.erasures ?? [] }
    if (this.lastSeen.size >= MAX_REMEMBERED) this.lastSeen.clear()
    this.lastSeen.set(scope, version)
    return version
  }

  private open(scope: string, version?: ScopeVersion): ScopeStore {
    let data = this.opened.get(scope)
    if (!data) {
      const { live = 0, erasures = [] } = version ?? {}
      const { link, conceal } = this
      const seen = conceal && erasures.length > 0 ? withBodies(link, (body) => conceal(body, erasures)) : link
      data = new ScopeStore(seen, scope, this, live)
      this.opened.set(scope, data)
    }
    return data
  }
}

/** A link that changes the body of each row that it reads. */
function withBodies({ backend, connection }: Link, change: (body: unknown) => unknown): Link {
  const changing: DatabaseConnection = {
    async executeQuery<Row>(query: CompiledQuery) {
      const result = await connection.executeQuery<Row>(query)
      for (const row of result.rows as { body?: string | null }[])
        if (row.body) row.body = JSON.stringify(change(JSON.parse(row.body)))
      return result
    },
    streamQuery: (query) => connection.streamQuery(query),
  }
  return { backend, connection: changing }
}
