import type { Access } from './access.js'
import { type Link, run } from './backend.js'
import { Documents } from './documents.js'
import { Events } from './events.js'
import { KnowledgeRows } from './knowledge.js'
import { ReflexRows } from './reflexes.js'
import { Rules } from './rules.js'
import { DERIVED_TABLES } from './schema.js'

/** Everything stored for one scope, as one read or transaction sees it. */
export class ScopeData {
  readonly events: Events
  readonly documents: Documents
  readonly rules: Rules
  readonly knowledge: KnowledgeRows
  readonly reflexes: ReflexRows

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

  /** Writes what was kept back. */
  async flush(): Promise<void> {
    await this.documents.flush()
    await this.reflexes.flush()
  }

  /** Leaves only the ledger. */
  async clearDerived(): Promise<void> {
    await this.flush()
    for (const table of DERIVED_TABLES) {
      await run(this.link, (db) => db.deleteFrom(table).where('scope', '=', this.scope))
    }
  }
}
