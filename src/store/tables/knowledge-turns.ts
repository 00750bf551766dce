import { sql } from 'kysely'
import type { CallEvent, LedgerEvent } from '../../events/events.js'
import type { TurnEvent } from '../../events/knowledge-events.js'
import type { Connection } from '../backend.js'
import { prepare, prepareDelete, prepareInsert, ScopedTable } from '../query.js'
import type { Tables } from '../schema.js'
import { eventOf } from './ledger-rows.js'

export type StoredTurn = LedgerEvent<TurnEvent>

type Row = Tables['events']
/** The column `talk` holds the key of a conversation. */
type Search = { scope: string; key: string; talk: string; seq: number; limit: number }

const SELECT_TURNS = `select events.* from turns join events on events.scope = :scope and events.seq = turns.seq
  where turns.scope = :key and talk = :talk`

const insert = prepareInsert('turns')
const remove = prepareDelete('turns')
const earlier = prepare<Search, Row>(`${SELECT_TURNS} and turns.seq < :seq order by turns.seq desc limit :limit`)
const following = prepare<Search, Row>(`${SELECT_TURNS} and turns.seq > :seq order by turns.seq limit :limit`)
// Arithmetic keeps the planner on the index by time.
const saidAt = prepare<{ scope: string; at: string; limit: number }, Row>(
  "select * from events where scope = :scope and at = :at and type = 'turn' order by seq + 0 limit :limit",
)
const latestPrompts = prepare<{ scope: string; key: string; source: string; limit: number }, Row>(
  `select events.* from (select seq from turns where scope = :key and teaches = 1 order by seq desc limit :limit) latest
  join events on events.scope = :scope and events.seq = latest.seq where source = :source and type = 'turn'`,
)
const CALLS_BETWEEN =
  "select * from events where scope = :scope and at > :since and at < :until and type = 'call' order by at"
type Between = { scope: string; since: string; until: string; limit: number }
const firstCalls = prepare<Between, Row>(`${CALLS_BETWEEN} limit :limit`)
const lastCalls = prepare<Between, Row>(`${CALLS_BETWEEN} desc limit :limit`)

/** Turns rarely share an instant, but a log with coarse times may give them all the same one. */
const MAX_AT_ONCE = 20

/** One scope's turns, by conversation, and how far each extractor has got with them. */
export class Turns extends ScopedTable {
  constructor(
    connection: Connection,
    /** The scope of the events, which belong to no generation. */
    private readonly ledger: string,
    key: string,
  ) {
    super(connection, key)
  }

  async add(seq: number, conversation: string, teaches: boolean): Promise<void> {
    await insert(this.connection, { scope: this.scope, seq, talk: conversation, teaches: Number(teaches) })
  }

  /** Removes a turn from its conversation, so that no extractor is given it. */
  async remove(seq: number): Promise<void> {
    await remove(this.connection, { scope: this.scope, seq })
  }

  /** The last turns of a conversation before `seq`, oldest first. */
  async before(talk: string, seq: number, limit: number): Promise<StoredTurn[]> {
    const rows = await earlier(this.connection, { scope: this.ledger, key: this.scope, talk, seq, limit })
    return rows.map(parseTurn).reverse()
  }

  /** The turns of a conversation that follow `seq`. */
  async after(talk: string, seq: number, limit: number): Promise<StoredTurn[]> {
    return (await following(this.connection, { scope: this.ledger, key: this.scope, talk, seq, limit })).map(parseTurn)
  }

  async saidAt(at: string): Promise<StoredTurn[]> {
    return (await saidAt(this.connection, { scope: this.ledger, at, limit: MAX_AT_ONCE })).map(parseTurn)
  }

  /** One source's, among the latest user's turns that may teach. They are in no order. */
  async latestPrompts(source: string, limit: number): Promise<StoredTurn[]> {
    return (await latestPrompts(this.connection, { scope: this.ledger, key: this.scope, source, limit })).map(parseTurn)
  }

  /** The calls of a turn's session, among the `limit` that are nearest to it on the way to an earlier or a later time. */
  async callsNear(
    { at, source, session }: StoredTurn,
    other: string,
    limit: number,
  ): Promise<LedgerEvent<CallEvent>[]> {
    const [query, since, until] = other < at ? [lastCalls, other, at] : [firstCalls, at, other]
    const calls = (await query(this.connection, { scope: this.ledger, since, until, limit })).map(eventOf)
    return (calls as LedgerEvent<CallEvent>[]).filter((each) => each.source === source && each.call.session === session)
  }

  /** The `seq`s of turns that may teach and that an extractor has not finished, from `seq` on, oldest first. */
  async pending(extractor: string, limit: number, seq = 0): Promise<number[]> {
    const finished = this.from('extractions')
      .select('extractions.seq')
      .where('extractor', '=', extractor)
      .where('extractions.seq', '=', sql.ref<number>('turns.seq'))
    const teaching = this.from('turns').select('seq').where('seq', '>=', seq).where('teaches', '=', 1)
    const pending = teaching.where((eb) => eb.not(eb.exists(finished)))
    return (await this.run(pending.orderBy('seq').limit(limit))).map((row) => row.seq)
  }

  async finish(extractor: string, seq: number): Promise<void> {
    const insertion = this.db.insertInto('extractions').values({ scope: this.scope, extractor, seq })
    await this.run(insertion.onConflict((on) => on.doNothing()))
  }
}

function parseTurn(row: Row): StoredTurn {
  return { ...eventOf(row), type: 'turn' } as StoredTurn
}
