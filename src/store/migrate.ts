import type { Compilable, Kysely, SchemaModule } from 'kysely'
import { InputError } from '../events/errors.js'
import type { Dialect, DriverConnection } from './backend.js'
import { ledger } from './migrations/001-ledger.js'
import { knowledge } from './migrations/002-knowledge.js'
import { reflexes } from './migrations/003-reflexes.js'
import { generations } from './migrations/004-generations.js'
import { holds } from './migrations/005-holds.js'
import { machineRules } from './migrations/006-machine-rules.js'
import { run } from './query.js'
import type { Tables } from './schema.js'

/** The statements that take a store from one version to the next. A released migration never changes. */
type Migration = (schema: SchemaModule, dialect: Dialect, db: Kysely<Tables>) => Compilable[]

const MIGRATIONS: Migration[] = [ledger, knowledge, reflexes, generations, holds, machineRules]

export const STORE_VERSION = MIGRATIONS.length

export function refuseNewer(version: number, location: string): void {
  if (version <= STORE_VERSION) return
  throw new InputError(
    `The store ${location} was written by a newer Hardwon (format ${version}; this one reads up to ${STORE_VERSION}), so upgrade Hardwon to use it.`,
  )
}

/** Brings the store up to date. Call it in a transaction, so that it happens whole and once. */
export async function migrate(connection: DriverConnection): Promise<void> {
  const { backend } = connection
  await connection.lockAll?.()
  const version = await backend.version(connection)
  refuseNewer(version, backend.location)
  if (version === STORE_VERSION) return
  if (version === 0) await backend.create?.(connection)
  for (const migration of MIGRATIONS.slice(version)) {
    for (const statement of migration(backend.builder.schema, backend.dialect, backend.builder))
      await run(connection, () => statement)
  }
  await backend.setVersion(connection, STORE_VERSION)
}
