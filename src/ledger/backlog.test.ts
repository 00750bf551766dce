import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../test/support/agent.js'
import { startServer } from '../../test/support/http.js'
import { lock } from '../../test/support/locks.js'
import { exported } from '../../test/support/maintenance.js'
import { onPostgres, openMemory, sharedStore } from '../../test/support/memory.js'
import { clientHome, filesUnder, openRemote } from '../../test/support/remote.js'
import { HoldError, type Memory } from '../index.js'

const NO_RUBY = 'bash: line 1: ruby: command not found'

/** A store that knows that `python` is missing. Each memory stands for one process. */
async function taught() {
  const { home, warnings } = clientHome()
  const store = sharedStore()
  const another = () => openMemory({ store, lockTimeoutMs: undefined })
  const memory = await another()
  await agent(memory).fails('python a.py', NO_PYTHON)
  const folder = onPostgres ? join(home, '.local/share/hardwon/spools') : `${store}-spool`
  /** Takes the spool away, as if it were on another machine, until the returned function is called. */
  const detachSpool = () => {
    cpSync(folder, `${folder}-away`, { recursive: true })
    rmSync(folder, { recursive: true })
    return () => cpSync(`${folder}-away`, folder, { recursive: true })
  }
  return { home, warnings, store, memory, another, folder, detachSpool }
}

const actionOf = async (advice: Promise<{ action: string }>) => (await advice).action
const callsIn = async (memory: Memory) => (await memory.status()).calls

describe('while another process has the lock', () => {
  it('a hold is given, and its repeat runs in any process, then and later', async () => {
    const { store, memory, another, warnings } = await taught()
    const ask = async (id: string, more = {}) =>
      actionOf(agent(await another(), { session: 's', ...more }).check('python b.py', { id }))
    const unlock = await lock(store)
    expect([await ask('1'), await ask('1'), await ask('2')]).toEqual(['hold', 'hold', 'pass'])
    expect([await ask('3', { agent: 'sub' }), await ask('3', { session: 'other' })]).toEqual(['hold', 'hold'])
    await unlock()
    expect([await ask('1'), await ask('4')]).toEqual(['hold', 'pass'])
    expect([await memory.activity(), warnings]).toMatchObject([[{ holds: 3 }], []])
  })

  it('a hold from before is repeated, and an outcome ends it as it would have', async () => {
    const { store, memory } = await taught()
    const one = agent(memory)
    expect(await actionOf(one.check('python b.py'))).toBe('hold')
    await lock(store)
    expect(await actionOf(one.check('python b.py'))).toBe('pass')
    expect(await one.fails('python b.py', NO_PYTHON)).toEqual({
      verdict: { class: 'missing' },
      advice: { action: 'pass' },
    })
    expect([await actionOf(one.check('python b.py')), await actionOf(one.check('python b.py'))]).toEqual([
      'hold',
      'pass',
    ])
    await one.works('python b.py')
    expect(await actionOf(one.check('python b.py'))).toBe('pass')
  })

  it('a strict hold stays strict, and a guarded tool runs at its repeat', async () => {
    const { store, memory } = await taught()
    await memory.remember({ text: 'Never run `git push --force`.', strict: true })
    await lock(store)
    const one = agent(memory)
    for (const id of ['1', '2', '3']) expect(await actionOf(one.check('git push --force', { id }))).toBe('hold')
    const run = memory.guard('Bash', (_input: object) => 'ran')
    await expect(run({ command: 'python c.py' })).rejects.toThrow(HoldError)
    expect(await run({ command: 'python c.py' })).toBe('ran')
  })

  it('reads do not wait behind a write that waits', async () => {
    const { store, memory } = await taught()
    const unlock = await lock(store)
    const waiting = memory.remember({ text: 'We deploy on Fridays.' })
    expect(await actionOf(agent(memory).check('python b.py'))).toBe('hold')
    await unlock()
    expect(await waiting).toMatchObject({ status: 'active' })
  })
})

if (onPostgres)
  it('a replica leaves a named outcome to its client, whose own spool delivers it once', async () => {
    const { store, memory, folder } = await taught()
    const server = await startServer({ store, onError() {} })
    const client = await openRemote(server)
    const unlock = await lock(store)
    expect(await agent(client).works('ls')).toMatchObject({ verdict: { class: 'ok' } })
    expect(filesUnder(folder)).toEqual([])
    await unlock()
    await client.close()
    expect(await callsIn(memory)).toBe(2)
  })

describe('a spooled outcome', () => {
  it('is private and redacted, and arrives once and in order, however many deliver it', async () => {
    const { store, memory, another, folder, detachSpool } = await taught()
    const unlock = await lock(store)
    const one = agent(memory)
    await one.fails('ruby a.rb --password hunter2hunter2', NO_RUBY)
    for (let n = 0; n < 20; n++) await one.works(`echo ${n}`)
    await one.check('python b.py')
    await one.fails('python b.py', NO_PYTHON)
    await memory.close()
    expect(filesUnder(folder).map((file) => statSync(file).mode & 0o077)).toEqual(Array(23).fill(0))
    expect(textUnder(folder)).not.toContain('hunter2')
    const putBack = detachSpool()
    await unlock()
    // The second time stands for a process that was killed between its commit and removing the files.
    for (const _time of [1, 2]) {
      putBack()
      await Promise.all([another(), another(), another()])
    }
    // Opening delivers only for a moment, so a busy machine needs several.
    for (let opened = 0; opened < 23 && filesUnder(folder).length > 0; opened++) await (await another()).close()
    const after = await another()
    expect([await callsIn(after), await after.activity(), filesUnder(folder)]).toMatchObject([23, [{ holds: 1 }], []])
    expect((await exported(after)).join().match(/echo \d+/g)).toEqual(Array.from({ length: 20 }, (_, n) => `echo ${n}`))
  })

  it('does not keep back later ones if it is damaged', async () => {
    const { store, memory, folder, warnings } = await taught()
    const unlock = await lock(store)
    for (const n of [1, 2, 3]) await agent(memory).works(`echo ${n}`)
    const [first, second] = filesUnder(folder)
    writeFileSync(first, '{"cut')
    writeFileSync(second, '{"scope":"test","type":"call"}')
    await unlock()
    await memory.checkpoint('after')
    expect([await callsIn(memory), warnings]).toEqual([2, [expect.stringContaining('is dropped')]])
  })

  it('stays out if it was made during a freeze that has since ended', async () => {
    const { store, memory, another, detachSpool } = await taught()
    await memory.freeze()
    const unlock = await lock(store)
    await agent(memory).fails('ruby a.rb', NO_RUBY)
    const putBack = detachSpool()
    await unlock()
    await memory.resume()
    putBack()
    const after = await another()
    expect(await agent(after).isHeld('ruby b.rb')).toBe(false)
    expect((await exported(after)).filter((line) => line.includes('ruby'))).toEqual([expect.stringContaining('frozen')])
  })

  it('is erased by a forget that follows it', async () => {
    const { store, memory, folder } = await taught()
    const [{ id }] = await memory.rules()
    const unlock = await lock(store)
    await agent(memory).fails('python private.py', NO_PYTHON)
    await unlock()
    await memory.forget(id)
    expect([await memory.rules(), filesUnder(folder)]).toEqual([[], []])
  })

  it('brings back no rule, words or session that were forgotten while it waited elsewhere', async () => {
    const { store, memory, another, detachSpool } = await taught()
    const [rule] = await memory.rules()
    const item = await memory.remember({ text: 'The vault opens with the word zanzibar.' })
    await agent(memory, { session: 'erased' }).works('ls')
    const unlock = await lock(store)
    await agent(memory).check('python madagascar.py')
    await agent(memory).fails('python madagascar.py', NO_PYTHON)
    await agent(memory).works('echo "The vault opens with the word zanzibar."')
    await agent(memory, { session: 'erased' }).works('ls timbuktu')
    await agent(memory).fails('ruby a.rb', NO_RUBY)
    const putBack = detachSpool()
    await unlock()
    const owner = await another()
    for (const { id } of [rule, item]) await owner.forget(id)
    await owner.forgetSession('erased')
    putBack()
    const after = await another()
    expect((await after.rules()).map(({ culprit }) => culprit.name)).toEqual(['ruby'])
    expect((await exported(after)).join()).not.toMatch(/madagascar|zanzibar|timbuktu/)
    await agent(after).fails('python a.py', NO_PYTHON)
    expect(await after.rules()).toHaveLength(2)
  })

  it("loses words that were forgotten while it waited in a client's spool, and no later call does", async () => {
    const { memory } = await taught()
    const words = 'The vault opens with the word zanzibar.'
    const report = (tool: string, at: Date) =>
      memory.record(
        { tool, input: { words }, session: 's', at: at.toISOString() },
        { ok: false, output: words },
        { delivery: tool },
      )
    await memory.forget((await memory.remember({ text: words })).id)
    await report('late', new Date(Date.now() - 60_000))
    expect((await exported(memory)).join()).not.toContain('zanzibar')
    await report('new', new Date())
    expect((await exported(memory)).join()).toContain('zanzibar')
  })

  it('waits in memory if no disk takes it', async () => {
    const { home, store, memory, folder } = await taught()
    for (const file of onPostgres ? [join(home, '.local')] : [join(home, '.local'), folder]) writeFileSync(file, '')
    const unlock = await lock(store)
    const one = agent(memory)
    expect([await actionOf(one.check('python b.py')), await actionOf(one.check('python b.py'))]).toEqual([
      'hold',
      'pass',
    ])
    await one.fails('python b.py', NO_PYTHON)
    await unlock()
    await expect.poll(() => callsIn(memory)).toBe(2)
  })
})

function textUnder(folder: string) {
  return filesUnder(folder)
    .map((file) => readFileSync(file, 'utf8'))
    .join()
}
