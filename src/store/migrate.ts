import type { Compilable, Kysely, SchemaModule } from 'kysely'
import { InputError } from '../events/errors.js'
import { type Backend, type Link, run } from './backend.js'
import { ledger } from './migrations/001-ledger.js'
import { knowledge } from './migrations/002-knowledge.js'
import { reflexes } from './migrations/003-reflexes.js'
import { generations } from './migrations/004-generations.js'
import type { Tables } from './schema.js'

/** The statements that take a store from one version to the next. A released migration never changes. */
type Migration = (schema: SchemaModule, dialect: Backend['dialect'], db: Kysely<Tables>) => Compilable[]

const MIGRATIONS: Migration[] = [ledger, knowledge, reflexes, generations]

export const STORE_VERSION = MIGRATIONS.length

export function refuseNewer(version: number, location: string): void {
  if (version <= STORE_VERSION) return
  throw new InputError(
    `The store ${location} was written by a newer Hardwon (format ${version}; this one reads up to ${STORE_VERSION}), so upgrade Hardwon to use it.`,
  )
}

/** Brings the store up to date. Call it in a transaction, so that it happens whole and once. */
export async function migrate(link: Link): Promise<void> {
  const { backend } = link
  await backend.lockAll?.(link)
  const version = await backend.version(link)
  refuseNewer(version, backend.location)
  if (version === STORE_VERSION) return
  if (version === 0) await backend.create?.(link)
  for (const migration of MIGRATIONS.slice(version)) {
    for (const statement of migration(backend.builder.schema, backend.dialect, backend.builder))
      await run(link, () => statement)
  }
  await backend.setVersion(link, STORE_VERSION)
}
