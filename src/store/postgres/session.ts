import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely'
import type pg from 'pg'
import { Interrupted } from '../backend.js'
import type { Failure } from './errors.js'
import { decode, encode, FIND_LONG_KEYS, KEEP_LONG_KEY, type LongKey, type Row } from './long-keys.js'
import type { Pool } from './pool.js'
import type { Statement, Statements } from './statement.js'
import { send, socketOf } from './wire.js'

/** Bounds the memory of a long run of writes. */
const MAX_UNANSWERED = 256
const DEADLOCK = '40P01'

/**
 * One read or one transaction. A read is bare statements. A transaction does not wait for statements that return
 * nothing: if one fails, so does the next that is waited for.
 */
export class Session implements DatabaseConnection {
  private client: Promise<pg.PoolClient> | undefined
  private inTransaction = false
  private unanswered = 0
  /** The first failure in the transaction. Those after it only say that it is aborted. */
  private failure: Failure | undefined

  constructor(
    private readonly pool: Pool,
    private readonly statements: Statements,
  ) {}

  async executeQuery<Found>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<Found>> {
    // `prepare` passes only the SQL and its parameters.
    const statement = query ? this.statements.once(sql) : this.statements.prepared(sql)
    const { values, long } = encode(statement, parameters)
    if (statement.writes && this.inTransaction) {
      for (const { short, whole } of long) await this.post(KEEP_LONG_KEY, [short, whole])
      await this.dispatch(statement, values)
      return { rows: [] }
    }
    const rows = await this.run(statement, values)
    await decode(rows, (shorts) => this.ask<LongKey>(FIND_LONG_KEYS, [shorts]))
    return { rows: rows as Found[] }
  }

  async *streamQuery<Found>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Found>> {
    yield await this.executeQuery<Found>(query)
  }

  /** Runs the backend's own SQL, whose text needs no escaping. */
  async ask<Found = Row>(sql: string, values: unknown[] = []): Promise<Found[]> {
    return (await this.run(this.statements.prepared(sql), values)) as Found[]
  }

  /** Like `ask`, within a transaction, for SQL whose answer is of no interest. */
  post(sql: string, values: unknown[] = []): Promise<void> {
    return this.dispatch(this.statements.prepared(sql), values)
  }

  /** For work whose time grows with the store: however long the server is silent, it is not taken for dead. */
  async bePatient(): Promise<void> {
    socketOf(await this.connected()).setTimeout(0)
  }

  /** Returns whether it had to queue behind this process's other writers. */
  async begin(): Promise<boolean> {
    const queued = await this.pool.awaitTurn()
    this.inTransaction = true
    // Each statement must see what was committed while the one before it waited for a lock.
    await this.post('begin isolation level read committed')
    return queued
  }

  /** Whether it is known to have committed. If it is known not to have, this throws. */
  async commit(): Promise<boolean> {
    const client = await this.connected()
    if (this.failure) throw interruption(this.failure)
    const own = await send(client, this.statements.prepared('commit'), []).then(
      () => undefined,
      (failure: Failure) => failure,
    )
    // The server answers in order, and it answers the commit of an aborted transaction by rolling back, with no error.
    const earlier = this.failure as Failure | undefined
    if (!earlier?.fromServer && own?.disconnected) return false
    const failure = earlier ?? own
    if (failure) throw interruption(failure)
    this.endTransaction()
    return true
  }

  async rollback(): Promise<void> {
    if (!this.inTransaction) return
    const { client } = this
    try {
      if (client) await send(await client, this.statements.once('rollback'), [])
    } catch {
      await this.abandon(client)
    }
    this.endTransaction()
  }

  async release(): Promise<void> {
    await this.rollback()
    const client = await this.client?.catch(() => undefined)
    this.client = undefined
    client?.release()
  }

  private endTransaction(): void {
    this.inTransaction = false
    this.failure = undefined
    this.pool.endTurn()
  }

  private connected(): Promise<pg.PoolClient> {
    this.client ??= this.pool.take()
    return this.client
  }

  private async abandon(lost: Promise<pg.PoolClient> | undefined): Promise<void> {
    if (lost !== this.client) return
    this.client = undefined
    await lost?.then(
      (client) => this.pool.lose(client),
      () => {},
    )
  }

  private async run(statement: Statement, values: unknown[], mayRepeat = true): Promise<Row[]> {
    const connecting = this.connected()
    const client = await connecting
    try {
      return await send(client, statement, values)
    } catch (error) {
      if (this.inTransaction) {
        this.failure ??= error as Failure
        throw interruption(this.failure)
      }
      if (!(error as Failure).disconnected) throw error
      await this.abandon(connecting)
      if (!mayRepeat) throw error
      return this.run(statement, values, false)
    }
  }

  private async dispatch(statement: Statement, values: unknown[]): Promise<void> {
    if (this.failure || this.unanswered >= MAX_UNANSWERED) return void (await this.run(statement, values))
    const client = await this.connected()
    this.unanswered++
    send(client, statement, values).then(
      () => this.unanswered--,
      (failure: Failure) => {
        this.unanswered--
        this.failure ??= failure
      },
    )
  }
}

function interruption(failure: Failure): Error {
  if (failure.disconnected) return new Interrupted('disconnected', failure)
  return failure.code === DEADLOCK ? new Interrupted('contended', failure) : failure
}
