import { randomUUID } from 'node:crypto'
import { InputError } from '../../events/errors.js'
import { thisMachine } from '../../events/machine.js'
import { refuseNewer } from '../migrate.js'
import type { Address } from './address.js'
import type { PostgresConnection } from './connection.js'
import { CREATE_LONG_KEYS } from './encoding.js'
import { SCHEMA } from './statement.js'

/** The one row of the table that marks a schema as a store. */
interface Identity {
  version: number
  home: string
  channel: string
}

const IDENTITY = 'hardwon_store'
/** The planner needs to know how these are spread, and none holds words that can be forgotten. */
const SAMPLED = ['scope', 'type', 'at', 'last_at', 'shelf', 'status', 'kind', 'profile']

const NAMESPACE = '(select oid from pg_namespace where nspname = $1)'
const SCHEMA_STATE = `select current_setting('server_encoding') as encoding, ${NAMESPACE} is not null as "hasSchema",
  exists (select from pg_class where relname = '${IDENTITY}' and relnamespace = ${NAMESPACE}) as "isStore"`
const ANY_TABLE = `select from pg_class where relnamespace = ${NAMESPACE} limit 1`
const TEXT_COLUMNS = `select relname as "table", attname as "column" from pg_class join pg_attribute on attrelid = oid
  where relnamespace = ${NAMESPACE} and relkind in ('r', 'p') and not relispartition
    and atttypid in ('text'::regtype, 'text[]'::regtype) order by 1, 2`
const BYTES = `select coalesce(sum(pg_total_relation_size(oid)), 0) as bytes from pg_class
  where relnamespace = ${NAMESPACE} and relkind = 'r'`

type SchemaState = { encoding: string; hasSchema: boolean; isStore: boolean }

/** The schema's identity, or nothing if the schema is empty or missing. This only reads, so what it refuses is untouched. */
export async function identify(
  connection: PostgresConnection,
  { schema, location }: Address,
): Promise<Identity | undefined> {
  // In this order: a store gets its mark in the transaction that makes its first table.
  const tables = await connection.query(ANY_TABLE, [schema])
  const [state] = await connection.query<SchemaState>(SCHEMA_STATE, [schema])
  if (state?.encoding !== 'UTF8')
    throw new InputError(`The database of ${location} is encoded in ${state?.encoding}, and a store needs UTF8.`)
  if (!state.isStore) {
    if (tables.length === 0) return undefined
    throw new InputError(
      `The schema ${schema} of ${location} holds another program's tables. Name an empty one with ?schema=NAME.`,
    )
  }
  const [identity] = await connection.query<Identity>(`select version, home, channel from ${SCHEMA}.${IDENTITY}`)
  refuseNewer(identity?.version ?? 0, location)
  return identity
}

/** Makes the schema, and the tables that no migration knows of. */
export async function createSchema(connection: PostgresConnection, { schema }: Address): Promise<void> {
  const [state] = await connection.query<SchemaState>(SCHEMA_STATE, [schema])
  // With `if not exists`, a user who was given a schema would still need the right to create one.
  if (!state?.hasSchema) await connection.enqueue(`create schema ${SCHEMA}`)
  await connection.enqueue(
    `create table ${SCHEMA}.${IDENTITY} (version integer primary key, home text not null, channel text not null)`,
  )
  await connection.enqueue(`insert into ${SCHEMA}.${IDENTITY} values (0, $1, $2)`, [thisMachine(), randomUUID()])
  await connection.enqueue(CREATE_LONG_KEYS)
}

export async function setVersion(connection: PostgresConnection, address: Address, version: number): Promise<void> {
  await omitStatistics(connection, address)
  await connection.enqueue(`update ${SCHEMA}.${IDENTITY} set version = $1`, [version])
}

/** The planner's statistics quote rows, in a catalog that no scrub can rewrite. For one table, or all. */
export async function omitStatistics(connection: PostgresConnection, address: Address, only?: string): Promise<void> {
  for (const [table, columns] of await textColumns(connection, address)) {
    const changes = columns.filter((name) => !SAMPLED.includes(name)).map((name) => `alter "${name}" set statistics 0`)
    if (changes.length > 0 && table === (only ?? table))
      await connection.enqueue(`alter table ${SCHEMA}."${table}" ${changes.join(', ')}`)
  }
}

/** The names of the text columns, by table. */
export async function textColumns(connection: PostgresConnection, { schema }: Address): Promise<Map<string, string[]>> {
  const tables = new Map<string, string[]>()
  for (const { table, column } of await connection.query<{ table: string; column: string }>(TEXT_COLUMNS, [schema]))
    tables.set(table, [...(tables.get(table) ?? []), column])
  return tables
}

export async function readSize(connection: PostgresConnection, { schema }: Address): Promise<number> {
  return (await connection.query<{ bytes: number }>(BYTES, [schema]))[0]?.bytes ?? 0
}
