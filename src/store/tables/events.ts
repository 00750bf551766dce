import type { EventBody, LedgerEvent, NewEvent } from '../../events/events.js'
import { DERIVED_VERSION, saveGeneration } from '../generations.js'
import { prepare, prepareInsert, ScopedTable } from '../query.js'
import type { Tables } from '../schema.js'
import { eventOf } from './ledger-rows.js'

type Row = Tables['events']
/** For a search through thousands of events, where reading and parsing each in full would be most of the cost. */
export type UnparsedEvent = Pick<Row, 'seq' | 'type' | 'body'>
type At = { scope: string; seq: number }

const PAGE = 500

const SELECT_EVENTS = 'select * from events where scope = :scope'

const lastSeq = prepare<{ scope: string }, { seq: number }>(
  'select seq from events where scope = :scope order by seq desc limit 1',
)
const insert = prepareInsert('events')
const insertScope = prepareInsert('scopes')
const replace = prepare<At & Pick<Row, 'type' | 'body'>>(
  'update events set type = :type, body = :body where scope = :scope and seq = :seq',
)
const bySeq = prepare<At, Row>(`${SELECT_EVENTS} and seq = :seq`)
const byKey = prepare<{ scope: string; key: string }, Row>(`${SELECT_EVENTS} and key = :key`)
const byEitherKey = prepare<{ scope: string; key: string; other: string }, Row>(
  `${SELECT_EVENTS} and key = :key union all ${SELECT_EVENTS} and key = :other`,
)
const after = prepare<At, Row>(`${SELECT_EVENTS} and seq > :seq order by seq limit ${PAGE}`)
const rekey = prepare<At & { key: string | null }>('update events set key = :key where scope = :scope and seq = :seq')
// Arithmetic keeps the planner on the index by time.
const later = prepare<At & { at: string; limit: number }, UnparsedEvent>(
  `select seq, type, body from events where scope = :scope and at > :at and seq + 0 < :seq
  order by at desc, seq desc limit :limit`,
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
  async laterCalls({ seq, at }: Pick<LedgerEvent, 'seq' | 'at'>, limit: number): Promise<UnparsedEvent[]> {
    const rows = await later(this.connection, { scope: this.scope, seq, at, limit })
    return rows.filter(({ type }) => type === 'call')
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
