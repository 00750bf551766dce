import type { Compilable, CompiledQuery, Kysely } from 'kysely'
import type { Backend, Link } from './backend.js'
import type { Tables } from './schema.js'

export type Prepared<Values, Row> = (link: Link, values: Values) => Promise<Row[]>

class Placeholder {
  constructor(readonly name: string) {}
}

const PLACEHOLDERS = new Proxy({}, { get: (_target, name: string) => new Placeholder(name) })

/** A query that is compiled once for each dialect, since building one costs more than running it. */
export function prepare<Values extends object, Row = never>(
  build: (db: Kysely<Tables>, values: Values) => Compilable<Row> | Compilable<unknown>,
): Prepared<Values, Row> {
  const compiled: Partial<Record<Backend['dialect'], CompiledQuery>> = {}
  return async ({ backend, connection }, values) => {
    compiled[backend.dialect] ??= build(backend.builder, PLACEHOLDERS as Values).compile()
    const query = compiled[backend.dialect] as CompiledQuery
    const parameters = query.parameters.map((each) =>
      each instanceof Placeholder ? values[each.name as keyof Values] : each,
    )
    return (await connection.executeQuery<Row>({ ...query, parameters })).rows
  }
}

/** The longest list in one query; a longer one takes several. */
const MAX_LIST = 256

/** A prepared query with one list for `IN`. Lists are padded to a power of two, so few variants are compiled. */
export function prepareList<Row>(
  build: (db: Kysely<Tables>, scope: string, list: string[]) => Compilable<Row>,
): (link: Link, scope: string, list: readonly string[]) => Promise<Row[]> {
  const variants = new Map<number, Prepared<string[], Row>>()
  const variant = (size: number): Prepared<string[], Row> => {
    const at = (values: string[], index: number): string => values[index] as string
    const known =
      variants.get(size) ??
      prepare<string[], Row>((db, values) =>
        build(
          db,
          at(values, 0),
          Array.from({ length: size }, (_, i) => at(values, i + 1)),
        ),
      )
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
