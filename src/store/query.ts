import type { Compilable, CompiledQuery, Kysely } from 'kysely'
import type { Connection, Dialect } from './backend.js'
import type { Tables } from './schema.js'

/** Builds and runs a query. For one that runs on every call, use `prepare`. */
export function run<Row>(connection: Connection, build: (db: Kysely<Tables>) => Compilable<Row>): Promise<Row[]> {
  return connection.execute(build(connection.backend.builder).compile())
}

export type Prepared<Values, Row> = (connection: Connection, values: Values) => Promise<Row[]>

class Placeholder {
  constructor(readonly name: string) {}
}

/** Stands in for a query's values while it is compiled: each property is a placeholder of that name. */
const PLACEHOLDERS = new Proxy({}, { get: (_target, name: string) => new Placeholder(name) })

/**
 * A query that is compiled once for each dialect, since building one costs more than running it. `build` is given
 * placeholders, so it may pass its values to the builder but not look at them.
 */
export function prepare<Values extends object, Row = never>(
  build: (db: Kysely<Tables>, values: Values) => Compilable<Row> | Compilable<unknown>,
): Prepared<Values, Row> {
  const compiled: Partial<Record<Dialect, CompiledQuery>> = {}
  return (connection, values) => {
    const { dialect, builder } = connection.backend
    compiled[dialect] ??= build(builder, PLACEHOLDERS as Values).compile()
    const parameters = compiled[dialect].parameters.map((each) =>
      each instanceof Placeholder ? values[each.name as keyof Values] : each,
    )
    return connection.execute({ sql: compiled[dialect].sql, parameters, isPrepared: true })
  }
}

/** The longest list in one query; a longer one takes several. */
const MAX_LIST = 256

/** A prepared query with one list for `IN`. Lists are padded to a power of two, so few variants are compiled. */
export function prepareList<Row>(
  build: (db: Kysely<Tables>, scope: string, list: string[]) => Compilable<Row>,
): (connection: Connection, scope: string, list: readonly string[]) => Promise<Row[]> {
  // The values of a variant are the scope, and then the list.
  const variants = Array.from({ length: Math.log2(MAX_LIST) + 1 }, (_, power) =>
    prepare<string[], Row>((db, values) => {
      const list = Array.from({ length: 2 ** power }, (_, index) => values[index + 1] as string)
      return build(db, values[0] as string, list)
    }),
  )
  return async (connection, scope, list) => {
    const rows: Row[] = []
    for (let start = 0; start < list.length; start += MAX_LIST) {
      const chunk = list.slice(start, start + MAX_LIST)
      const power = Math.ceil(Math.log2(chunk.length))
      const variant = variants[power] as Prepared<string[], Row>
      rows.push(...(await variant(connection, [scope, ...chunk, ...Array(2 ** power - chunk.length).fill(null)])))
    }
    return rows
  }
}

/** A row whose content is JSON text. */
export type Body = { body: string }

export function parseBodies<Value>(rows: readonly Body[]): Value[] {
  return rows.map(({ body }) => JSON.parse(body))
}
