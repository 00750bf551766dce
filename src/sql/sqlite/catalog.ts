import type { CatalogQuery, Table, TableState } from '../database.js'

interface Entry {
  type: string
  name: string
  owner: string
  sql: string | null
}

/** SQLite keeps no sizes, so tables are counted; after this long, the remaining tables get no size. */
const COUNTING_MS = 1000
const ENTRIES = 'SELECT type, name, tbl_name AS owner, sql FROM sqlite_schema'
const COLUMNS = 'SELECT name, type, "notnull", dflt_value FROM pragma_table_xinfo(?) WHERE hidden <> 1'

export async function listSqliteTables(query: CatalogQuery): Promise<Table[]> {
  const entries = await query<Entry>(`${ENTRIES} WHERE name NOT GLOB 'sqlite_*' ORDER BY name`)
  const countUntil = performance.now() + COUNTING_MS
  const tables: Table[] = []
  for (const { type, name, sql } of entries.filter(isRelation)) {
    const attached = (wanted: string): string[] =>
      entries.flatMap((entry) => (entry.type === wanted && sameName(entry.owner, name) ? (entry.sql ?? []) : []))
    tables.push({
      name,
      kind: type === 'view' ? 'view' : 'table',
      rows: type === 'table' && performance.now() < countUntil ? await countRows(query, name) : undefined,
      columns: await loadColumns(query, name),
      indexes: attached('index'),
      // Checks exist only as text within the statement that made the table.
      constraints: sql && /\b(?:primary|unique|check|references)\b/i.test(sql) ? [sql] : [],
      triggers: attached('trigger'),
    })
  }
  return tables
}

export async function loadSqliteTableState(query: CatalogQuery, table: string): Promise<TableState | undefined> {
  const name = table.replace(/^main\./i, '').replace(/^"(.*)"$/s, '$1')
  const definition = await query<Entry>(`${ENTRIES} WHERE tbl_name = ? COLLATE NOCASE ORDER BY type, name`, name)
  const relation = definition.find(isRelation)
  return relation && { definition, rows: relation.type === 'table' ? await countRows(query, relation.name) : undefined }
}

/** A view of a dropped table, or a virtual table without its module, has no columns to give. */
async function loadColumns(query: CatalogQuery, table: string): Promise<Table['columns']> {
  type Info = { name: string; type: string; notnull: number; dflt_value: string | null }
  const columns = await query<Info>(COLUMNS, table).catch(() => [])
  return columns.map(({ name, type, notnull, dflt_value }) => ({
    name,
    type,
    nullable: !notnull,
    default: dflt_value ?? undefined,
  }))
}

async function countRows(query: CatalogQuery, table: string): Promise<number | undefined> {
  const [row] = await query<{ n: number }>(`SELECT count(*) AS n FROM "${table.replaceAll('"', '""')}"`).catch(() => [])
  return row?.n
}

function isRelation({ type }: Entry): boolean {
  return type === 'table' || type === 'view'
}

function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase()
}
