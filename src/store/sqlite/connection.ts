import { setTimeout as sleep } from 'node:timers/promises'
import type { Backend, DriverConnection, Query, WriteSettings } from '../backend.js'
import { type Database, type Statement, sqliteCode } from './driver.js'

const MAX_PAUSE_MS = 12
const BEGIN_READ: Query = { sql: 'BEGIN', parameters: [], isPrepared: true }
const ROLLBACK: Query = { sql: 'ROLLBACK', parameters: [], isPrepared: true }
const BEGIN_WRITE: Query = { sql: 'BEGIN IMMEDIATE', parameters: [], isPrepared: true }
const COMMIT: Query = { sql: 'COMMIT', parameters: [], isPrepared: true }

/**
 * A store's one SQLite connection, which reads and transactions take in turn. Unlike Kysely's own driver it keeps
 * statements prepared, takes the write lock when a transaction begins, and waits for that lock without blocking the
 * process.
 */
export class SqliteConnection implements DriverConnection {
  private readonly prepared = new Map<string, Statement>()
  private readonly waiting: (() => void)[] = []
  private isTaken = false
  /** Writers that have given up the connection until their next try for the lock. */
  private paused = 0

  constructor(
    readonly backend: Backend,
    private readonly database: Database,
  ) {}

  async acquire(): Promise<this> {
    if (this.isTaken) await new Promise<void>((resolve) => this.waiting.push(resolve))
    this.isTaken = true
    return this
  }

  async release(): Promise<void> {
    try {
      await this.rollback()
    } finally {
      const next = this.waiting.shift()
      if (next) next()
      else this.isTaken = false
    }
  }

  async close(): Promise<void> {
    await this.acquire()
    while (this.paused > 0) await this.pauseReleased()
    this.database.close()
    await this.release()
  }

  async beginSnapshot(): Promise<void> {
    this.attempt(BEGIN_READ)
  }

  /** A deferred BEGIN would fail outright when it later met another writer. */
  async begin({ waitMs = this.backend.timeoutMs }: WriteSettings): Promise<void> {
    await this.whileBusy(BEGIN_WRITE, waitMs, async () => {
      this.paused++
      // This process's readers must not queue behind a writer that is waiting for another process.
      await this.pauseReleased()
      this.paused--
    })
  }

  async commit(): Promise<void> {
    await this.execute(COMMIT)
  }

  async rollback(): Promise<void> {
    // SQLite has already rolled back after some errors, such as a full disk.
    if (this.database.inTransaction) this.attempt(ROLLBACK)
  }

  /** A transaction already holds the whole file. */
  async lock(): Promise<void> {}

  execute<Row>(query: Query): Promise<Row[]> {
    return this.whileBusy(query, this.backend.timeoutMs, pause)
  }

  /** Runs the backend's own SQL. */
  query<Row>(sql: string, parameters: readonly unknown[] = []): Promise<Row[]> {
    return this.execute({ sql, parameters })
  }

  /** Runs statements that write to `sqlite_schema`, within a transaction, and reads the schema again. */
  editSchema(statements: string[]): void {
    this.database.setDefensive(false).exec('PRAGMA writable_schema = ON')
    try {
      for (const sql of statements) this.database.exec(sql)
    } finally {
      this.database.exec('PRAGMA writable_schema = RESET').setDefensive(true)
    }
  }

  private async whileBusy<Row>(query: Query, waitMs: number, wait: () => Promise<void>): Promise<Row[]> {
    let giveUpAt: number | undefined
    for (;;) {
      try {
        return this.attempt(query)
      } catch (error) {
        giveUpAt ??= Date.now() + waitMs
        if (!/^SQLITE_(?:BUSY|PROTOCOL)/.test(sqliteCode(error)) || Date.now() >= giveUpAt) throw error
        await wait()
      }
    }
  }

  private attempt<Row>({ sql, parameters, isPrepared }: Query): Row[] {
    const known = this.prepared.get(sql)
    const statement = known ?? this.database.prepare(sql)
    if (isPrepared && !known) this.prepared.set(sql, statement)
    return statement.all(...parameters) as Row[]
  }

  private async pauseReleased(): Promise<void> {
    await this.release()
    await pause()
    await this.acquire()
  }
}

function pause(): Promise<void> {
  return sleep(1 + Math.random() * MAX_PAUSE_MS)
}
