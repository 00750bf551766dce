import type pg from 'pg'
import { StoreError } from '../../events/errors.js'
import { type Backend, type DriverConnection, type Query, RetryableError, type WriteSettings } from '../backend.js'
import {
  decodeRows,
  encodeParameters,
  FIND_LONG_KEYS,
  KEEP_LONG_KEY,
  type LongKey,
  type StoredRow,
} from './encoding.js'
import type { DriverError } from './errors.js'
import { Locks } from './locks.js'
import { type Pool, socketOf } from './pool.js'
import type { PostgresStatement, Statements } from './statement.js'

/** Bounds the memory of a long run of writes. */
const MAX_UNANSWERED = 256
const DEADLOCK = '40P01'

interface OpenTransaction {
  client: pg.PoolClient
  locks: Locks
  /** How many statements have been enqueued and not yet answered. */
  unanswered: number
  /** The first error. Those after it only say that the transaction is aborted. */
  error?: DriverError
}

/** Holds a connection of the pool during a transaction. Outside one, it borrows one for each statement. */
export class PostgresConnection implements DriverConnection {
  private transaction: OpenTransaction | undefined

  constructor(
    readonly backend: Backend,
    private readonly pool: Pool,
    private readonly statements: Statements,
    private readonly onRelease: () => void,
  ) {}

  async execute<Row>({ sql, parameters, isPrepared }: Query): Promise<Row[]> {
    const statement = isPrepared ? this.statements.prepared(sql) : this.statements.unprepared(sql)
    const { values, long } = encodeParameters(statement, parameters)
    if (statement.writes && this.transaction) {
      for (const { short, whole } of long) await this.enqueue(KEEP_LONG_KEY, [short, whole])
      await this.sendAhead(statement, values)
      return []
    }
    const rows = await this.send(statement, values)
    await decodeRows(rows, (shorts) => this.query<LongKey>(FIND_LONG_KEYS, [shorts]))
    return rows as Row[]
  }

  /** Runs the backend's own SQL, whose values need no escaping. */
  async query<Row = StoredRow>(sql: string, values: unknown[] = []): Promise<Row[]> {
    return (await this.send(this.statements.prepared(sql), values)) as Row[]
  }

  /** Like `query`, within a transaction, without waiting for the answer. If it fails, so does the next statement. */
  enqueue(sql: string, values: unknown[] = []): Promise<void> {
    return this.sendAhead(this.statements.prepared(sql), values)
  }

  async begin({ exclusive = false, waitMs = Infinity }: WriteSettings): Promise<void> {
    const { writers } = this.pool
    const leftMs = await writers.enter(Math.min(waitMs, this.backend.timeoutMs))
    const client = await this.pool.acquire().catch((error: unknown) => {
      writers.leave(false)
      throw error
    })
    this.transaction = { client, locks: new Locks(this, this.statements.schema, exclusive), unanswered: 0 }
    // Each statement must see what was committed while the one before it waited for a lock.
    await this.enqueue('begin isolation level read committed')
    await this.open.locks.enter(leftMs)
  }

  lock(scope: string): Promise<void> {
    return this.open.locks.scope(scope)
  }

  lockAll(): Promise<void> {
    return this.open.locks.store()
  }

  /** For a transaction whose time grows with the store: however long the server is silent, it is not taken for dead. */
  disableTimeout(): void {
    socketOf(this.open.client).setTimeout(0)
  }

  /** If this throws, the caller rolls back. */
  async commit(): Promise<void> {
    const { open } = this
    if (open.error) throw asRetryable(open.error)
    const own = await this.pool.send(open.client, this.statements.prepared('commit'), []).then(
      () => undefined,
      (error: DriverError) => error,
    )
    // The server answers in order, and it answers the commit of an aborted transaction by rolling back, with no error.
    const earlier = open.error as DriverError | undefined
    if (own?.disconnected && !earlier?.fromServer)
      throw new StoreError(
        `The store ${this.backend.location} lost its connection while committing, so the change may or may not have been made.`,
      )
    const error = earlier ?? own
    if (error) throw asRetryable(error)
    this.transaction = undefined
    open.client.release()
    this.pool.writers.leave(true)
  }

  async rollback(): Promise<void> {
    if (!this.transaction) return
    const { client } = this.transaction
    this.transaction = undefined
    await this.pool.send(client, this.statements.unprepared('rollback'), []).then(
      () => client.release(),
      () => this.pool.discard(client),
    )
    this.pool.writers.leave(false)
  }

  async release(): Promise<void> {
    await this.rollback()
    this.onRelease()
  }

  private get open(): OpenTransaction {
    if (!this.transaction) throw new Error('No transaction has begun.')
    return this.transaction
  }

  private send(statement: PostgresStatement, values: unknown[]): Promise<StoredRow[]> {
    const { transaction } = this
    if (!transaction) return this.sendAlone(statement, values, true)
    return this.pool.send(transaction.client, statement, values).catch((error: DriverError) => {
      transaction.error ??= error
      throw asRetryable(transaction.error)
    })
  }

  private async sendAhead(statement: PostgresStatement, values: unknown[]): Promise<void> {
    const { open } = this
    if (open.error || open.unanswered >= MAX_UNANSWERED) return void (await this.send(statement, values))
    open.unanswered++
    // `send` keeps the error for the next statement to throw.
    this.send(statement, values).then(
      () => open.unanswered--,
      () => {},
    )
  }

  /** Outside a transaction, a statement whose connection is lost runs once more on a new one. */
  private async sendAlone(statement: PostgresStatement, values: unknown[], mayRetry: boolean): Promise<StoredRow[]> {
    const client = await this.pool.acquire()
    try {
      const rows = await this.pool.send(client, statement, values)
      client.release()
      return rows
    } catch (error) {
      const { disconnected } = error as DriverError
      if (disconnected) this.pool.discard(client)
      else client.release()
      if (disconnected && mayRetry) return this.sendAlone(statement, values, false)
      throw error
    }
  }
}

function asRetryable(error: DriverError): Error {
  if (error.disconnected) return new RetryableError('disconnected', error)
  return error.code === DEADLOCK ? new RetryableError('contended', error) : error
}
