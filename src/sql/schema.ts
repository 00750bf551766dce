import type { Database, Table } from './database.js'

/** What a database holds. */
export interface Schema {
  dialect: Database['dialect']
  tables: Table[]
}

/** A table in a few lines, for a model to read. */
export function describeTable({ name, kind, rows, columns, indexes, constraints, triggers }: Table): string {
  const size = rows === undefined ? '' : `, about ${rows} rows`
  const fields = columns.map(
    (column) =>
      `${column.name} ${column.type}${column.nullable ? '' : ' NOT NULL'}${column.default ? ` DEFAULT ${column.default}` : ''}`,
  )
  return [`${name} (${kind}${size})`, ...fields, ...constraints, ...indexes, ...triggers].join('\n  ')
}
