import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { built } from '../../../../test/support/cli.js'
import { bash, hookUser } from '../../../../test/support/hooks.js'
import { claude, jsonl } from '../../../../test/support/logs.js'

const NO_OPINION = { code: 0, stdout: '{}\n', stderr: '' }
const ran = (id: string) => ({ ...bash(`echo ${id}`, id), tool_response: { stdout: id } })

describe('a hook has no opinion, and logs why, when', () => {
  it.for([
    ['its input is empty', '', /not a JSON object/],
    ['its input is garbage', Buffer.from([0xff, 0, 0x7b]), /not a JSON object/],
    ['its input is nested very deeply', `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, /not a JSON object/],
    ['its input is too large', Buffer.alloc(33 * 2 ** 20, 32), /larger than/],
    ['its call names no tool', '{"hook_event_name":"PreToolUse"}', /tool must be/],
    ['its input never ends', null, /deadline/],
  ] as const)('%s', async ([, input, logged]) => {
    const { run, errors } = hookUser()
    expect(await run(['hook', 'claude-code'], { input })).toEqual(NO_OPINION)
    expect(errors()).toMatch(logged)
  })
})

describe('a hook', () => {
  it('does not exit with 2, which denies, for bad usage', async () => {
    const { run, event } = hookUser()
    for (const args of [['hook'], ['hook', 'other'], ['hook', 'gemini', '--what', '--store']])
      expect(await run(args, { input: event('BeforeTool', bash('ls')) })).toEqual(NO_OPINION)
  })

  it('takes the global options in any position, and input with a byte order mark', async () => {
    const { run, event, home } = hookUser()
    const store = join(home, 'other store.db')
    const input = `\ufeff${event('PostToolUse', ran('t1'))}`
    await run(['--json', '--store', store, 'hook', '--scope=team', 'claude-code'], { input })
    expect(JSON.parse((await run(['status', '--json', '--store', store])).stdout)).toMatchObject({
      calls: 1,
      scopes: ['team'],
    })
  })

  it('leaves a damaged store as it is, and doctor gives the remedy', async () => {
    const { hook, write, read, json } = hookUser()
    write('.local/share/hardwon/memory.db', 'not a database, whatever its name')
    expect(await hook('claude-code', 'PostToolUse', ran('t1'))).toEqual({
      systemMessage: expect.stringMatching(/recover/),
    })
    expect(read('.local/share/hardwon/memory.db')).toBe('not a database, whatever its name')
    const { checks, errors } = await json('doctor')
    const cure = expect.stringMatching(/hardwon recover/)
    expect([checks[0], errors]).toMatchObject([{ status: 'problem', cure }, [{ host: 'claude-code', count: 1, cure }]])
  })

  it('refuses a store that is a pipe, and doctor gives the remedy', async () => {
    const { run, event, home, json } = hookUser()
    execFileSync('mkfifo', [join(home, 'pipe')])
    const cure = expect.stringMatching(/the path of a file/)
    for (const store of [join(home, 'pipe'), '']) {
      const input = event('SessionStart', { session_id: `at ${store}` })
      expect(JSON.parse((await run(['hook', 'codex', '--store', store], { input })).stdout)).toEqual({
        systemMessage: cure,
      })
    }
    expect((await json('doctor')).errors).toMatchObject([{ cure }, { cure }])
  })

  it('survives a disk that takes no more', async () => {
    const { shell, event } = hookUser()
    const input = event('PostToolUse', ran('t1'))
    const { code, stdout } = await shell(`ulimit -f 0; node '${built('cli/bin.cjs')}' hook claude-code`, { input })
    expect([code, Object.keys(JSON.parse(stdout))]).toEqual([0, ['systemMessage']])
  })

  it('keeps its log of errors small', async () => {
    const { run, write, errors } = hookUser()
    write('.local/share/hardwon/hook-errors.jsonl', '{}\n'.repeat(20_000))
    await run(['hook', 'codex'])
    expect(errors().trim().split('\n')).toHaveLength(1)
  })

  it('keeps its code cache private, reuses it, and replaces a damaged one', async () => {
    const { hook, data, verdicts } = hookUser()
    // The first makes the store, with code that no later hook needs, and so caches nothing.
    for (const id of ['t0', 't1']) await hook('claude-code', 'PostToolUse', ran(id))
    const file = join(data, 'code-cache', readdirSync(join(data, 'code-cache'))[0])
    const { ino, mode } = statSync(file)
    await hook('claude-code', 'PostToolUse', ran('t2'))
    expect([statSync(file).ino, mode & 0o777]).toEqual([ino, 0o600])
    writeFileSync(file, readFileSync(file).fill(7, 5000, 90_000))
    await hook('claude-code', 'PostToolUse', ran('t3'))
    expect(statSync(file).ino).not.toBe(ino)
    expect(await verdicts()).toEqual({ ok: 4 })
  })

  it('leaves a short write-ahead log after a call, and folds it in when the turn ends', async () => {
    const { hook, store, write, verdicts } = hookUser()
    const logBytes = () => statSync(`${store}-wal`, { throwIfNoEntry: false })?.size ?? 0
    const sizes = []
    for (let n = 0; n < 14; n++) {
      await hook('claude-code', 'PostToolUse', ran(`t${n}`))
      sizes.push(logBytes())
    }
    expect(sizes.slice(0, 2).map(Boolean)).toEqual([false, true])
    expect(Math.max(...sizes)).toBeLessThan(statSync(store).size)
    await hook('claude-code', 'Stop', { transcript_path: write('log.jsonl', '') })
    expect([logBytes(), await verdicts()]).toEqual([0, { ok: 14 }])
  })

  it('starts afresh when the store is deleted and its log is not', async () => {
    const { hook, store, verdicts, errors } = hookUser()
    for (const id of ['t1', 't2']) await hook('claude-code', 'PostToolUse', ran(id))
    expect(statSync(`${store}-wal`).size).toBeGreaterThan(0)
    rmSync(store)
    await hook('claude-code', 'PostToolUse', ran('t3'))
    expect([await verdicts(), errors()]).toEqual([{ ok: 1 }, ''])
  })

  it('opens no store for an event that it has no use for', async () => {
    const { hook, store } = hookUser()
    expect(await hook('gemini', 'PreCompress')).toEqual({})
    expect(existsSync(store)).toBe(false)
  })

  it('reads only a part of a huge old transcript, and goes on from there later', async () => {
    const { hook, write, project, verdicts } = hookUser()
    const calls = 60_000
    const pair = (n: number) => [claude.call(`t${n}`, `make part${n}`, { cwd: project }), claude.result(`t${n}`, 'ok')]
    const transcript_path = write('log.jsonl', jsonl(Array.from({ length: calls }, (_, n) => pair(n)).flat()))
    const readSoFar = async (event: string) => {
      await hook('claude-code', event, { transcript_path })
      return (await verdicts()).ok ?? 0
    }
    const [first, second] = [await readSoFar('SessionEnd'), await readSoFar('Stop')]
    expect(second).toBeGreaterThan(first)
    expect(second).toBeLessThan(calls)
  })

  it('loses nothing when sixteen write to a new store at once', async () => {
    const { hook, verdicts, errors } = hookUser()
    for (const round of ['a', 'b'])
      await Promise.all(Array.from({ length: 16 }, (_, n) => hook('claude-code', 'PostToolUse', ran(round + n))))
    expect([await verdicts(), errors()]).toEqual([{ ok: 32 }, ''])
  })
})
