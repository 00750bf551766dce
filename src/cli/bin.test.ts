import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, it } from 'vitest'
import { built } from '../../test/support/cli.js'
import { bash, hookUser, NOT_FOUND } from '../../test/support/hooks.js'
import { HAS_NODE_SQLITE } from '../../test/support/sqlite.js'

/** A copy of the bin and its two bundles, with no other module of ours, and no package unless Node lacks SQLite. */
function bareInstall() {
  const user = hookUser()
  const folder = join(user.home, 'package')
  for (const file of ['cli/bin.cjs', 'cli/main.cjs', 'hook.bundle.js']) cpSync(built(file), join(folder, 'dist', file))
  cpSync('package.json', join(folder, 'package.json'))
  if (!HAS_NODE_SQLITE) {
    mkdirSync(join(folder, 'node_modules'))
    symlinkSync(resolve('node_modules/better-sqlite3'), join(folder, 'node_modules/better-sqlite3'))
  }
  const run = async (args: string, input = '') =>
    (await user.shell(`node '${folder}/dist/cli/bin.cjs' ${args}`, { input })).stdout
  return { ...user, run }
}

it('shows its help, with the name of every host, and loads neither the library nor a package', async () => {
  expect(await bareInstall().run('hook --help')).toMatch(/claude-code,\s+codex,[\s\S]*\sor\s/)
})

it('answers a call and the start of a session without zod, or any package but SQLite', async () => {
  const { run, event, teach, errors } = bareInstall()
  await teach(2)
  const hook = (name: string, fields = {}) => run('hook claude-code', event(name, fields))
  expect(await hook('SessionStart')).toContain('frob3')
  expect(await hook('PreToolUse', bash('frob --all', 't1'))).toContain('"deny"')
  const failure = { ...bash('frob -v', 't2'), session_id: 's2', error: `Exit code 127\n${NOT_FOUND}` }
  expect(await hook('PostToolUseFailure', failure)).toContain('Hardwon note')
  expect(errors()).toBe('')
})
