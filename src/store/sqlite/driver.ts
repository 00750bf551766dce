import { setTimeout as sleep } from 'node:timers/promises'
import type { Database, Statement } from 'better-sqlite3'
import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely'
import { LRUCache } from 'lru-cache'
import type { StoreDriver, WriteSettings } from '../backend.js'

/** Prepared queries are few; this bounds the ones that are built on the spot. */
const MAX_STATEMENTS = 200
const MAX_PAUSE_MS = 12

/**
 * Runs Kysely's queries on one SQLite connection. Unlike Kysely's own driver it keeps statements prepared, takes the
 * write lock when a transaction begins, and waits for that lock without blocking the process.
 */
export class SqliteDriver implements StoreDriver, DatabaseConnection {
  private readonly statements = new LRUCache<string, Statement>({ max: MAX_STATEMENTS })
  private readonly waiting: (() => void)[] = []
  private taken = false
  /** Writers that have given up the connection until their next try for the lock. */
  private paused = 0

  constructor(
    private readonly database: Database,
    private readonly timeoutMs: number,
  ) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    if (this.taken) await new Promise<void>((resolve) => this.waiting.push(resolve))
    this.taken = true
    return this
  }

  async releaseConnection(): Promise<void> {
    const next = this.waiting.shift()
    if (next) next()
    else this.taken = false
  }

  async beginTransaction(_connection: DatabaseConnection, { waitMs = this.timeoutMs }: WriteSettings): Promise<void> {
    // A deferred BEGIN fails outright when it later meets another writer.
    await whileBusy(
      waitMs,
      () => this.attempt('BEGIN IMMEDIATE', []),
      () => this.stepAside(),
    )
  }

  async commitTransaction(): Promise<void> {
    await this.execute('COMMIT')
  }

  async rollbackTransaction(): Promise<void> {
    // SQLite has already rolled back after some errors, such as a full disk.
    if (this.database.inTransaction) await this.execute('ROLLBACK')
  }

  async destroy(): Promise<void> {
    await this.acquireConnection()
    while (this.paused > 0) {
      await this.releaseConnection()
      await pause()
      await this.acquireConnection()
    }
    this.database.close()
    await this.releaseConnection()
  }

  executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return whileBusy(this.timeoutMs, () => ({ rows: this.attempt<Row>(sql, parameters) }), pause)
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield await this.executeQuery<Row>(query)
  }

  async execute<Row>(sql: string, parameters: readonly unknown[] = []): Promise<Row[]> {
    return (await this.executeQuery<Row>({ sql, parameters } as CompiledQuery)).rows
  }

  /** Runs statements that write to `sqlite_schema`, within a transaction, and reads the schema again. */
  editSchema(statements: string[]): void {
    this.database.unsafeMode(true).exec('PRAGMA writable_schema = ON')
    try {
      for (const sql of statements) this.database.exec(sql)
    } finally {
      this.database.exec('PRAGMA writable_schema = RESET').unsafeMode(false)
    }
  }

  /** This process's readers must not queue behind a writer that is waiting for another process. */
  private async stepAside(): Promise<void> {
    this.paused++
    await this.releaseConnection()
    await pause()
    await this.acquireConnection()
    this.paused--
  }

  private attempt<Row>(sql: string, parameters: readonly unknown[]): Row[] {
    const statement = this.prepared(sql)
    if (statement.reader) return statement.all(...parameters) as Row[]
    statement.run(...parameters)
    return []
  }

  private prepared(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql)
    this.statements.set(sql, statement)
    return statement
  }
}

async function whileBusy<T>(waitMs: number, attempt: () => T, wait: () => Promise<void>): Promise<T> {
  let giveUpAt: number | undefined
  for (;;) {
    try {
      return attempt()
    } catch (error) {
      giveUpAt ??= Date.now() + waitMs
      if (!isBusy(error) || Date.now() >= giveUpAt) throw error
      await wait()
    }
  }
}

function pause(): Promise<void> {
  return sleep(1 + Math.random() * MAX_PAUSE_MS)
}

function isBusy(error: unknown): boolean {
  return /^SQLITE_(?:BUSY|PROTOCOL)/.test(String((error as { code?: unknown }).code))
}
