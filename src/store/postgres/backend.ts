import type { Kysely } from 'kysely'
import type { Backend, Link } from '../backend.js'
import type { Tables } from '../schema.js'
import { addressOf } from './address.js'
import { bytesOf, create, identify, setVersion } from './catalog.js'
import { PostgresChannel } from './channel.js'
import { builderFor } from './compiler.js'
import { PostgresDriver } from './driver.js'
import { explain } from './errors.js'
import { postgresScrubber, rewritePostgres } from './scrub.js'
import type { Session } from './session.js'

/** Three weeks. Neither PostgreSQL's timers nor Node's go past 31 bits. */
const MAX_PATIENCE_MS = 21 * 24 * 3_600_000

/** The store at a `postgres://` URL. It connects when it is first used, and knows itself once asked its version. */
export function openPostgres(url: string, lockTimeoutMs: number): Backend {
  const timeoutMs = Math.min(lockTimeoutMs, MAX_PATIENCE_MS)
  const address = addressOf(url)
  const driver = new PostgresDriver(address, timeoutMs)
  const channel = new PostgresChannel(driver, address)
  const sessionOf = (link: Link): Session => link.connection as Session
  let builder: Kysely<Tables> | undefined
  let home = ''
  return {
    location: address.location,
    get home() {
      return home
    },
    dialect: 'postgres',
    timeoutMs,
    driver,
    channel,
    get builder() {
      builder ??= builderFor(driver)
      return builder
    },
    lock: (link, scope) => driver.locksOf(link.connection).scope(scope),
    lockAll: (link) => driver.locksOf(link.connection).store(),
    async version(link) {
      const identity = await identify(sessionOf(link), address)
      home = identity?.home ?? ''
      channel.name = identity?.channel ?? ''
      return identity?.version ?? 0
    },
    create: (link) => create(sessionOf(link), address),
    setVersion: (link, version) => setVersion(sessionOf(link), address, version),
    bytes: (link) => bytesOf(sessionOf(link), address),
    rewrite: (link) => rewritePostgres(driver, sessionOf(link), address, timeoutMs),
    scrubber: async () => postgresScrubber(address),
    explain: (error) => explain(error, address.location),
  }
}
