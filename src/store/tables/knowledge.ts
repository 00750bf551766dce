import type { Connection } from '../backend.js'
import { type Body, parseBodies, prepare, prepareList, run } from '../query.js'
import type { Tables } from '../schema.js'
import { KnowledgeSearch } from './knowledge-search.js'
import { Turns } from './knowledge-turns.js'

/** What an item is found by. The store does not look inside the item itself. */
export type KnowledgeIndex = Omit<Tables['knowledge'], 'scope' | 'body'>

export interface KnowledgeFilter {
  status?: string
  kind?: string
  limit?: number
  offset?: number
}

const byIds = prepareList<Body & { id: string }>((db, scope, ids) =>
  db.selectFrom('knowledge').select(['id', 'body']).where('scope', '=', scope).where('id', 'in', ids),
)
const byDedupKey = prepare<{ scope: string; gist: string }, Body>((db, { scope, gist }) =>
  db.selectFrom('knowledge').select('body').where('scope', '=', scope).where('gist', '=', gist).orderBy('seq').limit(1),
)
const byPrograms = prepareList<{ id: string }>((db, scope, programs) =>
  db.selectFrom('bindings').select('id').where('scope', '=', scope).where('program', 'in', programs),
)
const upsert = prepare<Tables['knowledge']>((db, { scope, id, kind, status, confidence, seq, gist, body }) =>
  db
    .insertInto('knowledge')
    .values({ scope, id, kind, status, confidence, seq, gist, body })
    .onConflict((on) => on.columns(['scope', 'id']).doUpdateSet({ kind, status, confidence, gist, body })),
)

/** One scope's lessons, procedures and facts. */
export class KnowledgeRows {
  readonly search: KnowledgeSearch
  readonly turns: Turns

  constructor(
    private readonly connection: Connection,
    scope: string,
    /** Names the scope and the generation. */
    private readonly key: string,
    /** During a rebuild, the key of the generation that this one will replace. */
    liveKey?: string,
  ) {
    this.search = new KnowledgeSearch(connection, key, liveKey)
    this.turns = new Turns(connection, scope, key)
  }

  async get<Item>(id: string): Promise<Item | undefined> {
    return (await this.getAll<Item>([id]))[0]
  }

  /** Those that exist, in the order asked for. */
  async getAll<Item>(ids: readonly string[]): Promise<Item[]> {
    const rows = new Map((await byIds(this.connection, this.key, ids)).map((row) => [row.id, row]))
    return parseBodies(ids.flatMap((id) => rows.get(id) ?? []))
  }

  async withDedupKey<Item>(gist: string): Promise<Item | undefined> {
    return parseBodies<Item>(await byDedupKey(this.connection, { scope: this.key, gist }))[0]
  }

  /** The active items that are bound to any of these programs. */
  async boundTo<Item>(programs: readonly string[]): Promise<Item[]> {
    const rows = await byPrograms(this.connection, this.key, programs)
    return this.getAll([...new Set(rows.map(({ id }) => id))].sort())
  }

  /** The surest first, then the oldest. */
  async list<Item>({ status, kind, limit, offset }: KnowledgeFilter): Promise<Item[]> {
    const rows = await run(this.connection, (db) => {
      let query = db.selectFrom('knowledge').select('body').where('scope', '=', this.key)
      if (status) query = query.where('status', '=', status)
      if (kind) query = query.where('kind', '=', kind)
      if (limit !== undefined) query = query.limit(limit)
      if (offset) query = query.limit(limit ?? Number.MAX_SAFE_INTEGER).offset(offset)
      return query.orderBy('confidence', 'desc').orderBy('seq')
    })
    return parseBodies(rows)
  }

  async count(status: string): Promise<number> {
    const [row] = await run(this.connection, (db) =>
      db
        .selectFrom('knowledge')
        .select(({ fn }) => fn.countAll().as('items'))
        .where('scope', '=', this.key)
        .where('status', '=', status),
    )
    return Number(row?.items ?? 0)
  }

  async put(index: KnowledgeIndex, item: object): Promise<void> {
    await upsert(this.connection, { ...index, scope: this.key, body: JSON.stringify(item) })
  }

  async delete(id: string): Promise<void> {
    await run(this.connection, (db) => db.deleteFrom('knowledge').where('scope', '=', this.key).where('id', '=', id))
  }

  async bind(id: string, programs: readonly string[]): Promise<void> {
    const rows = [...new Set(programs)].map((program) => ({ scope: this.key, program, id }))
    if (rows.length > 0) await run(this.connection, (db) => db.insertInto('bindings').values(rows))
  }

  async unbind(id: string): Promise<void> {
    await run(this.connection, (db) => db.deleteFrom('bindings').where('scope', '=', this.key).where('id', '=', id))
  }
}
