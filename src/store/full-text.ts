import { type Compilable, CompiledQuery } from 'kysely'
import type { Connection, Dialect } from './backend.js'
import { KEY_MARK, SCHEMA } from './postgres/statement.js'

// All of search that depends on the dialect. Terms arrive stemmed and separated by spaces, so the index only splits.

/** A row of `terms` that matched. A higher score is better. */
interface Matched {
  id: string
  seq: number
  terms: string
  score: number
}

const SQLITE_MATCH = `SELECT terms.id, terms.seq, terms.terms, best.score
  FROM (SELECT rowid, -bm25(terms_index) AS score FROM terms_index WHERE terms_index MATCH ?
    ORDER BY score DESC, rowid DESC LIMIT ?) AS best
  CROSS JOIN terms ON terms.number = best.rowid WHERE terms.scope = ?`

/** SQLite's index of a table of terms, and the triggers that keep it in step. The rows are never updated. */
export function sqliteFullText(table: string): string[] {
  const index = `${table}_index`
  return [
    `CREATE VIRTUAL TABLE ${index} USING fts5(terms, content = ${table}, content_rowid = number, tokenize = ascii)`,
    `CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN
      INSERT INTO ${index} (rowid, terms) VALUES (new.number, new.terms); END`,
    `CREATE TRIGGER ${table}_removed AFTER DELETE ON ${table} BEGIN
      INSERT INTO ${index} (${index}, rowid, terms) VALUES ('delete', old.number, old.terms); END`,
  ]
}

export function fullTextSchema(dialect: Dialect): Compilable[] {
  return (dialect === 'sqlite' ? sqliteFullText('terms') : POSTGRES_FULL_TEXT).map((sql) => ({
    compile: () => CompiledQuery.raw(sql),
  }))
}

/** The best rows that have any of the terms, each of which is letters and digits alone. */
export async function matchAny(
  connection: Connection,
  scope: string,
  terms: string[],
  limit: number,
): Promise<Matched[]> {
  const [sql, query] =
    connection.backend.dialect === 'sqlite'
      ? [SQLITE_MATCH, terms.map((term) => `"${term}"`).join(' OR ')]
      : [POSTGRES_MATCH, terms.join(' ')]
  return connection.execute({ sql, parameters: [query, limit, scope] })
}

/** Rebuilds SQLite's index. Until then it keeps the terms of deleted rows. */
export const PURGE_FULL_TEXT = `INSERT INTO terms_index (terms_index) VALUES ('rebuild')`

/** FTS5's constants, so that both stores rank alike. */
const [K1, B, MIN_RARITY] = [1.2, 0.75, 1e-6]

/** Hidden from the planner, for the reason that `postgres/compiler.ts` hides every scope. */
const SCOPE = `(select $3${KEY_MARK}::text)`

/** The terms come stemmed, so an array serves; `tsvector` would parse them again, and its ranks ignore rarity. */
const POSTGRES_FULL_TEXT = [
  `alter table ${SCHEMA}.terms
    add list text[] collate "C" generated always as (string_to_array(terms, ' ')) stored,
    add length integer generated always as (cardinality(string_to_array(terms, ' '))) stored`,
  // Without `fastupdate`, no search has to scan a list of pending entries.
  `create index terms_index on ${SCHEMA}.terms using gin (list) with (fastupdate = off)`,
  `create index terms_by_length on ${SCHEMA}.terms (scope, length)`,
]

/** BM25 over one scope. Its values are the terms with spaces between, the limit and the scope. */
const POSTGRES_MATCH = `with totals as materialized (
    select count(*)::float8 as items, avg(length)::float8 as usual from ${SCHEMA}.terms where scope = ${SCOPE}
  ), hits as materialized (
    select place, scope, id, number, length, cardinality(array_positions(list, term))::float8 as times
    from unnest(string_to_array($1, ' ')) with ordinality as wanted (term, place),
      lateral (select * from ${SCHEMA}.terms where list @> array[term] offset 0) as found
    where scope = ${SCOPE}
  ), rarities as materialized (
    select place, greatest(ln((items - count(*) + 0.5) / (count(*) + 0.5)), ${MIN_RARITY}) as rarity, usual
    from hits, totals group by place, items, usual
  ), best as (
    select id, number,
      sum(rarity * (times * ${K1 + 1} / (times + ${K1} * (${1 - B} + ${B} * length::float8 / usual))) order by place) as score
    from hits join rarities using (place) group by number, id order by score desc, number desc limit $2
  )
  select best.id, seq, terms, score from best,
    lateral (select seq, terms from ${SCHEMA}.terms where scope = ${SCOPE} and id = best.id offset 0) as item
  order by score desc, best.number desc`
