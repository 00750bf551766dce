import type { Compilable, DatabaseConnection, Driver, Kysely, TransactionSettings } from 'kysely'
import type { Tables } from './schema.js'
import type { Scrubber } from './scrub.js'

/** All that differs between databases. The queries themselves are written once. */
export interface Backend {
  /** Where the store is, fit to print. */
  readonly location: string
  /** The store's own machine, which its events do not name. */
  readonly home: string
  readonly dialect: 'sqlite' | 'postgres'
  /** How long to wait for another process. */
  readonly timeoutMs: number
  /** Builds queries; it runs none. */
  readonly builder: Kysely<Tables>
  readonly driver: StoreDriver
  /** Absent where processes cannot reach each other through the store. */
  readonly channel?: Channel
  /** Keeps other writers out of a scope until the transaction ends. */
  lock(link: Link, scope: string): Promise<void>
  /** Keeps every other writer out until the transaction ends. Absent where each transaction does so anyway. */
  lockAll?(link: Link): Promise<void>
  /** Makes a place for the first migration's tables. */
  create?(link: Link): Promise<void>
  /** The number of migrations that have run. */
  version(link: Link): Promise<number>
  setVersion(link: Link, version: number): Promise<void>
  bytes(link: Link): Promise<number>
  /** Writes every table anew while writers wait, which leaves no trace of old rows. It runs outside any transaction. */
  rewrite(link: Link): Promise<void>
  /** The same in short steps. */
  scrubber(): Promise<Scrubber>
  /** A driver's error as one that names the store and the cause; any other error as it is. */
  explain(error: unknown): unknown
}

export interface StoreDriver extends Driver {
  /** A transaction that it is asked to make `serializable` has the whole store to itself. */
  beginTransaction(connection: DatabaseConnection, settings: WriteSettings): Promise<void>
}

export interface WriteSettings extends TransactionSettings {
  /** How long to wait for another process's lock. By default as long as the store was opened with. */
  waitMs?: number
}

/** Carries messages to the others that have the store open. Nothing is kept for one that is not listening. */
export interface Channel {
  send(message: string): Promise<void>
  /** For one listener at a time. Returns the function that stops it. */
  listen(hear: (message: string) => void): () => void
  /** Stops listening, and waits for what is being sent. */
  close(): Promise<void>
}

/** One connection, for the length of a read or a transaction. */
export interface Link {
  readonly backend: Backend
  readonly connection: DatabaseConnection
}

/** Ends a transaction that has changed nothing, and that may succeed if it is run again. */
export class Interrupted extends Error {
  constructor(
    readonly reason: 'contended' | 'disconnected',
    cause?: unknown,
  ) {
    super(`The transaction was ${reason}.`, { cause })
  }
}

/** Builds and runs a query. For one that runs on every call, use `prepare`. */
export async function run<Row>(link: Link, build: (db: Kysely<Tables>) => Compilable<Row>): Promise<Row[]> {
  return (await link.connection.executeQuery<Row>(build(link.backend.builder).compile())).rows
}
