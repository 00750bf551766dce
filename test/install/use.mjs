// What a user does first, in a project that has Hardwon installed, with a home folder of its own.
import assert from 'node:assert/strict'
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'

const COMMAND = 'frobnicate --all'
const LIBRARY = `
  import { execSync } from 'node:child_process'
  import { open } from 'hardwon'
  const { exports } = (await import('hardwon/package.json', { with: { type: 'json' } })).default
  for (const name of Object.keys(exports)) if (!/package|langchain/.test(name)) await import('hardwon' + name.slice(1))
  const memory = await open()
  const shell = memory.guard('shell', (command) => execSync(command, { stdio: 'pipe' }))
  for (const attempt of [1, 2]) await shell(process.argv[1] + ' ' + attempt).catch((error) => console.log(error.name))
  await memory.close()`

/** The user's shell, with the Node that `path` leads to. */
function userOf(project, path) {
  const home = join(project, 'home')
  const options = { cwd: project, env: { PATH: path, HOME: home }, encoding: 'utf8' }
  const bin = join(project, 'node_modules/.bin/hardwon')
  const library = (command) => execFileSync('node', ['--input-type=module', '-e', LIBRARY, command], options)
  return { home, options, bin, library, hardwon: (...args) => execFileSync(bin, args, options) }
}

export async function useInstalled(project, path) {
  const { home, options, bin, library, hardwon } = userOf(project, path)
  mkdirSync(home)
  execFileSync('git', ['init', '--quiet'], options)

  assert.equal(library(COMMAND), 'Error\nHoldError\n')
  checkTypes(project)
  assert.match(hardwon('rules'), /`frobnicate` is not installed/)
  assert.deepEqual(
    JSON.parse(hardwon('sql', `sqlite:${join(home, '.local/share/hardwon/memory.db')}`, 'SELECT 1 AS one', '--json'))
      .rows,
    [{ one: 1 }],
  )

  hardwon('init', '--host', 'claude-code', '--yes', '--no-learn')
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'))
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 'a',
    cwd: project,
    tool_name: 'Bash',
    tool_input: { command: COMMAND },
  }
  const answer = spawnSync(hooks.PreToolUse[0].hooks[0].command, {
    ...options,
    shell: true,
    input: JSON.stringify(event),
  })
  assert.equal(answer.stderr, '')
  assert.equal(JSON.parse(answer.stdout).hookSpecificOutput.permissionDecision, 'deny')

  await usePage(spawn(bin, ['ui', '--no-open', '--json', '--port', '0'], options))
}

/** The same install and store under a newer Node, and then the older again. Each must read what the other wrote. */
export function useAfterUpgrade(project, oldPath, newPath) {
  const [before, after] = [userOf(project, oldPath), userOf(project, newPath)]
  assert.match(after.hardwon('rules'), /`frobnicate` is not installed/)
  assert.equal(after.library('defrobnicate'), 'Error\nHoldError\n')
  after.hardwon('remember', 'Releases are tagged on Mondays.')
  after.hardwon('rebuild')
  assert.match(before.hardwon('rules'), /`defrobnicate` is not installed/)
  assert.match(before.hardwon('recall', 'tagged releases'), /Mondays/)
}

/** The declarations must stand without Hardwon's own development packages. */
function checkTypes(project) {
  const entries = ['', '/ai', '/claude-agent-sdk', '/mastra', '/mcp', '/openai-agents', '/server', '/sql']
  const own = (path) => fileURLToPath(new URL(`../../node_modules/${path}`, import.meta.url))
  writeFileSync(join(project, 'use.ts'), entries.map((entry) => `import 'hardwon${entry}'\n`).join(''))
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--typeRoots', own('@types'), '--types', 'node']
  const { stdout, status } = spawnSync(process.execPath, [own('typescript/bin/tsc'), ...flags, 'use.ts'], {
    cwd: project,
  })
  assert.equal(status, 0, String(stdout))
}

async function usePage(server) {
  const executablePath = [process.env.HARDWON_CHROMIUM_BIN ?? '', ...process.env.PATH.split(delimiter)]
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync)
  let browser
  try {
    assert.ok(executablePath, 'Chromium is missing. Put it on PATH, or set HARDWON_CHROMIUM_BIN to its folder.')
    const [line] = await once(createInterface(server.stdout), 'line', { signal: AbortSignal.timeout(60_000) })
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
    const page = await browser.newPage()
    await page.goto(JSON.parse(line).link)
    await page.getByRole('link', { name: 'Learned', exact: true }).click()
    await page.getByText('is not installed').first().waitFor()
  } finally {
    server.kill()
    await browser?.close()
  }
}
