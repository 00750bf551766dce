import pg from 'pg'
import { InputError, messageOf } from '../../events/errors.js'
import type { Address } from './address.js'
import { Failure, LOCK_TIMEOUT } from './errors.js'
import { socketOf } from './wire.js'

/** Writers that wait for a lock hold a connection each. The rest are kept for readers, who never wait. */
const WRITERS_SHARE = 0.6
/** An idle connection is closed after this. */
const IDLE_MS = 20_000
/** A server that says nothing for this long, beyond any wait for a lock, is taken for dead. */
const SILENCE_MS = 30_000
const KEEP_ALIVE_MS = 10_000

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

/** One store's connections. Idle ones keep no process alive. */
export class Pool {
  private readonly pool: pg.Pool
  /** The connections that were made since one was last lost. */
  private fresh = new WeakSet<pg.PoolClient>()
  private readonly waiting: (() => void)[] = []
  private freeTurns: number

  constructor(
    address: Address,
    private readonly timeoutMs: number,
  ) {
    this.freeTurns = Math.max(1, Math.floor(address.connections * WRITERS_SHARE))
    const config = usable(clientConfig(address), address)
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
    // A lost connection fails its queries, and the pool drops it. Unheard, the event would end the process.
    this.pool.on('error', () => {})
    this.pool.on('connect', (client) => {
      this.fresh.add(client.on('error', () => {}))
      socketOf(client).on('timeout', () => socketOf(client).destroy(new Error('it has stopped answering')))
    })
  }

  async take(): Promise<pg.PoolClient> {
    for (;;) {
      const client = await this.pool.connect().catch((error: unknown) => Promise.reject(new Failure(error)))
      if (this.fresh.has(client)) {
        socketOf(client).setTimeout(this.timeoutMs + SILENCE_MS)
        return client
      }
      discard(client)
    }
  }

  /** What ended one connection has probably ended the others, whether or not they know it yet. */
  distrust(lost: pg.PoolClient): void {
    if (this.fresh.has(lost)) this.fresh = new WeakSet()
  }

  giveBack(client: pg.PoolClient, lost: boolean): void {
    if (lost) {
      this.distrust(client)
      discard(client)
    } else client.release()
  }

  /** Waits until there is room for one more writer, and returns whether it had to. `leftMs` says how much longer it may. */
  async awaitTurn(leftMs: () => number): Promise<boolean> {
    if (this.freeTurns > 0) {
      this.freeTurns--
      return false
    }
    return new Promise((resolve, reject) => {
      const admit = (): void => {
        clearTimeout(timer)
        resolve(true)
      }
      const expire = (): void => {
        if (leftMs() > 0) {
          timer = setTimeout(expire, leftMs())
          return
        }
        this.waiting.splice(this.waiting.indexOf(admit), 1)
        reject(new Failure(Object.assign(new Error('every writer is waiting'), { code: LOCK_TIMEOUT })))
      }
      let timer = setTimeout(expire, leftMs())
      this.waiting.push(admit)
    })
  }

  endTurn(): void {
    const next = this.waiting.shift()
    if (next) next()
    else this.freeTurns++
  }

  end(): Promise<void> {
    return this.pool.end()
  }
}

/** The driver reads the URL, and any certificate that it names, as it makes a client. */
function usable(config: pg.ClientConfig, { location }: Address): pg.ClientConfig {
  try {
    new pg.Client(config)
    return config
  } catch (error) {
    throw new InputError(`The URL of the store ${location} cannot be used (${messageOf(error)}).`)
  }
}

/** With no goodbye, which a dead server would never answer. */
function discard(client: pg.PoolClient): void {
  socketOf(client).destroy()
  client.release(true)
}
