import pg from 'pg'
import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import type { PostgresPool } from '../options.js'
import { CONNECT_TIMEOUT_MS, GRACE_MS, withTimeout } from '../timeouts.js'
import { hostAndPort, invalidUrl, refuseAmbiguousUrl } from '../url.js'
import type { Backend } from './backend.js'
import { postgresConnectionError } from './errors.js'
import { RESET_SESSION } from './session-state.js'

/** An agent runs a handful of calls at once. Any more are queued. */
const MAX_CONNECTIONS = 8

/** What became of a connection while it was held. */
interface Use {
  failed: boolean
  /** Whether its statement could have left state. */
  isDirty: boolean
}

/** The connections to one database: a pool of the gateway's own, or the application's. None goes back with state on it. */
export class ConnectionPool {
  readonly name: string
  readonly user: string | undefined
  private readonly url: string
  private readonly isOwn: boolean
  private readonly pool: pg.Pool
  /** For polling or ending a running statement, which must not queue behind other statements. */
  private readonly monitor: pg.Pool
  /** The connections that are known to have no pooler between them and their backend. */
  private readonly direct = new WeakSet<pg.PoolClient>()

  constructor(source: string | PostgresPool) {
    this.isOwn = typeof source === 'string'
    const { Client, config } = typeof source === 'string' ? driverFor(source) : driverOf(source)
    const client = resolveConfig(Client, config)
    const { host, port, database, user } = client
    this.url = config.connectionString ?? ''
    this.name = `postgres://${hostAndPort(host, port)}/${database}`
    // Options such as `-c role=…` or `-c app.tenant=…` change which rows and rights one user has.
    const { options } = (client as pg.Client & { connectionParameters: pg.ClientConfig }).connectionParameters
    this.user = options ? `${user} ${digest(options)}` : user
    const poolOf = (max: number): pg.Pool =>
      new pg.Pool({ Client: clientClass(Client, config), max, allowExitOnIdle: true }).on('error', ignore)
    this.pool = this.isOwn ? poolOf(MAX_CONNECTIONS) : (source as pg.Pool)
    this.monitor = poolOf(1)
  }

  async acquire(): Promise<pg.PoolClient> {
    try {
      // A pool listens for a connection's errors only while it is idle.
      return (await this.pool.connect()).on('error', ignore)
    } catch (error) {
      throw postgresConnectionError(error, this.name, this.url)
    }
  }

  /** Notes where a connection's statement ran. A pooler makes up the id that it gives its clients. */
  noteBackend(client: pg.PoolClient, { pid }: Backend): void {
    if (pid === (client as pg.PoolClient & { processID: number }).processID) this.direct.add(client)
  }

  /** Whether the connection and its backend are the gateway's alone, so that `release` can reset them. */
  isExclusive(client: pg.PoolClient): boolean {
    return this.isOwn && this.direct.has(client)
  }

  /**
   * Whether a session must be reset in its statement's own round trip, after which a pooler gives the backend to others.
   * An application's connection has state of its own, so it is reset only if it will be closed.
   */
  resetsAtOnce(client: pg.PoolClient, isDirty: boolean): boolean {
    return this.isOwn ? !this.direct.has(client) : isDirty
  }

  /** Drops what outlives a transaction: advisory locks, temporary tables, settings. It never rejects. */
  async release(client: pg.PoolClient, { failed, isDirty }: Use): Promise<void> {
    const reset = async (): Promise<void> => {
      // A pooler keeps the backend until the failed transaction ends.
      if (failed)
        await client.query(['ROLLBACK', ...(this.resetsAtOnce(client, isDirty) ? RESET_SESSION : [])].join(';'))
      if (this.isExclusive(client)) await client.query('DISCARD ALL')
    }
    await withTimeout(GRACE_MS, reset()).then(
      () => (isDirty && !this.isOwn ? this.discard(client) : client.off('error', ignore).release()),
      () => this.discard(client),
    )
  }

  /** Closes a connection. Its pool opens another when one is needed. */
  discard(client: pg.PoolClient): void {
    client.release(true)
  }

  async isBlocked(backend: Backend | undefined): Promise<boolean> {
    return this.askAbout(backend, 'cardinality(pg_catalog.pg_blocking_pids(pid)) > 0')
  }

  /** Ends a statement that has outlived its timeout, for instance by catching the cancel. False if it cannot. */
  terminate(backend: Backend | undefined): Promise<boolean> {
    return withTimeout(GRACE_MS, this.askAbout(backend, 'pg_catalog.pg_terminate_backend(pid)')).catch(() => false)
  }

  async close(): Promise<void> {
    await Promise.all([this.isOwn && this.pool.end(), this.monitor.end()])
  }

  /** With no backend, the statement has not begun. */
  private async askAbout(backend: Backend | undefined, question: string): Promise<boolean> {
    if (!backend) return false
    const text = `SELECT (${question})::text AS answer FROM pg_catalog.pg_stat_activity WHERE ${backend.where}`
    const query = { text, values: backend.values, query_timeout: GRACE_MS }
    return (await this.monitor.query<{ answer: string }>(query)).rows[0]?.answer === 'true'
  }
}

interface Driver {
  Client: typeof pg.Client
  config: pg.ClientConfig
}

function driverFor(url: string): Driver {
  refuseAmbiguousUrl(url)
  return { Client: pg.Client, config: { connectionString: url, fallback_application_name: 'hardwon', keepAlive: true } }
}

/** What the application's pool makes its own connections from. */
function driverOf(pool: PostgresPool): Driver {
  const { Client, options } = pool as pg.Pool & Pick<Driver, 'Client'>
  if (typeof Client !== 'function' || options.pipeline || !('connection' in resolveConfig(Client, options)))
    throw new InputError('The pool must be a Pool of the package pg, with neither pg-native nor `pipeline`.')
  // The pool hides the password from a spread.
  return { Client, config: { ...options, password: options.password } }
}

/** The timeout is the client's, since the pool's would also cut short a wait for a free connection. */
function clientClass(Client: Driver['Client'], config: pg.ClientConfig): new () => pg.Client {
  return class extends Client {
    constructor() {
      super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS })
      this.on('error', ignore)
      // A login that the driver itself gives up on leaves its socket open, which would keep the process alive.
      const hangUp = (): void => void this.connection.stream.destroy()
      this.connection.once('error', hangUp)
    }
  }
}

/** The driver fills in what the URL leaves out, from PGHOST and the like. */
function resolveConfig(Client: Driver['Client'], config: pg.ClientConfig): pg.Client {
  try {
    return new Client(config)
  } catch (error) {
    // A certificate that cannot be read is worth naming; a parser's error would repeat the URL.
    throw (error as NodeJS.ErrnoException).syscall ? error : invalidUrl()
  }
}

/** A lost connection also fails the query that is using it, which is where it is reported. */
function ignore(): void {}
