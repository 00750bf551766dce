import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { agent, NO_PYTHON } from '../../test/support/agent.js'
import { openMemory, scratch, scratchStore } from '../../test/support/memory.js'
import { InputError, open } from '../index.js'
import { Database } from './sqlite/driver.js'

function withDatabase(file: string, statement: string) {
  const database = new Database(file)
  database.exec(statement)
  database.close()
}

describe('a store', () => {
  it('keeps what it learned, in files that only the user can read', async () => {
    const store = join(scratch(), 'new', 'memory.db')
    const memory = await openMemory({ store })
    await agent(memory).fails('python a.py', NO_PYTHON)
    const modeOf = (file: string) => statSync(file).mode & 0o777
    expect([dirname(store), store, `${store}-wal`, `${store}-shm`].map(modeOf)).toEqual([0o700, 0o600, 0o600, 0o600])
    await memory.close()
    expect(await agent(await openMemory({ store })).isHeld('python b.py')).toBe(true)
  })

  it('loses nothing when several memories open and write at once', async () => {
    const store = scratchStore()
    const memories = await Promise.all([1, 2, 3, 4].map(() => openMemory({ store })))
    await Promise.all(
      memories.flatMap((memory) => Array.from({ length: 25 }, () => agent(memory).fails('python', NO_PYTHON))),
    )
    expect(await memories[0].rules()).toMatchObject([{ failures: 100 }])
  })

  it('says that it is locked, and still answers', async () => {
    const store = scratchStore()
    const memory = await openMemory({ store, lockTimeoutMs: 30 })
    const other = new Database(store)
    onTestFinished(() => void other.close())
    other.exec('BEGIN IMMEDIATE')
    await expect(memory.freeze()).rejects.toThrow(
      `The store ${store} is locked by another process (database is locked).`,
    )
    expect(await agent(memory).check('ls')).toEqual({ action: 'pass' })
  })

  it.each([
    [
      'from a newer version',
      /newer Hardwon/,
      (file: string) =>
        open({ store: file })
          .then((memory) => memory.close())
          .then(() => withDatabase(file, 'PRAGMA user_version = 999')),
    ],
    ['of another program', /another program/, (file: string) => withDatabase(file, 'CREATE TABLE songs (title TEXT)')],
    ['that is no database', /no SQLite file/, (file: string) => writeFileSync(file, 'notes\n'.repeat(200))],
  ])('%s is refused and left as it was', async (_what, message, make) => {
    const store = scratchStore()
    await make(store)
    const before = readFileSync(store)
    const refusal = await open({ store }).catch((error) => error)
    expect(refusal).toBeInstanceOf(InputError)
    expect(refusal.message).toMatch(message)
    expect(readFileSync(store).equals(before)).toBe(true)
    expect(readdirSync(dirname(store))).toEqual(['memory.db'])
  })
})

describe('what goes in', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`

  it('has its secrets redacted from every field, even where a long text is cut', async () => {
    const store = scratchStore()
    const memory = await openMemory({ store, scope: undefined })
    const named = {
      session: token,
      id: token,
      agent: token,
      machine: token,
      cwd: `/${token}`,
      scope: 'postgres://app:hunter2@db/shop',
    }
    const inputs = [
      { command: 'PGPASSWORD=hunter2 psql --password hunter2' },
      { [token]: [{ apiKey: 'hunter2' }] },
      `${'x '.repeat(1995)}${token}${' y'.repeat(9000)}`,
    ]
    for (const input of inputs) {
      const output = `Authorization: Bearer ${token}\n${'x '.repeat(963)}${token} ${'y '.repeat(20_000)}${token} ${'z '.repeat(990)}`
      await memory.record({ tool: `bash ${token}`, input, ...named }, { ok: false, output, code: token })
    }
    const bytes = readFileSync(store, 'latin1') + readFileSync(`${store}-wal`, 'latin1')
    expect(bytes).toContain('PGPASSWORD=[redacted]')
    expect(bytes).not.toMatch(/hunter2|a1B2/)
  })

  it('never holds a call for the secret that another one had', async () => {
    const memory = await openMemory()
    const login = (password: string) => ({ tool: 'login', input: { password } })
    for (const _time of [1, 2, 3, 4]) await agent(memory).fails(login('wrong one'), 'refused')
    expect(await agent(memory).isHeld(login('right one'))).toBe(false)
  })

  it('tells long inputs apart by what was cut from them', async () => {
    const memory = await openMemory()
    const upload = (middle: string) => ({
      tool: 'upload',
      input: { data: `${'a '.repeat(50_000)}${middle}${' a'.repeat(50_000)}` },
    })
    for (const _time of [1, 2]) await agent(memory).fails(upload('one'), 'refused')
    expect([await agent(memory).isHeld(upload('one')), await agent(memory).isHeld(upload('two'))]).toEqual([
      true,
      false,
    ])
  })

  it.each([
    [{ tool: '' }, 'The tool must be a string that is not empty.'],
    [{ session: undefined }, 'The session must be a string that is not empty.'],
    [{ scope: 'x'.repeat(1001) }, 'The scope is longer than 1000 characters.'],
    [{ at: '12/01/2026' }, 'is not an ISO time'],
    [{ input: JSON.parse(`${'['.repeat(70)}${']'.repeat(70)}`) }, 'nested more than 64 levels'],
    [{ input: Array(200_000).fill(0) }, 'more than 100000 values'],
  ])('is refused with its cause when it is unfit (%#)', async (flaw, message) => {
    const memory = await openMemory()
    await expect(memory.record({ tool: 'Bash', input: 'ls', session: 's', ...flaw }, { ok: true })).rejects.toThrow(
      message,
    )
    expect((await memory.status()).events).toBe(0)
  })
})
