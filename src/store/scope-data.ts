import type { Access } from './access.js'
import { type Link, run } from './backend.js'
import { Documents } from './documents.js'
import { Events } from './events.js'
import { KnowledgeRows } from './knowledge.js'
import { LedgerRows } from './ledger-rows.js'
import { ReflexRows } from './reflexes.js'
import { Rules } from './rules.js'
import { DERIVED_TABLES } from './schema.js'
import { ERASURES, KEPT_SHELVES } from './upkeep-shelves.js'

/** Everything stored for one scope, as one read or transaction sees it. */
export class ScopeData {
  readonly events: Events
  readonly documents: Documents
  readonly rules: Rules
  readonly knowledge: KnowledgeRows
  readonly reflexes: ReflexRows
  private erasuresCounted = 0

  constructor(
    private readonly link: Link,
    readonly scope: string,
    /** The rest of the store, in the same read or transaction. */
    readonly access: Access,
  ) {
    this.events = new Events(link, scope)
    this.documents = new Documents(link, scope)
    this.rules = new Rules(link, scope)
    this.knowledge = new KnowledgeRows(link, scope)
    this.reflexes = new ReflexRows(link, scope)
  }

  get rows(): LedgerRows {
    return new LedgerRows(this.link, this.scope)
  }

  /** Writes what was kept back. */
  async flush(): Promise<void> {
    if (this.events.rewritten > this.erasuresCounted) {
      ;(await this.documents.get(ERASURES)).count++
      this.erasuresCounted = this.events.rewritten
    }
    await this.documents.flush()
    await this.reflexes.flush()
  }

  /** Leaves only the ledger, and the notes on its upkeep. */
  async clearDerived(): Promise<void> {
    await this.flush()
    for (const table of DERIVED_TABLES) {
      await run(this.link, (db) =>
        table === 'documents'
          ? db.deleteFrom('documents').where('scope', '=', this.scope).where('shelf', 'not in', KEPT_SHELVES)
          : db.deleteFrom(table).where('scope', '=', this.scope),
      )
    }
  }
}
