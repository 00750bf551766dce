import { InputError, StoreError } from '../events/errors.js'
import { type Backend, type Channel, Interrupted, type Link } from './backend.js'
import { migrate, STORE_VERSION } from './migrate.js'
import { pendingScrub, type ScrubStep } from './scrub.js'
import { IN_MEMORY, openSqlite } from './sqlite/backend.js'
import { type Conceal, type ScopeVersion, Transaction } from './transaction.js'

/** How long a write waits for another process's lock. A batch of `learn` holds it for well under a second. */
const DEFAULT_PATIENCE_MS = 10_000

/** How one user of a store goes about it. */
export interface Usage {
  /** Applied to what its reads find in a scope that has an erasure pending. */
  conceal?: Conceal
  /** How long its writes wait for another process's lock, if not as long as the store was opened with. */
  waitMs?: number
  /** Runs before each of its reads and writes. */
  before?(use: 'read' | 'write'): Promise<void> | undefined
}

/** A database that holds the ledger and what is derived from it. */
export class Store {
  private constructor(
    private readonly backend: Backend,
    private readonly state = { closed: false, lastSeen: new Map<string, ScopeVersion>() },
    private readonly usage: Usage = {},
  ) {}

  static async open(location: string, timeoutMs = DEFAULT_PATIENCE_MS): Promise<Store> {
    const store = new Store(await backendAt(location, timeoutMs))
    const version = (): Promise<number> => store.connect((link) => link.backend.version(link))
    try {
      while ((await version()) !== STORE_VERSION) await store.transaction(migrate)
      return store
    } catch (error) {
      await store.close()
      throw error
    }
  }

  /** An empty store that no other process can see, and that is gone once it is closed. */
  static temporary(): Promise<Store> {
    return Store.open(IN_MEMORY)
  }

  /** The same connections for another usage. Closing either closes both. */
  with(usage: Usage): Store {
    return new Store(this.backend, this.state, { ...this.usage, ...usage })
  }

  get location(): string {
    return this.backend.location
  }

  get home(): string {
    return this.backend.home
  }

  get isClosed(): boolean {
    return this.state.closed
  }

  get channel(): Channel | undefined {
    return this.state.closed ? undefined : this.backend.channel
  }

  /** Reads without taking a lock. If a rebuild ends meanwhile, `work` runs again. */
  read<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.prepared('read', () =>
      this.connect(async (link) => {
        for (;;) {
          const tx = new Transaction(link, false, this.state.lastSeen, this.usage.conceal)
          try {
            const result = await work(tx)
            if (!(await tx.wasOvertaken())) return result
          } catch (error) {
            // What was not found may have moved. After trouble with the database itself, nothing more is asked of it.
            if (link.backend.explain(error) !== error || !(await tx.wasOvertaken())) throw error
          }
        }
      }),
    )
  }

  /**
   * Runs `work` in one transaction. It must not call `read` or `write` itself, nor change anything outside the store:
   * on PostgreSQL it may be undone and run again.
   */
  write<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.prepared('write', () =>
      this.transaction(async (link) => {
        const tx = new Transaction(link, true, this.state.lastSeen)
        const result = await work(tx)
        await tx.finish()
        return result
      }),
    )
  }

  /** Gives back the room of what was deleted. Writers wait while the whole store is written anew. */
  compact(): Promise<void> {
    return this.connect((link) => link.backend.rewrite(link))
  }

  /** The function that takes the next step of a scrub, if one has been requested and is not finished. */
  pendingScrub(): Promise<ScrubStep | undefined> {
    return pendingScrub({ connect: (work) => this.connect(work), transaction: (work) => this.transaction(work) })
  }

  /** Waits for the work that has begun. */
  async close(): Promise<void> {
    if (this.state.closed) return
    this.state.closed = true
    await this.backend.channel?.close()
    await this.backend.driver.destroy()
  }

  private prepared<T>(use: 'read' | 'write', work: () => Promise<T>): Promise<T> {
    return this.usage.before?.(use)?.then(work) ?? work()
  }

  private transaction<T>(work: (link: Link) => Promise<T>): Promise<T> {
    const { driver } = this.backend
    return this.connect(async (link) => {
      // It is run again once for each reason. After meeting another writer it runs alone, and so meets none.
      for (const met = new Set<Interrupted['reason']>(); ; ) {
        const isolationLevel = met.has('contended') ? 'serializable' : undefined
        await driver.beginTransaction(link.connection, { isolationLevel, waitMs: this.usage.waitMs })
        try {
          const result = await work(link)
          await driver.commitTransaction(link.connection)
          return result
        } catch (error) {
          await driver.rollbackTransaction(link.connection)
          if (!(error instanceof Interrupted) || met.has(error.reason)) throw error
          met.add(error.reason)
        }
      }
    })
  }

  private async connect<T>(work: (link: Link) => Promise<T>): Promise<T> {
    const { backend } = this
    if (this.state.closed) throw new StoreError(`The store ${backend.location} has been closed.`)
    const connection = await backend.driver.acquireConnection()
    try {
      return await work({ backend, connection })
    } catch (error) {
      throw backend.explain(error)
    } finally {
      await backend.driver.releaseConnection(connection)
    }
  }
}

async function backendAt(location: string, timeoutMs: number): Promise<Backend> {
  if (typeof location !== 'string' || location === '')
    throw new InputError('The store must be a file path, :memory: or a postgres:// URL.')
  const scheme = /^([a-z][a-z\d+]+):\/\//i.exec(location)?.[1]
  if (!scheme) return openSqlite(location, timeoutMs)
  if (!/^postgres(?:ql)?$/i.test(scheme))
    throw new InputError(`A store is a file path, :memory: or a postgres:// URL, not a ${scheme}:// URL.`)
  const { openPostgres } = await import('./postgres/backend.js')
  return openPostgres(location, timeoutMs)
}
