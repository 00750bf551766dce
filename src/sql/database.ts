import type { Rows } from './rows.js'
import { CATALOG_TIMEOUT_MS } from './timeouts.js'

// What the gateway needs of a database. Each one implements this in a folder of its own.

/** PostgreSQL's settings for one transaction, by their names in lower case. */
export type Settings = Readonly<Record<string, string>>

/** One statement, with its limits. */
export interface SqlStatement {
  sql: string
  params: readonly unknown[]
  timeoutMs: number
  maxRows: number
  settings?: Settings
}

export interface Column {
  name: string
  type: string
  nullable: boolean
  default?: string
  /** The values of an enum, in their order. */
  labels?: string[]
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

/** Stored with a failure, so that its rule can be retired when the table changes. */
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
  /** The connected user, if the database has users. Rules that depend on rows or privileges are kept per user. */
  readonly user?: string
  run(statement: SqlStatement): Promise<Rows>
  /** The state of a table, named as in the statement. Undefined if the statement would find no such table. */
  loadTableState(table: string, statement: Pick<SqlStatement, 'sql' | 'settings'>): Promise<TableState | undefined>
  /** Changes whenever a definition outside the tables does, such as a type, a function or a role's members. */
  loadOtherDefinitions?(): Promise<unknown>
  tables(settings?: Settings): Promise<Table[]>
  close(): Promise<void>
}

/** Runs one of the gateway's own reads of the schema. */
export type CatalogQuery = <T>(sql: string, ...params: unknown[]) => Promise<T[]>

export function catalogQuery(run: (statement: SqlStatement) => Promise<Rows>): CatalogQuery {
  return async <T>(sql: string, ...params: unknown[]) =>
    (await run({ sql, params, timeoutMs: CATALOG_TIMEOUT_MS, maxRows: Infinity })).rows as T[]
}

export interface Schema {
  dialect: Database['dialect']
  tables: Table[]
}

/** A table in a few lines, for a model to read. */
export function describeTable({ name, kind, rows, columns, indexes, constraints, triggers }: Table): string {
  const size = rows === undefined ? '' : `, about ${rows} rows`
  return [`${name} (${kind}${size})`, ...columns.map(describeColumn), ...constraints, ...indexes, ...triggers].join(
    '\n  ',
  )
}

/** An enum of countries or time zones would crowd out the rest. */
const MAX_SHOWN_LABELS = 50

function describeColumn({ name, type, nullable, default: fallback, labels = [] }: Column): string {
  const shown = labels.slice(0, MAX_SHOWN_LABELS).map((label) => `'${label.replaceAll("'", "''")}'`)
  if (labels.length > shown.length) shown.push(`and ${labels.length - shown.length} more`)
  const values = shown.length > 0 && `(${shown.join(', ')})`
  return [name, type, values, !nullable && 'NOT NULL', fallback && `DEFAULT ${fallback}`].filter(Boolean).join(' ')
}

/** Codes for the errors that the gateway detects itself. They are the same for every database. */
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

/** A database refused a statement, or could not be reached. The message holds no credentials. */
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

/** For a write that the gateway refuses without sending it. */
export function readOnlyError(code: string = CODES.readOnly): QueryError {
  return new QueryError(code, 'cannot write in a read-only transaction: the gateway was opened without --write')
}

/** A write that got no answer may still have been committed. */
export function withUnknownEffect(message: string, mayHaveWritten: boolean): string {
  return mayHaveWritten
    ? `${message}\nWhether the statement took effect is unknown: look before repeating it.`
    : message
}
