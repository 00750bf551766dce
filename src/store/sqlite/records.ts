import { isUtf8 } from 'node:buffer'
import {
  closeSync,
  copyFileSync,
  existsSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  truncateSync,
  writeSync,
} from 'node:fs'
import { refuseNewer } from '../migrate.js'
import { Database, sqliteCode } from './driver.js'

// A query stops at the first bad page, and cannot reach the pages below it. So a copy of the damaged file is given a
// new schema of two tables, and each of its pages is made their root in turn. SQLite then reads that page alone.

/** A row of some table, or an entry of some index: nothing tells which. */
export interface FoundRecord {
  values: unknown[]
  /** Its page was no longer in use, so it may have been changed or deleted since. */
  isStale: boolean
}

const DEFAULT_PAGE_BYTES = 4096
/** Offsets in the file's header. See https://sqlite.org/fileformat2.html. */
const HEADER = { pageCount: 28, freeList: 32 }
/** The table that can read a leaf page, by the page's first byte. Other pages have no whole records of a table. */
const READERS: Record<number, string> = { 13: 'table_leaf', 10: 'index_leaf' }
/** More than any table has. The columns past the end of a record take their default, which is infinity. */
const COLUMNS = Array.from({ length: 16 }, (_, index) => `c${index}`)
const DEFINITIONS = COLUMNS.map((column) => `${column} DEFAULT 9e999`)
const SCHEMA = `CREATE TABLE table_leaf (${DEFINITIONS});
  CREATE TABLE index_leaf (${DEFINITIONS}, PRIMARY KEY (c0)) WITHOUT ROWID`
/** Text comes as bytes, since the driver would replace any that are not UTF-8 and so hide the damage. */
const SELECTED = COLUMNS.map((column) => `iif(typeof(${column}) = 'text', CAST(${column} AS BLOB), ${column})`)
/** A page is given up after this many records that cannot be read. */
const MAX_BAD_RECORDS = 100

/** Every record that can be read in a damaged store. The store itself is only copied, to a file beside it. */
export function* readRecords(path: string): Generator<FoundRecord> {
  const copy = `${path}.reading`
  let file: number | undefined
  let database: Database | undefined
  try {
    for (const suffix of ['', '-wal']) if (existsSync(path + suffix)) copyFileSync(path + suffix, copy + suffix)
    const { pageBytes, version } = checkpoint(copy)
    refuseNewer(version, path)
    const descriptor = openSync(copy, 'r+')
    file = descriptor
    const readPage = (number: number): Buffer => {
      const page = Buffer.alloc(pageBytes)
      readSync(descriptor, page, 0, pageBytes, (number - 1) * pageBytes)
      return page
    }
    const free = freePages(readPage)
    const pageCount = statSync(copy).size / pageBytes
    writeSync(descriptor, firstPage(`${copy}-schema`, pageBytes), 0, pageBytes, 0)
    database = new Database(copy).setDefensive(false)
    database.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE')
    for (let number = 2; number <= pageCount; number++) {
      const table = READERS[readPage(number).readUInt8()]
      if (table) for (const values of readLeaf(database, table, number)) yield { values, isStale: free.has(number) }
    }
  } finally {
    database?.close()
    if (file !== undefined) closeSync(file)
    for (const suffix of ['', '-wal', '-shm', '-schema']) rmSync(copy + suffix, { force: true })
  }
}

/** Moves the write-ahead log into the file, and returns what the header says. With no header, the defaults. */
function checkpoint(path: string): { pageBytes: number; version: number } {
  const database = new Database(path).setDefensive(false)
  const pragma = (name: string): number => Number(database.pragma(name))
  const header = { pageBytes: DEFAULT_PAGE_BYTES, version: 0 }
  try {
    // With this, SQLite puts up with a damaged schema, and with a file that is shorter than its header says.
    pragma('writable_schema = ON')
    Object.assign(header, { version: pragma('user_version'), pageBytes: pragma('page_size') })
    // SQLite refuses to checkpoint into a file that has lost much of its length.
    const bytes = pragma('page_count') * header.pageBytes
    if (bytes > statSync(path).size) truncateSync(path, bytes)
  } catch (error) {
    if (!isDamage(error)) throw error
  } finally {
    database.close()
  }
  // SQLite checkpoints as it closes. A log that it has left would hide the new first page.
  rmSync(`${path}-wal`, { force: true })
  return header
}

/** No query lists the free pages. They are named in a chain of pages: each has the next, a count, and the numbers. */
function freePages(readPage: (number: number) => Buffer): Set<number> {
  const free = new Set<number>()
  for (let number = readPage(1).readUInt32BE(HEADER.freeList); number > 0 && !free.has(number); ) {
    const trunk = readPage(number)
    const end = 8 + 4 * trunk.readUInt32BE(4)
    if (end > trunk.length) break
    free.add(number)
    for (let offset = 8; offset < end; offset += 4) free.add(trunk.readUInt32BE(offset))
    number = trunk.readUInt32BE(0)
  }
  return free
}

/** The header and schema of a database with the two tables. It states no length, so SQLite goes by the file's. */
function firstPage(scratchFile: string, pageBytes: number): Buffer {
  // A recovery that was killed may have left one.
  rmSync(scratchFile, { force: true })
  new Database(scratchFile).exec(`PRAGMA page_size = ${pageBytes}; PRAGMA journal_mode = MEMORY; ${SCHEMA}`).close()
  const page = readFileSync(scratchFile)
  page.writeUInt32BE(0, HEADER.pageCount)
  return page
}

function readLeaf(database: Database, table: string, page: number): unknown[][] {
  database.exec(`PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = ${page} WHERE name = '${table}';
    PRAGMA writable_schema = RESET`)
  const select = database.prepare<unknown[]>(`SELECT ${SELECTED} FROM ${table} LIMIT -1 OFFSET ?`, { arrays: true })
  const rows: unknown[][] = []
  for (let bad = 0; bad < MAX_BAD_RECORDS; bad++) {
    try {
      for (const row of select.iterate(rows.length + bad)) rows.push(row)
      break
    } catch (error) {
      if (!isDamage(error)) throw error
    }
  }
  return rows
    .filter((row) => row.every((value) => !Buffer.isBuffer(value) || isUtf8(value)))
    .map((row) =>
      row.filter((value) => value !== Infinity).map((value) => (Buffer.isBuffer(value) ? String(value) : value)),
    )
}

/** A garbled length can also ask for more memory than SQLite allows. */
function isDamage(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB|TOOBIG|NOMEM|ERROR)/.test(sqliteCode(error))
}
