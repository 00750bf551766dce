import type { Rows } from './rows.js'

// What the gateway needs of a database. Each one implements this in a folder of its own.

/** One statement, with its limits. */
export interface Statement {
  sql: string
  params: readonly unknown[]
  timeoutMs: number
  maxRows: number
}

export interface Column {
  name: string
  type: string
  nullable: boolean
  default?: string
}

/** A table, view or collection. Indexes, constraints and triggers are in the database's own words. */
export interface Table {
  name: string
  kind: 'table' | 'view' | 'collection'
  /** An estimate, where one is cheap. */
  rows?: number
  columns: Column[]
  indexes: string[]
  constraints: string[]
  triggers: string[]
}

/** What a failure may have rested on. */
export interface TableState {
  /** Any JSON data that changes when the table's definition does, and not when its rows do. */
  definition: unknown
  rows?: number
}

/** Connects on first use, and again after a lost connection. Whatever the database refuses is a `QueryError`. */
export interface Database {
  /** Which database it is, without credentials. */
  readonly name: string
  readonly dialect: 'PostgreSQL' | 'SQLite' | 'MongoDB'
  /** Who is connected, where the database has users. What rests on rows or rights is remembered for each apart. */
  readonly user?: string
  run(statement: Statement): Promise<Rows>
  /** The state of a table, named as the statement `sql` names it; nothing if that would find no such table. */
  stateOf(table: string, sql: string): Promise<TableState | undefined>
  /** Changes when a definition that is no table's does, such as a type, a function or a role's members. */
  otherDefinitions?(): Promise<unknown>
  tables(): Promise<Table[]>
  close(): Promise<void>
}

export type OpenDatabase = (url: string, write: boolean) => Database

/** Runs one read of the gateway's own. */
export type Ask = <T>(sql: string, ...params: unknown[]) => Promise<T[]>

/** A wait for a lock ends before the statement's time does, so that the two get different codes. */
export const LOCK_SHARE = 0.8
/** How long the gateway's own questions about the schema may take. */
export const CATALOGUE_TIMEOUT_MS = 3000
/** Room for a distant server that has to wake up first. */
export const CONNECT_TIMEOUT_MS = 5000
/** How long past its timeout a server may stay silent before it is given up on. */
export const GRACE_MS = 2000
