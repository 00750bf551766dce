import { describe, expect, it } from 'vitest'
import { startServer } from '../../../test/support/http.js'
import { openMemory } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import { REMOTE_LIMITS } from '../../memory/remote/limits.js'

const SEEDS = [
  { text: 'show the logs', intent: 'Tail' },
  { text: 'restart the worker', intent: 'restart' },
]

describe('a listing of reflexes', () => {
  it('pages through every scope with no repeat, and searches patterns and intents', async () => {
    const memory = await openMemory({ scope: undefined })
    await memory.bootstrap(SEEDS)
    await memory.with({ scope: 'other' }).bootstrap(SEEDS)
    const all = await memory.reflexes({ all: true })
    expect(all).toHaveLength(2 * (await memory.reflexes()).length)
    const pages = await Promise.all(all.map((_, offset) => memory.reflexes({ all: true, offset, limit: 1 })))
    expect(pages.flat()).toEqual(all)
    expect(await memory.reflexes({ search: 'LOGS' })).toMatchObject([{ intent: 'Tail' }])
    expect(await memory.reflexes({ search: 'tail' })).toMatchObject([{ intent: 'Tail' }])
  })

  it('refuses an offset that is not a whole number, as a listing of knowledge does', async () => {
    clientHome()
    for (const memory of [await openMemory(), await openRemote(await startServer())]) {
      for (const offset of [-1, 1.5, Infinity]) {
        await expect(memory.reflexes({ offset })).rejects.toThrow('The offset must be a whole number.')
        await expect(memory.knowledge({ offset })).rejects.toThrow('The offset must be a whole number.')
      }
    }
  })

  it('goes past a server’s largest page', async () => {
    clientHome()
    const word = (number: number) => [...String(number)].map((digit) => 'bcdfghjklm'[Number(digit)]).join('o')
    const many = Array.from({ length: REMOTE_LIMITS.pageRows + 5 }, (_, at) => ({ text: word(at), intent: `n${at}` }))
    const memory = await openRemote(await startServer())
    await memory.bootstrap(many)
    const ids = (await memory.reflexes({ limit: Infinity, offset: 2 })).map(({ id }) => id)
    expect([ids.length, new Set(ids).size]).toEqual([many.length - 2, many.length - 2])
    expect(await memory.reflexes({ search: 'n777' })).toMatchObject([{ intent: 'n777' }])
  })
})
