import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { freshStore } from '../../../test/support/fresh-store.js'
import { openMemory, sharedStore } from '../../../test/support/memory.js'
import { query, startPostgres } from '../../../test/support/postgres.js'
import { clientHome } from '../../../test/support/remote.js'
import type { RestartableServer } from '../../../test/support/server.js'
import { database, holding, onAppend, schemaOf, waiters, watched } from '../../../test/support/stores.js'
import { open, StoreError } from '../../index.js'

const HANG_UP = 'perform pg_terminate_backend(pg_backend_pid()), pg_sleep(9)'
const PATIENT = { timeout: 60_000 }

describe('a lost connection', () => {
  it('costs a read nothing', async () => {
    const store = sharedStore()
    const memory = await openMemory({ store: watched(store) })
    await agent(memory).fails('python a.py', NO_PYTHON)
    const release = await holding(store, 'lock table rules')
    const held = agent(memory).isHeld('python b.py')
    await waiters(store, 1)
    const hangUp = 'select pg_terminate_backend(pid) from pg_stat_activity where application_name = $1'
    await query(database, hangUp, [schemaOf(store)])
    await release()
    expect(await held).toBe(true)
  })

  it('has a write that cannot have committed run again once, and then spooled', async () => {
    const store = sharedStore()
    const { warnings } = clientHome()
    const memory = await openMemory({ store })
    await onAppend(store, `if nextval('appends') in (1, 3, 4) then ${HANG_UP}; end if`)
    await agent(memory).fails('python a.py', NO_PYTHON)
    await agent(memory).fails('python a.py', NO_PYTHON)
    expect(await memory.rules()).toMatchObject([{ failures: 2 }])
    expect(warnings).toEqual([expect.stringContaining('cannot be reached')])
  })

  it('is an error when a commit goes unanswered', async () => {
    const store = sharedStore()
    const memory = await openMemory({ store })
    await onAppend(store, `if nextval('appends') = 1 then ${HANG_UP}; end if`, 'deferred')
    await expect(agent(memory).works('ls')).rejects.toThrow('may or may not have been made')
    await agent(memory).works('ls')
    expect(await memory.status()).toMatchObject({ events: 1 })
  })
})

it('gives up on a server that never answers', async () => {
  const mute = createServer((socket) => socket.resume()).listen(0, '127.0.0.1')
  onTestFinished(() => void mute.close())
  await once(mute, 'listening')
  const store = `postgres://me@127.0.0.1:${(mute.address() as AddressInfo).port}/db?connect_timeout=1`
  await expect(open({ store })).rejects.toThrow('cannot be reached (timeout expired)')
})

describe('a server', () => {
  let server: RestartableServer
  const setting = async (name: string) => (await query(server.url, `show ${name}`))[0][name]
  beforeAll(async () => {
    server = await startPostgres({ settings: ['synchronous_commit=on'] })
  })
  afterAll(() => server.stop())

  it('that crashes and returns gets what was reported meanwhile, and is used again, for drafts too', async () => {
    const { warnings } = clientHome()
    const store = freshStore(server.url)
    const [memory, other] = [await openMemory({ store }), await openMemory({ store })]
    const heard = vi.fn()
    other.drafts.subscribe(heard)
    await Promise.all([1, 2, 3].map(() => agent(memory).fails('python a.py', NO_PYTHON)))
    await server.restart(async () => {
      await agent(memory).fails('python a.py', NO_PYTHON)
      const error = await memory.rules().catch((error) => error)
      expect(error).toBeInstanceOf(StoreError)
      expect(error.message).toContain('cannot be reached')
      memory.drafts.publish({ response: 'Lost.' })
      await vi.waitFor(() => expect(warnings.join()).toContain('did not reach other processes'), PATIENT)
    })
    await agent(memory).fails('python a.py', NO_PYTHON)
    expect(await other.rules()).toMatchObject([{ failures: 5 }])
    await vi.waitFor(() => {
      memory.drafts.publish({ response: 'Back.' })
      expect(heard).toHaveBeenCalledWith({ by: 'planner', response: 'Back.' })
    }, PATIENT)
  })

  it('that wants a password is given one, or says so', async () => {
    await query(server.url, `create role owner login superuser password 'p@ss/word'`)
    writeFileSync(await setting('hba_file'), 'host all postgres all trust\nhost all owner all scram-sha-256\n')
    await query(server.url, 'select pg_reload_conf()')
    const as = (user: string) => openMemory({ store: server.url.replace('postgres@', `${user}@`) })
    await vi.waitFor(() => expect(as('owner')).rejects.toThrow('needs a password'), PATIENT)
    await expect(as('owner:wrong')).rejects.toThrow('refused the user or the password')
    expect(await (await as('owner:p%40ss%2Fword')).status()).toMatchObject({ events: 0 })
  })

  it('that has become a replica answers, and refuses writes by that name', async () => {
    const memory = await openMemory({ store: freshStore(server.url) })
    await agent(memory).fails('python a.py', NO_PYTHON)
    const signal = join(await setting('data_directory'), 'standby.signal')
    await server.restart(() => writeFileSync(signal, ''))
    expect(await agent(memory).isHeld('python b.py')).toBe(true)
    await expect(agent(memory).works('ls')).rejects.toThrow('is read-only, as a replica is')
  })
})
