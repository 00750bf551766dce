import { appendFileSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { claude, codex, folderWith, jsonl, saved } from '../../test/support/logs.js'
import { openMemory, scratch } from '../../test/support/memory.js'
import { learn, type Memory } from '../index.js'

const SHOP = '/gone/me/shop'
const REMOTE = 'github.com/acme/shop'

let serial = 0
/** A session that says something and runs a command in each folder. */
const session = (sessionId: string, ...folders: string[]) =>
  folders.flatMap((cwd) => {
    const [id, where] = [`toolu_${String(++serial).padStart(24, 'A')}`, { sessionId, cwd }]
    return [
      claude.user(`Step ${serial}`, where),
      claude.call(id, 'cat notes.txt', where),
      claude.result(id, 'Exit code 1\ncat: notes.txt: No such file or directory', true, where),
    ]
  })
const rollout = (cwd: string, repository_url: string, ...workdirs: string[]) => [
  codex.header({ id: `c${++serial}`, cwd, git: { repository_url } }),
  ...workdirs.flatMap((workdir) => [
    codex.call(`call_${++serial}`, 'exec_command', { cmd: 'ls', workdir }),
    codex.chunk(`call_${serial}`, 'exited with code 0', ''),
  ]),
]

function createRepository(top: string, remote = REMOTE) {
  for (const folder of ['.git/objects', 'web']) mkdirSync(join(top, folder), { recursive: true })
  writeFileSync(join(top, '.git/HEAD'), 'ref: refs/heads/main')
  writeFileSync(join(top, '.git/config'), `[remote "origin"]\nurl = https://${remote}`)
  return top
}

const open = () => openMemory({ scope: undefined, probes: true })
const root = () => realpathSync(scratch())

async function callsByScope(memory: Memory) {
  const calls: Record<string, number> = {}
  for (const scope of (await memory.status()).scopes) calls[scope] = (await memory.with({ scope }).status()).calls
  return calls
}

async function learned(...logs: unknown[][]) {
  const memory = await open()
  for (const log of logs) await learn(memory, saved(jsonl(log)))
  return callsByScope(memory)
}

describe('logs of a folder that is gone', () => {
  it('are one scope with its subfolders and worktrees, and name paths from the top', async () => {
    const memory = await open()
    const worktree = `${SHOP}/.claude/worktrees/x`
    const logs = [...session('a', `${worktree}/web`), ...session('b', SHOP, `${SHOP}/web`, worktree)]
    await learn(memory, saved(jsonl(logs)))
    expect(await callsByScope(memory)).toEqual({ [SHOP]: 4 })
    expect((await memory.rules()).map(({ failures }) => failures)).toEqual([2, 2])
  })

  it('keep other projects apart', async () => {
    const home = '/home/nobody-here'
    const logs = [session('a', home, `${home}/code/a/x`, `${home}/code/b`), session('b', SHOP, '/gone/b', '/gone/b/c')]
    expect(await learned(...logs)).toEqual({
      [home]: 1,
      [`${home}/code/a`]: 1,
      [`${home}/code/b`]: 1,
      [SHOP]: 1,
      '/gone/b': 2,
    })
  })

  it('get the same scopes in any order', async () => {
    const logs = [
      session('a', `${SHOP}/web`),
      session('b', SHOP, `${SHOP}/web`),
      rollout(SHOP, `https://${REMOTE}`, SHOP),
    ]
    expect(await learned(...logs)).toEqual(await learned(...logs.toReversed()))
  })

  it('keep their first folder when they are resumed', async () => {
    const [memory, log] = [await open(), saved(jsonl(session('a', SHOP)))]
    await learn(memory, log)
    appendFileSync(log, jsonl(session('a', `${SHOP}/web`)))
    await learn(memory, log)
    expect(await callsByScope(memory)).toEqual({ [SHOP]: 2 })
  })

  it("take the host's project folder for a log that begins in a subfolder", async () => {
    const memory = await open()
    await learn(memory, folderWith({ '-gone-me-shop/a/subagents/b.jsonl': jsonl(session('a', `${SHOP}/web`)) }))
    expect(await callsByScope(memory)).toEqual({ [SHOP]: 1 })
  })

  it("take a log's remote only within its first folder, and only if it names a repository", async () => {
    const outer = createRepository(join(root(), 'outer'))
    const inner = createRepository(join(outer, 'inner'), 'github.com/acme/inner')
    const logs = [
      rollout(SHOP, `git@github.com:acme/shop.git`, `${SHOP}/web`, '/gone/other'),
      rollout(outer, `https://${REMOTE}`, inner),
      rollout('/gone/a', 'https://github.com/.', '/gone/a/web'),
      rollout('/gone/b', '..', '/gone/b'),
      rollout('/gone/c', outer, '/gone/c'),
    ]
    const others = { '/gone/other': 1, 'github.com/acme/inner': 1, '/gone/a': 1, '/gone/b': 1 }
    expect(await learned(...logs)).toEqual({ [REMOTE]: 2, ...others })
  })

  it('join the scope that the store saw there, and count once when they are read again', async () => {
    const [memory, top] = [await open(), createRepository(join(root(), 'shop'))]
    const log = jsonl(session('a', top, join(top, 'web')))
    await learn(memory, saved(log))
    rmSync(top, { recursive: true })
    expect(await learn(memory, saved(log + jsonl(session('b', join(top, 'web')))))).toMatchObject({ newCalls: 1 })
    expect(await callsByScope(memory)).toEqual({ [REMOTE]: 3 })
  })

  it('count once where an earlier reading gave each subfolder a scope', async () => {
    const [memory, top] = [await open(), join(root(), 'plain')]
    mkdirSync(join(top, 'web'), { recursive: true })
    const log = jsonl(session('a', top, join(top, 'web')))
    await learn(memory, saved(log))
    rmSync(top, { recursive: true })
    expect(await learn(memory, saved(log))).toMatchObject({ calls: 2, newCalls: 0 })
  })

  it('join neither of two projects that were seen at one path', async () => {
    const memory = await open()
    for (const scope of ['one', 'two'])
      await memory.record({ tool: 'Bash', input: 'ls', session: scope, scope, checkout: SHOP }, { ok: true })
    expect((await learn(memory, saved(jsonl(session('a', SHOP))))).scopes).toEqual([SHOP])
  })
})
