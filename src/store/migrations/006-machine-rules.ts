import type { Compilable, SchemaModule } from 'kysely'

export function machineRules(schema: SchemaModule): Compilable[] {
  return [
    schema.alterTable('rules').addColumn('machine_part', 'text'),
    schema.createIndex('rules_by_machine').on('rules').columns(['machine_part']).where('machine_part', 'is not', null),
  ]
}
