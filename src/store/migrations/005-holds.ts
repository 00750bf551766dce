import type { ColumnDefinitionBuilder, Compilable, Kysely, SchemaModule } from 'kysely'
import type { Dialect } from '../backend.js'
import type { Tables } from '../schema.js'

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull()

export function holds(schema: SchemaModule, _dialect: Dialect, db: Kysely<Tables>): Compilable[] {
  return [
    schema
      .createTable('holds')
      .addColumn('scope', 'text', required)
      .addColumn('seq', 'integer', required)
      .addColumn('rule', 'text', required)
      .addColumn('at', 'text', required)
      .addColumn('source', 'text', required)
      .addColumn('session', 'text', required)
      .addColumn('leads', 'integer', required)
      .addColumn('outcome', 'text', required)
      .addColumn('result', 'text')
      .addColumn('shown_by', 'integer')
      .addPrimaryKeyConstraint('holds_key', ['scope', 'seq', 'rule']),
    schema.createIndex('holds_by_time').on('holds').columns(['scope', 'at', 'seq']),
    schema.createIndex('holds_by_rule').on('holds').columns(['scope', 'rule', 'at', 'seq']),
    schema.createIndex('holds_by_session').on('holds').columns(['scope', 'session', 'at', 'seq']),
    schema.alterTable('rules').addColumn('confirmed_at', 'text', (column) => column.notNull().defaultTo('')),
    schema.dropIndex('rules_by_profile'),
    db.updateTable('rules').set((eb) => ({ confirmed_at: eb.ref('last_at') })),
    schema.createIndex('rules_by_profile').on('rules').columns(['scope', 'profile', 'confirmed_at']),
  ]
}
