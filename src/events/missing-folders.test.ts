import { expect, test } from 'vitest'
import { assumeProject } from './missing-folders.js'

test.each([
  // start, cwd, the project's folder, and the checkout where that differs
  ['/home/me/shop', '/home/me/shop/web/src', '/home/me/shop'],
  ['/src', '/src/lib', '/src'],
  ['/home/me', '/home/me/code/shop/web', '/home/me/code/shop'],
  ['/Users/me/Projects', '/Users/me/Projects/shop/web', '/Users/me/Projects/shop'],
  ['/home/me/go', '/home/me/go/src/github.com/acme/shop/cmd', '/home/me/go/src/github.com/acme/shop'],
  ['/', '/tmp/try/sub', '/tmp/try'],
  ['/here', '/here/shop/web', '/here/shop'],
  ['C:\\Users\\me\\source\\repos', 'C:\\Users\\me\\source\\repos\\shop\\web', 'C:\\Users\\me\\source\\repos\\shop'],
  ['/a/shop', '/a/shop/.claude/worktrees/x/web', '/a/shop', '/a/shop/.claude/worktrees/x'],
  ['/a/shop/.worktrees/x/web', '/a/shop/.worktrees/x/web', '/a/shop', '/a/shop/.worktrees/x'],
  ['/a/shop/.worktrees/fix/cart', '/a/shop/.worktrees/fix/cart/web', '/a/shop', '/a/shop/.worktrees/fix/cart'],
  ['/a/shop', '/a/shop/lib/worktrees/x', '/a/shop'],
  ['/root/worktrees/shop/x', '/root/worktrees/shop/x/web', '/root/worktrees/shop', '/root/worktrees/shop/x'],
  [
    '/root/.codex/worktrees/1f/shop',
    '/root/.codex/worktrees/1f/shop',
    '/root/.codex/worktrees/1f',
    '/root/.codex/worktrees/1f/shop',
  ],
  ['/here/.worktrees/x', '/here/.worktrees/x/web', '/here/.worktrees/x'],
])('a session that began in %s was, at %s, in %s', (start, cwd, folder, checkout = folder) => {
  const exists = (path: string) => path === '/here'
  expect(assumeProject({ start, cwd, branch: 'fix/cart' }, exists)).toEqual({ folder, checkout })
})

test.each(['/home/me', '/home/me/code', '/tmp', 'D:\\', 'relative/folder'])('%s is no project', (cwd) => {
  expect(assumeProject({ start: cwd, cwd }, () => false)).toBeUndefined()
})
