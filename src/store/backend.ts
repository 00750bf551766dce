import type { Kysely } from 'kysely'
import type { Tables } from './schema.js'

export type Dialect = 'sqlite' | 'postgres'

/** All that differs between databases. The queries themselves are written once. */
export interface Backend<Own extends DriverConnection = DriverConnection> {
  /** Where the store is, without any password. */
  readonly location: string
  /** The store's own machine, which its events do not name. */
  readonly home: string
  readonly dialect: Dialect
  /** How long to wait for another process. */
  readonly timeoutMs: number
  /** Builds queries; it runs none. */
  readonly builder: Kysely<Tables>
  /** Turns the SQL of a prepared query, with its named values, into this database's. */
  translate(sql: string): string
  /** Absent where processes cannot reach each other through the store. */
  readonly channel?: Channel
  /** The caller must release the connection. */
  connect(): Promise<Own>
  /** Waits until every connection has been released. */
  close(): Promise<void>
  /** Creates whatever must exist before the first migration. */
  create?(connection: Own): Promise<void>
  /** The number of migrations that have run. */
  version(connection: Own): Promise<number>
  setVersion(connection: Own, version: number): Promise<void>
  bytes(connection: Own): Promise<number>
  /** Rewrites every table while writers wait, which leaves no trace of old rows. Call it outside any transaction. */
  rewrite(connection: Own): Promise<void>
  /** The same in short steps, on this connection. */
  scrubber(connection: Own): Promise<Scrubber>
  /** Turns a driver's error into one that names the store and the cause. Any other error is returned as it is. */
  explain(error: unknown): unknown
}

export interface Query {
  readonly sql: string
  readonly parameters: readonly unknown[]
  /** The SQL is one of a fixed set, so the database may keep it prepared. */
  readonly isPrepared?: boolean
}

/** What a table needs to run its queries, for the length of a read or a transaction. */
export interface Connection {
  readonly backend: Backend
  execute<Row>(query: Query): Promise<Row[]>
}

/** A connection with its transactions and locks. */
export interface DriverConnection extends Connection {
  /** Until `release`, reads see the store as it is now. Absent where that would tie up a connection of a pool. */
  beginSnapshot?(): Promise<void>
  begin(settings: WriteSettings): Promise<void>
  commit(): Promise<void>
  rollback(): Promise<void>
  release(): Promise<void>
  /** Keeps other writers out of a scope until the transaction ends. */
  lock(scope: string): Promise<void>
  /** Keeps every other writer out until the transaction ends. Absent where each transaction does so anyway. */
  lockAll?(): Promise<void>
}

export interface WriteSettings {
  /** The transaction has the whole store to itself. */
  exclusive?: boolean
  /** How long to wait for another process's lock. By default as long as the store was opened with. */
  waitMs?: number
}

/** Ends a transaction that has changed nothing, and that may succeed if it is run again. */
export class RetryableError extends Error {
  constructor(
    readonly reason: 'contended' | 'disconnected',
    cause?: unknown,
  ) {
    super(`The transaction was ${reason}.`, { cause })
  }
}

/** Carries messages to the other processes that have the store open. Nothing is kept for one that is not listening. */
export interface Channel {
  send(message: string): Promise<void>
  /** For one listener at a time. Returns the function that stops it. */
  listen(onMessage: (message: string) => void): () => void
  /** Stops listening, and waits for what is being sent. */
  close(): Promise<void>
}

/** How one kind of database clears deleted text out of its files, in steps. See `scrub.ts`. */
export interface Scrubber {
  /** Done in order. No transaction works on more than one. */
  parts: ScrubPart[]
  /** Whether the parts would do harm, so that the store must be rewritten at once, however large. */
  isUnfit?(): Promise<boolean>
  /** Undoes what the parts have begun, when they turn out to be unfit. */
  abandon?(): Promise<void>
  /** Runs last, outside any transaction. Returns false if a reader is in the way. */
  finish?(): Promise<boolean>
}

/** Does a few milliseconds of work, and returns whether the part is done. `progress.place` is saved for it. */
export type ScrubPart = (progress: { place: string }) => Promise<boolean>
