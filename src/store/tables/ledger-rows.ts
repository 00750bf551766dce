import type { Kysely, SelectQueryBuilder } from 'kysely'
import type { LedgerEvent } from '../../events/events.js'
import type { Connection } from '../backend.js'
import { run } from '../query.js'
import type { Tables } from '../schema.js'

/** An event as it is stored. */
export type EventRow = Tables['events']

const COLUMNS = ['scope', 'seq', 'at', 'source', 'type', 'key', 'body'] as const
/** Few enough to hold in memory, and to write without keeping a hook waiting. */
export const PAGE_ROWS = 200

/** One scope's ledger as rows, for exporting, importing and pruning it. Nothing here passes the gate or the learners. */
export class LedgerRows {
  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
    private readonly generationKey: string,
  ) {}

  /** The next rows after one `seq`, up to and including another. */
  page(after: number, until = Infinity): Promise<EventRow[]> {
    // A ledger has no gaps. Given a limit in place of a range, PostgreSQL may sort all the rest of a new one.
    return run(this.connection, (db) => selectRange(db, this.scope, after, Math.min(until, after + PAGE_ROWS)))
  }

  /** The events of some types between two `seq`s, the second included. No index helps, so keep the range short. */
  async ofTypes(types: readonly string[], after: number, until: number): Promise<LedgerEvent[]> {
    const rows = await run(this.connection, (db) =>
      selectRange(db, this.scope, after, until).where('type', 'in', types),
    )
    return rows.map(eventOf)
  }

  /** The `seq`s of the last events to arrive among those that are dated after a time, last first. */
  async datedAfter(at: string): Promise<number[]> {
    const rows = await run(this.connection, (db) =>
      db
        .selectFrom('events')
        .select('seq')
        .where('scope', '=', this.scope)
        .where('at', '>', at)
        // Arithmetic keeps the planner on the index by time.
        .orderBy((eb) => eb('seq', '+', 0), 'desc')
        .limit(PAGE_ROWS),
    )
    return rows.map(({ seq }) => seq)
  }

  async setTime(seq: number, at: string): Promise<void> {
    await run(this.connection, (db) =>
      db.updateTable('events').set({ at }).where('scope', '=', this.scope).where('seq', '=', seq),
    )
  }

  /** The last `seq` of every scope in the store. It is one query, so all stand for the same instant. */
  async extents(): Promise<Map<string, number>> {
    const rows = await run(this.connection, (db) =>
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
    if (rows[0]?.seq === 1) await run(this.connection, (db) => db.insertInto('scopes').values({ scope: this.scope }))
    await run(this.connection, (db) => db.insertInto('events').values(rows))
  }

  /** Gives rows of one page shorter bodies, and returns those that nobody had changed since they were read. */
  async shrink<Change extends { row: EventRow; body: string }>(changes: Change[]): Promise<Change[]> {
    const seqs = changes.map(({ row }) => row.seq)
    if (seqs.length === 0) return []
    // SQLite would never use the room that an update leaves in an old page. It does use an emptied page.
    const removed = await run(this.connection, (db) =>
      db.deleteFrom('events').where('scope', '=', this.scope).where('seq', 'in', seqs).returning(COLUMNS),
    )
    const present = new Map(removed.map((row) => [row.seq, row]))
    const made = changes.filter(({ row }) => present.get(row.seq)?.body === row.body)
    for (const { row, body } of made) Object.assign(present.get(row.seq) as EventRow, { body })
    await run(this.connection, (db) => db.insertInto('events').values(removed))
    return made
  }

  /** The next rules or items, in the order of their ids. */
  derivedPage(table: 'rules' | 'knowledge', afterId: string): Promise<{ id: string; body: string }[]> {
    return run(this.connection, (db) =>
      db
        .selectFrom(table)
        .select(['id', 'body'])
        .where('scope', '=', this.generationKey)
        .where('id', '>', afterId)
        .orderBy('id')
        .limit(PAGE_ROWS),
    )
  }

  /** Removes a turn from its conversation, so that no extractor is given it. */
  async unlistTurn(seq: number): Promise<void> {
    await run(this.connection, (db) =>
      db.deleteFrom('turns').where('scope', '=', this.generationKey).where('seq', '=', seq),
    )
  }
}

type EventQuery = SelectQueryBuilder<Tables, 'events', EventRow>

export function selectEvents(db: Kysely<Tables>, scope: string): EventQuery {
  return db.selectFrom('events').select(COLUMNS).where('scope', '=', scope)
}

function selectRange(db: Kysely<Tables>, scope: string, after: number, until: number): EventQuery {
  return selectEvents(db, scope).where('seq', '>', after).where('seq', '<=', until).orderBy('seq')
}

export function eventOf({ scope, seq, at, source, type, body }: EventRow): LedgerEvent {
  return Object.assign(JSON.parse(body), { scope, seq, at, source, type })
}
