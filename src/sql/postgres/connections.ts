import pg from 'pg'
import { digest } from '../../events/digest.js'
import { CONNECT_TIMEOUT_MS, GRACE_MS, withTimeout } from '../timeouts.js'
import { hostAndPort, invalidUrl, refuseAmbiguousUrl } from '../url.js'
import { postgresConnectionError } from './errors.js'

/** An agent runs a handful of calls at once. Any more are queued. */
const MAX_CONNECTIONS = 8

/** The driver's pool for one database. A connection is reset before it goes back. */
export class ConnectionPool {
  readonly name: string
  readonly user: string | undefined
  private readonly pool: pg.Pool
  /** For polling or ending a running statement, which must not queue behind other statements. */
  private readonly monitor: pg.Pool

  constructor(private readonly url: string) {
    const config = { connectionString: url, fallback_application_name: 'hardwon', keepAlive: true }
    const client = resolveConfig(config)
    const { host, port, database, user } = client
    this.name = `postgres://${hostAndPort(host, port)}/${database}`
    // Options such as `-c role=…` or `-c app.tenant=…` change which rows and rights one user has.
    const { options } = (client as pg.Client & { connectionParameters: pg.ClientConfig }).connectionParameters
    this.user = options ? `${user} ${digest(options)}` : user
    const Client = clientClass(config)
    this.pool = new pg.Pool({ Client, max: MAX_CONNECTIONS, allowExitOnIdle: true }).on('error', ignore)
    this.monitor = new pg.Pool({ Client, max: 1, allowExitOnIdle: true }).on('error', ignore)
  }

  async acquire(): Promise<pg.PoolClient> {
    try {
      return await this.pool.connect()
    } catch (error) {
      throw postgresConnectionError(error, this.name, this.url)
    }
  }

  /** Drops what outlives a transaction: advisory locks, temporary tables, settings. It never rejects. */
  async release(client: pg.PoolClient, failed: boolean): Promise<void> {
    const reset = async (): Promise<void> => {
      if (failed) await client.query('ROLLBACK')
      await client.query('DISCARD ALL')
    }
    await withTimeout(GRACE_MS, reset()).then(
      () => client.release(),
      () => client.release(true),
    )
  }

  async isBlocked(client: pg.PoolClient): Promise<boolean> {
    return this.askAbout(client, 'cardinality(pg_catalog.pg_blocking_pids($1)) > 0')
  }

  /** Ends a statement that has outlived its timeout, for instance by catching the cancel. False if it cannot. */
  terminate(client: pg.PoolClient): Promise<boolean> {
    return withTimeout(GRACE_MS, this.askAbout(client, 'pg_catalog.pg_terminate_backend($1)')).catch(() => false)
  }

  async close(): Promise<void> {
    await Promise.all([this.pool.end(), this.monitor.end()])
  }

  private async askAbout(client: pg.PoolClient, question: string): Promise<boolean> {
    const { processID } = client as pg.PoolClient & { processID: number }
    const query = { text: `SELECT ${question} AS answer`, values: [processID], query_timeout: GRACE_MS }
    return (await this.monitor.query<{ answer: boolean }>(query)).rows[0]?.answer === true
  }
}

/** The timeout is the client's, since the pool's would also cut short a wait for a free connection. */
function clientClass(config: pg.ClientConfig): new () => pg.Client {
  return class extends pg.Client {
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
function resolveConfig(config: pg.ClientConfig & { connectionString: string }): pg.Client {
  refuseAmbiguousUrl(config.connectionString)
  try {
    return new pg.Client(config)
  } catch (error) {
    // A certificate that cannot be read is worth naming; a parser's error would repeat the URL.
    throw (error as NodeJS.ErrnoException).syscall ? error : invalidUrl()
  }
}

/** A lost connection also fails the query that is using it, which is where it is reported. */
function ignore(): void {}
