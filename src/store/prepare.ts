import type { Compilable, CompiledQuery, Kysely } from 'kysely'
import type { Backend, Link } from './backend.js'
import type { Tables } from './schema.js'

export type Prepared<Values, Row> = (link: Link, values: Values) => Promise<Row[]>

/** A compiled query as plain data. Each parameter is a constant, or names one of the values that it is run with. */
export interface Template {
  sql: string
  parameters: ({ name: string } | { constant: unknown })[]
}

type Build<Values, Row> = (db: Kysely<Tables>, values: Values) => Compilable<Row> | Compilable<unknown>
type BuildList<Row> = (db: Kysely<Tables>, scope: string, list: string[]) => Compilable<Row>

class Placeholder {
  constructor(readonly name: string) {}
}

const PLACEHOLDERS = new Proxy({}, { get: (_target, name: string) => new Placeholder(name) })

/** Compiles a query with placeholders for its values. */
export function templateOf<Values, Row>(build: Build<Values, Row>, db: Kysely<Tables>): Template {
  const { sql, parameters } = build(db, PLACEHOLDERS as Values).compile()
  return {
    sql,
    parameters: parameters.map((each) => (each instanceof Placeholder ? { name: each.name } : { constant: each })),
  }
}

/**
 * A query that is compiled once for each dialect, since building one costs more than running it. Only the build of the
 * hook's bundle passes `sqlite`, so that a hook need not start the query builder at all.
 */
export function prepare<Values extends object, Row = never>(
  build: Build<Values, Row>,
  sqlite?: Template,
): Prepared<Values, Row> {
  const templates: Partial<Record<Backend['dialect'], Template>> = { sqlite }
  return async ({ backend, connection }, values) => {
    templates[backend.dialect] ??= templateOf(build, backend.builder)
    const template = templates[backend.dialect] as Template
    const parameters = template.parameters.map((each) =>
      'name' in each ? values[each.name as keyof Values] : each.constant,
    )
    // A driver reads nothing else of a compiled query.
    const query: Partial<CompiledQuery> = { sql: template.sql, parameters }
    return (await connection.executeQuery<Row>(query as CompiledQuery)).rows
  }
}

/** The longest list in one query; a longer one takes several. */
const MAX_LIST = 256

/** A list query for one length of list. Its values are the scope, then the list. */
export function withListOf<Row>(size: number, build: BuildList<Row>): Build<string[], Row> {
  return (db, values) =>
    build(
      db,
      values[0] as string,
      Array.from({ length: size }, (_, index) => values[index + 1] as string),
    )
}

/** A prepared query with one list for `IN`. Lists are padded to a power of two, so few variants are compiled. */
export function prepareList<Row>(
  build: BuildList<Row>,
  sqlite: Record<number, () => Template> = {},
): (link: Link, scope: string, list: readonly string[]) => Promise<Row[]> {
  const variants = new Map<number, Prepared<string[], Row>>()
  const variant = (size: number): Prepared<string[], Row> => {
    const known = variants.get(size) ?? prepare(withListOf(size, build), sqlite[size]?.())
    variants.set(size, known)
    return known
  }
  return async (link, scope, list) => {
    const rows: Row[] = []
    for (let start = 0; start < list.length; start += MAX_LIST) {
      const chunk = list.slice(start, start + MAX_LIST)
      const size = 2 ** Math.ceil(Math.log2(chunk.length))
      rows.push(...(await variant(size)(link, [scope, ...chunk, ...Array(size - chunk.length).fill(null)])))
    }
    return rows
  }
}
