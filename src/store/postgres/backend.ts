import type { Kysely } from 'kysely'
import type { Backend, Link } from '../backend.js'
import type { Tables } from '../schema.js'
import { addressOf } from './address.js'
import { bytesOf, create, identify, setVersion } from './catalog.js'
import { builderFor } from './compiler.js'
import { PostgresDriver } from './driver.js'
import { explain } from './errors.js'
import { scrubPostgres } from './scrub.js'
import type { Session } from './session.js'

/** The store at a `postgres://` URL. It connects when it is first used, and knows its home once asked its version. */
export function openPostgres(url: string, patienceMs: number): Backend {
  const address = addressOf(url)
  const driver = new PostgresDriver(address, patienceMs)
  const sessionOf = (link: Link): Session => link.connection as Session
  let builder: Kysely<Tables> | undefined
  let home = ''
  return {
    location: address.location,
    get home() {
      return home
    },
    dialect: 'postgres',
    driver,
    get builder() {
      builder ??= builderFor(driver)
      return builder
    },
    lock: (link, scope) => driver.locksOf(link.connection).scope(scope),
    lockAll: (link) => driver.locksOf(link.connection).store(),
    async version(link) {
      const identity = await identify(sessionOf(link), address)
      home = identity?.home ?? ''
      return identity?.version ?? 0
    },
    create: (link) => create(sessionOf(link), address),
    setVersion: (link, version) => setVersion(sessionOf(link), address, version),
    bytes: (link) => bytesOf(sessionOf(link), address),
    scrub: (link) => scrubPostgres(driver, sessionOf(link), address, patienceMs),
    explain: (error) => explain(error, address.location),
  }
}
