import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, it } from 'vitest'
import { buildPlugins } from '../scripts/plugins.mjs'
import { built } from './support/cli.js'
import { bash, hookUser } from './support/hooks.js'
import { connect } from './support/mcp.js'
import { HAS_NODE_SQLITE } from './support/sqlite.js'

const RULES = `[[rules]]
quote = "Keep tickets out of commit messages."
bindings = [{ when = { run = "git commit", text = "T-[0-9]+" } }]
`

it('has a plugin whose hooks, skill commands and MCP server work with no package beside it, and leave it as it is', async () => {
  const { home, project, shell, event, write, errors } = hookUser()
  await buildPlugins(built(''), join(home, 'my plugins'))
  const root = join(home, 'my plugins/hardwon')
  if (!HAS_NODE_SQLITE) {
    mkdirSync(join(home, 'node_modules'))
    symlinkSync(resolve('node_modules/better-sqlite3'), join(home, 'node_modules/better-sqlite3'))
  }
  const json = (file: string) => JSON.parse(readFileSync(join(root, file), 'utf8'))
  const files = readdirSync(root, { recursive: true })
  const manifest = json('.claude-plugin/plugin.json')
  const env = { PATH: `${process.env.PATH}`, CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: join(home, 'plugin data') }
  const send = async (name: string, fields: object) =>
    (await shell(json(manifest.hooks).hooks[name][0].hooks[0].command, { input: event(name, fields), env })).stdout

  write('my project/.hardwon/rules.toml', RULES)
  write('my project/AGENTS.md', '- Use `pnpm`, not `npm`.\n')
  expect(await send('UserPromptSubmit', { prompt: 'From now on, never run `make clean`.' })).toContain('will enforce')
  expect(await send('PostToolUse', { ...bash('ls', 't1'), tool_response: { stdout: '' } })).toBe('{}\n')
  expect(await send('PreToolUse', bash('git commit -m T-1', 't2'))).toContain('Keep tickets out')
  expect(await send('PreToolUse', bash('git commit -m Fix', 't3'))).toBe('{}\n')
  expect((await shell(`sh "${root}/skills/hardwon-rules/../../launch" rules files`, { env })).stdout).toContain(
    'AGENTS.md',
  )

  const [bin, ...args] = manifest.mcpServers.hardwon.args
  const { call } = await connect([process.execPath, bin.replace(/^\$\{\w+\}/, root), ...args], project)
  const { structuredContent } = await call('check', { tool: 'Bash', input: { command: 'git commit -m T-2' } })
  expect(structuredContent).toMatchObject({ action: 'hold' })
  expect([errors(), readdirSync(root, { recursive: true })]).toEqual(['', files])
})
