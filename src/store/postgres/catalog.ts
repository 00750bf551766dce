import { randomUUID } from 'node:crypto'
import { InputError } from '../../events/errors.js'
import { thisMachine } from '../../events/machine.js'
import { refuseNewer } from '../migrate.js'
import type { Address } from './address.js'
import { CREATE_LONG_KEYS } from './long-keys.js'
import type { Session } from './session.js'
import { SCHEMA } from './statement.js'

/** The one row of the table that marks a schema as a store. */
export interface Identity {
  version: number
  home: string
  channel: string
}

const IDENTITY = 'hardwon_store'
/** The planner needs to know how these are spread, and none holds words that can be forgotten. */
const SAMPLED = ['scope', 'type', 'at', 'last_at', 'shelf', 'status', 'kind', 'profile']

const NAMESPACE = '(select oid from pg_namespace where nspname = $1)'
const SURVEY = `select current_setting('server_encoding') as encoding, ${NAMESPACE} is not null as "hasSchema",
  exists (select from pg_class where relname = '${IDENTITY}' and relnamespace = ${NAMESPACE}) as "isStore"`
const ANY_TABLE = `select from pg_class where relnamespace = ${NAMESPACE} limit 1`
const TEXT_COLUMNS = `select relname as "table", attname as "column" from pg_class join pg_attribute on attrelid = oid
  where relnamespace = ${NAMESPACE} and relkind in ('r', 'p') and not relispartition
    and atttypid in ('text'::regtype, 'text[]'::regtype) order by 1, 2`
const BYTES = `select coalesce(sum(pg_total_relation_size(oid)), 0) as bytes from pg_class
  where relnamespace = ${NAMESPACE} and relkind = 'r'`

type Survey = { encoding: string; hasSchema: boolean; isStore: boolean }

/** What the schema says of itself; nothing if it is empty or missing. This only reads, so what it refuses is untouched. */
export async function identify(session: Session, { schema, location }: Address): Promise<Identity | undefined> {
  // In this order: a store gets its mark in the transaction that makes its first table.
  const [tables, [survey]] = await Promise.all([
    session.ask(ANY_TABLE, [schema]),
    session.ask<Survey>(SURVEY, [schema]),
  ])
  if (survey?.encoding !== 'UTF8')
    throw new InputError(`The database of ${location} is encoded in ${survey?.encoding}, and a store needs UTF8.`)
  if (!survey.isStore) {
    if (tables.length === 0) return undefined
    throw new InputError(
      `The schema ${schema} of ${location} holds another program's tables. Name an empty one with ?schema=NAME.`,
    )
  }
  const [identity] = await session.ask<Identity>(`select version, home, channel from ${SCHEMA}.${IDENTITY}`)
  refuseNewer(identity?.version ?? 0, location)
  return identity
}

/** Makes the schema, and the tables that no migration knows of. */
export async function create(session: Session, { schema }: Address): Promise<void> {
  const [survey] = await session.ask<Survey>(SURVEY, [schema])
  // With `if not exists`, a user who was given a schema would still need the right to create one.
  if (!survey?.hasSchema) await session.post(`create schema ${SCHEMA}`)
  await session.post(
    `create table ${SCHEMA}.${IDENTITY} (version integer primary key, home text not null, channel text not null)`,
  )
  await session.post(`insert into ${SCHEMA}.${IDENTITY} values (0, $1, $2)`, [thisMachine(), randomUUID()])
  await session.post(CREATE_LONG_KEYS)
}

export async function setVersion(session: Session, address: Address, version: number): Promise<void> {
  await omitStatistics(session, address)
  await session.post(`update ${SCHEMA}.${IDENTITY} set version = $1`, [version])
}

/** The planner's statistics quote rows, in a catalog that no scrub can rewrite. For one table, or all. */
export async function omitStatistics(session: Session, address: Address, only?: string): Promise<void> {
  for (const [table, columns] of await textColumns(session, address)) {
    const changes = columns.filter((name) => !SAMPLED.includes(name)).map((name) => `alter "${name}" set statistics 0`)
    if (changes.length > 0 && table === (only ?? table))
      await session.post(`alter table ${SCHEMA}."${table}" ${changes.join(', ')}`)
  }
}

/** By table. */
export async function textColumns(session: Session, { schema }: Address): Promise<Map<string, string[]>> {
  const tables = new Map<string, string[]>()
  for (const { table, column } of await session.ask<{ table: string; column: string }>(TEXT_COLUMNS, [schema]))
    tables.set(table, [...(tables.get(table) ?? []), column])
  return tables
}

export async function bytesOf(session: Session, { schema }: Address): Promise<number> {
  return (await session.ask<{ bytes: number }>(BYTES, [schema]))[0]?.bytes ?? 0
}
