import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import type BetterSqlite from 'better-sqlite3'
import { messageOf, StoreError } from '../../events/errors.js'
import type { Connect, Connection, RowOptions, Statement } from './adapter.js'
import { connectAddon } from './addon.js'
import { adaptBuiltin, type Builtin } from './builtin.js'

// The only module that chooses which SQLite is in use: Node's own from 22.16, and better-sqlite3 before that.

export type { Statement }

export interface OpenOptions {
  /** A missing file is then an error, and is not created. */
  readonly?: boolean
  /** How long a statement blocks while another connection has the lock. */
  timeoutMs?: number
}

/** The names of a database in memory, and of one in a temporary file. */
const UNNAMED = [':memory:', '']
let connect: Connect | undefined

/** A connection. Whatever SQLite refuses is thrown with a `code` such as `SQLITE_BUSY`, and a misuse with none. */
export class Database {
  private readonly connection: Connection

  /** Throws a `StoreError` that says what to do if there is no SQLite. */
  constructor(path: string, { readonly = false, timeoutMs = 5000 }: OpenOptions = {}) {
    connect ??= adaptBuiltin(importQuietly()) ?? loadAndConnectAddon
    // Node would take a relative path that begins with `file:` for a URI.
    this.connection = connect(UNNAMED.includes(path) ? path : resolve(path), { readonly, timeout: timeoutMs })
  }

  get inTransaction(): boolean {
    return this.connection.inTransaction()
  }

  /** Whether SQLite itself refuses the statements that would corrupt a file. */
  get hasDefensiveMode(): boolean {
    return this.connection.setDefensive !== undefined
  }

  /** Defensive mode is on at first. It must be off to write to `sqlite_schema`. */
  setDefensive(isOn: boolean): this {
    this.connection.setDefensive?.(isOn)
    return this
  }

  /** Runs any number of statements. */
  exec(sql: string): this {
    this.connection.exec(sql)
    return this
  }

  /** Throws unless `sql` is exactly one statement. */
  prepare<Row = Record<string, unknown>>(sql: string, options: RowOptions = {}): Statement<Row> {
    return this.connection.prepare(sql, options) as Statement<Row>
  }

  /** The first value that a pragma returns. */
  pragma(text: string): unknown {
    return this.prepare<unknown[]>(`PRAGMA ${text}`, { arrays: true }).all()[0]?.[0]
  }

  /** Rolls back whatever is unfinished. Closing again does nothing. */
  close(): void {
    this.connection.close()
  }
}

/** The code of an error of SQLite or of the system, such as `SQLITE_BUSY` or `ENOSPC`. */
export function sqliteCode(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code)
}

/** Node 22 warns that the module is experimental as it loads it. Nothing else runs meanwhile, so no other warning is lost. */
function importQuietly(): Builtin | undefined {
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return process.getBuiltinModule('node:sqlite') as Builtin | undefined
  } finally {
    process.emitWarning = emitWarning
  }
}

function loadAndConnectAddon(...args: Parameters<Connect>): Connection {
  try {
    const Addon: typeof BetterSqlite = createRequire(import.meta.url)('better-sqlite3')
    return connectAddon(Addon, ...args)
  } catch (error) {
    // The package loads its compiled part only at the first connection, so that can fail as the import does.
    throw sqliteCode(error).startsWith('SQLITE_') ? error : unavailable(error)
  }
}

function unavailable(cause: unknown): StoreError {
  const lack = `Node ${process.versions.node} has no node:sqlite with FTS5, and better-sqlite3 is missing or unfit`
  const remedy =
    'Use Node 22.16 or later, or reinstall Hardwon with optional packages, install scripts and a C++ compiler'
  return new StoreError(`There is no SQLite: ${lack}. ${remedy}. (${messageOf(cause).split('\n', 1)[0]})`, { cause })
}
