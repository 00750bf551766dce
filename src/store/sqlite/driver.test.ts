import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, it, onTestFinished } from 'vitest'
import { built } from '../../../test/support/cli.js'
import { scratch } from '../../../test/support/memory.js'
import { nodeWithoutSqlite } from '../../../test/support/sqlite.js'
import { Database, type OpenOptions } from './driver.js'

// CI runs this on a Node of each kind, so every expectation here holds for both drivers.

function connect(path = ':memory:', options?: OpenOptions) {
  const database = new Database(path, options)
  onTestFinished(() => database.close())
  return database
}

function thrownBy(work: () => unknown) {
  try {
    work()
  } catch (error) {
    return error as Error & { code?: string }
  }
  throw new Error('Nothing was thrown.')
}

describe('values', () => {
  it.for<[unknown, string, unknown]>([
    [1, 'real', 1],
    [-7n, 'integer', -7],
    [2n ** 53n + 1n, 'integer', 2 ** 53],
    [true, 'integer', 1],
    [false, 'integer', 0],
    [undefined, 'null', null],
    ['', 'text', ''],
    ['a\0é\0', 'text', 'a\0é\0'],
    ['\x01"quoted"', 'text', '\x01"quoted"'],
    ['\ud800', 'text', '\ufffd'],
    [new Uint8Array([1, 0, 255]), 'blob', Buffer.from([1, 0, 255])],
    [Buffer.alloc(0), 'blob', Buffer.alloc(0)],
  ])('binds and reads %o', ([given, type, value]) => {
    const select = connect().prepare('SELECT typeof(?) AS type, ? AS "the ""value"" too"; -- the end')
    const row = { type, 'the "value" too': value }
    expect([select.get(given, given), ...select.all(given, given), ...select.iterate(given, given)]).toStrictEqual([
      row,
      row,
      row,
    ])
  })

  it('gives lists and exact integers when asked, and binds by name', () => {
    const select = connect().prepare('SELECT $2 AS a, $1 AS a, 0.5', { arrays: true, bigints: true })
    expect(select.columns()).toEqual(['a', 'a', '0.5'])
    expect([...select.iterate({ $1: 2n ** 63n - 1n, $2: 'x\0y' })]).toEqual([['x\0y', 2n ** 63n - 1n, 0.5]])
  })

  it('keeps the order of rows, evaluates each column once, and reads no further than it is asked', () => {
    const database = connect().exec("CREATE TABLE t (a); INSERT INTO t VALUES ('b'), ('c'), ('a')")
    expect(database.prepare('SELECT a FROM t ORDER BY a DESC', { arrays: true }).all().join('')).toBe('cba')
    const endless = database.prepare(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
      SELECT iif(random() > 0, 1, char(0)) AS a FROM n`)
    const seen: unknown[] = []
    for (const { a } of endless.iterate()) if (seen.push(a) === 200) break
    expect(new Set(seen)).toEqual(new Set([1, '\0']))
  })
})

describe('errors', () => {
  const SCHEMA = `CREATE TABLE t (id INTEGER PRIMARY KEY, a UNIQUE NOT NULL CHECK (a > 0), parent REFERENCES t);
    INSERT INTO t VALUES (1, 1, NULL); CREATE TRIGGER keep BEFORE DELETE ON t BEGIN SELECT raise(ABORT, 'kept'); END`

  it.for([
    ['INSERT INTO t VALUES (1, 2, NULL)', 'SQLITE_CONSTRAINT_PRIMARYKEY', 'UNIQUE constraint failed: t.id'],
    ['INSERT INTO t VALUES (2, 1, NULL)', 'SQLITE_CONSTRAINT_UNIQUE', 'UNIQUE constraint failed: t.a'],
    ['INSERT INTO t VALUES (2, NULL, NULL)', 'SQLITE_CONSTRAINT_NOTNULL', 'NOT NULL constraint failed: t.a'],
    ['INSERT INTO t VALUES (2, 0, NULL)', 'SQLITE_CONSTRAINT_CHECK', 'CHECK constraint failed: a > 0'],
    ['INSERT INTO t VALUES (2, 2, 9)', 'SQLITE_CONSTRAINT_FOREIGNKEY', 'FOREIGN KEY constraint failed'],
    ['DELETE FROM t', 'SQLITE_CONSTRAINT_TRIGGER', 'kept'],
    ['SELECT * FROM gone', 'SQLITE_ERROR', 'no such table: gone'],
    ["SELECT json('{')", 'SQLITE_ERROR', 'malformed JSON'],
    ["SELECT load_extension('x')", 'SQLITE_ERROR', 'not authorized'],
  ] as const)('%s', ([sql, code, message]) => {
    const database = connect().exec(SCHEMA)
    const ways = [
      () => database.exec(sql),
      () => database.prepare(sql).get(),
      () => [...database.prepare(sql).iterate()],
    ]
    for (const way of ways) expect(thrownBy(way)).toMatchObject({ name: 'SqliteError', code, message })
  })

  it.for<[string, unknown[], RegExp]>([
    ['SELECT 1; /* and */ SELECT 2', [], /more than one statement/],
    [' ; -- nothing', [], /no statements/],
    ['SELECT ?', [1, 2], /Too many/],
    ['SELECT ?', [2n ** 64n], /too (?:big|large)/],
  ])('gives no code to the misuse in %s', ([sql, values, message]) => {
    const { code, message: said } = thrownBy(() =>
      connect()
        .prepare(sql)
        .all(...values),
    )
    expect([code, said]).toEqual([undefined, expect.stringMatching(message)])
  })
})

describe('a file', () => {
  it('is neither made nor written by a read-only connection', () => {
    const file = join(scratch(), 'a.db')
    expect(thrownBy(() => connect(file, { readonly: true })).code).toBe('SQLITE_CANTOPEN')
    expect(thrownBy(() => connect(join(file, 'deeper.db'))).code).toBe('SQLITE_CANTOPEN')
    expect(existsSync(file)).toBe(false)
    connect(file).exec('PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1 AS a')
    const reader = connect(file, { readonly: true })
    expect(reader.prepare('SELECT * FROM t').all()).toEqual([{ a: 1 }])
    expect(thrownBy(() => reader.exec('DELETE FROM t')).code).toBe('SQLITE_READONLY')
    writeFileSync(`${file}.txt`, 'plain text, and long enough to have a header')
    expect(thrownBy(() => connect(`${file}.txt`).pragma('user_version')).code).toBe('SQLITE_NOTADB')
  })

  it('is waited for as long as was asked, and is released by closing', () => {
    const file = join(scratch(), 'a.db')
    const [holder, waiter] = [connect(file).exec('BEGIN IMMEDIATE'), connect(file, { timeoutMs: 20 })]
    expect([holder.pragma('busy_timeout'), waiter.pragma('busy_timeout')]).toEqual([5000, 20])
    expect(thrownBy(() => waiter.exec('BEGIN IMMEDIATE')).code).toBe('SQLITE_BUSY')
    holder.close()
    expect([holder.inTransaction, waiter.exec('BEGIN IMMEDIATE').inTransaction]).toEqual([false, true])
  })
})

describe('loading', () => {
  const run = (driver: string, node = process.execPath) => {
    const code = `const { Database } = await import(${JSON.stringify(pathToFileURL(driver))})
      process.emitWarning('before', 'ExperimentalWarning')
      new Database(':memory:')
      process.emitWarning('after', 'ExperimentalWarning')`
    return spawnSync(node, ['--input-type=module', '-e', code], { env: {}, encoding: 'utf8' }).stderr
  }

  it("prints no warning, and hides none of the program's", () => {
    const warnings = run(built('store/sqlite/driver.js')).match(/Warning: .*/g)
    expect(warnings).toEqual(['Warning: before', 'Warning: after'])
  })

  it('says what to do when there is no SQLite', () => {
    const copy = scratch()
    for (const folder of ['store/sqlite', 'events']) cpSync(built(folder), join(copy, folder), { recursive: true })
    writeFileSync(join(copy, 'package.json'), '{ "type": "module" }')
    expect(run(join(copy, 'store/sqlite/driver.js'), nodeWithoutSqlite())).toMatch(
      /There is no SQLite.*Use Node 22.16 or later, or reinstall.*Cannot find module/,
    )
  })
})
