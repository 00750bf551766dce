import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { bash, hookUser } from '../../../test/support/hooks.js'
import { lock } from '../../../test/support/locks.js'
import { exported } from '../../../test/support/maintenance.js'
import { onPostgres, openMemory, sharedStore } from '../../../test/support/memory.js'

const WORDS = 'Nothing quotes this.'
const DAY_MS = 24 * 60 * 60_000

/** Leaves a store as it would be 40 days after a turn arrived in one of its scopes. */
async function age(store: string) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 40 * DAY_MS })
  onTestFinished(() => void vi.useRealTimers())
  const memory = await openMemory({ store, scope: 'old' })
  await memory.ingest([{ role: 'user', session: 's', text: WORDS }])
  await memory.tidy({ budgetMs: 60_000 })
  await memory.close()
  vi.useRealTimers()
  const reader = await openMemory({ store, scope: 'old' })
  return async () => (await exported(reader)).join().includes(WORDS)
}

describe('a program that uses only the library', () => {
  it('applies the retention to the whole store while it runs', async () => {
    const store = sharedStore()
    const isKept = await age(store)
    await openMemory({ store, autoTidy: undefined })
    expect(await isKept()).toBe(true)
    await expect.poll(isKept, { timeout: 60_000, interval: 200 }).toBe(false)
  })

  it('does so as it closes, unless the store is locked or it was told not to', async () => {
    const store = sharedStore()
    const isKept = await age(store)
    const use = async (autoTidy?: boolean) => (await openMemory({ store, autoTidy })).close()
    await use(false)
    const unlock = await lock(store)
    await use()
    expect(await isKept()).toBe(true)
    await unlock()
    await expect.poll(() => use().then(isKept), { timeout: 60_000 }).toBe(false)
  })
})

if (!onPostgres)
  describe('the retention is applied by', () => {
    type User = ReturnType<typeof hookUser>
    it.for<[string, (user: User) => Promise<unknown>]>([
      ["Cursor's prompt", ({ hook }) => hook('cursor', 'beforeSubmitPrompt', { prompt: 'Hello' })],
      ["OpenCode's start", ({ hook }) => hook('opencode', 'start')],
      ['the end of a turn with no transcript', ({ hook }) => hook('codex', 'Stop', { transcript_path: null })],
      ['`mcp`', ({ run }) => run(['mcp'])],
      ['`proxy`', ({ run }) => run(['proxy', '--', 'sh', '-c', 'exit'])],
      ['`sql`', ({ run, write }) => run(['sql', `sqlite:${write('app.db', '')}`, 'select 1'])],
    ])('%s', async ([, use]) => {
      const user = hookUser()
      const isKept = await age(user.store)
      await user.hook('cursor', 'postToolUse', bash('ls'))
      expect(await isKept()).toBe(true)
      // On a busy machine one run's share of time may not be enough.
      await expect.poll(() => use(user).then(isKept), { timeout: 60_000 }).toBe(false)
    })
  })
