import type { Kysely, SelectQueryBuilder } from 'kysely'
import type { LedgerEvent } from '../../events/events.js'
import type { TurnEvent } from '../../events/knowledge-events.js'
import type { Connection } from '../backend.js'
import { prepare, run } from '../query.js'
import type { Tables } from '../schema.js'
import { eventOf, selectEvents } from './ledger-rows.js'

export type StoredTurn = LedgerEvent<TurnEvent>

type Row = Tables['events']
/** The column `talk` holds the key of a conversation. */
type Search = { scope: string; key: string; talk: string; seq: number; limit: number }

const insert = prepare<Tables['turns']>((db, { scope, seq, talk, teaches }) =>
  db.insertInto('turns').values({ scope, seq, talk, teaches }),
)
const earlier = prepare<Search, Row>((db, values) =>
  selectTurns(db, values).where('turns.seq', '<', values.seq).orderBy('turns.seq', 'desc').limit(values.limit),
)
const following = prepare<Search, Row>((db, values) =>
  selectTurns(db, values).where('turns.seq', '>', values.seq).orderBy('turns.seq').limit(values.limit),
)
const saidAt = prepare<{ scope: string; at: string; limit: number }, Row>((db, { scope, at, limit }) =>
  selectEvents(db, scope)
    .where('at', '=', at)
    .where('type', '=', 'turn')
    // Arithmetic keeps the planner on the index by time.
    .orderBy((eb) => eb('seq', '+', eb.lit(0)))
    .limit(limit),
)

/** Turns rarely share an instant, but a log with coarse times may give them all the same one. */
const MAX_AT_ONCE = 20

/** One scope's turns, by conversation, and how far each extractor has got with them. */
export class Turns {
  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
    /** Names the scope and the generation. */
    private readonly key: string,
  ) {}

  async add(seq: number, conversation: string, teaches: boolean): Promise<void> {
    await insert(this.connection, { scope: this.key, seq, talk: conversation, teaches: Number(teaches) })
  }

  /** The last turns of a conversation before `seq`, oldest first. */
  async before(conversation: string, seq: number, limit: number): Promise<StoredTurn[]> {
    return (await earlier(this.connection, { scope: this.scope, key: this.key, talk: conversation, seq, limit }))
      .map(parseTurn)
      .reverse()
  }

  /** The turns of a conversation that follow `seq`. */
  async after(conversation: string, seq: number, limit: number): Promise<StoredTurn[]> {
    return (await following(this.connection, { scope: this.scope, key: this.key, talk: conversation, seq, limit })).map(
      parseTurn,
    )
  }

  async saidAt(at: string): Promise<StoredTurn[]> {
    return (await saidAt(this.connection, { scope: this.scope, at, limit: MAX_AT_ONCE })).map(parseTurn)
  }

  /** The `seq`s of turns that may teach and that an extractor has not finished, from `seq` on, oldest first. */
  async pending(extractor: string, limit: number, seq = 0): Promise<number[]> {
    const rows = await run(this.connection, (db) =>
      db
        .selectFrom('turns')
        .select('seq')
        .where('scope', '=', this.key)
        .where('seq', '>=', seq)
        .where('teaches', '=', 1)
        .where(({ not, exists, selectFrom }) =>
          not(
            exists(
              selectFrom('extractions')
                .select('extractions.seq')
                .where('extractions.scope', '=', this.key)
                .where('extractor', '=', extractor)
                .whereRef('extractions.seq', '=', 'turns.seq'),
            ),
          ),
        )
        .orderBy('seq')
        .limit(limit),
    )
    return rows.map((row) => row.seq)
  }

  async finish(extractor: string, seq: number): Promise<void> {
    await run(this.connection, (db) =>
      db
        .insertInto('extractions')
        .values({ scope: this.key, extractor, seq })
        .onConflict((on) => on.doNothing()),
    )
  }
}

function selectTurns(
  db: Kysely<Tables>,
  { scope, key, talk }: Search,
): SelectQueryBuilder<Tables, 'turns' | 'events', Row> {
  return db
    .selectFrom('turns')
    .innerJoin('events', (join) => join.on('events.scope', '=', scope).onRef('events.seq', '=', 'turns.seq'))
    .selectAll('events')
    .where('turns.scope', '=', key)
    .where('talk', '=', talk)
}

function parseTurn(row: Row): StoredTurn {
  return { ...eventOf(row), type: 'turn' } as StoredTurn
}
