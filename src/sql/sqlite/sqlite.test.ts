import { execFileSync, spawn } from 'node:child_process'
import { existsSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { built } from '../../../test/support/cli.js'
import { gatewayTo, PATIENTLY, sqliteWith } from '../../../test/support/gateway.js'
import { scratch } from '../../../test/support/memory.js'

const NUMBERS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)'
const SHOP = `CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT CHECK (name <> ''));
  ${NUMBERS} INSERT INTO items SELECT i, 'new' FROM n LIMIT 20;
  CREATE TRIGGER keep BEFORE DELETE ON items BEGIN SELECT RAISE(ABORT, 'items are kept'); END`
const ENDLESS_WRITE = `${NUMBERS} INSERT INTO items SELECT i + 100, 'more' FROM n`
const COUNT = 'SELECT count(*) AS n FROM items'

/** The living SQLite processes that a process started. */
function childrenOf(parent: number | undefined) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n')
  return lines.filter((line) => line.endsWith(`sqlite/child.js ${parent}`))
}

describe('the gateway on SQLite', () => {
  it('answers with an error where a parameter would be changed or ignored', async () => {
    const gateway = await gatewayTo(sqliteWith(SHOP).url)
    for (const params of [[Number.NaN], [2n ** 70n], [1, 2]])
      expect((await gateway.query('SELECT $1', { params })).verdict, String(params)).toEqual({ class: 'usage' })
    expect((await gateway.query('SELECT $1 FROM gone', { params: [1n] })).verdict).toEqual({ class: 'missing' })
  })

  it('finds the parameters outside strings, names and comments, and refuses a list that does not fit them', async () => {
    const gateway = await gatewayTo(sqliteWith(SHOP).url)
    const answer = await gateway.query(`; SELECT 'it''s ?' || ? AS "$2?" /* ? */ -- :a`, { params: ['a\0b'] })
    expect(answer.rows).toEqual([{ '$2?': "it's ?a\0b" }])
    for (const marks of ['?, ?, ?', '$1, $3', '?2', '?, $1', ':a, :b'])
      expect((await gateway.query(`SELECT ${marks}`, { params: [1, 2] })).error?.code, marks).toBe('0A000')
  })

  it('refuses what would corrupt a file, even with `write`', async () => {
    const { url, database } = sqliteWith("CREATE VIRTUAL TABLE notes USING fts5(a); INSERT INTO notes VALUES ('x')")
    const gateway = await gatewayTo(url, { write: true })
    const refusals = {
      'DELETE FROM notes_data': /notes_data may not be/,
      "UPDATE notes_content SET c0 = 'y'": /notes_content may not be/,
      'DROP TABLE notes_idx': /notes_idx may not be/,
      'DELETE FROM sqlite_schema': /may not be/,
      'PRAGMA main."schema_version" /**/ (1)': /cannot be set/,
      "EXPLAIN PRAGMA temp_store_directory = '.'": /cannot be set/,
      "SELECT fts3_tokenizer('simple')": /cannot run/,
    }
    await gateway.query('PRAGMA writable_schema = ON')
    for (const [sql, message] of Object.entries(refusals))
      expect((await gateway.query(sql)).error?.message, sql).toMatch(message)
    const counts = { "INSERT INTO notes VALUES ('y'), ('z')": 2, 'CREATE TABLE kept AS SELECT * FROM notes': 0 }
    for (const [sql, count] of Object.entries(counts)) expect((await gateway.query(sql)).rowCount, sql).toBe(count)
    expect(database.pragma('integrity_check')).toBe('ok')
  })

  it('writes nothing and makes no file without `write`', async () => {
    const { url, file } = sqliteWith(SHOP)
    const other = join(dirname(file), 'other.db')
    const gateway = await gatewayTo(url)
    const attempts = {
      'PRAGMA query_only = OFF': 'ok',
      "INSERT INTO items VALUES (99, 'x')": 'permission',
      [`VACUUM INTO '${other}'`]: 'permission',
      [`/* /* */ ATTACH '${other}' AS other`]: 'usage',
      'PRAGMA user_version = 7': 'permission',
      'WITH gone AS (SELECT 1) DELETE FROM items': 'permission',
      [`${NUMBERS} SELECT i FROM n LIMIT 1`]: 'ok',
      'PRAGMA journal_mode = WAL': 'permission',
      'CREATE TEMPORARY TABLE items (id)': 'permission',
      "SELECT 1; UPDATE items SET name = 'x'": 'usage',
      'BEGIN EXCLUSIVE': 'usage',
      'PRAGMA case_sensitive_like = ON': 'ok',
      'EXPLAIN QUERY PLAN DELETE FROM items': 'ok',
    }
    for (const [sql, verdict] of Object.entries(attempts))
      expect((await gateway.query(sql)).verdict?.class, sql).toBe(verdict)
    expect((await gateway.query(`${COUNT} WHERE name LIKE 'NEW'`)).rows).toEqual([{ n: 20 }])
    expect(readdirSync(dirname(file))).toEqual(['app data.db'])
  })

  it('makes a missing file only for a CREATE that may write', async () => {
    const file = join(scratch(), 'new.db')
    const [reader, writer] = [await gatewayTo(`sqlite:${file}`), await gatewayTo(`sqlite://${file}`, { write: true })]
    expect((await reader.query('CREATE TABLE t (id)')).error?.message).toBe(`There is no file ${file}.`)
    expect((await writer.query('INSERT INTO t VALUES (1)')).verdict).toEqual({ class: 'missing' })
    expect(existsSync(file)).toBe(false)
    await writer.query('CREATE TABLE t (id)')
    expect((await reader.query('SELECT * FROM t')).columns).toEqual(['id'])
  })

  it('gives a file one scope by any name, and follows it when it is replaced', async () => {
    const { url, file } = sqliteWith(SHOP)
    symlinkSync(file, `${file}.link`)
    const gateway = await gatewayTo(`sqlite:${relative('.', file)}.link`)
    expect([gateway.scope, (await gateway.query(COUNT)).rows]).toEqual([url, [{ n: 20 }]])
    renameSync(sqliteWith('CREATE TABLE items (id)').file, file)
    expect((await gateway.query(COUNT)).rows).toEqual([{ n: 0 }])
    writeFileSync(`${file}.txt`, 'plain text, and long enough to have a header')
    expect((await (await gatewayTo(`${url}.txt`)).query(COUNT)).error?.code).toBe('SQLITE_NOTADB')
  })

  it('names the class of each error', async () => {
    const { url, database } = sqliteWith(SHOP)
    const gateway = await gatewayTo(url, { write: true })
    const verdicts = {
      "INSERT INTO items VALUES (1, 'x')": 'constraint',
      "UPDATE items SET name = ''": 'constraint',
      'DELETE FROM items': 'trigger',
      'SELECT * FROM itens': 'missing',
      'SELECT price FROM items': 'missing',
      'SELEC 1': 'usage',
      'SELECT ?': 'usage',
      VACUUM: 'ok',
    }
    for (const [sql, verdict] of Object.entries(verdicts))
      expect((await gateway.query(sql)).verdict?.class, sql).toBe(verdict)
    database.exec('BEGIN IMMEDIATE')
    expect((await gateway.query("UPDATE items SET name = 'x'", { timeoutMs: 1000 })).verdict?.class).toBe('lock')
  })

  it('kills a statement at its timeout, leaving no process, lock or journal', async () => {
    const { url, file, database } = sqliteWith(SHOP)
    const gateway = await gatewayTo(url, { write: true, maxRows: 3 })
    for (const sql of [`${NUMBERS} SELECT i FROM n`, ENDLESS_WRITE])
      expect((await gateway.query(sql, { timeoutMs: 700 })).verdict).toEqual({ class: 'timeout' })
    expect(childrenOf(process.pid)).toHaveLength(1)
    await gateway.close()
    expect(childrenOf(process.pid)).toEqual([])
    expect((await (await gatewayTo(url)).query(COUNT)).rows).toEqual([{ n: 20 }])
    database.exec("UPDATE items SET name = 'x'")
    expect(existsSync(`${file}-journal`)).toBe(false)
  })

  it('ends a busy child whose parent is killed', async () => {
    const { url, file } = sqliteWith(SHOP)
    const args = ['sql', url, ENDLESS_WRITE, '--write', '--timeout', '60000', '--store', ':memory:']
    const parent = spawn(process.execPath, [built('cli/bin.cjs'), ...args], {
      env: { HOME: scratch() },
      stdio: 'ignore',
    })
    onTestFinished(() => void parent.kill('SIGKILL'))
    await vi.waitUntil(() => existsSync(`${file}-journal`), PATIENTLY)
    expect(childrenOf(parent.pid)).toHaveLength(1)
    parent.kill('SIGKILL')
    await expect.poll(() => childrenOf(parent.pid), { ...PATIENTLY, interval: 100 }).toEqual([])
  })

  it('caps what a write returns, not what it does', async () => {
    const gateway = await gatewayTo(sqliteWith(SHOP).url, { write: true, maxRows: 2 })
    const [written, read] = await Promise.all([
      gateway.query("UPDATE items SET name = 'x' RETURNING id"),
      gateway.query(`${COUNT} WHERE name = 'x'`),
    ])
    expect(written).toMatchObject({ rows: [{ id: 1 }, { id: 2 }], rowCount: 20, truncated: true })
    expect(read.rows).toEqual([{ n: 20 }])
  })

  it('binds each style of parameter, and gives values exactly', async () => {
    const gateway = await gatewayTo(sqliteWith(SHOP).url)
    const params = [2n ** 62n, Buffer.from([0, 255]), true, 1]
    const expected = [{ v: '4611686018427387904', v_2: '\\x00ff', v_3: 1, v_4: '1' }]
    for (const marks of ['? ? ? ?', '$1 $2 $3 $4', '?1 ?2 ?3 ?4']) {
      const [a, b, c, d] = marks.split(' ')
      expect((await gateway.query(`SELECT ${a} v, ${b} v, ${c} v, ${d} || '' v`, { params })).rows).toEqual(expected)
    }
  })

  it('describes tables', async () => {
    const gateway = await gatewayTo(sqliteWith(`${SHOP}; CREATE INDEX by_name ON items (name)`).url)
    expect((await gateway.schema()).tables).toMatchObject([
      {
        name: 'items',
        rows: 20,
        columns: [{ name: 'id', type: 'INTEGER' }, { name: 'name' }],
        indexes: [expect.stringContaining('by_name')],
        constraints: [expect.stringContaining('CHECK')],
        triggers: [expect.stringContaining('items are kept')],
      },
    ])
  })
})
