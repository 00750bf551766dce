import type { Socket } from 'node:net'
import pg from 'pg'
import { InputError, messageOf } from '../../events/errors.js'
import type { Address } from './address.js'
import type { StoredRow } from './encoding.js'
import { DriverError, LOCK_TIMEOUT } from './errors.js'
import type { PostgresStatement } from './statement.js'

/** Writers that wait for a lock hold a connection each. The rest are kept for readers, who never wait. */
const WRITERS_SHARE = 0.6
/** An idle connection is closed after this. */
const IDLE_MS = 20_000
/** A server that says nothing for this long, beyond any wait for a lock, is taken for dead. */
const SILENCE_MS = 30_000
const KEEP_ALIVE_MS = 10_000
/**
 * A connection's plans are discarded after this many statements. A plan that was made for an empty table scans a whole
 * scope, and PostgreSQL would keep it until the table is next analysed: a minute later at best, never during an import.
 */
const PLAN_LIFETIME = 2000

const { INT8, NUMERIC } = pg.types.builtins
/** Counts and sums come as strings by default. The driver's own parsers are the application's too, so they stay. */
const TYPES = new pg.TypeOverrides()
for (const type of [INT8, NUMERIC]) TYPES.setTypeParser(type, Number)

export function clientConfig({ url, connectTimeoutMs }: Address): pg.ClientConfig {
  return {
    connectionString: url,
    connectionTimeoutMillis: connectTimeoutMs,
    fallback_application_name: 'hardwon',
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    types: TYPES,
    pipeline: true,
  }
}

export function socketOf(client: pg.Client | pg.PoolClient): Socket {
  return client.connection.stream as Socket
}

/** The driver's pool, with a limit on silence and on the connections that writers may hold. */
export class Pool {
  readonly writers: WriterQueue
  private readonly pool: pg.Pool
  /** How many statements each connection has sent. A connection that is not in here is not used again. */
  private sent = new WeakMap<pg.PoolClient, number>()

  constructor(
    address: Address,
    private readonly timeoutMs: number,
  ) {
    const config = clientConfig(address)
    try {
      // The driver reads the URL, and any certificate that it names, as it makes a client.
      new pg.Client(config)
    } catch (error) {
      throw new InputError(`The URL of the store ${address.location} cannot be used (${messageOf(error)}).`)
    }
    this.writers = new WriterQueue(Math.max(1, Math.floor(address.connections * WRITERS_SHARE)))
    this.pool = new pg.Pool({
      // Given to the pool, the time limit would also end a wait for a connection that is merely in use.
      Client: class extends pg.Client {
        constructor() {
          super(config)
        }
      },
      max: address.connections,
      idleTimeoutMillis: IDLE_MS,
      allowExitOnIdle: true,
    })
    // A lost connection fails its queries, and the pool drops it. Without a listener, the event would end the process.
    this.pool.on('error', () => {})
    this.pool.on('connect', (client) => {
      client.on('error', () => {})
      socketOf(client).on('timeout', () => socketOf(client).destroy(new Error('it has stopped answering')))
      this.sent.set(client, 0)
    })
  }

  async acquire(): Promise<pg.PoolClient> {
    const client = await this.pool.connect().catch((error: unknown) => Promise.reject(new DriverError(error)))
    socketOf(client).setTimeout(this.timeoutMs + SILENCE_MS)
    if (this.sent.has(client)) return client
    this.discard(client)
    return this.acquire()
  }

  /** Drops a lost connection. What ended it has probably ended the others too, so none of them is used again. */
  discard(client: pg.PoolClient): void {
    if (this.sent.has(client)) this.sent = new WeakMap()
    // The driver would first say goodbye, which a dead server never answers.
    socketOf(client).destroy()
    client.release(true)
  }

  /** Sends a statement without waiting for the answers to earlier ones. */
  send(client: pg.PoolClient, { text, name }: PostgresStatement, values: unknown[]): Promise<StoredRow[]> {
    const sent = this.sent.get(client)
    if (sent !== undefined) this.sent.set(client, sent + 1)
    if (sent && sent % PLAN_LIFETIME === 0) client.query('discard plans', () => {})
    return client.query({ text, name, values }).then(
      ({ rows }) => rows,
      (error: unknown) => Promise.reject(new DriverError(error)),
    )
  }

  end(): Promise<void> {
    return this.pool.end()
  }
}

/** Lets a few of this process's transactions run at a time. */
class WriterQueue {
  private readonly waiting: (() => void)[] = []
  private lastCommitAt = 0

  constructor(private free: number) {}

  /**
   * Waits for a turn, and returns how much of `timeoutMs` is left. The time counts from the last commit, so a writer
   * gives up only if those ahead of it are stuck, and then they do not each wait their whole time in turn.
   */
  async enter(timeoutMs: number): Promise<number> {
    if (this.free > 0) {
      this.free--
      return timeoutMs
    }
    const askedAt = performance.now()
    const leftMs = (): number => Math.max(0, timeoutMs - (performance.now() - Math.max(askedAt, this.lastCommitAt)))
    return new Promise((resolve, reject) => {
      const admit = (): void => {
        clearTimeout(timer)
        resolve(leftMs())
      }
      const expire = (): void => {
        if (leftMs() > 0) {
          timer = setTimeout(expire, leftMs())
          return
        }
        this.waiting.splice(this.waiting.indexOf(admit), 1)
        reject(new DriverError(Object.assign(new Error('every writer is waiting'), { code: LOCK_TIMEOUT })))
      }
      let timer = setTimeout(expire, leftMs())
      this.waiting.push(admit)
    })
  }

  leave(hasCommitted: boolean): void {
    if (hasCommitted) this.lastCommitAt = performance.now()
    const next = this.waiting.shift()
    if (next) next()
    else this.free++
  }
}
