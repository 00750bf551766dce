import type { CompiledQuery, DatabaseConnection } from 'kysely'
import type { Link } from '../backend.js'

/** A busy server meets sessions and folders without end. Past this many entries a table's cache starts afresh. */
const MAX_ENTRIES = 5000
const WRITES_TO = /^(?:insert into|update|delete from) (?:"[^"]+"\.)?"(\w+)" /
const CHANGES_NO_ROW = /^(?:select |BEGIN IMMEDIATE$|COMMIT$)/i

/**
 * What a connection remembers of its tables from one transaction to the next. A table's entries go as soon as it may
 * have changed: by a statement of this connection, by a rollback, or by a commit of any other process.
 */
export class TableCache {
  private readonly tables = new Map<string, Map<string, unknown>>()
  private version: unknown
  private isConfirmed = false
  private amending: string | undefined

  /** `dataVersion` gives another value once another connection has committed. */
  constructor(private readonly dataVersion: () => unknown) {}

  /** The entries for a table. They hold for the present read or transaction; do not keep them across an `await`. */
  of<Value>(table: string): Map<string, Value> {
    if (!this.isConfirmed) this.confirm()
    let entries = this.tables.get(table)
    if (!entries || entries.size > MAX_ENTRIES) {
      entries = new Map()
      this.tables.set(table, entries)
    }
    return entries as Map<string, Value>
  }

  /** Runs a write without dropping the table's entries, since the caller keeps them true. */
  async amend(table: string, write: () => Promise<unknown>): Promise<void> {
    this.amending = table
    try {
      await write()
    } finally {
      this.amending = undefined
    }
  }

  /** Another process may have written since the cache was last used. */
  doubt(): void {
    this.isConfirmed = false
  }

  /** Takes what `tableWrittenBy` says of a statement that is about to run. */
  written(table: string | undefined): void {
    if (table === 'any') this.clear()
    else if (table && table !== this.amending) this.tables.delete(table)
  }

  clear(): void {
    this.tables.clear()
  }

  private confirm(): void {
    const version = this.dataVersion()
    if (version === undefined || version !== this.version) this.clear()
    this.version = version
    this.isConfirmed = true
  }
}

/** The table that a statement writes, `any` if that is not plain to see, or nothing. */
export function tableWrittenBy(sql: string): string | undefined {
  return CHANGES_NO_ROW.test(sql) ? undefined : (WRITES_TO.exec(sql)?.[1] ?? 'any')
}

/** A link with a cache of the caller's, on any database. Use it only for rows that nobody else changes. */
export function withCache({ backend, connection }: Link, cache: TableCache): Link {
  const caching: DatabaseConnection & { cache: TableCache } = {
    cache,
    executeQuery(query: CompiledQuery) {
      cache.written(tableWrittenBy(query.sql))
      return connection.executeQuery(query)
    },
    streamQuery: (query) => connection.streamQuery(query),
  }
  return { backend, connection: caching }
}

/** Nothing for a database that cannot cheaply tell when it has changed. */
export function cacheOf({ connection }: Link): TableCache | undefined {
  return (connection as { cache?: TableCache }).cache
}

/** Runs a write whose effect on the table's cache the caller makes itself. */
export function amend(link: Link, table: string, write: () => Promise<unknown>): Promise<unknown> {
  return cacheOf(link)?.amend(table, write) ?? write()
}
