import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import stringWidth from 'string-width'
import { describe, expect, it } from 'vitest'
import { built, cliUser } from '../../test/support/cli.js'
import { claude, jsonl, saved } from '../../test/support/logs.js'
import { Database } from '../store/sqlite/driver.js'

const row = (session: string, command: string, output?: string) => ({
  session,
  tool: 'Bash',
  input: { command },
  ok: !output,
  output,
})
const HISTORY = jsonl([
  ...['a', 'b', 'c'].flatMap((session) => [
    row(session, 'pythn a.py', 'bash: pythn: command not found'),
    row(session, 'pythn3 a.py'),
  ]),
  row(
    'c',
    'cat 設定\u001b]0;title\u0007.yml',
    'cat: 設定\u001b]0;title\u0007.yml: \u001b[31mNo such file or directory\u001b[0m\u009b2J',
  ),
  row('c', 'cat 設定.yml', 'cat: 設定.yml: No such file or directory'),
])

async function userWithHistory() {
  const user = cliUser()
  await user.run(['learn', '-'], { input: gzipSync(HISTORY) })
  return user
}

describe('the command line', () => {
  it('learns, reports, holds, explains and mutes', async () => {
    const { run, json } = await userWithHistory()
    expect((await run(['report'])).stdout).toMatch(
      /3× {2}`pythn` is not installed.*\n +fix: use pythn3[\s\S]*Worth a real repair/,
    )
    const held = await run(['check', 'pythn b.py', '--json'])
    const { id, fix } = JSON.parse(held.stdout)
    expect([held.code, fix.use]).toEqual([1, 'pythn3'])
    expect((await run(['why', id])).stdout).toMatch(/predicted 2, right 2, wrong 0[\s\S]*failed +right +pythn a.py/)
    expect(await json(['rebuild'])).toEqual({ scopes: 1, events: 8 })
    await run(['mute', id])
    expect(await run(['check', 'pythn b.py'])).toMatchObject({ code: 0, stdout: 'pass\n' })
    expect(await json(['status'])).toMatchObject({ state: 'running', calls: 8, holds: 0 })
  })

  it('aligns wide text, prints nothing that a terminal would obey, and colours only when asked', async () => {
    const { run } = await userWithHistory()
    const { stdout } = await run(['rules'], { env: { COLUMNS: '80', FORCE_COLOR: '1', NO_COLOR: '1' } })
    expect(stdout).toContain('設定')
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u)
    expect(Math.max(...stdout.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(80)
    expect((await run(['rules'], { env: { FORCE_COLOR: '1' } })).stdout).toContain('\u001b[32m')
  })

  it('freezes, trusts and rolls back across processes', async () => {
    const { run, json } = cliUser()
    await run(['checkpoint', 'empty'])
    await run(['learn', saved(HISTORY)])
    expect((await run(['checkpoint', 'list'])).stdout).toMatch(/empty .* 8\n/)
    expect((await run(['rollback', 'empty', '--preview'])).stdout).toMatch(/would remove[\s\S]*remove +rule .*`pythn`/)
    await run(['rollback', 'empty'])
    await run(['freeze'])
    expect(await json(['status'])).toMatchObject({ state: 'frozen', compiledRules: 0 })
    expect(await json(['rollback', '--undo'])).toMatchObject({ applied: true, removed: [] })
    await run(['trust', 'good', 'ci'])
    expect((await run(['trust', 'list'])).stdout).toMatch(/local +pinned.*\nci +unknown +\+0\.10/)
  })

  it('lists the logs that it finds, and reads them only when told to', async () => {
    const { home, store, run, json } = cliUser()
    const log = join(home, '.claude/projects/app/s1.jsonl')
    mkdirSync(dirname(log), { recursive: true })
    writeFileSync(log, jsonl([claude.call('1', 'ls'), claude.result('1', 'a')]))
    expect(await run(['learn'])).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('1 log'),
      stderr: expect.stringContaining('--yes'),
    })
    expect(existsSync(store)).toBe(false)
    expect(await json(['learn', '--yes'])).toMatchObject({ calls: 1 })
  })

  it('refuses bad input in one sentence with exit 2, and changes nothing', async () => {
    const { store, run } = cliUser()
    const refusal = { code: 2, stdout: '', stderr: expect.stringMatching(/^[^\n]+\n$/) }
    for (const args of [
      ['learn', saved(HISTORY), saved('name,age\n')],
      ['learn', 'no-such-file'],
      ['rules', '--limit', 'ten'],
    ]) {
      expect(await run(args)).toEqual(refusal)
    }
    expect(existsSync(store)).toBe(false)
    expect(await run(['why', 'r0'])).toEqual(refusal)
    new Database(store).exec('PRAGMA user_version = 999').close()
    expect(await run(['status'])).toEqual({ ...refusal, stderr: expect.stringContaining('newer Hardwon') })
  })
})

describe('the tour', () => {
  const tour = (...args: string[]) =>
    execFileSync(process.execPath, ['examples/tour/index.mjs', ...args], {
      env: { PATH: process.env.PATH, HOME: cliUser().home, HARDWON_DIST: built('') },
      encoding: 'utf8',
    })

  it('shows a report and a held call from commands that it really ran', () => {
    expect(tour()).toMatch(
      /Costliest repeats[\s\S]*Hardwon held this call: `npm run test` is not defined.*`test:unit` worked instead/,
    )
  })

  it("does the same for the user's logs", () => {
    expect(tour(saved(HISTORY))).toMatch(/Costliest repeats[\s\S]*Hardwon held this call: `pythn`/)
  })
})
