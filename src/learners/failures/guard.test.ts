import { execSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { describe, expect, it, vi } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'
import { HoldError, StoreError } from '../../index.js'
import { PASS } from './advice.js'
import { guard } from './guard.js'

describe('guard', () => {
  it.each([
    ['throws', (command: string) => execSync(command, { stdio: 'pipe' })],
    ['returns its status', (command: string) => spawnSync(command, { shell: true })],
  ])('learns from a real shell that %s, holds the repeat, and runs it when asked again', async (_how, shell) => {
    const tool = vi.fn(shell)
    const run = (await openMemory()).guard('shell', tool)
    for (const command of ['node99 -p 1', 'node -p 1']) await run(command).catch(() => {})
    const held = await run('node99 -p 2').catch((error) => error)
    expect(held).toBeInstanceOf(HoldError)
    expect(held.advice.fix).toMatchObject({ use: 'node' })
    expect(tool).toHaveBeenCalledTimes(2)
    await run('node99 -p 2').catch(() => {})
    expect(tool).toHaveBeenCalledTimes(3)
  })

  it("asks a function for each call's scope, and keeps nothing of a call that it gives none", async () => {
    const memory = await openMemory({ scope: undefined })
    const [tenants, onError] = [['alice', undefined, 'bob'], vi.fn()]
    const run = memory.guard('shell', (command: string) => command, { scope: () => tenants.shift(), onError })
    for (const command of ['ls', 'pwd', 'date']) expect(await run(command)).toBe(command)
    expect(await memory.status()).toMatchObject({ scopes: ['alice', 'bob'], calls: 2 })
    expect(onError).toHaveBeenCalledOnce()
  })

  it('can answer a hold in place of the tool, and hand over notes', async () => {
    const notes: string[] = []
    const options = { onHold: ({ message }) => ({ error: message }), onNote: ({ message }) => void notes.push(message) }
    const query = (await openMemory()).guard(
      'sql',
      (text: string) => ({ error: text.includes('locked') ? 'database is locked' : 'no such table: a' }),
      options,
    )
    await query('SELECT 1 FROM a')
    expect((await query('SELECT 2 FROM a')).error).toMatch(/^Hardwon held/)
    expect(await query('SELECT 1 FROM locked')).toEqual({ error: 'database is locked' })
    expect(notes).toEqual([expect.stringContaining('holds a lock')])
  })

  it.each(['open', 'closed'])('returns and throws exactly what the tool did, with the store %s', async (state) => {
    const memory = await openMemory()
    if (state === 'closed') await memory.close()
    const errors: unknown[] = []
    const options = { onError: (error: unknown) => void errors.push(error) }
    const circular: Record<string, unknown> = {}
    circular.self = circular
    const owner = {
      value: { rows: [] },
      tool: memory.guard(
        'tool',
        function (this: { value: object }, _input: unknown) {
          return this.value
        },
        options,
      ),
    }
    for (const input of [undefined, 10n, () => {}, new Map([[1, 2]])]) expect(await owner.tool(input)).toBe(owner.value)
    for (const thrown of [new TypeError('bad'), 'text', undefined]) {
      await expect(memory.guard('tool', () => Promise.reject(thrown), options)()).rejects.toBe(thrown)
    }
    expect(errors.map((error) => error instanceof StoreError)).toEqual(state === 'closed' ? Array(14).fill(true) : [])
    expect(await owner.tool(circular)).toBe(owner.value)
  })

  it('tells calls apart by all their plain arguments, as they were before the tool ran', async () => {
    const memory = await openMemory()
    const pay = memory.guard('pay', (order: { id?: string }, _amount: number) => {
      delete order.id
      throw new Error('the sums do not add up')
    })
    for (const amount of [1, 1, 2]) await pay({ id: 'first' }, amount).catch(() => {})
    expect((await memory.rules()).map(({ call, failures }) => [call, failures])).toEqual([
      ['pay {"input":{"id":"first"},"params":[1]}', 2],
      ['pay {"input":{"id":"first"},"params":[2]}', 1],
    ])
  })

  /** What a guard records of a tool that does this. */
  async function recorded(tool: () => unknown) {
    const record = vi.fn().mockResolvedValue({ advice: PASS })
    await guard({ check: async () => PASS, record }, 'api', tool, { session: 'one' })().catch(() => {})
    const { ok, output, code } = record.mock.calls[0][1]
    return { ok, output: output || undefined, code }
  }

  it("tells a refusal from a record that has a status, as Python's guard does", async () => {
    const table = JSON.parse(readFileSync('clients/python/tests/results.json', 'utf8'))
    for (const name of Object.keys(table))
      expect(await recorded(() => table[name].value), name).toEqual(table[name].result)
  })

  it('learns from a failed response, and leaves its body unread', async () => {
    const memory = await openMemory()
    const fetchPage = memory.guard('page', () => new Response('It has moved', { status: 410, statusText: 'Gone' }))
    expect(await (await fetchPage()).text()).toBe('It has moved')
    await memory.guard('order', () => ({ status: 404 }))()
    expect((await memory.status()).verdicts).toEqual({ missing: 2 })
  })

  it("takes the status and the message from an error's response", async () => {
    const response = { status: 422, data: { message: 'sku is required' } }
    const error = Object.assign(new Error('Request failed'), { code: 'ERR_BAD_REQUEST', response })
    const expected = { ok: false, code: '422', output: 'Request failed\nsku is required' }
    expect(await recorded(() => Promise.reject(error))).toEqual(expected)
  })

  it('learns nothing from an abort', async () => {
    const memory = await openMemory()
    await memory
      .guard('fetch', () => AbortSignal.abort().throwIfAborted())()
      .catch(() => {})
    expect((await memory.status()).verdicts).toEqual({ declined: 1 })
  })
})
