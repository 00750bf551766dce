import { InputError, StoreError } from '../events/errors.js'
import { type Backend, type Channel, type DriverConnection, RetryableError } from './backend.js'
import type { Merge } from './merges.js'
import { migrate, STORE_VERSION } from './migrate.js'
import { pendingScrub, type ScrubStep } from './scrub.js'
import { IN_MEMORY, openSqlite } from './sqlite/backend.js'
import { type Conceal, type ScopeStore, Transaction } from './transaction.js'

/** How long a write waits for another process's lock. A batch of `learn` holds it for well under a second. */
const DEFAULT_TIMEOUT_MS = 10_000

/** What may differ between the users of one open store. */
export interface StoreOptions {
  /** Applied to what its reads find in a scope that has an erasure pending. */
  conceal?: Conceal
  /** How long its writes wait for another process's lock, if not as long as the store was opened with. */
  waitMs?: number
  /** See `pinned`. */
  pins?: Map<string, string>
  /** Runs before each of its reads and writes. */
  before?(use: 'read' | 'write'): Promise<void> | undefined
}

/** A database that holds the ledger and what is derived from it. */
export class Store {
  private constructor(
    private readonly backend: Backend,
    private readonly state = { closed: false, merges: [] as readonly Merge[] },
    private readonly options: StoreOptions = {},
  ) {}

  static async open(location: string, timeoutMs = DEFAULT_TIMEOUT_MS): Promise<Store> {
    const store = new Store(await openBackend(location, timeoutMs))
    const version = (): Promise<number> => store.connect((connection) => connection.backend.version(connection))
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

  /** The same connections with other options. Closing either closes both. */
  with(options: StoreOptions): Store {
    return new Store(this.backend, this.state, { ...this.options, ...options })
  }

  /**
   * For work that carries `seq`s from one transaction to the next, since a merge renumbers events. It throws if a name
   * comes to lead to another scope than at first. Each of `scopes` must lead to itself.
   */
  pinned(scopes: readonly string[] = []): Store {
    return this.with({ pins: new Map(scopes.map((scope) => [scope, scope])) })
  }

  /** The merges as they were last read. */
  get knownMerges(): readonly Merge[] {
    return this.state.merges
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

  /** Reads without keeping writers waiting. On PostgreSQL, `work` runs again if a rebuild ends meanwhile. */
  read<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.afterHook('read', () =>
      this.connect(async (connection) => {
        const begin = (): Transaction => new Transaction(connection, false, this.options.conceal, this.options.pins)
        if (connection.beginSnapshot) return connection.beginSnapshot().then(() => this.run(begin(), work))
        for (;;) {
          const tx = begin()
          try {
            const result = await this.run(tx, work)
            if (!(await tx.isOutdated())) return result
          } catch (error) {
            // A rebuild may have moved the rows that `work` did not find. After an error of the database, ask it no more.
            if (connection.backend.explain(error) !== error || !(await tx.isOutdated())) throw error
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
    return this.afterHook('write', () =>
      this.transaction(async (connection) => {
        const tx = new Transaction(connection, true, undefined, this.options.pins)
        const result = await work(tx)
        await tx.finish()
        return result
      }),
    )
  }

  /** `read`, for work on one scope. */
  readScope<T>(scope: string, work: (data: ScopeStore) => Promise<T>): Promise<T> {
    return this.read(async (tx) => work(await tx.scope(scope)))
  }

  /** `write`, for work on one scope. */
  writeScope<T>(scope: string, work: (data: ScopeStore) => Promise<T>): Promise<T> {
    return this.write(async (tx) => work(await tx.scope(scope)))
  }

  /** Frees the space of what was deleted. Writers wait while the whole store is rewritten. */
  compact(): Promise<void> {
    return this.connect((connection) => connection.backend.rewrite(connection))
  }

  /** The function that takes the next step of a scrub, if one has been requested and is not finished. */
  pendingScrub(): Promise<ScrubStep | undefined> {
    return pendingScrub(
      { connect: (work) => this.connect(work), transaction: (work) => this.transaction(work) },
      this.backend,
    )
  }

  /** Waits for the work that has begun. */
  async close(): Promise<void> {
    if (this.state.closed) return
    this.state.closed = true
    await this.backend.channel?.close()
    await this.backend.close()
  }

  private async run<T>(tx: Transaction, work: (tx: Transaction) => Promise<T>): Promise<T> {
    const result = await work(tx)
    this.state.merges = tx.knownMerges ?? this.state.merges
    return result
  }

  private afterHook<T>(use: 'read' | 'write', work: () => Promise<T>): Promise<T> {
    return this.options.before?.(use)?.then(work) ?? work()
  }

  private transaction<T>(work: (connection: DriverConnection) => Promise<T>): Promise<T> {
    return this.connect(async (connection) => {
      // It is run again once for each reason. After contention it runs alone, so that cannot happen twice.
      for (const retried = new Set<RetryableError['reason']>(); ; ) {
        await connection.begin({ exclusive: retried.has('contended'), waitMs: this.options.waitMs })
        try {
          const result = await work(connection)
          await connection.commit()
          return result
        } catch (error) {
          await connection.rollback()
          if (!(error instanceof RetryableError) || retried.has(error.reason)) throw error
          retried.add(error.reason)
        }
      }
    })
  }

  private async connect<T>(work: (connection: DriverConnection) => Promise<T>): Promise<T> {
    const { backend } = this
    if (this.state.closed) throw new StoreError(`The store ${backend.location} has been closed.`)
    const connection = await backend.connect()
    try {
      return await work(connection)
    } catch (error) {
      throw backend.explain(error)
    } finally {
      await connection.release()
    }
  }
}

async function openBackend(location: string, timeoutMs: number): Promise<Backend> {
  if (typeof location !== 'string' || location === '')
    throw new InputError('The store must be a file path, :memory: or a postgres:// URL.')
  const scheme = /^([a-z][a-z\d+]+):\/\//i.exec(location)?.[1]
  if (!scheme) return openSqlite(location, timeoutMs)
  if (!/^postgres(?:ql)?$/i.test(scheme))
    throw new InputError(`A store is a file path, :memory: or a postgres:// URL, not a ${scheme}:// URL.`)
  const { openPostgres } = await import('./postgres/backend.js')
  return openPostgres(location, timeoutMs)
}
