import type { CatalogQuery, Table, TableState } from '../database.js'

interface Relation extends Omit<Table, 'rows'> {
  rows: number | null
  /** Row-level security applies to the role, so the statistics count rows that it may not see. */
  filtered: boolean
  pages: number
  /** What else decides whether a statement works: privileges, a view's query, the code of triggers, policies. */
  hidden: string
}

/** A sample of 4 MB counts a table to within about 5%, in a few milliseconds. */
const SAMPLE_PAGES = 500
/** Within this share of a sample, the statistics are up to date and the better figure. */
const SAMPLE_ERROR = 0.2

/** The labels of a column's enum, which may lie under any number of domains and arrays. */
const LABELS = `(WITH RECURSIVE types (id) AS (
    SELECT atttypid UNION
    SELECT CASE WHEN typtype = 'd' THEN typbasetype ELSE typelem END FROM pg_type JOIN types ON oid = id WHERE id >= 16384
  ) SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum JOIN types ON enumtypid = id)`

/** `pages` is an SQL expression for the size of the table `leaf`. The exact one takes a lock on the table. */
const relations = (pages: string, labels = 'NULL'): string => `
SELECT c.oid::regclass::text AS name,
  CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind,
  size.rows, row_security_active(c.oid) AS filtered, coalesce(size.pages, 0) AS pages,
  to_json(ARRAY(
    SELECT json_strip_nulls(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod),
      'nullable', NOT attnotnull, 'default', CASE WHEN attidentity = '' THEN pg_get_expr(adbin, adrelid) ELSE 'identity' END,
      'labels', ${labels}))
    FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)) AS columns,
  ARRAY(
    SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid AND indisvalid
      AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND conrelid = c.oid) ORDER BY 1) AS indexes,
  ARRAY(
    SELECT format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)) FROM pg_constraint
    WHERE conrelid = c.oid ORDER BY 1) AS constraints,
  ARRAY(
    SELECT pg_get_triggerdef(oid) FROM pg_trigger
    WHERE tgrelid = c.oid AND NOT tgisinternal AND tgenabled IN ('O', 'A') ORDER BY 1) AS triggers,
  concat(c.relacl, c.relowner, c.relrowsecurity,
    ARRAY(SELECT attacl::text FROM pg_attribute WHERE attrelid = c.oid AND attacl IS NOT NULL ORDER BY attnum),
    ARRAY(SELECT oid FROM pg_policy WHERE polrelid = c.oid ORDER BY 1),
    ARRAY(SELECT conname FROM pg_constraint WHERE confrelid = c.oid ORDER BY 1),
    ARRAY(SELECT md5(ev_action::text) FROM pg_rewrite WHERE ev_class = c.oid ORDER BY 1),
    ARRAY(SELECT md5(prosrc) FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid WHERE tgrelid = c.oid ORDER BY 1)) AS hidden
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (
  SELECT sum(CASE WHEN leaf.reltuples > 0 THEN leaf.reltuples::bigint ELSE pg_stat_get_live_tuples(leaf.oid) END) AS rows,
    sum(${pages}) AS pages
  FROM pg_class leaf WHERE leaf.relkind IN ('r', 'm')
    AND leaf.oid = ANY (c.oid || CASE WHEN c.relkind = 'p' THEN ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)) END)
) size`

/** The tables and views that the role may use, with the sizes that the statistics give. */
export async function listPostgresTables(query: CatalogQuery): Promise<Table[]> {
  const found = await query<Relation>(`${relations('leaf.relpages', LABELS)}
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
      AND has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE') ORDER BY 1`)
  return found.map(({ pages, hidden, filtered, rows, ...table }) => ({
    ...table,
    rows: filtered ? undefined : (rows ?? undefined),
  }))
}

export async function loadPostgresTableState(query: CatalogQuery, table: string): Promise<TableState | undefined> {
  const pages = "pg_relation_size(leaf.oid) / current_setting('block_size')::int"
  const [relation] = await query<Relation>(`${relations(pages)} WHERE c.oid = to_regclass($1)`, table)
  if (!relation) return undefined
  const { rows, pages: _, filtered: __, ...definition } = relation
  return { definition, rows: rows === null ? undefined : await estimateRows(query, relation, rows) }
}

/**
 * A hash of what the definitions say, so that a schema that is made again as it was keeps its rules. Objects with lower
 * ids than 16384 come with the server.
 */
export function loadOtherDefinitions(query: CatalogQuery): Promise<unknown> {
  return query(`SELECT md5(string_agg(entry, ',' ORDER BY entry)) FROM (
    SELECT concat(enumtypid::regtype, enumlabel) AS entry FROM pg_enum
    UNION ALL SELECT concat(oid::regtype, format_type(typbasetype, typtypmod), typnotnull, typdefault, typacl)
      FROM pg_type WHERE oid >= 16384 AND typtype IN ('d', 'e', 'r')
    UNION ALL SELECT concat(contypid::regtype, pg_get_constraintdef(oid)) FROM pg_constraint WHERE contypid >= 16384
    UNION ALL SELECT concat(c.oid::regclass, relacl, attname, format_type(atttypid, atttypmod))
      FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relkind IN ('c', 'S') AND attnum > 0
    UNION ALL SELECT concat(oid::regprocedure, prorettype::regtype, md5(prosrc), proacl, prosecdef, proconfig,
        CASE WHEN prosrc = '' THEN xmin::text END)
      FROM pg_proc WHERE oid >= 16384
    UNION ALL SELECT concat(oid::regoperator, oprcode) FROM pg_operator WHERE oid >= 16384
    UNION ALL SELECT concat(castsource::regtype, casttarget::regtype, castcontext) FROM pg_cast WHERE oid >= 16384
    UNION ALL SELECT concat(oid, xmin) FROM pg_policy
    UNION ALL SELECT concat(nspname, nspowner, nspacl) FROM pg_namespace WHERE nspname !~ '^pg_'
    UNION ALL SELECT concat(roleid, ' ', member) FROM pg_auth_members
  ) entries`)
}

/** Statistics lag behind a bulk load or delete, which is just when the size matters. */
async function estimateRows(query: CatalogQuery, { name, pages }: Relation, reported: number): Promise<number> {
  const share = Math.min(1, SAMPLE_PAGES / pages)
  // PostgreSQL itself quoted the name. A role that may not read the table has only the statistics.
  const sql = `SELECT count(*) FROM ${name} TABLESAMPLE SYSTEM ($1)`
  const [sample] = await query<{ count: number }>(sql, 100 * share).catch(() => [])
  if (!sample) return reported
  const counted = Math.round(sample.count / share)
  return share < 1 && Math.abs(counted - reported) <= SAMPLE_ERROR * reported ? reported : counted
}
