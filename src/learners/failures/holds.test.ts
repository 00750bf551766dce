import { writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { agent, NO_PYTHON, read } from '../../../test/support/agent.js'
import { openMemory, scratch } from '../../../test/support/memory.js'

async function knowingPython(options = {}) {
  const memory = await openMemory(options)
  await agent(memory).fails('python a.py', NO_PYTHON)
  return memory
}

const day = (number: number) => ({ at: new Date(Date.UTC(2026, 0, number)).toISOString() })

describe('a hold', () => {
  it('gives the same id the same answer, lets a new id through, and returns after the outcome', async () => {
    const session = agent(await knowingPython())
    const held = await session.check('python b.py', { id: '1' })
    expect(held).toMatchObject({ action: 'hold', message: expect.stringContaining(`hardwon why ${held.id}`) })
    expect(await session.check('python b.py', { id: '1' })).toEqual(held)
    await session.fails('python b.py', `PreToolUse:Bash hook error: ${held.message}`)
    expect(await session.check('python b.py', { id: '2' })).toEqual({ action: 'pass' })
    await session.fails('python b.py', NO_PYTHON)
    expect((await session.check('python b.py', { id: '3' })).action).toBe('hold')
  })

  it('lets a repeat through when the host has no ids, whatever its description', async () => {
    const session = agent(await knowingPython())
    const described = (description: string) => ({ tool: 'Bash', input: { command: 'python b.py', description } })
    expect((await session.check(described('run it'))).action).toBe('hold')
    expect((await session.check(described('run it anyway'))).action).toBe('pass')
  })

  it('is no pass for another call, agent, session, source or scope', async () => {
    const session = agent(await knowingPython())
    await session.check('python b.py')
    for (const other of [{ input: 'python c.py' }, { agent: 'helper' }, { session: 'other' }, { source: 'ci' }]) {
      expect((await session.check('python b.py', other)).action).toBe('hold')
    }
    expect((await session.check('python b.py', { scope: 'elsewhere', session: 'new' })).action).toBe('pass')
  })

  it('is one line of at most 500 characters that keeps its way out and its id', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    const name = 'x'.repeat(150)
    await session.fails(`${name} a`, `\u001b[31m${'y'.repeat(300)}\u0007 ${name}: command not found`)
    await session.works(`${name}3 a`)
    const { message, id } = await session.advice(`${name} b`)
    expect(message.length).toBeLessThanOrEqual(500)
    expect(message).toMatch(new RegExp(`^\\P{Cc}+Repeating the call runs it anyway. \\(hardwon why ${id}\\)$`, 'u'))
  })

  it('stops while its rule is muted', async () => {
    const memory = await knowingPython()
    const [{ id }] = await memory.rules()
    await memory.mute(id)
    await agent(memory).fails('python b.py', NO_PYTHON)
    expect(await agent(memory).isHeld('python c.py')).toBe(false)
    expect(await memory.unmute(id)).toMatchObject({ status: 'active', record: { right: 1 } })
    await expect(memory.mute('r0')).rejects.toThrow('There is no rule r0.')
  })
})

describe('the right to interrupt', () => {
  it('is lost by a rule that keeps being wrong', async () => {
    const memory = await knowingPython()
    for (const _time of [1, 2, 3]) {
      await agent(memory).works('python a.py')
      await agent(memory).fails('python a.py', NO_PYTHON)
    }
    expect(await memory.rules()).toMatchObject([{ status: 'watching', record: { predicted: 3, right: 0, wrong: 3 } }])
  })

  it('is lost by a kind whose new rules keep being wrong', async () => {
    const memory = await openMemory()
    const missing = (name: string) => agent(memory, { cwd: '/app' }).fails(read(`/app/${name}`), 'File does not exist.')
    for (const name of ['a', 'b', 'c']) {
      await missing(name)
      await agent(memory, { cwd: '/app' }).works(read(`/app/${name}`))
    }
    await missing('d')
    expect(await agent(memory, { cwd: '/app' }).isHeld(read('/app/d'))).toBe(false)
  })

  it('lapses when nothing confirms it, and returns when something does', async () => {
    const memory = await openMemory()
    await agent(memory, day(1)).fails('python a.py', NO_PYTHON)
    expect(await agent(memory, day(20)).isHeld('python a.py')).toBe(true)
    expect(await agent(memory, day(60)).isHeld('python a.py')).toBe(false)
    await agent(memory, day(60)).fails('python a.py', NO_PYTHON)
    expect(await agent(memory, day(61)).isHeld('python a.py')).toBe(true)
  })
})

describe('a late arrival', () => {
  it("of last month's success does not retire today's rule", async () => {
    const memory = await openMemory()
    await agent(memory, day(31)).fails('python a.py', NO_PYTHON)
    await agent(memory, day(1)).works('python a.py')
    expect(await agent(memory, day(32)).isHeld('python a.py')).toBe(true)
  })

  it('heeds an install since, and takes no earlier success for its fix', async () => {
    const memory = await openMemory()
    await agent(memory, day(8)).works('brew install ripgrep')
    await agent(memory, day(2)).fails('rg x', 'bash: rg: command not found')
    await agent(memory, { ...day(9), session: 's' }).fails('python a.py', NO_PYTHON)
    await agent(memory, { ...day(1), session: 's' }).works('python2 a.py')
    expect(await agent(memory, day(10)).isHeld('rg x')).toBe(false)
    expect(await agent(memory, day(10)).fixFor('python a.py')).toBeUndefined()
  })

  it("of last week's failure raises no rule against what has worked since", async () => {
    const memory = await openMemory()
    await agent(memory, day(8)).works('python b.py')
    await agent(memory, day(1)).fails('python a.py', NO_PYTHON)
    expect(await agent(memory, day(9)).isHeld('python a.py')).toBe(false)
  })
})

describe('a probe', () => {
  it('makes certain of a path that comes and goes', async () => {
    const cwd = scratch()
    const memory = await openMemory({ probes: true })
    await agent(memory, { cwd }).fails('cat dist/a.js', 'cat: dist/a.js: No such file or directory')
    expect(await agent(memory, { cwd }).isHeld('cat dist/a.js')).toBe(true)
    expect(await agent(memory, { cwd, machine: 'another machine' }).isHeld('cat dist/a.js')).toBe(false)
  })

  it('confirms an old rule while the program is missing, and retires it once it is there', async () => {
    const bin = scratch()
    vi.stubEnv('PATH', `${bin}${delimiter}${process.env.PATH}`)
    onTestFinished(() => void vi.unstubAllEnvs())
    const memory = await openMemory({ probes: true })
    await agent(memory, day(1)).fails('frobnicate', 'bash: frobnicate: command not found')
    expect((await agent(memory, day(200)).check('frobnicate')).action).toBe('hold')
    writeFileSync(join(bin, 'frobnicate'), '', { mode: 0o755 })
    expect((await agent(memory, day(201)).check('frobnicate')).action).toBe('pass')
    await memory.rebuild()
    const [rule] = await memory.rules()
    expect((await memory.why(rule.id)).evidence).toMatchObject([
      { what: 'failed' },
      { what: 'found', text: 'frobnicate exists' },
    ])
  })

  it.each([
    [{ probes: true }, {}, 'pass'],
    [{ probes: false }, {}, 'hold'],
    [{ probes: true }, { machine: 'another machine' }, 'hold'],
  ])('with %j and %j answers %s for a file that has appeared', async (options, context, action) => {
    const cwd = scratch()
    const memory = await openMemory(options)
    await agent(memory, { cwd, ...context }).fails(read(join(cwd, 'a.md')), 'File does not exist.')
    writeFileSync(join(cwd, 'a.md'), '')
    expect((await agent(memory, { cwd, ...context }).check('cat a.md')).action).toBe(action)
  })
})
