import { setTimeout as sleep } from 'node:timers/promises'
import type { Database, Statement } from 'better-sqlite3'
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult } from 'kysely'

/** Prepared queries are few; this bounds the ones that are built on the spot. */
const MAX_STATEMENTS = 200
const MAX_PAUSE_MS = 12

/**
 * Runs Kysely's queries on one SQLite connection. Unlike Kysely's own driver it keeps statements prepared, takes the
 * write lock when a transaction begins, and waits for that lock without blocking the process.
 */
export class SqliteDriver implements Driver, DatabaseConnection {
  private readonly statements = new Map<string, Statement>()
  private readonly waiting: (() => void)[] = []
  private taken = false

  constructor(
    private readonly database: Database,
    private readonly patienceMs: number,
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

  async beginTransaction(): Promise<void> {
    // A deferred BEGIN fails outright when it later meets another writer.
    await this.execute('BEGIN IMMEDIATE')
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
    this.database.close()
    await this.releaseConnection()
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return { rows: await this.execute<Row>(sql, parameters) }
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield await this.executeQuery<Row>(query)
  }

  async execute<Row>(sql: string, parameters: readonly unknown[] = []): Promise<Row[]> {
    let giveUpAt: number | undefined
    for (;;) {
      try {
        const statement = this.statement(sql)
        if (statement.reader) return statement.all(parameters) as Row[]
        statement.run(parameters)
        return []
      } catch (error) {
        giveUpAt ??= Date.now() + this.patienceMs
        if (!isBusy(error) || Date.now() >= giveUpAt) throw error
        await sleep(1 + Math.random() * MAX_PAUSE_MS)
      }
    }
  }

  private statement(sql: string): Statement {
    const known = this.statements.get(sql)
    if (known) return known
    if (this.statements.size >= MAX_STATEMENTS) this.statements.clear()
    const statement = this.database.prepare(sql)
    this.statements.set(sql, statement)
    return statement
  }
}

function isBusy(error: unknown): boolean {
  return /^SQLITE_(?:BUSY|PROTOCOL)/.test(String((error as { code?: unknown }).code))
}
