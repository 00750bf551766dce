import { describe, expect, it } from 'vitest'
import { bash, hookUser, NOT_FOUND } from '../../../test/support/hooks.js'
import { spawnServer } from '../../../test/support/http.js'
import { lock } from '../../../test/support/locks.js'
import { Database } from '../../store/sqlite/driver.js'

describe('while the store is locked', () => {
  it('hooks hold a call, let its repeat run, and lose no outcome', async () => {
    const { hook, teach, store, verdicts, errors } = hookUser()
    await teach()
    const unlock = await lock(store)
    const check = (id: string) => hook('claude-code', 'PreToolUse', bash('frob', id))
    expect(await check('t1')).toMatchObject({ hookSpecificOutput: { permissionDecision: 'deny' } })
    expect(await check('t2')).toEqual({})
    const error = `Exit code 127\n${NOT_FOUND}`
    expect(await hook('claude-code', 'PostToolUseFailure', { ...bash('frob', 't2'), error })).toEqual({})
    unlock()
    await hook('claude-code', 'PostToolUse', { ...bash('ls', 't3'), tool_response: {} })
    expect([await verdicts(), errors()]).toEqual([{ missing: 2, ok: 2 }, ''])
  })

  it('a prompt that has no transcript is kept', async () => {
    const { hook, teach, store, memory } = hookUser()
    await teach()
    const unlock = await lock(store)
    await hook('cursor', 'beforeSubmitPrompt', { prompt: 'Never run `npm publish`, because CI does that.' })
    unlock()
    expect(await (await memory()).knowledge({ status: 'candidate' })).toHaveLength(1)
  })

  it('against readers too, an outcome is kept', async () => {
    const { hook, teach, store, verdicts } = hookUser()
    await teach()
    const other = new Database(store).exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')
    expect(await hook('claude-code', 'PostToolUse', { ...bash('ls', 't1'), tool_response: {} })).toEqual({})
    other.close()
    expect(await verdicts()).toEqual({ missing: 1, ok: 2 })
  })

  it('doctor counts what waits', async () => {
    const { hook, teach, store, json } = hookUser()
    await teach()
    await lock(store)
    await hook('claude-code', 'PreToolUse', bash('frob', 't1'))
    expect((await json('doctor')).checks[1]).toMatchObject({
      subject: 'spool',
      detail: expect.stringContaining('waiting: 1'),
    })
  })

  it('`hardwon sql` holds a query, and runs its repeat', async () => {
    const { run, json, store, write } = hookUser()
    const url = `sqlite:${write('app.db', '')}`
    await run(['sql', url, '--write', 'create table users (name text)'])
    for (const session of ['a', 'b']) await run(['sql', url, 'select nam from users', '--session', session])
    await run(['sql', url, 'select name from users', '--session', 'b'])
    await lock(store)
    const ask = () => json('sql', url, 'select nam from users')
    expect(await ask()).toMatchObject({ advice: { action: 'hold' } })
    expect(await ask()).toMatchObject({ verdict: { class: 'missing' } })
  })

  it('a server holds, takes outcomes, and counts each once after it has been killed', async () => {
    const { store, memory } = hookUser()
    const { owner, child, exited } = await spawnServer(['--store', store, '--port', '0', '--scope', 'test'])
    const call = (session: string) => ({ tool: 'Bash', input: { command: 'frob' }, session })
    const result = { ok: false, exitCode: 127, output: NOT_FOUND }
    await owner.post('/v1/record', { call: call('a'), result })
    const unlock = await lock(store)
    for (const action of ['hold', 'pass'])
      expect(await owner.post('/v1/check', { call: call('b') })).toMatchObject({ action })
    for (const delivery of ['x', 'x', 'y']) await owner.post('/v1/record', { call: call('b'), result, delivery })
    child.kill('SIGKILL')
    await exited
    unlock()
    expect(await (await memory()).with({ scope: 'test' }).rules()).toMatchObject([{ failures: 3 }])
  })
})
