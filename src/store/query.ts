import {
  type Compilable,
  type CompiledQuery,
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

class Placeholder {
  constructor(readonly name: string) {}
}

/**
 * A query that is compiled once for each dialect, since building one costs more than running it. `build` is given a
 * placeholder for each field of the first call's values, so every call must have the same fields.
 */
export function prepare<Values extends object, Row = never>(
  build: (db: Kysely<Tables>, values: Values) => Compilable<Row> | Compilable<unknown>,
): Prepared<Values, Row> {
  const compiled: Partial<Record<Dialect, CompiledQuery>> = {}
  const placeholdersFor = (values: Values): Values =>
    Object.fromEntries(Object.keys(values).map((name) => [name, new Placeholder(name)])) as Values
  return (connection, values) => {
    const { dialect, builder } = connection.backend
    compiled[dialect] ??= build(builder, placeholdersFor(values)).compile()
    const parameters = compiled[dialect].parameters.map((each) =>
      each instanceof Placeholder ? values[each.name as keyof Values] : each,
    )
    return connection.execute({ sql: compiled[dialect].sql, parameters, isPrepared: true })
  }
}

export function prepareInsert<Name extends keyof Tables>(table: Name): Prepared<Insertable<Tables[Name]>> {
  return prepare((db, row) => db.insertInto<keyof Tables>(table).values(row))
}

/** Inserts a row, or updates the one that has its key. An update leaves the `fixed` columns as they are. */
export function prepareUpsert<Name extends keyof Tables>(
  table: Name,
  key: (keyof Tables[Name] & string)[],
  fixed: (keyof Tables[Name] & string)[] = [],
): Prepared<Insertable<Tables[Name]>> {
  const kept = new Set<string>([...key, ...fixed])
  return prepare((db, row) => {
    const changing = Object.keys(row).filter((column) => !kept.has(column))
    const changes = Object.fromEntries(changing.map((column) => [column, sql.ref(`excluded.${column}`)]))
    return db
      .insertInto<keyof Tables>(table)
      .values(row)
      .onConflict((on) => on.columns(key as never[]).doUpdateSet(changes))
  })
}

/** Deletes the rows that have the given values. */
export function prepareDelete<Name extends keyof Tables>(table: Name): Prepared<Partial<Tables[Name]>> {
  return prepare((db, values) => db.deleteFrom<keyof Tables>(table).where((eb) => eb.and(values as object)))
}

/** The longest list in one query; a longer one takes several. */
const MAX_LIST = 256

/** A prepared query with one list for `IN`. Lists are padded to a power of two, so few variants are compiled. */
export function prepareList<Row>(
  build: (db: Kysely<Tables>, scope: string, list: string[]) => Compilable<Row>,
): (connection: Connection, scope: string, list: readonly string[]) => Promise<Row[]> {
  const variants: Prepared<[scope: string, ...list: string[]], Row>[] = []
  return async (connection, scope, list) => {
    const rows: Row[] = []
    for (let start = 0; start < list.length; start += MAX_LIST) {
      const chunk = list.slice(start, start + MAX_LIST)
      const power = Math.ceil(Math.log2(chunk.length))
      variants[power] ??= prepare((db, values) => build(db, values[0], Object.values(values).slice(1)))
      rows.push(
        ...(await variants[power](connection, [scope, ...chunk, ...Array(2 ** power - chunk.length).fill(null)])),
      )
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
