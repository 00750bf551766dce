import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { cliUser } from '../../../test/support/cli.js'
import { chat, claude, folderWith, jsonl, saved } from '../../../test/support/logs.js'
import { openMemory } from '../../../test/support/memory.js'
import { learn, replay } from '../../index.js'

const id = (number: number) => `toolu_${String(number).padStart(24, 'A')}`
const failing = (number: number, command = 'python a.py') => [
  claude.call(id(number), command),
  claude.result(id(number), `Exit code 127\n${NO_PYTHON}`, true),
]
const working = (number: number, command = 'python3 a.py') => [
  claude.call(id(number), command),
  claude.result(id(number), 'done'),
]
const hooked = (number: number) => ({ id: id(number), session: 's1', cwd: '/app', at: '2026-03-01T10:00:01Z' })

describe('learn', () => {
  it('adds nothing on a second run, reads on in a grown file, and starts again in a replaced one', async () => {
    const memory = await openMemory()
    const log = saved(jsonl([...failing(1), ...working(2)]))
    expect(await learn(memory, log)).toMatchObject({ calls: 2, newCalls: 2, failures: 1, rules: 1 })
    expect(await learn(memory, log)).toMatchObject({ calls: 2, newCalls: 0, failures: 1, rules: 1 })
    appendFileSync(log, jsonl(failing(3)))
    expect(await learn(memory, log)).toMatchObject({ calls: 3, newCalls: 1, failures: 2 })
    writeFileSync(log, jsonl(working(4, 'ls')))
    expect(await learn(memory, log)).toMatchObject({ calls: 1, newCalls: 1, failures: 0 })
    expect(await memory.rules()).toMatchObject([{ failures: 2, fix: { use: 'python3' } }])
  })

  it('counts a call once across a fork, and across a copy that names no folder', async () => {
    const memory = await openMemory({ scope: undefined })
    const first = failing(1)
    const fork = first.map((record) => ({ ...record, sessionId: 's2' }))
    const folder = folderWith({
      'a.jsonl': jsonl(first),
      'b.jsonl': jsonl([...fork, ...working(2)]),
      'c.json': JSON.stringify(first.map(({ message }) => message)),
      'notes.json': '{"a":1}',
    })
    expect(await learn(memory, folder)).toMatchObject({
      calls: 2,
      newCalls: 2,
      files: 3,
      ignoredFiles: [join(folder, 'notes.json')],
    })
  })

  it("counts a subagent's call once, from a hook, its parent's log and its own", async () => {
    const memory = await openMemory()
    const call = { tool: 'Bash', input: { command: 'python a.py' }, agent: 'scout', ...hooked(1) }
    await memory.record(call, { ok: false, exitCode: 127, output: NO_PYTHON })
    const records = [...failing(1), ...working(2)]
    const parent = saved(jsonl(records.map((record) => claude.progress(record))))
    const own = saved(jsonl(records.map((record) => ({ ...record, isSidechain: true, agentId: 'scout' }))))
    expect(await learn(memory, parent)).toMatchObject({ calls: 2, newCalls: 1 })
    expect(await learn(memory, own)).toMatchObject({ calls: 2, newCalls: 0 })
  })

  it('counts every call of a log that reuses its ids', async () => {
    const turn = (sent: string) => [chat.call('call_1', sent), chat.result('call_1', 'Error: no')]
    const log = saved(JSON.stringify([...turn('{"a":1}'), ...turn('{"a":2}'), ...turn('{"a":1}')]))
    expect(await learn(await openMemory(), log)).toMatchObject({ calls: 3, newCalls: 3, failures: 3 })
  })

  it('skips a corrupt or unfit line, names it, and learns the rest', async () => {
    const row = (more: object) =>
      JSON.stringify({ session: 's', tool: 'Bash', input: 'python', ok: false, output: NO_PYTHON, ...more })
    const log = saved(
      [row({}), '{"session":', row({ scope: 'x'.repeat(2000) }), row({ input: 'python b' }), ''].join('\n'),
    )
    expect(await learn(await openMemory(), log)).toMatchObject({
      calls: 2,
      skipped: 2,
      problems: [
        { file: log, line: 2 },
        { file: log, line: 3 },
      ],
    })
  })

  it('reads nothing while frozen, so that nothing is lost', async () => {
    const memory = await openMemory()
    const log = saved(jsonl(failing(1)))
    await memory.freeze()
    await expect(learn(memory, log)).rejects.toThrow('frozen')
    await memory.resume()
    expect(await learn(memory, log)).toMatchObject({ rules: 1 })
  })

  it('does not bring back a rule that was forgotten', async () => {
    const memory = await openMemory()
    const records = failing(1)
    await learn(memory, saved(jsonl(records)))
    await memory.forget((await memory.rules())[0].id)
    expect(await learn(memory, saved(jsonl(records)))).toMatchObject({ newCalls: 0, rules: 0 })
  })
})

describe('a call seen by a hook and again in a log', () => {
  it.each([
    ['with its id', hooked(1)],
    ['with no id', { ...hooked(1), id: undefined }],
  ])('counts once, %s', async (_how, context) => {
    const memory = await openMemory()
    await agent(memory, context).fails('python a.py', NO_PYTHON, { exitCode: 127 })
    expect(await learn(memory, saved(jsonl([...failing(1), ...failing(2)])))).toMatchObject({ calls: 2, newCalls: 1 })
    expect(await memory.rules()).toMatchObject([{ failures: 2 }])
  })

  it.each([
    ['a failure with no text', { ok: false }],
    ['a guess at success', { ok: true, inferred: true }],
  ])('is amended by the richer copy, after %s', async (_what, poorer) => {
    const memory = await openMemory()
    await agent(memory, { ...hooked(9), at: '2026-03-01T09:00:00Z' }).fails('python b.py', NO_PYTHON)
    await memory.record(agent(memory, hooked(1)).call('python a.py'), poorer)
    await learn(memory, saved(jsonl(failing(1))))
    expect(await memory.rules()).toMatchObject([{ failures: 2, record: { right: 1, wrong: 0 } }])
    expect(await memory.status()).toMatchObject({ calls: 2, verdicts: { missing: 2 } })
  })

  it('reads logs of several batches alike from the command line, and again finds nothing new', async () => {
    const padding = { type: 'progress', sessionId: 's1', data: 'x'.repeat(3_000_000) }
    const log = (from: number) =>
      `${jsonl([...failing(from), padding, padding, padding, ...working(from + 1)])}torn\n${jsonl(failing(from + 2))}`
    const folder = folderWith({ 'a.jsonl': log(1), 'b.jsonl': log(4) })
    const user = cliUser()
    const learned = await user.json(['learn', folder])
    expect(learned).toMatchObject({ calls: 6, newCalls: 6, failures: 4, skipped: 2 })
    expect(learned).toEqual(await learn(await openMemory({ scope: undefined }), folder))
    expect(await user.json(['learn', folder])).toMatchObject({ calls: 6, newCalls: 0 })
  })
})

describe('replay', () => {
  const history = () =>
    saved(
      jsonl([
        ...failing(1),
        ...working(2),
        ...failing(3, 'python b.py'),
        ...working(4, 'python3 b.py'),
        ...working(5, 'python c.py'),
        ...working(6, 'python d.py'),
      ]),
    )

  it('tells what would have been held, and how often rightly', async () => {
    const log = history()
    expect(await replay([log, saved(jsonl(failing(1)))])).toMatchObject({
      calls: 6,
      failures: 2,
      precision: 50,
      recall: 50,
      fixes: { offered: 1, confirmed: 1 },
      holds: [
        { call: 'python b.py', right: true, file: log },
        { call: 'python c.py', right: false },
      ],
    })
  })

  it('shows a rule sealing itself in when held calls are withheld, and what a feature is worth', async () => {
    expect(await replay(history(), { withhold: true })).toMatchObject({ right: 1, wrong: 2 })
    expect(await replay(history(), { without: ['blame'] })).toMatchObject({ right: 0, wrong: 0, precision: null })
    await expect(replay(history(), { without: ['luck'] })).rejects.toThrow('There is no feature "luck"')
  })
})
