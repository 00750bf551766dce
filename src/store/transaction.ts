import { sql } from 'kysely'
import { CONTROL_SCOPE } from '../events/control-events.js'
import { StoreError } from '../events/errors.js'
import { type Connection, type DriverConnection, type Query, RetryableError } from './backend.js'
import {
  type GenerationState,
  generationKey,
  loadGeneration,
  loadGenerations,
  type PendingErasure,
  saveGeneration,
  unfinishedScopes,
} from './generations.js'
import { ERASURE_COUNT, KEPT_COLLECTIONS } from './kept-collections.js'
import { MERGES, type Merge, resolveScope } from './merges.js'
import { run, selectIn } from './query.js'
import { DERIVED_TABLES } from './schema.js'
import { requestScrub } from './scrub.js'
import { Documents } from './tables/documents.js'
import { Events } from './tables/events.js'
import { Holds } from './tables/holds.js'
import { KnowledgeRows } from './tables/knowledge.js'
import { LedgerRows, PAGE_ROWS } from './tables/ledger-rows.js'
import { LogCursors } from './tables/log-cursors.js'
import { Cues, Examples } from './tables/reflexes.js'
import { Rules } from './tables/rules.js'

const DELETED_AT_ONCE = 200

/** Blanks out of a row's parsed body what some erasures are about to erase. */
export type Conceal = (body: unknown, erasures: PendingErasure[]) => unknown

/** What a read needs to know of a scope before it begins. */
interface ScopeVersion {
  live: number
  erasures: PendingErasure[]
}

/** The store, for the length of one read or one write. */
export class Transaction {
  readonly logCursors: LogCursors
  /** The scopes that this transaction has asked to have rebuilt. */
  readonly rebuildsRequested = new Set<string>()
  /** Set once `merges` has been called. */
  knownMerges: readonly Merge[] | undefined
  private readonly opened = new Map<string, ScopeStore>()
  /** Each scope as it was when it was opened. */
  private readonly versions = new Map<string, ScopeVersion>()
  private readonly locked = new Set<string>()
  /** The scopes that there were when they were first listed. */
  private listed: string[] | undefined
  /** How long the control scope's ledger was when it was locked. */
  private controlSeq: number | undefined

  constructor(
    private readonly connection: DriverConnection,
    readonly writes: boolean,
    private readonly conceal?: Conceal,
    /** The scope that each name must lead to. A new name is added when it is first opened. */
    private readonly pins?: Map<string, string>,
  ) {
    this.logCursors = new LogCursors(connection)
  }

  /** The documents of the control scope, to read. This takes no lock: no other writer can change them during a write. */
  get control(): Documents {
    return this.open(CONTROL_SCOPE).documents
  }

  async merges(): Promise<readonly Merge[]> {
    this.knownMerges = (await this.control.get(MERGES)).merges
    return this.knownMerges
  }

  /** The scope that a name leads to, which is another if it has been merged. */
  async resolve(name: string): Promise<string> {
    if (name === CONTROL_SCOPE) return name
    const scope = resolveScope(await this.merges(), name)
    if (scope !== (this.pins?.get(name) ?? scope))
      throw new StoreError(`The scope ${name} has just been merged into ${scope}. Try again.`)
    this.pins?.set(name, scope)
    return scope
  }

  /** The scope that a name leads to. In a write this also locks it. */
  async scope(name: string): Promise<ScopeStore> {
    const scope = await this.resolve(name)
    if (this.writes && !this.locked.has(scope)) {
      await this.connection.lock(scope)
      this.locked.add(scope)
      if (scope === CONTROL_SCOPE) this.controlSeq ??= await this.open(scope).events.lastSeq()
    }
    if (this.opened.has(scope) || scope === CONTROL_SCOPE) return this.open(scope)
    const version = await this.loadVersion(scope)
    if (!this.versions.has(scope)) this.versions.set(scope, version)
    return this.open(scope, version)
  }

  /**
   * Those of these scopes that have events, in the same order, found with one query. They are only to be read: a write
   * does not lock them, and saves no change to them. It follows no merge.
   */
  async existing(scopes: readonly string[]): Promise<ScopeStore[]> {
    const states = await loadGenerations(this.connection, scopes)
    return scopes.flatMap((scope) => {
      const state = states.get(scope)
      if (!state) return []
      // What is read without the lock must not be cached for a later `scope`, which takes it.
      if (this.writes) return this.opened.get(scope) ?? new ScopeStore(this.connection, scope, this, state.live)
      const version = versionOf(state)
      if (!this.versions.has(scope)) this.versions.set(scope, version)
      return this.open(scope, version)
    })
  }

  /** Whether a rebuild has ended or an erasure begun since a scope was opened, so that a read may be wrong. */
  async isOutdated(): Promise<boolean> {
    for (const [scope, before] of this.versions) {
      const { live, erasures } = await this.loadVersion(scope)
      if (live !== before.live || erasures.length !== before.erasures.length) return true
    }
    return false
  }

  /** The scopes, the control scope among them, that are outdated or have work pending. */
  unfinishedScopes(): Promise<string[]> {
    return unfinishedScopes(this.connection)
  }

  /** Notes that what has been deleted so far is to be cleared out of the store's files. */
  requestScrub(): Promise<void> {
    return requestScrub(this.connection)
  }

  /** Every scope that has an event. */
  async scopes(): Promise<string[]> {
    const rows = await run(this.connection, (db) => db.selectFrom('scopes').select('scope').orderBy('scope'))
    const scopes = rows.map(({ scope }) => scope).filter((scope) => scope !== CONTROL_SCOPE)
    this.listed ??= scopes
    return scopes
  }

  bytes(): Promise<number> {
    return this.connection.backend.bytes(this.connection)
  }

  async flush(): Promise<void> {
    for (const data of this.opened.values()) await data.flush()
  }

  /** The last step of a write. */
  async finish(): Promise<void> {
    await this.flush()
    if (!this.connection.lockAll) return
    // A freeze or a change of trust must not overtake a writer that has passed the gate and has yet to commit.
    if (this.controlSeq !== undefined && this.controlSeq !== (await this.open(CONTROL_SCOPE).events.lastSeq()))
      await this.connection.lockAll()
    // Work on every scope, such as a checkpoint or a withdrawal, must not miss one that began meanwhile.
    const isLocked = (scope: string): boolean => this.locked.has(scope)
    if (this.listed?.every(isLocked) && !(await this.scopes()).every(isLocked)) throw new RetryableError('contended')
  }

  private async loadVersion(scope: string): Promise<ScopeVersion> {
    return versionOf(await loadGeneration(this.connection, scope))
  }

  private open(scope: string, version?: ScopeVersion): ScopeStore {
    let data = this.opened.get(scope)
    if (!data) {
      const { live = 0, erasures = [] } = version ?? {}
      const { connection, conceal } = this
      const seen =
        conceal && erasures.length > 0 ? withBodies(connection, (body) => conceal(body, erasures)) : connection
      data = new ScopeStore(seen, scope, this, live)
      this.opened.set(scope, data)
    }
    return data
  }
}

/** One scope's ledger and one generation of what is derived from it, as one read or transaction sees them. */
export class ScopeStore {
  readonly documents: Documents
  readonly reflexes: { cues: Cues; examples: Examples }
  private readonly key: string

  constructor(
    private readonly connection: Connection,
    readonly scope: string,
    /** The rest of the store, in the same read or transaction. */
    readonly tx: Transaction,
    readonly generation: number,
    readonly events = new Events(connection, scope),
    /** During a rebuild, the key of the generation that this one will replace. */
    private readonly liveKey?: string,
  ) {
    this.key = generationKey(scope, generation)
    this.documents = new Documents(connection, scope, this.key, tx.writes)
    this.reflexes = { cues: new Cues(connection, this.key), examples: new Examples(connection, this.key) }
  }

  get rules(): Rules {
    return new Rules(this.connection, this.key)
  }

  get holds(): Holds {
    return new Holds(this.connection, this.key)
  }

  get knowledge(): KnowledgeRows {
    return new KnowledgeRows(this.connection, this.scope, this.key, this.liveKey)
  }

  get rows(): LedgerRows {
    return new LedgerRows(this.connection, this.scope)
  }

  /** The next rules or items, in the order of their ids. */
  derivedPage(table: 'rules' | 'knowledge', afterId: string): Promise<{ id: string; body: string }[]> {
    return run(this.connection, (db) =>
      selectIn(db, table, this.key).select(['id', 'body']).where('id', '>', afterId).orderBy('id').limit(PAGE_ROWS),
    )
  }

  /** Another generation of the same scope. The caller flushes what it changes there. */
  inGeneration(generation: number): ScopeStore {
    return new ScopeStore(this.connection, this.scope, this.tx, generation, this.events)
  }

  /** As `inGeneration`, for the one that is to replace this. */
  successor(generation: number): ScopeStore {
    return new ScopeStore(this.connection, this.scope, this.tx, generation, this.events, this.key)
  }

  state(): Promise<GenerationState> {
    return loadGeneration(this.connection, this.scope)
  }

  saveState(state: GenerationState): Promise<void> {
    return saveGeneration(this.connection, this.scope, state)
  }

  /** Saves the changes that are held in memory. */
  async flush(): Promise<void> {
    if (this.events.rewritten > 0) {
      ;(await this.documents.edit(ERASURE_COUNT)).count += this.events.rewritten
      this.events.rewritten = 0
    }
    await this.documents.flush()
    await this.reflexes.cues.flush()
  }

  /** Deletes every row of the scope at once, so it must be small by now. Nothing may use it afterwards. */
  async deleteScope(): Promise<void> {
    const { connection, scope } = this
    await this.flush()
    const { live, pending } = await this.state()
    const generations = [0, live, ...(pending?.obsolete ?? []), pending?.next?.generation ?? live]
    const keys = generations.map((generation) => generationKey(scope, generation))
    for (const table of [...DERIVED_TABLES, 'events', 'generations', 'scopes'] as const)
      await run(connection, (db) => db.deleteFrom(table).where('scope', 'in', keys))
  }

  /** Deletes this generation's rows, and yields after each batch. The collections that survive a rebuild stay. */
  async *deleteDerived(): AsyncGenerator<void> {
    const { connection, key } = this
    const isPostgres = connection.backend.dialect === 'postgres'
    await this.flush()
    for (const table of DERIVED_TABLES) {
      const isDeleted =
        table === 'documents' ? sql<boolean>`shelf not in (${sql.join(KEPT_COLLECTIONS)})` : sql<boolean>`true`
      const rowKey = isPostgres ? ['ctid'] : table === 'cues' ? ['scope', 'cue'] : ['rowid']
      const batch = selectIn(connection.backend.builder, table, key)
        .select(rowKey.map((column) => sql.ref(column).as(column)))
        .where(isDeleted)
        .limit(DELETED_AT_ONCE)
      // PostgreSQL's `delete` takes no limit, nor does SQLite's in every build.
      const isInBatch = isPostgres
        ? sql<boolean>`ctid = any(array${batch})`
        : sql<boolean>`(${sql.join(rowKey.map((column) => sql.ref(column)))}) in ${batch}`
      while ((await run(connection, () => batch)).length > 0) {
        await run(connection, (db) => db.deleteFrom(table).where(isInBatch))
        yield
      }
    }
  }
}

function versionOf({ live, pending }: GenerationState): ScopeVersion {
  return { live, erasures: pending?.erasures ?? [] }
}

/** A connection that changes the body of each row that it reads. */
function withBodies(connection: Connection, change: (body: unknown) => unknown): Connection {
  return {
    backend: connection.backend,
    async execute<Row>(query: Query) {
      const rows = await connection.execute<Row>(query)
      for (const row of rows as { body?: string | null }[])
        if (row.body) row.body = JSON.stringify(change(JSON.parse(row.body)))
      return rows
    },
  }
}
