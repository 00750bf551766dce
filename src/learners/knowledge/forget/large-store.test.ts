import { randomBytes } from 'node:crypto'
import { copyFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { agent } from '../../../../test/support/agent.js'
import { bytesOf, rowsOf } from '../../../../test/support/contents.js'
import { onPostgres, openMemory, scratchStore, sharedStore } from '../../../../test/support/memory.js'
import { query } from '../../../../test/support/postgres.js'
import { holding, queryIn, schemaOf } from '../../../../test/support/stores.js'
import { Database } from '../../../store/sqlite/driver.js'

// A store of more than 4 MB is scrubbed table by table, while writers go on.

const SECRET = 'Never run `zanzibar --open`, because it floods the quokka vault.'
const SCHEMA = onPostgres
  ? `select indexdef from pg_indexes where schemaname = current_schema union all
      select concat(relname, relacl, attname, attstattarget) from pg_class join pg_attribute on attrelid = oid
      where relnamespace = current_schema::regnamespace and relkind = 'r' order by 1`
  : 'SELECT name, sql FROM sqlite_schema ORDER BY 1'

/** Five megabytes that no rebuild has to read. */
async function pad(store: string) {
  const rows = Array.from(
    { length: 130 },
    (_, batch) => `('padding', ${batch}, '"${randomBytes(20_000).toString('hex')}"')`,
  )
  const sql = `INSERT INTO readings VALUES ${rows}`
  if (store.includes('://')) await queryIn(store, sql)
  else new Database(store).exec(sql).close()
}

it('leaves no byte of the words, and loses nothing that is written meanwhile', async () => {
  const store = sharedStore()
  const [memory, other] = [await openMemory({ store }), await openMemory({ store, scope: 'other' })]
  const { id } = await memory.remember({ text: SECRET })
  for (let n = 0; n < 30; n++)
    await agent(memory).fails(`tool${n}`, n % 9 ? `bash: tool${n}: command not found` : SECRET)
  await memory.teach({ text: 'check my balance', intent: 'balance' })
  await pad(store)
  if (onPostgres) await queryIn(store, 'grant select on events to public')
  const schema = await rowsOf(store, [SCHEMA])

  let isDone = false
  const forgotten = memory.forget(id).finally(() => (isDone = true))
  let rounds = 0
  for (; !isDone; rounds++, await sleep(20)) {
    const { id: dropped } = await other.remember({ text: `Server ${rounds} runs on port${rounds}x.` })
    if (rounds % 2 === 1) await other.review(dropped, 'reject')
    await other.teach({ text: `open door ${rounds % 5}`, intent: 'door' })
    await agent(other).fails(`frob${rounds % 7}`, `bash: frob${rounds % 7}: command not found`)
  }
  await forgotten

  expect(rounds).toBeGreaterThan(5)
  expect(await bytesOf(store)).not.toMatch(/quokka|zanzibar/)
  expect(await rowsOf(store, [SCHEMA])).toEqual(schema)
  expect(JSON.stringify(await rowsOf(store, ['SELECT count(*) AS batches FROM readings']))).toContain('"batches":130')
  if (!onPostgres) expect(await rowsOf(store, ['PRAGMA integrity_check'])).toEqual([[{ integrity_check: 'ok' }]])
  expect(await memory.status()).toMatchObject({ calls: 30, knowledge: 0 })
  expect(await other.status()).toMatchObject({ calls: rounds, knowledge: Math.ceil(rounds / 2) })
  for (let n = 0; n < rounds; n++) expect(await other.recall(`port${n}x`)).toHaveLength(1 - (n % 2))
  const learned = () => Promise.all([other.rules(), other.knowledge(), other.reflexes()])
  const before = await learned()
  await other.rebuild()
  expect(await learned()).toEqual(before)
})

if (!onPostgres)
  it('clears what the first format left in free pages and between rows', async () => {
    const store = scratchStore()
    copyFileSync(new URL('../../../../test/formats/1/store.sqlite', import.meta.url), store)
    await pad(store)
    // As 0.1 did, without `secure_delete`.
    const words = 'because it deletes the production database'
    const database = new Database(store)
    for (const [table, row] of [
      ['documents', (n: number, text: string) => ['shop', 'litter', n, text]],
      ['cues', (n: number, text: string) => ['litter', `${n} ${words}`, null, null, text]],
      ['readings', (n: number, text: string) => ['litter', n, text]],
    ] as const) {
      const insert = database.prepare(`INSERT INTO ${table} VALUES (${row(0, '').map(() => '?')})`)
      for (let n = 0; n < 150; n++) insert.all(...row(n, words.repeat(1 + (n % 4) * 70)))
    }
    database.exec(`DELETE FROM documents WHERE shelf = 'litter'; DELETE FROM cues WHERE scope = 'litter';
    DELETE FROM readings WHERE log = 'litter'`)
    database.close()

    const memory = await openMemory({ store, scope: 'shop' })
    const [item] = await memory.knowledge({ search: 'terraform' })
    await memory.forget(item?.id ?? '')
    expect(await bytesOf(store)).not.toMatch(/deletes the production|terraform/)
    expect(await memory.recall('how do we release')).toHaveLength(1)
  })

it('says that the bytes stay while a reader holds on to them, and tidying finishes the job', async () => {
  const store = sharedStore()
  const memory = await openMemory({ store, lockTimeoutMs: 100 })
  const { id } = await memory.remember({ text: SECRET })
  await pad(store)
  const release = onPostgres ? await holding(store, 'select from events') : reading(store)
  await expect(memory.forget(id)).rejects.toThrow('its bytes stay')
  await agent(memory).works('ls')
  await release()
  // A table may be given a new file while it is being copied.
  if (onPostgres) await query(store, `vacuum full "${schemaOf(store)}".events`)
  expect(await memory.tidy({ budgetMs: 100_000 })).toEqual({ done: true })
  expect(await bytesOf(store)).not.toContain('quokka')
  expect(await memory.status()).toMatchObject({ calls: 1 })
})

if (onPostgres)
  it.each([
    'create view mine as select type from events',
    'create trigger mine before update on rules for each row execute function suppress_redundant_updates_trigger()',
    'create table mine (scope text references scopes)',
    'alter table documents set (fillfactor = 70)',
    'alter table knowledge enable row level security',
    'create publication "SCHEMA" for table events',
  ])('keeps what a user has added: %s', async (addition) => {
    const store = sharedStore()
    const memory = await openMemory({ store })
    const { id } = await memory.remember({ text: SECRET })
    await pad(store)
    await queryIn(store, addition.replace('SCHEMA', schemaOf(store)))
    const tables = `select oid from pg_class where relnamespace = current_schema::regnamespace order by 1`
    const before = await queryIn(store, tables)
    await memory.forget(id)
    expect(await queryIn(store, tables)).toEqual(before)
    expect(await bytesOf(store)).not.toContain('quokka')
  })

if (onPostgres)
  it('finishes although a view is made while the tables are being copied', async () => {
    const store = sharedStore()
    const memory = await openMemory({ store, lockTimeoutMs: 100 })
    const { id } = await memory.remember({ text: SECRET })
    await pad(store)
    const release = await holding(store, 'select from events')
    await expect(memory.forget(id)).rejects.toThrow('its bytes stay')
    await queryIn(store, 'create view mine as select type from events')
    await release()
    expect(await (await openMemory({ store })).tidy({ budgetMs: 100_000 })).toEqual({ done: true })
    expect(await queryIn(store, `select to_regclass('scrub_copy') as copy from mine limit 1`)).toEqual([{ copy: null }])
    expect(await bytesOf(store)).not.toContain('quokka')
  })

function reading(store: string) {
  const database = new Database(store)
  onTestFinished(() => void database.close())
  database.exec('BEGIN').prepare('SELECT count(*) FROM events').get()
  return () => database.exec('COMMIT')
}
