import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely'
import { decode, encode, FIND_LONG_KEYS, KEEP_LONG_KEY, type LongKey, type Row } from './long-keys.js'
import type { Pool } from './pool.js'
import type { Reads } from './reads.js'
import type { Statement, Statements } from './statement.js'
import { PostgresTransaction } from './transaction.js'
import { send, socketOf } from './wire.js'

/** What the queries take for a connection. It holds a real one only during a transaction. */
export class Session implements DatabaseConnection {
  private transaction: PostgresTransaction | undefined

  constructor(
    private readonly pool: Pool,
    private readonly reads: Reads,
    private readonly statements: Statements,
  ) {}

  async executeQuery<Found>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<Found>> {
    // `prepare` passes only the SQL and its parameters.
    const statement = query ? this.statements.once(sql) : this.statements.prepared(sql)
    const { values, long } = encode(statement, parameters)
    if (statement.writes && this.transaction) {
      for (const { short, whole } of long) await this.post(KEEP_LONG_KEY, [short, whole])
      await this.transaction.post(statement, values)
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
    return this.begun.post(this.statements.prepared(sql), values)
  }

  /** For a transaction whose time grows with the store: however long the server is silent, it is not taken for dead. */
  bePatient(): void {
    socketOf(this.begun.client).setTimeout(0)
  }

  /** Returns whether it had to queue behind this process's other writers. */
  async begin(leftMs: () => number): Promise<boolean> {
    const queued = await this.pool.awaitTurn(leftMs)
    try {
      this.transaction = new PostgresTransaction(await this.pool.take())
    } catch (error) {
      this.pool.endTurn()
      throw error
    }
    // Each statement must see what was committed while the one before it waited for a lock.
    await this.post('begin isolation level read committed')
    return queued
  }

  /** Whether it is known to have committed. Unless it has, roll it back. */
  async commit(): Promise<boolean> {
    const committed = await this.begun.commit(this.statements.prepared('commit'))
    if (committed) this.end(false)
    return committed
  }

  async rollback(): Promise<void> {
    if (!this.transaction) return
    await send(this.transaction.client, this.statements.once('rollback'), []).then(
      () => this.end(false),
      () => this.end(true),
    )
  }

  private get begun(): PostgresTransaction {
    if (!this.transaction) throw new Error('No transaction has begun.')
    return this.transaction
  }

  private end(lost: boolean): void {
    this.pool.giveBack(this.begun.client, lost)
    this.transaction = undefined
    this.pool.endTurn()
  }

  private run(statement: Statement, values: unknown[]): Promise<Row[]> {
    return this.transaction ? this.transaction.ask(statement, values) : this.reads.run(statement, values)
  }
}
