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

/** What a database holds. */
export interface Schema {
  dialect: Database['dialect']
  tables: Table[]
}

/** A table in a few lines, for a model to read. */
export function describeTable({ name, kind, rows, columns, indexes, constraints, triggers }: Table): string {
  const size = rows === undefined ? '' : `, about ${rows} rows`
  const fields = columns.map(
    (column) =>
      `${column.name} ${column.type}${column.nullable ? '' : ' NOT NULL'}${column.default ? ` DEFAULT ${column.default}` : ''}`,
  )
  return [`${name} (${kind}${size})`, ...fields, ...constraints, ...indexes, ...triggers].join('\n  ')
}

/** Codes for what the gateway finds out itself. They are SQLSTATEs, whatever the database. */
export const CODES = {
  unsupported: '0A000',
  readOnly: '25006',
  wrongPassword: '28P01',
  lock: '55P03',
  timeout: '57014',
  noConnection: '08001',
  connectionLost: '08006',
  cancelled: 'declined',
  untranslatable: 'translation_refusal',
} as const

/** A database refused a statement, or could not be asked. The message holds no credentials. */
export class QueryError extends Error {
  override readonly name = 'QueryError'

  constructor(
    readonly code: string,
    message: string,
    /** False when the statement never got to the database, so that the failure says nothing about it. */
    readonly reached = true,
  ) {
    super(message)
  }
}

/** For a write that is refused before the database has to. */
export function readOnlyError(code: string = CODES.readOnly): QueryError {
  return new QueryError(code, 'cannot write in a read-only transaction: the gateway was opened without --write')
}

/** A write whose answer never came may have been committed all the same. */
export function withDoubt(message: string, mayHaveWritten: boolean): string {
  return mayHaveWritten
    ? `${message}\nWhether the statement took effect is unknown: look before repeating it.`
    : message
}
