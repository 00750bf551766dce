import { cpSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { built } from '../../../../test/support/cli.js'
import { bash, hookUser } from '../../../../test/support/hooks.js'
import { nodeWithoutSqlite } from '../../../../test/support/sqlite.js'
import { Database } from '../../../store/sqlite/driver.js'
import { hookCommands } from '../setup/commands.js'
import { launchers } from '../setup/launchers.js'

type User = ReturnType<typeof hookUser>

const STORE = '.local/share/hardwon/memory.db'
const told = (pattern: RegExp) => ({ systemMessage: expect.stringMatching(pattern) })

function installLaunchers({ home }: User, { node = process.execPath, bin = built('cli/bin.cjs') }) {
  mkdirSync(join(home, '.hardwon'), { recursive: true })
  for (const { file, text } of launchers(home, { node, bin })) writeFileSync(file, text)
}

/** Sends an event through the command that `init` writes. */
function sender({ shell, event }: User, { platform = 'linux' as NodeJS.Platform, store = '', env = {} } = {}) {
  return async (host: string, name: string, fields = {}) => {
    const [command] = hookCommands({ host, store: store || undefined }, platform)
    const { code, stdout } = await shell(command, { input: event(name, { ...bash('ls'), ...fields }), env })
    expect(code).toBe(0)
    return JSON.parse(stdout)
  }
}

/** A copy of the hook's programs beside a SQLite addon that this Node cannot load. */
function withForeignAddon(user: User) {
  for (const file of ['cli/bin.cjs', 'cli/warning.cjs', 'hook.bundle.js'])
    cpSync(built(file), join(user.home, 'package/dist', file))
  user.write('package/node_modules/better-sqlite3/package.json', '{ "main": "build/Release/better_sqlite3.node" }')
  user.write('package/node_modules/better-sqlite3/build/Release/better_sqlite3.node', 'built for another Node')
  return join(user.home, 'package/dist/cli/bin.cjs')
}

describe('the person is told the cause and the remedy once a session, and the call runs, when', () => {
  const gone = '/nowhere/program'
  it.for<[string, RegExp, (user: User) => Promise<object> | object]>([
    [
      'SQLite is for another Node',
      /no SQLite.*Use Node 22.16.*better_sqlite3.*hardwon init/,
      (user) => ({ bin: withForeignAddon(user), node: nodeWithoutSqlite() }),
    ],
    [
      "the hook's bundle is gone",
      /hook\.bundle.*Reinstall/,
      (user) => {
        const bin = withForeignAddon(user)
        rmSync(join(user.home, 'package/dist/hook.bundle.js'))
        return { bin }
      },
    ],
    ['the package is gone', /Hardwon is no longer where.*hardwon init/, () => ({ bin: gone })],
    ['the package is gone on Windows', /Hardwon is no longer where/, () => ({ bin: gone, platform: 'win32' })],
    [
      'Node is gone',
      /Node is no longer where.*hardwon init/,
      ({ home }) => {
        cpSync(realpathSync('/bin/sh'), join(home, 'tools/sh'))
        return { node: gone, env: { PATH: join(home, 'tools') } }
      },
    ],
    ['Node cannot run the package', /too old/, ({ write }) => ({ bin: write('bin.cjs', 'newer syntax') })],
    ['the store is damaged', /no SQLite file.*hardwon recover/, ({ write }) => [write(STORE, 'x'.repeat(999))]],
    [
      'the store is from a newer version',
      /newer Hardwon.*Upgrade/,
      async ({ teach, store }) => {
        await teach()
        return [new Database(store).exec('PRAGMA user_version = 999').close()]
      },
    ],
    ['there is no token for the server', /token.*hardwon login/, () => ({ store: 'https://localhost:1' })],
  ])('%s', async ([, message, breakIt]) => {
    const user = hookUser()
    const breakage = await breakIt(user)
    installLaunchers(user, breakage)
    const send = sender(user, breakage)
    expect(await send('claude-code', 'SessionEnd')).toEqual({})
    expect(await send('claude-code', 'PreToolUse')).toEqual(told(message))
    expect(await send('claude-code', 'PostToolUse')).toEqual({})
    expect(await send('gemini', 'SessionStart', { session_id: 'another "one"' })).toEqual(told(message))
  })
})

describe.for([
  ['the hook', {}],
  ['the launcher', { bin: '/nowhere/bin.cjs' }],
] as const)('%s', ([, programs]) => {
  const broken = (user = hookUser()) => {
    user.write(STORE, 'x'.repeat(999))
    installLaunchers(user, programs)
    return user
  }

  it('warns under Cursor at the first event that takes a message, also through imported hooks', async () => {
    const send = sender(broken())
    const fields = { cursor_version: '3', conversation_id: 'c', session_id: undefined }
    expect(await send('cursor', 'preToolUse', fields)).toEqual({})
    expect(Object.keys(await send('claude-code', 'postToolUse', fields))).toEqual([
      'user_message',
      'additional_context',
    ])
    expect(await send('cursor', 'postToolUse', fields)).toEqual({})
  })

  it('warns under OpenCode with a toast', async () => {
    const user = hookUser()
    await user.run(['init', '--yes', '--no-learn', '--host', 'opencode'])
    broken(user)
    user.write('my project/plugin.mjs', user.read('.config/opencode/plugins/hardwon.js') ?? '')
    user.write(
      'my project/host.mjs',
      `const client = { tui: { showToast: async ({ body }) => console.log(body.message) } }
      const hooks = await (await import('./plugin.mjs')).Hardwon({ directory: '.', client })
      for (const callID of ['1', '2']) await hooks['tool.execute.before']({ tool: 'bash', sessionID: 's', callID }, {})`,
    )
    const { code, stdout } = await user.shell('node host.mjs')
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Hardwon is not working[^\n]+\n$/)])
  })
})

it('a hook that cannot note its warning gives it only at the start of a session', async () => {
  const { write, hook } = hookUser()
  write('.local/share/hardwon', 'a file in the place of the data folder')
  expect(await hook('codex', 'SessionStart')).toEqual(told(/cannot be opened/))
  expect(await hook('codex', 'PreToolUse', bash('ls'))).toEqual({})
})
