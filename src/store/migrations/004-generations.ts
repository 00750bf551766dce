import type { ColumnDefinitionBuilder, Compilable, Kysely, SchemaModule } from 'kysely'
import type { Dialect } from '../backend.js'
import type { Tables } from '../schema.js'

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull()

export function generations(schema: SchemaModule, _dialect: Dialect, db: Kysely<Tables>): Compilable[] {
  return [
    schema
      .createTable('generations')
      .addColumn('scope', 'text', (column) => column.primaryKey())
      .addColumn('live', 'integer', required)
      .addColumn('version', 'integer', required)
      .addColumn('body', 'text'),
    // What earlier formats derived is generation 0, and has version 0.
    db
      .insertInto('generations')
      .columns(['scope', 'live', 'version'])
      .expression(db.selectFrom('scopes').select((eb) => ['scope', eb.lit(0).as('live'), eb.lit(0).as('version')])),
    schema
      .createTable('scrubs')
      .addColumn('id', 'integer', (column) => column.primaryKey())
      .addColumn('requested', 'integer', required)
      .addColumn('started', 'integer', required)
      .addColumn('finished', 'integer', required)
      .addColumn('format', 'integer', required)
      .addColumn('part', 'integer', required)
      .addColumn('place', 'text', required),
    db.insertInto('scrubs').values({ id: 1, requested: 0, started: 0, finished: 0, format: 0, part: 0, place: '' }),
  ]
}
