import { digest } from '../../events/digest.js'
import type { Connection } from '../backend.js'
import { matchAny } from '../full-text.js'
import { prepare, prepareDelete, prepareInsert, prepareList, ScopedTable } from '../query.js'

/** An active item as search sees it. `seq` is its place in the ledger. */
export interface Indexed {
  id: string
  seq: number
  terms: string[]
}

type Row = { id: string; seq: number; terms: string }

/** Two scopes that share a tag only cost each other time: rows are checked for their scope too. */
const TAG_CHARS = 6

const insert = prepareInsert('terms')
const copyVector = prepare<{
  scope: string
  id: string
  live: string
  terms: string
}>(`insert into vectors (scope, id, vector)
  select fresh.scope, fresh.id, vector from terms as fresh
  join terms as old on old.scope = :live and old.id = :id and old.terms = :terms
  join vectors on vectors.scope = :live and vectors.id = :id
  where fresh.scope = :scope and fresh.id = :id`)
const REMOVALS = [prepareDelete('terms'), prepareDelete('vectors')]
const bySeq = prepareList<Row>('select id, seq, terms from terms where scope = :scope and seq in (:list)')

/** One scope's active items, by their terms and their vectors. */
export class KnowledgeSearch extends ScopedTable {
  constructor(
    connection: Connection,
    key: string,
    /** During a rebuild, the key of the generation that this one will replace. */
    private readonly liveKey?: string,
  ) {
    super(connection, key)
  }

  async add({ id, seq, terms }: Indexed): Promise<void> {
    const { connection, scope, liveKey } = this
    await insert(connection, { scope, id, seq, terms: tagged(scope, terms).join(' ') })
    // Embedding is slow, so an item whose words are the same keeps its vector.
    if (liveKey) await copyVector(connection, { scope, id, live: liveKey, terms: tagged(liveKey, terms).join(' ') })
  }

  async remove(id: string): Promise<void> {
    for (const removal of REMOVALS) await removal(this.connection, { scope: this.scope, id })
  }

  /** The items that have any of the terms, best first by BM25. */
  async matching(terms: readonly string[], limit: number): Promise<(Indexed & { score: number })[]> {
    if (terms.length === 0) return []
    const rows = await matchAny(this.connection, this.scope, tagged(this.scope, terms), limit)
    return rows.map((row) => ({ ...parseIndexed(row), score: row.score })).sort((a, b) => b.score - a.score)
  }

  /** The items with these `seq`s. */
  async at(seqs: readonly number[]): Promise<Indexed[]> {
    return (await bySeq(this.connection, this.scope, seqs.map(String))).map(parseIndexed)
  }

  vectors(): Promise<{ id: string; seq: number; vector: string }[]> {
    const withTerms = this.from('vectors').innerJoin('terms', (join) =>
      join.onRef('terms.scope', '=', 'vectors.scope').onRef('terms.id', '=', 'vectors.id'),
    )
    return this.run(withTerms.select(['vectors.id', 'terms.seq', 'vector']))
  }

  /** The ids of items that have no vector yet, newest first. */
  async withoutVector(limit: number): Promise<string[]> {
    const missing = this.from('terms').select('id').where('id', 'not in', this.from('vectors').select('id'))
    return (await this.run(missing.orderBy('seq', 'desc').limit(limit))).map(({ id }) => id)
  }

  async addVector(id: string, vector: string): Promise<void> {
    const insertion = this.db.insertInto('vectors').values({ scope: this.scope, id, vector })
    await this.run(insertion.onConflict((on) => on.doNothing()))
  }
}

/** Terms carry a tag of their scope, so that a search never walks through another scope's items. */
function tagged(scope: string, terms: readonly string[]): string[] {
  const tag = digest(scope).slice(0, TAG_CHARS)
  return terms.map((term) => tag + term)
}

function parseIndexed({ id, seq, terms }: Row): Indexed {
  return { id, seq, terms: terms.split(' ').map((term) => term.slice(TAG_CHARS)) }
}
