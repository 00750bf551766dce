import type { Generated } from 'kysely'
import { type Link, run } from '../backend.js'
import { type Body, parseBodies } from '../bodies.js'
import { prepare, prepareList } from '../prepare.js'
import { KnowledgeSearch } from './knowledge-search.js'
import { Turns } from './knowledge-turns.js'

/** What an item is found by. The store does not look inside the item itself. */
export interface KnowledgeIndex {
  id: string
  kind: string
  status: string
  confidence: number
  seq: number
  gist: string | null
}

export interface KnowledgeFilter {
  status?: string
  kind?: string
  limit?: number
  offset?: number
}

export interface KnowledgeTables {
  knowledge: KnowledgeIndex & { scope: string; body: string }
  /** The programs whose calls an active item may hold. */
  bindings: { scope: string; program: string; id: string }
  /** `talk` names a source's session. `teaches` is 1 for an admitted turn of the user. */
  turns: { scope: string; seq: number; talk: string; teaches: number }
  extractions: { scope: string; extractor: string; seq: number }
  terms: { scope: string; id: string; seq: number; terms: string; number: Generated<number> }
  /** A cache: what is missing is embedded again when it is next wanted. */
  vectors: { scope: string; id: string; vector: string }
}

export const KNOWLEDGE_DERIVED = ['knowledge', 'bindings', 'turns', 'extractions', 'terms', 'vectors'] as const

const byIds = prepareList<Body & { id: string }>((db, scope, ids) =>
  db.selectFrom('knowledge').select(['id', 'body']).where('scope', '=', scope).where('id', 'in', ids),
)
const byGist = prepare<{ scope: string; gist: string }, Body>((db, { scope, gist }) =>
  db.selectFrom('knowledge').select('body').where('scope', '=', scope).where('gist', '=', gist).orderBy('seq').limit(1),
)
const byPrograms = prepareList<{ id: string }>((db, scope, programs) =>
  db.selectFrom('bindings').select('id').where('scope', '=', scope).where('program', 'in', programs),
)
const upsert = prepare<KnowledgeTables['knowledge']>((db, { scope, id, kind, status, confidence, seq, gist, body }) =>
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
    private readonly link: Link,
    scope: string,
    /** Names the scope and the generation. */
    private readonly key: string,
    /** During a rebuild, the key of the generation that this one will replace. */
    liveKey?: string,
  ) {
    this.search = new KnowledgeSearch(link, key, liveKey)
    this.turns = new Turns(link, scope, key)
  }

  async get<Item>(id: string): Promise<Item | undefined> {
    return (await this.getAll<Item>([id]))[0]
  }

  /** Those that exist, in the order asked for. */
  async getAll<Item>(ids: readonly string[]): Promise<Item[]> {
    const rows = new Map((await byIds(this.link, this.key, ids)).map((row) => [row.id, row]))
    return parseBodies(ids.flatMap((id) => rows.get(id) ?? []))
  }

  async withGist<Item>(gist: string): Promise<Item | undefined> {
    return parseBodies<Item>(await byGist(this.link, { scope: this.key, gist }))[0]
  }

  /** The active items that are bound to any of these programs. */
  async boundTo<Item>(programs: readonly string[]): Promise<Item[]> {
    const rows = await byPrograms(this.link, this.key, programs)
    return rows.length === 0 ? [] : this.getAll([...new Set(rows.map(({ id }) => id))].sort())
  }

  /** The surest first, then the oldest. */
  async list<Item>({ status, kind, limit, offset }: KnowledgeFilter): Promise<Item[]> {
    const rows = await run(this.link, (db) => {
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
    const [row] = await run(this.link, (db) =>
      db
        .selectFrom('knowledge')
        .select(({ fn }) => fn.countAll().as('items'))
        .where('scope', '=', this.key)
        .where('status', '=', status),
    )
    return Number(row?.items ?? 0)
  }

  async put(index: KnowledgeIndex, item: object): Promise<void> {
    await upsert(this.link, { ...index, scope: this.key, body: JSON.stringify(item) })
  }

  async delete(id: string): Promise<void> {
    await run(this.link, (db) => db.deleteFrom('knowledge').where('scope', '=', this.key).where('id', '=', id))
  }

  async bind(id: string, programs: readonly string[]): Promise<void> {
    const rows = [...new Set(programs)].map((program) => ({ scope: this.key, program, id }))
    if (rows.length > 0) await run(this.link, (db) => db.insertInto('bindings').values(rows))
  }

  async unbind(id: string): Promise<void> {
    await run(this.link, (db) => db.deleteFrom('bindings').where('scope', '=', this.key).where('id', '=', id))
  }
}
