import type { ColumnDefinitionBuilder, Compilable, CreateTableBuilder, SchemaModule } from 'kysely'
import type { Dialect } from '../backend.js'
import { fullTextSchema } from '../full-text.js'

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull()

export function knowledge(schema: SchemaModule, dialect: Dialect): Compilable[] {
  const table = (name: string): CreateTableBuilder<string, string> =>
    schema.createTable(name).addColumn('scope', 'text', required)
  const terms = table('terms')
    .addColumn('id', 'text', required)
    .addColumn('seq', 'integer', required)
    .addColumn('terms', 'text', required)
  return [
    table('knowledge')
      .addColumn('id', 'text', required)
      .addColumn('kind', 'text', required)
      .addColumn('status', 'text', required)
      .addColumn('confidence', 'real', required)
      .addColumn('seq', 'integer', required)
      .addColumn('gist', 'text')
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('knowledge_key', ['scope', 'id']),
    schema.createIndex('knowledge_by_status').on('knowledge').columns(['scope', 'status', 'confidence']),
    schema.createIndex('knowledge_by_gist').on('knowledge').columns(['scope', 'gist', 'seq']),
    table('bindings')
      .addColumn('program', 'text', required)
      .addColumn('id', 'text', required)
      .addPrimaryKeyConstraint('bindings_key', ['scope', 'program', 'id']),
    table('turns')
      .addColumn('seq', 'integer', required)
      .addColumn('talk', 'text', required)
      .addColumn('teaches', 'integer', required)
      .addPrimaryKeyConstraint('turns_key', ['scope', 'seq']),
    schema.createIndex('turns_by_talk').on('turns').columns(['scope', 'talk', 'seq']),
    table('extractions')
      .addColumn('extractor', 'text', required)
      .addColumn('seq', 'integer', required)
      .addPrimaryKeyConstraint('extractions_key', ['scope', 'extractor', 'seq']),
    table('vectors')
      .addColumn('id', 'text', required)
      .addColumn('vector', 'text', required)
      .addPrimaryKeyConstraint('vectors_key', ['scope', 'id']),
    dialect === 'sqlite'
      ? // The full-text index refers to rows by number, and a vacuum keeps only numbers that are declared.
        terms
          .addColumn('number', 'integer', (column) => column.primaryKey())
          .addUniqueConstraint('terms_key', ['scope', 'id'])
      : terms
          .addColumn('number', 'integer', (column) => column.generatedAlwaysAsIdentity())
          .addPrimaryKeyConstraint('terms_key', ['scope', 'id']),
    schema.createIndex('terms_by_seq').on('terms').columns(['scope', 'seq']),
    ...fullTextSchema(dialect),
  ]
}
