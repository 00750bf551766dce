import { digest } from '../../events/digest.js'
import type { Connection } from '../backend.js'
import { matchAny } from '../full-text.js'
import { prepare, prepareList, run } from '../query.js'

/** An active item as search sees it. `seq` is its place in the ledger. */
export interface Indexed {
  id: string
  seq: number
  terms: string[]
}

type Key = { scope: string; id: string }
type Row = { id: string; seq: number; terms: string }

/** Two scopes that share a tag only cost each other time: rows are checked for their scope too. */
const TAG_CHARS = 6

const insert = prepare<Key & Row>((db, { scope, id, seq, terms }) =>
  db.insertInto('terms').values({ scope, id, seq, terms }),
)
const copyVector = prepare<Key & { from: string; terms: string }>((db, { scope, id, from, terms }) =>
  db
    .insertInto('vectors')
    .columns(['scope', 'id', 'vector'])
    .expression(
      db
        .selectFrom(['terms as fresh', 'terms as old', 'vectors'])
        .select(['fresh.scope', 'fresh.id', 'vector'])
        .where('fresh.scope', '=', scope)
        .where('fresh.id', '=', id)
        .where('old.scope', '=', from)
        .where('old.id', '=', id)
        .where('old.terms', '=', terms)
        .where('vectors.scope', '=', from)
        .where('vectors.id', '=', id),
    ),
)
const REMOVALS = (['terms', 'vectors'] as const).map((table) =>
  prepare<Key>((db, { scope, id }) => db.deleteFrom(table).where('scope', '=', scope).where('id', '=', id)),
)
const bySeq = prepareList<Row>((db, scope, seqs) =>
  db
    .selectFrom('terms')
    .select(['id', 'seq', 'terms'])
    .where('scope', '=', scope)
    .where('seq', 'in', seqs as unknown as number[]),
)

/** One scope's active items, by their terms and their vectors. */
export class KnowledgeSearch {
  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
    /** During a rebuild, the key of the generation that this one will replace. */
    private readonly liveKey?: string,
  ) {}

  async add({ id, seq, terms }: Indexed): Promise<void> {
    const { connection, scope, liveKey } = this
    await insert(connection, { scope, id, seq, terms: tagged(scope, terms).join(' ') })
    // Embedding is slow, so an item whose words are the same keeps its vector.
    if (liveKey) await copyVector(connection, { scope, id, from: liveKey, terms: tagged(liveKey, terms).join(' ') })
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

  async vectors(): Promise<{ id: string; seq: number; vector: string }[]> {
    return run(this.connection, (db) =>
      db
        .selectFrom('vectors')
        .innerJoin('terms', (join) =>
          join.onRef('terms.scope', '=', 'vectors.scope').onRef('terms.id', '=', 'vectors.id'),
        )
        .select(['vectors.id', 'terms.seq', 'vector'])
        .where('vectors.scope', '=', this.scope),
    )
  }

  /** The ids of items that have no vector yet, newest first. */
  async withoutVector(limit: number): Promise<string[]> {
    const rows = await run(this.connection, (db) =>
      db
        .selectFrom('terms')
        .select('id')
        .where('scope', '=', this.scope)
        .where('id', 'not in', db.selectFrom('vectors').select('id').where('scope', '=', this.scope))
        .orderBy('seq', 'desc')
        .limit(limit),
    )
    return rows.map(({ id }) => id)
  }

  async addVector(id: string, vector: string): Promise<void> {
    await run(this.connection, (db) =>
      db
        .insertInto('vectors')
        .values({ scope: this.scope, id, vector })
        .onConflict((on) => on.doNothing()),
    )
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
