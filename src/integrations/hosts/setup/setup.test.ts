import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { bash, hookUser, NOT_FOUND } from '../../../../test/support/hooks.js'
import { claude, jsonl } from '../../../../test/support/logs.js'
import { hookCommands } from './commands.js'

const CLAUDE = '.claude/settings.json'
const GEMINI = '.gemini/settings.json'
const COMMENTED = '\ufeff{\r\n  // mine\r\n  "theme": "dark" // too\r\n}'

describe('init and uninstall', () => {
  it('set up the hosts in use, change nothing the second time, and restore every byte', async () => {
    const { write, read, json, home } = hookUser()
    chmodSync(write(GEMINI, COMMENTED), 0o640)
    mkdirSync(join(home, '.cursor'))
    expect((await json('init', '--yes')).changes).toMatchObject([
      { host: 'gemini', action: 'update' },
      { host: 'cursor', action: 'create' },
    ])
    expect(read(GEMINI)).toMatch(/^\ufeff\{\r\n {2}\/\/ mine\r\n {2}"theme": "dark", \/\/ too\r\n.*"timeout": 10000/s)
    expect(JSON.parse(read('.cursor/hooks.json') ?? '').version).toBe(1)
    expect(await json('init', '--yes')).toMatchObject({
      changes: [{ action: 'none' }, { action: 'none' }],
      launchers: [],
    })
    expect((await json('doctor')).ok).toBe(true)
    await json('uninstall')
    expect([read(GEMINI), statSync(join(home, GEMINI)).mode & 0o777]).toEqual([COMMENTED, 0o640])
    expect([readdirSync(join(home, '.cursor')), existsSync(join(home, '.hardwon'))]).toEqual([[], false])
  })

  it('keep what the user has edited in between', async () => {
    const { write, read, json } = hookUser()
    write(GEMINI, COMMENTED)
    await json('init', '--yes')
    write(GEMINI, read(GEMINI)?.replace('dark', 'light') ?? '')
    await json('uninstall')
    expect(read(GEMINI)).toBe(COMMENTED.replace('dark', 'light'))
  })

  it('write nothing in a dry run, or without a yes', async () => {
    const { run, home } = hookUser()
    expect((await run(['init', '--host', 'codex', '--dry-run'])).stdout).toMatch(/create .*hooks\.json/)
    expect(await run(['init', '--host', 'codex'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/--yes/) })
    expect(readdirSync(home)).toEqual(['my project'])
  })

  it.for([
    ['{ "a": ', /not valid JSON/],
    ['[]', /not a JSON object/],
    ['{ "hooks": { "AfterTool": 1 } }', /not a list/],
    [Buffer.from('\ufeff{}', 'utf16le'), /not UTF-8/],
  ] as const)('refuse settings such as %s, and change no other host either', async ([content, cause]) => {
    const { write, read, run } = hookUser()
    write(CLAUDE, '{}')
    write(GEMINI, content)
    expect(await run(['init', '--yes'])).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) })
    expect([read(CLAUDE), read(GEMINI)]).toEqual(['{}', content.toString()])
  })

  it('go through a symbolic link only when told to, and keep the link', async () => {
    const { write, read, run, home } = hookUser()
    mkdirSync(join(home, '.claude'))
    symlinkSync(write('dotfiles/claude.json', '{}'), join(home, CLAUDE))
    expect([(await run(['init', '--yes'])).code, read(CLAUDE)]).toEqual([2, '{}'])
    await run(['init', '--yes', '--follow-links'])
    expect(read('dotfiles/claude.json')).toContain('hook claude-code')
    await run(['uninstall'])
    expect([lstatSync(join(home, CLAUDE)).isSymbolicLink(), read(CLAUDE)]).toEqual([true, '{}'])
  })

  it('learn from history with a yes, unless that is declined', async () => {
    const { write, json } = hookUser()
    write('.claude/projects/p/s.jsonl', jsonl([claude.call('t1', 'frob'), claude.result('t1', NOT_FOUND, true)]))
    expect(await json('init', '--yes', '--no-learn')).not.toHaveProperty('learned')
    expect((await json('init', '--yes')).learned).toMatchObject({ newCalls: 1, failures: 1 })
  })

  it("give a project a file that is harmless to teammates, and that a teammate's uninstall leaves", async () => {
    const [first, teammate] = [hookUser(), hookUser()]
    await first.json('init', '--yes', '--project', '--host', 'gemini')
    const shared = first.read(`my project/${GEMINI}`) ?? ''
    expect(shared).not.toContain(first.home)
    teammate.write(`my project/${GEMINI}`, shared)
    const { command } = JSON.parse(shared).hooks.BeforeTool[0].hooks[0]
    expect(await teammate.shell(command)).toEqual({ code: 0, stdout: '{}\n', stderr: '' })
    await teammate.json('init', '--yes', '--project')
    await teammate.json('uninstall')
    expect(teammate.read(`my project/${GEMINI}`)).toBe(shared)
    await first.json('uninstall')
    expect(readdirSync(first.project)).toEqual(['.git'])
  })
})

describe.for(['linux', 'win32'] as const)('the command for %s', (platform) => {
  it('works after Node has moved, and has no opinion once the package is gone', async () => {
    const { json, teach, shell, event, read, write } = hookUser()
    await teach()
    await json('init', '--yes', '--host', 'gemini')
    const [command] = hookCommands({ host: 'gemini' }, platform)
    const ask = (session_id: string) => shell(command, { input: event('BeforeTool', { ...bash('frob'), session_id }) })
    const edit = (from: string) => {
      for (const file of ['.hardwon/launch', '.hardwon/launch.cjs'])
        write(file, read(file)?.replace(from, '/gone') ?? '')
    }
    edit(process.execPath)
    expect(JSON.parse((await ask('a')).stdout).decision).toBe('deny')
    edit('/bin.cjs')
    expect(await ask('b')).toEqual({ code: 0, stdout: expect.stringMatching(/^{"systemMessage":/), stderr: '' })
    expect((await json('doctor')).checks).toContainEqual(
      expect.objectContaining({ subject: 'launcher', status: 'problem' }),
    )
  })
})

describe('doctor', () => {
  it("notices an older version's settings and plugin, which init brings up to date", async () => {
    const { write, read, json } = hookUser()
    const plugin = '.config/opencode/plugins/hardwon.js'
    for (const folder of ['.gemini', '.config/opencode']) write(`${folder}/other`, '')
    await json('init', '--yes')
    const current = [JSON.parse(read(GEMINI) ?? ''), read(plugin)]
    const { PreCompress, ...hooks } = current[0].hooks
    expect(PreCompress).toMatchObject([{ matcher: 'manual' }])
    write(GEMINI, JSON.stringify({ hooks }))
    write(plugin, current[1].replace('session.compacted', ''))
    expect(JSON.stringify((await json('doctor')).checks)).toMatch(/no hook for PreCompress.*set up by another version/)
    await json('init', '--yes')
    expect([JSON.parse(read(GEMINI) ?? ''), read(plugin)]).toEqual(current)
  })

  it('finds what keeps each host from running the hooks, and init grants no trust', async () => {
    const { write, read, run, json } = hookUser()
    write(CLAUDE, '{ "disableAllHooks": true }')
    await json('init', '--yes', '--project', '--host', 'gemini')
    expect((await json('init', '--yes', '--host', 'claude-code,codex')).notes.join()).toContain('/hooks')
    expect(read('.codex/config.toml')).toBeUndefined()
    const { code, stdout } = await run(['doctor'])
    expect(code).toBe(1)
    expect(stdout).toMatch(/switched off.*disableAllHooks.*untrusted.*\/hooks.*does not trust this folder/s)
  })

  it("finds what keeps a host from running a plugin's hooks", async () => {
    const { write, json } = hookUser()
    const config = '[plugins."hardwon@hardwon"]\nenabled = true\n'
    write('.codex/config.toml', config)
    expect(JSON.stringify(await json('doctor'))).toMatch(/"ok":false.*untrusted/)
    write(
      '.codex/config.toml',
      `${config}[hooks.state."hardwon@hardwon:hooks/codex.json:stop:0:0"]\ntrusted_hash = "a"\n`,
    )
    expect(await json('doctor')).toMatchObject({ ok: true })
    write(CLAUDE, '{ "enabledPlugins": { "hardwon@hardwon": true }, "disableAllHooks": true }')
    expect(JSON.stringify(await json('doctor'))).toMatch(/"ok":false.*switched off/)
  })
})
