import { closeSync, mkdirSync, openSync, statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { SqliteAdapter, SqliteQueryCompiler } from 'kysely'
import { InputError, messageOf, StoreError, UnwritableError } from '../../events/errors.js'
import { givenName } from '../../events/machine.js'
import type { Backend } from '../backend.js'
import { refuseNewer } from '../migrate.js'
import { createBuilder, PARAMETER } from '../query.js'
import { SqliteConnection } from './connection.js'
import { Database, sqliteCode } from './driver.js'

export const IN_MEMORY = ':memory:'
/** "HWON", in the file's header, so that another program's database is never taken for a store. */
const APPLICATION_ID = 0x48574f4e
/** About twenty recorded calls. Whoever opens the store next reads the whole log, so it is kept short. */
const SHORT_LOG_BYTES = 512 * 1024
const RECOVERY = '`hardwon recover` salvages what can be read.'
const LOCKED = /BUSY|LOCKED/
/** A quota or a limit on a file's size shows as a failed write. */
const NO_ROOM = /FULL|ENOSPC|IOERR_(?:WRITE|SHMSIZE)/
const CAUSES: [RegExp, string][] = [
  [LOCKED, 'is locked by another process'],
  [/FULL|ENOSPC/, 'is on a full disk'],
  [/READONLY|EROFS|EACCES|EPERM/, 'cannot be written by this user'],
  [/CORRUPT/, 'is damaged'],
  [/CANTOPEN|EISDIR|ENOTDIR|EEXIST/, 'cannot be opened as a file'],
]

/** Opens the SQLite file at `path`, creating it, private to the user, if it is missing. */
export async function openSqlite(path: string, timeoutMs: number): Promise<Backend> {
  const location = path === IN_MEMORY ? path : resolve(path)
  let database: Database | undefined
  try {
    if (location !== IN_MEMORY) requireFile(location)
    database = new Database(location, { timeoutMs: 0 })
    const backend = createBackend(database, location, timeoutMs)
    const connection = await backend.connect()
    await refuseForeign(connection, location)
    await connection.query('PRAGMA journal_mode = WAL')
    // With WAL this survives a killed process; a power cut may lose the last moments but tears nothing.
    await connection.query('PRAGMA synchronous = NORMAL')
    // A scrub relies on every process zeroing the pages that it frees.
    await connection.query('PRAGMA secure_delete = ON')
    // In kibibytes. The default depends on how SQLite was built.
    await connection.query('PRAGMA cache_size = -16000')
    await connection.release()
    return backend
  } catch (error) {
    database?.close()
    throw explain(error, location)
  }
}

/**
 * Whether a process that is about to exit may skip closing the store at `path`. What it committed is in the write-ahead
 * log either way; closing also copies the log into the file, which waits for the disk several times.
 */
export function mayExitUnclosed(path: string): boolean {
  const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? Number.NaN
  // A new store is nearly all log, and should not be left so.
  return sizeOf(`${path}-wal`) < Math.min(SHORT_LOG_BYTES, sizeOf(path))
}

function createBackend(database: Database, location: string, timeoutMs: number): Backend<SqliteConnection> {
  let builder: Backend['builder'] | undefined
  const backend: Backend<SqliteConnection> = {
    location,
    get home() {
      return givenName()
    },
    dialect: 'sqlite',
    timeoutMs,
    // A hook on a tool call runs only prepared queries, and so never loads Kysely.
    get builder() {
      builder ??= createBuilder(SqliteAdapter, SqliteQueryCompiler)
      return builder
    },
    translate: (sql) => sql.replace(PARAMETER, '?'),
    connect: () => connection.acquire(),
    close: () => connection.close(),
    version: () => readPragma(connection, 'user_version'),
    async setVersion(_connection, version) {
      await connection.query(`PRAGMA application_id = ${APPLICATION_ID}`)
      await connection.query(`PRAGMA user_version = ${version}`)
    },
    bytes: async () => (await readPragma(connection, 'page_count')) * (await readPragma(connection, 'page_size')),
    rewrite: async () => (await import('./scrub.js')).rewriteSqlite(connection),
    scrubber: async () => (await import('./scrub.js')).sqliteScrubber(connection),
    explain: (error) => explain(error, location),
  }
  const connection = new SqliteConnection(backend, database)
  return backend
}

/** SQLite would open a device or a pipe, and leave a journal beside it. */
function requireFile(location: string): void {
  const stats = statSync(location, { throwIfNoEntry: false })
  if (!stats) createPrivately(location)
  else if (!stats.isFile()) throw new StoreError(`The store ${location} cannot be opened as a file.`)
}

/** SQLite gives its journal files the mode of the main one. */
function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  try {
    closeSync(openSync(file, 'wx', 0o600))
  } catch (error) {
    // Closing a file that this process has open elsewhere would drop SQLite's locks on it, so `a` will not do.
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
  }
}

/** Refuses another program's database, or a newer format. It runs before anything is written, so that a refused file is left as it was. */
async function refuseForeign(connection: SqliteConnection, location: string): Promise<void> {
  // In this order: a store gets its id in the transaction that makes its first table.
  const hasTables = (await readPragma(connection, 'schema_version')) > 0
  if (hasTables && (await readPragma(connection, 'application_id')) !== APPLICATION_ID) {
    throw new InputError(`${location} is a database of another program, not a Hardwon store.`)
  }
  refuseNewer(await readPragma(connection, 'user_version'), location)
}

async function readPragma(connection: SqliteConnection, name: string): Promise<number> {
  const [row] = await connection.query<Record<string, number>>(`PRAGMA ${name}`)
  return row?.[name] ?? 0
}

function explain(error: unknown, location: string): unknown {
  // Stored JSON that does not parse is damage that SQLite cannot see.
  const isGarbled = error instanceof SyntaxError && error.message.includes('JSON')
  const code = isGarbled ? 'CORRUPT' : sqliteCode(error)
  if (code === 'SQLITE_NOTADB')
    return new InputError(`${location} is not a Hardwon store: it is no SQLite file. If it was one, ${RECOVERY}`)
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1]
  if (!cause && !code.startsWith('SQLITE_')) return error
  const remedy = code.includes('CORRUPT') ? ` ${RECOVERY}` : ''
  const message = `The store ${location} ${cause ?? 'failed'} (${messageOf(error)}).${remedy}`
  if (LOCKED.test(code)) return new UnwritableError(message, 'locked', { cause: error })
  if (NO_ROOM.test(code)) return new UnwritableError(message, 'disk', { cause: error })
  return new StoreError(message, { cause: error })
}
