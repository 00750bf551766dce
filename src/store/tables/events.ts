import { sql } from 'kysely'
import type { CallEvent, EventBody, LedgerEvent, NewEvent } from '../../events/events.js'
import { DERIVED_VERSION, saveGeneration } from '../generations.js'
import { prepare, prepareInsert, ScopedTable, selectIn } from '../query.js'
import type { Tables } from '../schema.js'
import { eventOf, selectEvents } from './ledger-rows.js'

type Row = Tables['events']
type At = { scope: string; seq: number }

const PAGE = 500

// SQLite plans a query again whenever its limit is bound, so this one's is a literal.
const lastSeq = prepare<{ scope: string }, { seq: number }>((db, { scope }) =>
  selectIn(db, 'events', scope).select('seq').orderBy('seq', 'desc').limit(sql.lit(1)),
)
const insert = prepareInsert('events')
const insertScope = prepareInsert('scopes')
const replace = prepare<At & Pick<Row, 'type' | 'body'>>((db, { scope, seq, type, body }) =>
  db.updateTable('events').set({ type, body }).where('scope', '=', scope).where('seq', '=', seq),
)
const bySeq = prepare<At, Row>((db, { scope, seq }) => selectEvents(db, scope).where('seq', '=', seq))
const byKey = prepare<{ scope: string; key: string }, Row>((db, { scope, key }) =>
  selectEvents(db, scope).where('key', '=', key),
)
const byEitherKey = prepare<{ scope: string; key: string; other: string }, Row>((db, { scope, key, other }) =>
  selectEvents(db, scope)
    .where('key', '=', key)
    .unionAll(selectEvents(db, scope).where('key', '=', other)),
)
const after = prepare<At, Row>((db, { scope, seq }) =>
  selectEvents(db, scope).where('seq', '>', seq).orderBy('seq').limit(PAGE),
)
const rekey = prepare<At & { key: string | null }>((db, { scope, seq, key }) =>
  db.updateTable('events').set({ key }).where('scope', '=', scope).where('seq', '=', seq),
)
const later = prepare<At & { at: string; limit: number }, Row>((db, { scope, seq, at, limit }) =>
  selectEvents(db, scope)
    .where('at', '>', at)
    // Arithmetic keeps the planner on the index by time.
    .where((eb) => eb(eb('seq', '+', 0), '<', seq))
    .orderBy('at', 'desc')
    .orderBy('seq', 'desc')
    .limit(limit),
)

/** One scope's ledger. */
export class Events extends ScopedTable {
  /** How many events have been rewritten since the last flush. */
  rewritten = 0
  private last: number | undefined

  /** The `seq` of the newest event, which is also their number. */
  async lastSeq(): Promise<number> {
    this.last ??= (await lastSeq(this.connection, { scope: this.scope }))[0]?.seq ?? 0
    return this.last
  }

  async append<Body extends EventBody>(event: NewEvent<Body>, key: string | null = null): Promise<LedgerEvent<Body>> {
    const { connection, scope } = this
    const seq = (await this.lastSeq()) + 1
    if (seq === 1) {
      await insertScope(connection, { scope })
      await saveGeneration(connection, scope, { live: 0, version: DERIVED_VERSION })
    }
    const { at, source, type, ...body } = event
    await insert(connection, { scope, seq, at, source, type, key, body: JSON.stringify(body) })
    this.last = seq
    return Object.assign(body, { scope, seq, at, source, type }) as unknown as LedgerEvent<Body>
  }

  async get(seq: number): Promise<LedgerEvent | undefined> {
    return (await bySeq(this.connection, { scope: this.scope, seq })).map(eventOf)[0]
  }

  /** The events filed under a key, oldest first. */
  async withKey(key: string): Promise<LedgerEvent[]> {
    return inOrder(await byKey(this.connection, { scope: this.scope, key }))
  }

  /** The same for two keys, in one round trip. */
  async withKeys(key: string, other: string): Promise<[LedgerEvent[], LedgerEvent[]]> {
    const rows = await byEitherKey(this.connection, { scope: this.scope, key, other })
    return [inOrder(rows.filter((row) => row.key === key)), inOrder(rows.filter((row) => row.key === other))]
  }

  /** Replaces what an event says, to erase it. Its header and its key stay. */
  async rewrite(seq: number, replacement: EventBody): Promise<void> {
    this.rewritten++
    const { barred, whileFrozen } = (await this.get(seq)) ?? {}
    const { type, scope, seq: _seq, at, source, ...fields } = replacement as LedgerEvent
    const body = JSON.stringify({ ...fields, barred, whileFrozen })
    await replace(this.connection, { scope: this.scope, seq, type, body })
  }

  /** Deletes a batch of the oldest events, and returns whether there may be more. The newest stays, to number the next. */
  async deleteOldest(): Promise<boolean> {
    const [oldest] = await this.run(this.from('events').select('seq').orderBy('seq').limit(1))
    const last = await this.lastSeq()
    const end = Math.min((oldest?.seq ?? last) + PAGE, last)
    await this.run(this.db.deleteFrom('events').where('scope', '=', this.scope).where('seq', '<', end))
    this.rewritten += end - (oldest?.seq ?? last)
    return end < last
  }

  async setKey(seq: number, key: string | null): Promise<void> {
    await rekey(this.connection, { scope: this.scope, seq, key })
  }

  /** The calls among the newest `limit` events that arrived before an event but happened after it, newest first. */
  async laterCalls({ seq, at }: LedgerEvent, limit: number): Promise<LedgerEvent<CallEvent>[]> {
    const rows = await later(this.connection, { scope: this.scope, seq, at, limit })
    return rows.map(eventOf).filter((event) => event.type === 'call')
  }

  /** Every event after `seq`, in order of arrival, a page at a time. */
  async *pages(seq = 0): AsyncGenerator<LedgerEvent[]> {
    for (let from = seq; ; ) {
      const page = (await after(this.connection, { scope: this.scope, seq: from })).map(eventOf)
      const last = page.at(-1)
      if (!last) return
      yield page
      from = last.seq
    }
  }
}

function inOrder(rows: Row[]): LedgerEvent[] {
  return rows.map(eventOf).sort((a, b) => a.seq - b.seq)
}
