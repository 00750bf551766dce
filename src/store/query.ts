import {
  type Compilable,
  type DialectAdapter,
  DummyDriver,
  type Insertable,
  Kysely,
  type QueryCompiler,
  type SelectQueryBuilder,
  SqliteIntrospector,
  sql,
} from 'kysely'
import type { Connection, Dialect } from './backend.js'
import type { Tables } from './schema.js'

/** Kysely only builds SQL here, so it has no driver, and never reads the schema. */
export function createBuilder(Adapter: new () => DialectAdapter, Compiler: new () => QueryCompiler): Kysely<Tables> {
  return new Kysely<Tables>({
    dialect: {
      createDriver: () => new DummyDriver(),
      createAdapter: () => new Adapter(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new Compiler(),
    },
  })
}

/** Builds and runs a query. For one that runs on every call, use `prepare`. */
export function run<Row>(connection: Connection, build: (db: Kysely<Tables>) => Compilable<Row>): Promise<Row[]> {
  return connection.execute(build(connection.backend.builder).compile())
}

type Prepared<Values, Row = unknown> = (connection: Connection, values: Values) => Promise<Row[]>

/** A named value in the SQL of a prepared query. PostgreSQL takes it for a key, unless it is named after a payload column. */
export const PARAMETER = /:(\w+)/g

/**
 * A query that runs on every call. It is written out, in SQL that both databases accept, since loading Kysely would
 * cost a hook more than running all of its queries. A function is given the fields of the first call's values.
 */
export function prepare<Values extends object, Row = never>(
  sql: string | ((fields: string[]) => string),
): Prepared<Values, Row> {
  const translated: Partial<Record<Dialect, string>> = {}
  let text: string | undefined
  let names: (keyof Values)[] | undefined
  return (connection, values) => {
    const { dialect, translate } = connection.backend
    text ??= typeof sql === 'string' ? sql : sql(Object.keys(values))
    names ??= [...text.matchAll(PARAMETER)].map(([, name]) => name as keyof Values)
    translated[dialect] ??= translate(text)
    const parameters = names.map((name) => values[name])
    return connection.execute({ sql: translated[dialect], parameters, isPrepared: true })
  }
}

export function prepareInsert<Name extends keyof Tables>(table: Name): Prepared<Insertable<Tables[Name]>> {
  return prepare((columns) => insertion(table, columns))
}

/** Inserts a row, or updates the one that has its key. An update leaves the `fixed` columns as they are. */
export function prepareUpsert<Name extends keyof Tables>(
  table: Name,
  key: (keyof Tables[Name] & string)[],
  fixed: (keyof Tables[Name] & string)[] = [],
): Prepared<Insertable<Tables[Name]>> {
  const kept = new Set<string>([...key, ...fixed])
  return prepare((columns) => {
    const changes = columns.filter((column) => !kept.has(column)).map((column) => `${column} = excluded.${column}`)
    return `${insertion(table, columns)} on conflict (${key.join(', ')}) do update set ${changes.join(', ')}`
  })
}

function insertion(table: string, columns: string[]): string {
  return `insert into ${table} (${columns.join(', ')}) values (:${columns.join(', :')})`
}

/** Deletes the rows that have the given values. */
export function prepareDelete<Name extends keyof Tables>(table: Name): Prepared<Partial<Tables[Name]>> {
  return prepare((columns) => `delete from ${table} where ${columns.map((each) => `${each} = :${each}`).join(' and ')}`)
}

/** The longest list in one query; a longer one takes several. */
const MAX_LIST = 256

/** A prepared query with a `:scope`, and a `:list` for `in`. Lists are padded to a power of two, so it has few variants. */
export function prepareList<Row>(
  sql: string,
): (connection: Connection, scope: string, list: readonly string[]) => Promise<Row[]> {
  const variants: Record<number, Prepared<{ scope: string }, Row>> = {}
  return async (connection, scope, list) => {
    const rows: Row[] = []
    for (let start = 0; start < list.length; start += MAX_LIST) {
      const length = 2 ** Math.ceil(Math.log2(Math.min(MAX_LIST, list.length - start)))
      const padded = Array.from({ length }, (_, index) => list[start + index] ?? null)
      variants[length] ??= prepare(sql.replace(':list', padded.map((_, index) => `:${index}`).join(', ')))
      rows.push(...(await variants[length](connection, Object.assign(padded, { scope }))))
    }
    return rows
  }
}

/** A query for the rows of a table that have this value in their `scope` column. */
export function selectIn<Name extends ScopedName>(db: Kysely<Tables>, table: Name, scope: string): Selection<Name> {
  return db.selectFrom<ScopedName>(table).where(`${table}.scope` as 'scope', '=', scope) as unknown as Selection<Name>
}

type ScopedName = Exclude<keyof Tables, 'scrubs' | 'readings'>
type Selection<Name extends ScopedName> = SelectQueryBuilder<Tables, Name, object>

/** One scope's rows. In a derived table, `scope` is the key of a generation. */
export class ScopedTable {
  constructor(
    protected readonly connection: Connection,
    protected readonly scope: string,
  ) {}

  protected get db(): Kysely<Tables> {
    return this.connection.backend.builder
  }

  protected from<Name extends ScopedName>(table: Name): Selection<Name> {
    return selectIn(this.db, table, this.scope)
  }

  protected run<Row>(query: Compilable<Row>): Promise<Row[]> {
    return this.connection.execute(query.compile())
  }
}

export const COUNT = sql<number>`count(*)`.as('count')

/** A row whose content is JSON text. */
export type Body = { body: string }

export function parseBodies<Value>(rows: readonly Body[]): Value[] {
  return rows.map(({ body }) => JSON.parse(body))
}
