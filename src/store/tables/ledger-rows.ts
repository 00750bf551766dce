import { type SelectQueryBuilder, sql } from 'kysely'
import type { LedgerEvent } from '../../events/events.js'
import { ScopedTable } from '../query.js'
import type { Tables } from '../schema.js'

/** An event as it is stored. */
export type EventRow = Tables['events']

const COLUMNS = ['scope', 'seq', 'at', 'source', 'type', 'key', 'body'] as const
/** Few enough to hold in memory, and to write without keeping a hook waiting. */
export const PAGE_ROWS = 200

/** One scope's ledger as rows, for exporting, importing and pruning it. Nothing here passes the gate or the learners. */
export class LedgerRows extends ScopedTable {
  /** The next rows after one `seq`, up to and including another. */
  page(after: number, until = Infinity): Promise<EventRow[]> {
    // A ledger has no gaps. Given a limit in place of a range, PostgreSQL may sort all the rest of a new one.
    return this.run(this.range(after, Math.min(until, after + PAGE_ROWS)))
  }

  /** The events of some types between two `seq`s, the second included. No index helps, so keep the range short. */
  async ofTypes(types: readonly string[], after: number, until: number): Promise<LedgerEvent[]> {
    return (await this.run(this.range(after, until).where('type', 'in', types))).map(eventOf)
  }

  /** The `seq`s of the last events to arrive among those that are dated after a time, last first. */
  async datedAfter(at: string): Promise<number[]> {
    const later = this.from('events').select('seq').where('at', '>', at)
    // Arithmetic keeps the planner on the index by time.
    return (await this.run(later.orderBy((eb) => eb('seq', '+', 0), 'desc').limit(PAGE_ROWS))).map(({ seq }) => seq)
  }

  async latestTime(): Promise<string | undefined> {
    return (await this.run(this.from('events').select('at').orderBy('at', 'desc').limit(1)))[0]?.at
  }

  async setTime(seq: number, at: string): Promise<void> {
    await this.run(this.db.updateTable('events').set({ at }).where('scope', '=', this.scope).where('seq', '=', seq))
  }

  /** The last `seq` of every scope in the store. It is one query, so all stand for the same instant. */
  async extents(): Promise<Map<string, number>> {
    const own = this.db.selectFrom('events').select('seq').where('events.scope', '=', sql.ref<string>('scopes.scope'))
    const newest = own.orderBy('seq', 'desc').limit(1).as('last')
    const rows = await this.run(this.db.selectFrom('scopes').select(['scope', newest]))
    return new Map(rows.map(({ scope, last }) => [scope, last ?? 0]))
  }

  /** Stores a page of rows that follow the last. The caller then rebuilds the scope. */
  async load(rows: EventRow[]): Promise<void> {
    if (rows[0]?.seq === 1) await this.run(this.db.insertInto('scopes').values({ scope: this.scope }))
    await this.run(this.db.insertInto('events').values(rows))
  }

  /** Gives rows of one page shorter bodies, and returns those that nobody had changed since they were read. */
  async shrink<Change extends { row: EventRow; body: string }>(changes: Change[]): Promise<Change[]> {
    const seqs = changes.map(({ row }) => row.seq)
    if (seqs.length === 0) return []
    // SQLite would never use the room that an update leaves in an old page. It does use an emptied page.
    const deletion = this.db.deleteFrom('events').where('scope', '=', this.scope).where('seq', 'in', seqs)
    const removed = await this.run(deletion.returning(COLUMNS))
    const present = new Map(removed.map((row) => [row.seq, row]))
    const made = changes.filter(({ row }) => present.get(row.seq)?.body === row.body)
    for (const { row, body } of made) Object.assign(present.get(row.seq) as EventRow, { body })
    await this.run(this.db.insertInto('events').values(removed))
    return made
  }

  private range(after: number, until: number): EventQuery {
    return this.from('events').select(COLUMNS).where('seq', '>', after).where('seq', '<=', until).orderBy('seq')
  }
}

type EventQuery = SelectQueryBuilder<Tables, 'events', EventRow>

export function eventOf({ scope, seq, at, source, type, body }: EventRow): LedgerEvent {
  return Object.assign(JSON.parse(body), { scope, seq, at, source, type })
}
