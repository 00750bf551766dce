import { KEY_MARK, SCHEMA } from './statement.js'

/** FTS5's constants, so that both stores rank alike. */
const [K1, B, MIN_RARITY] = [1.2, 0.75, 1e-6]

/** Hidden from the planner, as the compiler hides every scope. */
const SCOPE = `(select $3${KEY_MARK}::text)`

/** The terms come stemmed, so an array serves; `tsvector` would parse them again, and its ranks ignore rarity. */
export const POSTGRES_FULL_TEXT = [
  `alter table ${SCHEMA}.terms
    add list text[] collate "C" generated always as (string_to_array(terms, ' ')) stored,
    add length integer generated always as (cardinality(string_to_array(terms, ' '))) stored`,
  // Without `fastupdate`, no search has to scan a list of pending entries.
  `create index terms_index on ${SCHEMA}.terms using gin (list) with (fastupdate = off)`,
  `create index terms_by_length on ${SCHEMA}.terms (scope, length)`,
]

/** BM25 over one scope. Its values are the terms with spaces between, the limit and the scope. */
export const POSTGRES_MATCH = `with totals as materialized (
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
