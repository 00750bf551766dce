import { sql } from 'kysely'
import { type Link, run } from './backend.js'
import { type GenerationState, generationKey, generationOf, saveGeneration } from './generations.js'
import { DERIVED_TABLES } from './schema.js'
import { Documents } from './tables/documents.js'
import { Events } from './tables/events.js'
import { KnowledgeRows } from './tables/knowledge.js'
import { LedgerRows } from './tables/ledger-rows.js'
import { ReflexRows } from './tables/reflexes.js'
import { Rules } from './tables/rules.js'
import type { Transaction } from './transaction.js'
import { ERASURES, KEPT_SHELVES } from './upkeep-shelves.js'

const DELETED_AT_ONCE = 200

/** One scope's ledger and one generation of what is derived from it, as one read or transaction sees them. */
export class ScopeStore {
  readonly documents: Documents
  readonly rules: Rules
  readonly knowledge: KnowledgeRows
  readonly reflexes: ReflexRows
  private readonly key: string

  constructor(
    private readonly link: Link,
    readonly scope: string,
    /** The rest of the store, in the same read or transaction. */
    readonly tx: Transaction,
    readonly generation: number,
    readonly events = new Events(link, scope),
    /** During a rebuild, the key of the generation that this one will replace. */
    liveKey?: string,
  ) {
    this.key = generationKey(scope, generation)
    this.documents = new Documents(link, scope, this.key, tx.writes)
    this.rules = new Rules(link, this.key)
    this.knowledge = new KnowledgeRows(link, scope, this.key, liveKey)
    this.reflexes = new ReflexRows(link, this.key)
  }

  get rows(): LedgerRows {
    return new LedgerRows(this.link, this.scope, this.key)
  }

  /** Another generation of the same scope. The caller flushes what it changes there. */
  inGeneration(generation: number): ScopeStore {
    return new ScopeStore(this.link, this.scope, this.tx, generation, this.events)
  }

  /** As `inGeneration`, for the one that is to replace this. */
  successor(generation: number): ScopeStore {
    return new ScopeStore(this.link, this.scope, this.tx, generation, this.events, this.key)
  }

  state(): Promise<GenerationState> {
    return generationOf(this.link, this.scope)
  }

  saveState(state: GenerationState): Promise<void> {
    return saveGeneration(this.link, this.scope, state)
  }

  /** Writes what was kept back. */
  async flush(): Promise<void> {
    if (this.events.rewritten > 0) {
      ;(await this.documents.edit(ERASURES)).count += this.events.rewritten
      this.events.rewritten = 0
    }
    await this.documents.flush()
    await this.reflexes.flush()
  }

  /** Deletes every row of the scope at once, so it must be small by now. Nothing may use it afterwards. */
  async deleteScope(): Promise<void> {
    const { link, scope } = this
    await this.flush()
    const { live, pending } = await this.state()
    const generations = [0, live, ...(pending?.obsolete ?? []), pending?.next?.generation ?? live]
    const keys = generations.map((generation) => generationKey(scope, generation))
    for (const table of [...DERIVED_TABLES, 'events', 'generations', 'scopes'] as const)
      await run(link, (db) => db.deleteFrom(table).where('scope', 'in', keys))
  }

  /** Deletes this generation's rows, a batch at each turn. The notes on the ledger's upkeep stay. */
  async *deleteDerived(): AsyncGenerator<void> {
    const { link, key } = this
    const rowId = sql.ref(link.backend.dialect === 'sqlite' ? 'scope' : 'ctid')
    await this.flush()
    for (const table of DERIVED_TABLES) {
      const isKept = table === 'documents' ? sql<boolean>`shelf in (${sql.join(KEPT_SHELVES)})` : sql<boolean>`false`
      const batch = link.backend.builder
        .selectFrom(table)
        .select(rowId.as('id'))
        .where('scope', '=', key)
        .where(({ not }) => not(isKept))
        .limit(DELETED_AT_ONCE)
      while ((await run(link, () => batch)).length > 0) {
        await run(link, (db) =>
          // PostgreSQL's `delete` takes no limit.
          link.backend.dialect === 'postgres'
            ? db.deleteFrom(table).where(sql<boolean>`ctid = any(array${batch})`)
            : db
                .deleteFrom(table)
                .where('scope', '=', key)
                .where(({ not }) => not(isKept))
                .limit(DELETED_AT_ONCE),
        )
        yield
      }
    }
  }
}
