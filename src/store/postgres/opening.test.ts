import { execFile } from 'node:child_process'
import { pathToFileURL } from 'node:url'
import { inspect, promisify } from 'node:util'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { built, cliUser } from '../../../test/support/cli.js'
import { hookUser, NOT_FOUND } from '../../../test/support/hooks.js'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import { query } from '../../../test/support/postgres.js'
import { clientHome } from '../../../test/support/remote.js'
import { database, onAppend, queryIn, schemaOf } from '../../../test/support/stores.js'
import { InputError, open, StoreError } from '../../index.js'

const refusalOf = (store: string) =>
  open({ store }).then(
    (memory) => memory.close(),
    (error) => error,
  )
const tablesOf = (store: string) =>
  query(database, 'select tablename from pg_tables where schemaname = $1 order by 1', [schemaOf(store)])
const script = (body: string, ...args: string[]) =>
  promisify(execFile)(process.execPath, [
    '--input-type=module',
    '-e',
    `import { open } from '${pathToFileURL(built('index.js'))}'\n${body}`,
    ...args,
  ])

describe('a PostgreSQL store', () => {
  it('is made once by processes that start together, and lets each end without closing it', async () => {
    const store = sharedStore()
    // Each has loaded the driver and waits for the others, so that they do meet.
    const body = `
      const [, store, barrier] = process.argv
      const lobby = await open({ store: barrier, scope: 'test' })
      await lobby.record({ tool: 'arrive', input: {}, session: String(process.pid) }, { ok: true })
      while ((await lobby.status()).events < 4) await new Promise((resolve) => setTimeout(resolve, 5))
      const memory = await open({ store, scope: 'test' })
      memory.drafts.subscribe(() => {})
      await memory.record({ tool: 'Bash', input: 'ls', session: String(process.pid) }, { ok: true })`
    const barrier = sharedStore()
    await Promise.all([1, 2, 3, 4].map(() => script(body, store, barrier)))
    expect(await (await openMemory({ store })).status()).toMatchObject({ events: 4 })
  })

  it('shares a database with an application and with other stores', async () => {
    await query(database, 'create database shop')
    const url = database.replace('postgres:', 'postgresql:').replace(/shared$/, 'shop')
    await query(url, `create table events (title text); insert into events values ('sale')`)
    const [usual, other] = [await openMemory({ store: url }), await openMemory({ store: `${url}?schema=other` })]
    await agent(usual).fails('python a.py', NO_PYTHON)
    expect([await agent(usual).isHeld('python b.py'), await agent(other).isHeld('python b.py')]).toEqual([true, false])
    expect(await query(url, 'select * from events')).toEqual([{ title: 'sale' }])
    expect(await query(url, 'select seq from hardwon.events')).toHaveLength(1)
  })

  it('needs no more than a schema of its own', async () => {
    const store = sharedStore().replace('postgres@', 'tenant@')
    await query(database, 'create role tenant login')
    expect((await refusalOf(store)).message).toContain('needs a privilege that this user lacks')
    await query(database, `create schema ${schemaOf(store)} authorization tenant`)
    const memory = await openMemory({ store })
    await memory.forget((await memory.remember({ text: 'We use tabs.' })).id)
    expect((await memory.status()).store.bytes).toBeGreaterThan(0)
  })

  it('files the calls of other machines than the one that made it under their own names', async () => {
    const store = sharedStore()
    await agent(await openMemory({ store, probes: true })).works('ls')
    await queryIn(store, `update hardwon_store set home = 'elsewhere'`)
    await agent(await openMemory({ store, probes: true })).works('ls')
    await agent(await openMemory({ store }), { machine: 'elsewhere' }).works('ls')
    const events = await queryIn(store, `select body::json #>> '{call,machine}' as machine from events order by seq`)
    expect(events).toEqual([{ machine: null }, { machine: expect.any(String) }, { machine: null }])
  })

  it.each([true, false])('leaves prepared statements on its connections only if it may (%s)', async (may) => {
    const store = sharedStore()
    const memory = await openMemory({ store: `${store}&prepared_statements=${may}` })
    await onAppend(store, `perform setval('appends', 1 + count(*)) from pg_prepared_statements`)
    await agent(memory).works('ls')
    expect(await queryIn(store, 'select last_value > 1 as any from appends')).toEqual([{ any: may }])
  })

  it('serves hooks and the command line', async () => {
    const store = sharedStore()
    const user = hookUser()
    const hook = (name: string, session_id: string, more = {}) =>
      user.run(['hook', 'claude-code', '--store', store], {
        input: user.event(name, { session_id, tool_name: 'Bash', tool_input: { command: 'frob --all' }, ...more }),
      })
    await hook('PostToolUseFailure', 'one', { error: `Exit code 127\n${NOT_FOUND}` })
    expect((await hook('PreToolUse', 'two')).stdout).toContain('"deny"')
    expect(user.errors()).toBe('')
    const status = await cliUser().json(['status'], { env: { HARDWON_STORE: store.replace('@', ':hunter2@') } })
    expect(status).toMatchObject({ compiledRules: 1, store: { location: store } })
  })
})

describe('what is refused', () => {
  it.each([
    ['of another program', /another program/, (store: string) => queryIn(store, 'create table events (title text)')],
    [
      'from a newer version',
      /newer Hardwon/,
      (store: string) => refusalOf(store).then(() => queryIn(store, 'update hardwon_store set version = 999')),
    ],
  ])('a schema %s is left as it was', async (_what, message, make) => {
    const store = sharedStore()
    await query(database, `create schema ${schemaOf(store)}`)
    await make(store)
    const before = await tablesOf(store)
    const refusal = await refusalOf(store)
    expect(refusal).toBeInstanceOf(InputError)
    expect(refusal.message).toMatch(message)
    expect(await tablesOf(store)).toEqual(before)
  })

  it('a database in another encoding', async () => {
    await query(database, `create database latin template template0 encoding 'LATIN1'`)
    expect((await refusalOf(database.replace(/shared$/, 'latin'))).message).toContain('LATIN1, and a store needs UTF8')
  })

  it.each([
    ['me:hunter2@HOST/nowhere', StoreError, 'refused the user or the password'],
    ['postgres:hunter2@HOST/nowhere', StoreError, 'names a database that does not exist'],
    ['postgres@HOST/nowhere?password=hunter2', StoreError, 'names a database that does not exist'],
    ['postgres:hunter2@HOST/shared?sslmode=verify-full', StoreError, 'does not support SSL'],
    ['postgres:hunter2@HOST/shared?sslrootcert=/no/such/file', InputError, '/no/such/file'],
    ['postgres:hunter2@HOST/shared?schema=a";b', InputError, 'schema must be'],
    ['postgres:hunter2@HOST/shared?connections=0', InputError, 'connections must be a whole number'],
    ['postgres:a/hunter2@HOST/shared', InputError, 'Percent-encode'],
    ['postgres:12/hunter2@HOST/shared', InputError, 'Percent-encode'],
    ['postgres:12#hunter2@HOST/shared', InputError, 'Percent-encode'],
    ['postgres:12?hunter2@HOST/shared', InputError, 'Percent-encode'],
    ['postgres:12?a=hunter2@HOST/shared', InputError, 'Percent-encode'],
  ])('postgres://%s, with the cause and without the password', async (rest, kind, message) => {
    const refusal = await refusalOf(`postgres://${rest.replace('HOST', new URL(database).host)}`)
    expect(refusal).toBeInstanceOf(kind)
    expect(refusal.message).toContain(message)
    expect(inspect(refusal, { depth: 9, showHidden: true })).not.toContain('hunter2')
  })

  it('a write to a full disk, which leaves nothing half done', async () => {
    const store = sharedStore()
    const { warnings } = clientHome()
    const memory = await openMemory({ store })
    await onAppend(store, `if nextval('appends') <= 2 then raise disk_full; end if`)
    await expect(memory.remember({ text: 'We deploy on Fridays.' })).rejects.toThrow(`${store} is on a full disk`)
    expect(await memory.status()).toMatchObject({ events: 0 })
    await agent(memory).fails('python a.py', NO_PYTHON)
    expect(warnings).toEqual([expect.stringContaining('is on a full disk')])
    expect(await agent(memory).isHeld('python b.py')).toBe(true)
  })
})
