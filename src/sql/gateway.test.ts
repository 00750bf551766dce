import { describe, expect, it } from 'vitest'
import { gatewayTo, sqliteWith } from '../../test/support/gateway.js'
import { openMemory } from '../../test/support/memory.js'

const NOTES = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('private words')"

describe('the gateway', () => {
  it('keeps lessons to their database, unless the memory was given a scope', async () => {
    const [one, other] = [sqliteWith(NOTES).url, sqliteWith(NOTES).url]
    const memory = await openMemory({ scope: undefined, probes: true })
    await (await gatewayTo(one, {}, memory)).query('SELECT * FROM note')
    expect((await (await gatewayTo(one, {}, memory)).query('SELECT * FROM note')).advice.action).toBe('hold')
    expect((await (await gatewayTo(other, {}, memory)).query('SELECT * FROM note')).advice.action).toBe('pass')
    expect((await gatewayTo(one, {}, memory.with({ scope: 'team' }))).scope).toBe('team')
    expect((await gatewayTo(one, {}, memory.with({ scope: memory.scope }))).scope).toBe(memory.scope)
  })

  it('takes a scope from a query or a function, and keeps nothing of a query that the function gives none', async () => {
    const memory = await openMemory({ scope: undefined })
    const tenants = ['alice', undefined]
    const errors: unknown[] = []
    const options = { scope: () => tenants.shift(), onError: (error: unknown) => errors.push(error) }
    const gateway = await gatewayTo(sqliteWith(NOTES).url, options, memory)
    for (const scope of [undefined, undefined, 'bob'])
      expect((await gateway.query('SELECT * FROM notes', { scope })).rowCount).toBe(1)
    expect([await memory.status(), errors.length]).toMatchObject([{ scopes: ['alice', 'bob'], calls: 2 }, 1])
  })

  it('runs and judges queries when the store is broken', async () => {
    const memory = await openMemory()
    const errors: unknown[] = []
    const gateway = await gatewayTo(sqliteWith(NOTES).url, { onError: (error) => errors.push(error) }, memory)
    await memory.close()
    expect((await gateway.query('SELECT * FROM notes')).rows).toEqual([{ text: 'private words' }])
    expect(await gateway.query('SELECT * FROM note')).toMatchObject({
      verdict: { class: 'missing' },
      advice: { action: 'pass' },
    })
    expect(errors[0]).toMatchObject({ name: 'StoreError' })
  })

  it('finishes the queries that have begun when it is closed, and takes no more', async () => {
    const gateway = await gatewayTo(sqliteWith(NOTES).url)
    const answer = gateway.query('SELECT * FROM notes')
    await gateway.close()
    expect((await answer).rowCount).toBe(1)
    await expect(gateway.query('SELECT 1')).rejects.toThrow('closed')
  })

  it('refuses bad input by name', async () => {
    const { url } = sqliteWith(NOTES)
    const gateway = await gatewayTo(url)
    const circular: unknown[] = []
    circular.push(circular)
    await expect(gateway.query(' ')).rejects.toThrow('not empty')
    await expect(gateway.query('SELECT 1\0')).rejects.toThrow('NUL')
    await expect(gateway.query('SELECT 1', { timeoutMs: 0 })).rejects.toThrow('timeout')
    await expect(gateway.query('SELECT ?, ?', { params: [1, undefined] })).rejects.toThrow('Parameter 2 is undefined')
    await expect(gateway.query('SELECT ?', { params: [circular] })).rejects.toThrow('circular')
    await expect(gatewayTo(url, { maxRows: 1.5 })).rejects.toThrow('row cap')
    await expect(gatewayTo('sqlite:')).rejects.toThrow('names a file')
  })

  it.each([
    'mysql://me:hunter2@127.0.0.1/app',
    'postgres://me:12/hunter2@127.0.0.1/app',
    'postgres://me:12#hunter2@127.0.0.1/app',
    'postgres://me:hunter2@127.0.0.1:port/app',
    'mongodb://me:hunter2@x@127.0.0.1/app',
    'mongodb://me:hunter2@127.0.0.1/app?nonsense',
  ])('refuses %s without repeating it', async (url) => {
    await expect(gatewayTo(url)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.not.stringContaining('hunter2'),
    })
  })
})
