import type { DatabaseConnection } from 'kysely'
import { StoreError } from '../../events/errors.js'
import type { StoreDriver, WriteSettings } from '../backend.js'
import type { Address } from './address.js'
import { Locks } from './locks.js'
import { Pool } from './pool.js'
import { Reads } from './reads.js'
import { Session } from './session.js'
import { Statements } from './statement.js'

/** Hands out sessions, and gives each transaction its locks. */
export class PostgresDriver implements StoreDriver {
  private readonly pool: Pool
  private readonly reads: Reads
  private readonly statements: Statements
  private readonly locks = new WeakMap<DatabaseConnection, Locks>()
  private lastCommitAt = 0
  private sessions = 0
  private held: Promise<void> | undefined
  private onIdle: (() => void) | undefined

  constructor(
    private readonly address: Address,
    private readonly timeoutMs: number,
  ) {
    this.pool = new Pool(address, timeoutMs)
    this.reads = new Reads(this.pool)
    this.statements = new Statements(address)
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Session> {
    this.sessions++
    await this.held
    return new Session(this.pool, this.reads, this.statements)
  }

  async releaseConnection(session: Session): Promise<void> {
    await session.rollback()
    if (--this.sessions === 0) this.onIdle?.()
  }

  /** A serializable transaction has the whole store to itself. */
  async beginTransaction(session: Session, { isolationLevel, waitMs = Infinity }: WriteSettings): Promise<void> {
    const askedAt = performance.now()
    const timeoutMs = Math.min(waitMs, this.timeoutMs)
    // Time in the queue counts while the writers ahead are stuck, so that each does not wait its whole time in turn.
    const leftMs = (): number => Math.max(0, timeoutMs - (performance.now() - Math.max(askedAt, this.lastCommitAt)))
    const queued = await session.begin(leftMs)
    const locks = new Locks(session, this.address.schema, isolationLevel === 'serializable')
    this.locks.set(session, locks)
    await locks.enter(queued ? leftMs() : timeoutMs)
  }

  async commitTransaction(session: Session): Promise<void> {
    if (!(await session.commit()))
      throw new StoreError(
        `The store ${this.address.location} lost its connection while committing, so the change may or may not have been made.`,
      )
    this.lastCommitAt = performance.now()
  }

  rollbackTransaction(session: Session): Promise<void> {
    return session.rollback()
  }

  async destroy(): Promise<void> {
    if (this.sessions > 0)
      await new Promise<void>((resolve) => {
        this.onIdle = resolve
      })
    await this.pool.end()
  }

  /** Keeps new sessions waiting for something, so that whoever sees one finish knows that it has happened. */
  holdUntil(done: Promise<void>): void {
    this.held = done
  }

  /** Those of the connection's transaction. */
  locksOf(connection: DatabaseConnection): Locks {
    return this.locks.get(connection) as Locks
  }
}
