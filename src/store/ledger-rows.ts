import { type Link, run } from './backend.js'
import type { Tables } from './schema.js'

/** An event as it is stored. */
export type EventRow = Tables['events']

const COLUMNS = ['scope', 'seq', 'at', 'source', 'type', 'key', 'body'] as const
/** Few enough to hold in memory, and to write without keeping a hook waiting. */
export const PAGE_ROWS = 200

/** One scope's ledger as rows, past the gate and the learners: for moving and pruning it. */
export class LedgerRows {
  constructor(
    private readonly link: Link,
    private readonly scope: string,
  ) {}

  /** The next rows after one `seq`, up to and including another. */
  page(after: number, until?: number): Promise<EventRow[]> {
    return run(this.link, (db) => {
      const rows = db.selectFrom('events').select(COLUMNS).where('scope', '=', this.scope).where('seq', '>', after)
      return (until === undefined ? rows : rows.where('seq', '<=', until)).orderBy('seq').limit(PAGE_ROWS)
    })
  }

  /** The last `seq` of every scope in the store. It is one query, so all stand for the same instant. */
  async extents(): Promise<Map<string, number>> {
    const rows = await run(this.link, (db) =>
      db
        .selectFrom('scopes')
        .select(({ selectFrom }) => [
          'scope',
          selectFrom('events')
            .select('seq')
            .whereRef('events.scope', '=', 'scopes.scope')
            .orderBy('seq', 'desc')
            .limit(1)
            .as('last'),
        ]),
    )
    return new Map(rows.map(({ scope, last }) => [scope, last ?? 0]))
  }

  /** Stores a page of rows that follow the last. The caller then rebuilds the scope. */
  async load(rows: EventRow[]): Promise<void> {
    if (rows[0]?.seq === 1) await run(this.link, (db) => db.insertInto('scopes').values({ scope: this.scope }))
    await run(this.link, (db) => db.insertInto('events').values(rows))
  }
}
