import type { ColumnDefinitionBuilder, Compilable, SchemaModule } from 'kysely'

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull()

export function ledger(schema: SchemaModule): Compilable[] {
  return [
    schema.createTable('scopes').addColumn('scope', 'text', (column) => column.primaryKey()),
    schema
      .createTable('events')
      .addColumn('scope', 'text', required)
      .addColumn('seq', 'integer', required)
      .addColumn('at', 'text', required)
      .addColumn('source', 'text', required)
      .addColumn('type', 'text', required)
      .addColumn('key', 'text')
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('events_key', ['scope', 'seq']),
    schema.createIndex('events_by_key').on('events').columns(['scope', 'key']),
    schema.createIndex('events_by_time').on('events').columns(['scope', 'at']),
    schema
      .createTable('readings')
      .addColumn('log', 'text', required)
      .addColumn('batch', 'integer', required)
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('readings_key', ['log', 'batch']),
    schema
      .createTable('rules')
      .addColumn('scope', 'text', required)
      .addColumn('id', 'text', required)
      .addColumn('part', 'text', required)
      .addColumn('failures', 'integer', required)
      .addColumn('last_at', 'text', required)
      .addColumn('cost', 'integer', required)
      .addColumn('sessions', 'integer', required)
      .addColumn('profile', 'text', required)
      .addColumn('fix_part', 'text')
      .addColumn('words', 'text', required)
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('rules_key', ['scope', 'id']),
    schema.createIndex('rules_by_part').on('rules').columns(['scope', 'part']),
    schema.createIndex('rules_by_failures').on('rules').columns(['scope', 'failures', 'last_at', 'id']),
    schema.createIndex('rules_by_profile').on('rules').columns(['scope', 'profile', 'last_at']),
    schema.createIndex('rules_by_fix').on('rules').columns(['scope', 'fix_part']).where('fix_part', 'is not', null),
    schema
      .createTable('rule_changes')
      .addColumn('scope', 'text', required)
      .addColumn('change', 'text', required)
      .addColumn('rule', 'text', required)
      .addPrimaryKeyConstraint('rule_changes_key', ['scope', 'change', 'rule']),
    schema.createIndex('rule_changes_by_rule').on('rule_changes').columns(['scope', 'rule']),
    schema
      .createTable('documents')
      .addColumn('scope', 'text', required)
      .addColumn('shelf', 'text', required)
      .addColumn('id', 'text', required)
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('documents_key', ['scope', 'shelf', 'id']),
  ]
}
