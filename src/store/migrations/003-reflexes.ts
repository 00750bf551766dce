import { type ColumnDefinitionBuilder, type Compilable, type SchemaModule, sql } from 'kysely'
import type { Backend } from '../backend.js'

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull()

export function reflexes(schema: SchemaModule, dialect: Backend['dialect']): Compilable[] {
  const cues = schema
    .createTable('cues')
    .addColumn('scope', 'text', required)
    .addColumn('cue', 'text', required)
    .addColumn('id', 'text')
    .addColumn('intent', 'text')
    .addColumn('body', 'text', required)
    .addPrimaryKeyConstraint('cues_key', ['scope', 'cue'])
  return [
    // The rows are many and small: a second copy of each key would nearly double them.
    dialect === 'sqlite' ? cues.modifyEnd(sql`without rowid`) : cues,
    schema.createIndex('cues_by_id').on('cues').columns(['scope', 'id']).where('id', 'is not', null),
    schema
      .createTable('examples')
      .addColumn('scope', 'text', required)
      .addColumn('phrase', 'text', required)
      .addColumn('id', 'text', required)
      .addColumn('intent', 'text', required)
      .addColumn('reply', 'text')
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('examples_key', ['scope', 'phrase', 'id']),
    schema.createIndex('examples_by_intent').on('examples').columns(['scope', 'intent', 'reply']),
  ]
}
