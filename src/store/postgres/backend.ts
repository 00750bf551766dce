import { PostgresAdapter } from 'kysely'
import type { Backend } from '../backend.js'
import { createBuilder } from '../query.js'
import { parseAddress } from './address.js'
import { createSchema, identify, readSize, setVersion } from './catalog.js'
import { PostgresChannel } from './channel.js'
import { Compiler, translateSql } from './compiler.js'
import { PostgresConnection } from './connection.js'
import { explain } from './errors.js'
import { Pool } from './pool.js'
import { postgresScrubber, rewritePostgres } from './scrub.js'
import { SCHEMA_MARK, Statements } from './statement.js'

/** Three weeks. Neither PostgreSQL's timers nor Node's go past 31 bits. */
const MAX_TIMEOUT_MS = 21 * 24 * 3_600_000

/** The store at a `postgres://` URL. It connects when it is first used. `home` is known once `version` has run. */
export function openPostgres(url: string, lockTimeoutMs: number): Backend {
  const timeoutMs = Math.min(lockTimeoutMs, MAX_TIMEOUT_MS)
  const address = parseAddress(url)
  const pool = new Pool(address, timeoutMs)
  const statements = new Statements(address)
  const channel = new PostgresChannel(() => backend.connect(), address)
  let home = ''
  let inUse = 0
  let onIdle: (() => void) | undefined
  const backend: Backend<PostgresConnection> = {
    location: address.location,
    get home() {
      return home
    },
    dialect: 'postgres',
    timeoutMs,
    // Its SQL suits any store: `Statements` fits it to one.
    builder: createBuilder(PostgresAdapter, Compiler).withSchema(SCHEMA_MARK),
    translate: translateSql,
    channel,
    async connect() {
      inUse++
      // A new subscription is in force by the time that the next read or write returns.
      await channel.listening
      return new PostgresConnection(backend, pool, statements, () => --inUse === 0 && onIdle?.())
    },
    async close() {
      if (inUse > 0)
        await new Promise<void>((resolve) => {
          onIdle = resolve
        })
      await pool.end()
    },
    async version(connection) {
      const identity = await identify(connection, address)
      home = identity?.home ?? ''
      channel.name = identity?.channel ?? ''
      return identity?.version ?? 0
    },
    create: (connection) => createSchema(connection, address),
    setVersion: (connection, version) => setVersion(connection, address, version),
    bytes: (connection) => readSize(connection, address),
    rewrite: (connection) => rewritePostgres(connection, address),
    scrubber: async (connection) => postgresScrubber(connection, address),
    explain: (error) => explain(error, address.location),
  }
  return backend
}
