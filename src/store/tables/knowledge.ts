import type { Connection } from '../backend.js'
import {
  type Body,
  COUNT,
  parseBodies,
  prepare,
  prepareDelete,
  prepareInsert,
  prepareList,
  prepareUpsert,
  ScopedTable,
} from '../query.js'
import type { Tables } from '../schema.js'
import { KnowledgeSearch } from './knowledge-search.js'
import { Turns } from './knowledge-turns.js'

/** What an item is found by. The store does not look inside the item itself. */
type KnowledgeIndex = Omit<Tables['knowledge'], 'scope' | 'body'>

interface KnowledgeFilter {
  status?: string
  kind?: string
  limit?: number
  offset?: number
}

const byIds = prepareList<Body & { id: string }>(
  'select id, body from knowledge where scope = :scope and id in (:list)',
)
const byDedupKey = prepare<{ scope: string; gist: string }, Body>(
  'select body from knowledge where scope = :scope and gist = :gist order by seq',
)
const byPrograms = prepareList<{ id: string }>('select id from bindings where scope = :scope and program in (:list)')
const upsert = prepareUpsert('knowledge', ['scope', 'id'], ['seq'])
const remove = prepareDelete('knowledge')
const insertBinding = prepareInsert('bindings')
const removeBindings = prepareDelete('bindings')

/** One scope's lessons, procedures and facts. */
export class KnowledgeRows extends ScopedTable {
  readonly search: KnowledgeSearch
  readonly turns: Turns

  /** During a rebuild, `liveKey` is the key of the generation that this one will replace. */
  constructor(connection: Connection, scope: string, key: string, liveKey?: string) {
    super(connection, key)
    this.search = new KnowledgeSearch(connection, key, liveKey)
    this.turns = new Turns(connection, scope, key)
  }

  async get<Item>(id: string): Promise<Item | undefined> {
    return (await this.getAll<Item>([id]))[0]
  }

  /** Those that exist, in the order asked for. */
  async getAll<Item>(ids: readonly string[]): Promise<Item[]> {
    const rows = new Map((await byIds(this.connection, this.scope, ids)).map((row) => [row.id, row]))
    return parseBodies(ids.flatMap((id) => rows.get(id) ?? []))
  }

  /** The oldest first. */
  async withDedupKey<Item>(gist: string): Promise<Item[]> {
    return parseBodies<Item>(await byDedupKey(this.connection, { scope: this.scope, gist }))
  }

  /** The active items that are bound to any of these programs. */
  async boundTo<Item>(programs: readonly string[]): Promise<Item[]> {
    const rows = await byPrograms(this.connection, this.scope, programs)
    return this.getAll([...new Set(rows.map(({ id }) => id))].sort())
  }

  /** The surest first, then the oldest. */
  async list<Item>({ status, kind, limit, offset }: KnowledgeFilter): Promise<Item[]> {
    let query = this.from('knowledge').select('body')
    if (status) query = query.where('status', '=', status)
    if (kind) query = query.where('kind', '=', kind)
    if (limit !== undefined || offset) query = query.limit(limit ?? Number.MAX_SAFE_INTEGER).offset(offset ?? 0)
    return parseBodies(await this.run(query.orderBy('confidence', 'desc').orderBy('seq')))
  }

  async count(status: string): Promise<number> {
    return (await this.run(this.from('knowledge').select(COUNT).where('status', '=', status)))[0]?.count ?? 0
  }

  async put(index: KnowledgeIndex, item: object): Promise<void> {
    await upsert(this.connection, { ...index, scope: this.scope, body: JSON.stringify(item) })
  }

  async delete(id: string): Promise<void> {
    await remove(this.connection, { scope: this.scope, id })
  }

  async bind(id: string, programs: readonly string[]): Promise<void> {
    for (const program of new Set(programs)) await insertBinding(this.connection, { scope: this.scope, program, id })
  }

  async unbind(id: string): Promise<void> {
    await removeBindings(this.connection, { scope: this.scope, id })
  }
}
