import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import fc from 'fast-check'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { scopeOfRemote } from './remotes.js'
import { findRepository, readBranch } from './repository.js'

const SCOPE = 'github.com/owner/name'
const REMOTE = 'git@github.com:owner/name.git'

describe('scopeOfRemote', () => {
  it.each([
    REMOTE,
    'github.com:/owner/name',
    'ssh://git@github.com:22/owner/name.git/',
    'git+ssh://git@ssh.github.com:443/owner/name',
    'git://github.com/owner/name',
    ' https://GitHub.COM/owner/name/ ',
    'https://github.com:8443/owner/name.git?token=a@b',
    `https://me:${'p@s/s'}@github.com/owner/name.git`,
    `https://me:${'a/'}@github.com/owner/name.git`,
  ])('gives %s the one name', (url) => {
    expect(scopeOfRemote(url)).toBe(SCOPE)
  })

  it('keeps subgroups, joins the two forms of Azure, and leaves a path a path', () => {
    expect(scopeOfRemote('git@gitlab.com:a/b/c.git')).toBe('gitlab.com/a/b/c')
    expect(scopeOfRemote('https://example.com/@me/c')).toBe('example.com/@me/c')
    expect(scopeOfRemote('git@ssh.dev.azure.com:v3/a/b/c')).toBe(scopeOfRemote('https://a@dev.azure.com/a/b/_git/c'))
    expect(scopeOfRemote('file:///srv/my%20app/.git')).toBe('/srv/my app')
  })
})

describe('findRepository', () => {
  let scratch: string
  const at = (path: string) => join(scratch, path)
  const git = (folder: string, ...args: string[]) =>
    execFileSync(
      'git',
      ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always', ...args],
      {
        cwd: at(folder),
        env: { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' },
        stdio: 'pipe',
      },
    )
  const create = (folder: string, remote?: string) => {
    mkdirSync(at(`${folder}/src`), { recursive: true })
    git(folder, 'init')
    git(folder, 'commit', '--allow-empty', '-m', 'Start')
    if (remote) git(folder, 'remote', 'add', 'origin', remote)
  }
  const addWorktree = (folder: string, path: string) => git(folder, 'worktree', 'add', '--detach', at(path))
  const scopeAt = (path: string) => findRepository(at(path))?.scope

  beforeEach(() => {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon 倉庫 ')))
  })
  afterEach(() => {
    vi.unstubAllEnvs()
    rmSync(scratch, { recursive: true })
  })

  it('finds the checkout from any folder in it', () => {
    create('app', REMOTE)
    for (const path of ['app', 'app/', 'app/src', 'app/.git/refs', 'app/src/deleted/too']) {
      expect(findRepository(at(path))).toEqual({ scope: SCOPE, root: at('app') })
    }
  })

  it("reads a worktree's own branch, and none from a detached HEAD", () => {
    create('app')
    addWorktree('app', 'beside')
    git('app', 'switch', '-c', 'fix/one')
    expect(['app', 'beside', 'absent'].map((path) => readBranch(at(path)))).toEqual(['fix/one', undefined, undefined])
    git('beside', 'switch', '-c', 'two')
    expect(readBranch(at('beside'))).toBe('two')
  })

  it('prefers origin, and otherwise takes the first remote', () => {
    create('app')
    git('app', 'remote', 'add', 'zed', 'https://example.com/first;one')
    git('app', 'remote', 'add', 'abe', 'https://example.com/second')
    expect(scopeAt('app')).toBe('example.com/first;one')
    git('app', 'remote', 'add', 'origin', REMOTE)
    expect(scopeAt('app')).toBe(SCOPE)
  })

  it('reads a config as people save it', () => {
    create('app')
    writeFileSync(at('app/.git/config'), `\uFEFF[Remote "origin"]\r\n# url = old:x\r\n URL="${REMOTE}" ; moved\r\n`)
    expect(scopeAt('app')).toBe(SCOPE)
  })

  it('keeps same-named folders apart, and joins worktrees', () => {
    create('a/app')
    create('b/app')
    addWorktree('a/app', 'one')
    addWorktree('a/app', 'two')
    expect(scopeAt('b/app')).toBe(at('b/app'))
    expect(findRepository(at('one'))).toEqual({
      scope: at('a/app'),
      root: at('one'),
    })
    expect(scopeAt('two')).toBe(at('a/app'))
  })

  it('gives a local clone the scope of its source', () => {
    create('app')
    git('.', 'clone', 'app', 'copy')
    git('.', 'clone', pathToFileURL(at('copy')).href, 'second')
    git('copy', 'remote', 'set-url', 'origin', '../app/.git')
    expect(scopeAt('second')).toBe(at('app'))
    git('app', 'remote', 'add', 'origin', REMOTE)
    expect(scopeAt('second')).toBe(SCOPE)
    rmSync(at('app'), { recursive: true })
    expect(scopeAt('second')).toBe(at('app'))
  })

  it('names a checkout by its own path if its remote names no repository', () => {
    create('code/app')
    for (const url of ['https://github.com/.', 'git@github.com:owner/', 'https://example.com', '.', '..', '/', '~']) {
      writeFileSync(at('code/app/.git/config'), `[remote "origin"]\nurl = ${url}`)
      expect(scopeAt('code/app'), url).toBe(at('code/app'))
    }
  })

  it('follows the longest insteadOf for a short name, and none for a real host', () => {
    create('app')
    vi.stubEnv('GIT_CONFIG_GLOBAL', at('settings'))
    writeFileSync(
      at('settings'),
      `[url "git@github.com:"]\ninsteadOf = hub/\ninsteadOf = gh:\n[url "https://github.com/owner/"]\ninsteadOf = gh:my/
      [url "https://mirror.example.com/"]\ninsteadOf = https://github.com/`,
    )
    for (const url of ['gh:owner/name', 'hub/owner/name', 'gh:my/name', 'https://github.com/owner/name']) {
      writeFileSync(at('app/.git/config'), `[remote "origin"]\nurl = ${url}`)
      expect(scopeAt('app'), url).toBe(SCOPE)
    }
  })

  it('agrees on one scope for repositories that are remotes of each other', () => {
    create('a', at('b'))
    create('b', at('a'))
    expect([scopeAt('a'), scopeAt('b')]).toEqual([at('a'), at('a')])
  })

  it('joins the worktrees of a bare repository', () => {
    create('app', REMOTE)
    git('.', 'clone', '--bare', 'app', 'bare.git')
    addWorktree('bare.git', 'one')
    addWorktree('bare.git', 'two')
    expect(findRepository(at('one'))).toEqual({ scope: SCOPE, root: at('one') })
    git('bare.git', 'remote', 'remove', 'origin')
    expect([scopeAt('one'), scopeAt('bare.git')]).toEqual([at('bare.git'), at('bare.git')])
  })

  it('takes a submodule for a repository of its own', () => {
    create('library', REMOTE)
    create('app')
    git('app', 'submodule', 'add', at('library'), 'vendor')
    expect(findRepository(at('app/vendor'))).toEqual({ scope: SCOPE, root: at('app/vendor') })
    git('app/vendor', 'remote', 'remove', 'origin')
    expect(scopeAt('app/vendor')).toBe(at('app/vendor'))
  })

  it('spells the root as the folder was spelled, and the scope as it really is', () => {
    create('app')
    symlinkSync(at('app'), at('link'))
    symlinkSync(at('app/src'), at('inner'))
    expect(findRepository(at('link/src'))).toEqual({ scope: at('app'), root: at('link') })
    expect(findRepository(at('link/.worktrees/gone/src'))?.root).toBe(at('link/.worktrees/gone'))
    expect(findRepository(at('inner'))?.root).toBe(at('app'))
  })

  it.each(['app/.worktrees/x', 'app/.claude/worktrees/x'])('knows the removed worktree %s by its place', (path) => {
    create('app', REMOTE)
    addWorktree('app', path)
    git('app', 'worktree', 'remove', at(path))
    expect(findRepository(at(`${path}/src`))).toEqual({ scope: SCOPE, root: at(path) })
  })

  it.each(['app/tmp/x', 'app-x'])('knows the deleted worktree %s while git lists it', (path) => {
    create('app', REMOTE)
    addWorktree('app', path)
    rmSync(at(path), { recursive: true })
    expect(findRepository(at(`${path}/src`))).toEqual({ scope: SCOPE, root: at(path) })
  })

  it('looks past a broken .git', () => {
    create('app', REMOTE)
    mkdirSync(at('app/src/deep/.git'), { recursive: true })
    writeFileSync(at('app/src/.git'), 'gitdir: nowhere')
    expect(findRepository(at('app/src/deep'))?.root).toBe(at('app'))
  })

  it('finds nothing outside a repository, or for a path that is not absolute here', () => {
    for (const path of [scratch, at('gone'), '', '.', 'src', 'C:\\code\\app', '\\\\server\\app', at('a\0b')]) {
      expect(findRepository(path)).toBeUndefined()
    }
  })

  it('finds the checkout whatever its config holds', () => {
    create('app')
    fc.assert(
      fc.property(fc.string({ unit: 'binary-ascii' }), (text) => {
        writeFileSync(at('app/.git/config'), `[remote "origin"]\nurl = ${text}`)
        expect(findRepository(at('app'))?.root).toBe(at('app'))
      }),
      { seed: 7 },
    )
  })
})
