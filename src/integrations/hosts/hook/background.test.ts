import { existsSync, readdirSync, utimesSync } from 'node:fs'
import { describe, expect, it, vi } from 'vitest'
import { bash, hookUser } from '../../../../test/support/hooks.js'
import { hookCommands } from '../setup/commands.js'

const RULES = `[[rules]]
quote = "Lint before you commit."
bindings = [{ when = "git commit", passed = "make lint" }]

[[rules]]
quote = "Note each branch on the board."
bindings = [{ when = "git branch", remind = true }]
`
const NO_READING = '[[rules]]\nquote = "Keep out."\nbindings = [{ when = { read = "*.txt" } }]\n'
const env = { PATH: `${process.env.PATH}`, CLAUDE_CODE_SESSION_ID: 's1' }
const WORKED = { tool_response: { stdout: '' } }

async function installedUser() {
  const user = hookUser()
  user.write('my project/.hardwon/rules.toml', RULES)
  await user.run(['init', '--yes', '--host', 'claude-code'])
  const { hooks } = JSON.parse(user.read('.claude/settings.json') ?? '')
  const marks = () => readdirSync(`${user.home}/.hardwon`).filter((name) => name.startsWith('recording.'))
  const send = async (name: string, fields: object, command = hooks[name][0].hooks[0].command) =>
    JSON.parse((await user.shell(command, { input: user.event(name, fields), env })).stdout)
  return { ...user, hooks, marks, send }
}

describe('the hooks that Claude Code gets', () => {
  it('wait for a check and for a failure, but not for a success or for bookkeeping', async () => {
    const { hooks } = await installedUser()
    expect(Object.keys(hooks).filter((name) => hooks[name][0].hooks[0].async)).toEqual(['PostToolUse'])
    const isWatched = (tool) => new RegExp(hooks.PreToolUse[0].matcher).test(tool)
    expect(['Bash', 'Read', 'TaskCreate', 'mcp__a__TaskUpdate', 'TaskUpdate'].filter(isWatched)).toHaveLength(4)
    expect(hooks.PostToolUseFailure[0].matcher).toBeUndefined()
  })

  it.each(['linux', 'win32'] as const)(
    'let no check miss a step that is still being recorded, on %s',
    async (platform) => {
      const { send, shell, write, event, marks } = await installedUser()
      const commandFor = (mode) => hookCommands({ host: 'claude-code', mode }, platform)[0]
      await send('PostToolUse', { ...bash('echo 1 > a.js', 't1'), ...WORKED })
      // Its input comes late, so that the check would otherwise be first.
      write('lint.json', event('PostToolUse', { ...bash('make lint', 't2'), ...WORKED }))
      const recorded = shell(`{ sleep 0.8; cat ~/lint.json; } | { ${commandFor('background')}; }`, { env })
      await vi.waitFor(() => expect(marks()).toHaveLength(1), { timeout: 20_000, interval: 5 })
      expect(await send('PreToolUse', bash('git commit -m a', 't3'), commandFor('check'))).toEqual({})
      await recorded
      expect(marks()).toEqual([])
    },
  )

  it("clear away what a killed hook left, and leave another session's mark alone", async () => {
    const { send, write, marks, run, home } = await installedUser()
    utimesSync(write('.hardwon/recording.s1.1', ''), 1, 1)
    const soon = Date.now() / 1000 + 2
    utimesSync(write('.hardwon/recording.s2.1', ''), soon, soon)
    await send('PreToolUse', bash('ls', 't1'))
    expect(marks()).toEqual(['recording.s2.1'])
    await run(['uninstall'])
    expect(existsSync(`${home}/.hardwon`)).toBe(false)
  })

  it('give a reminder with the check, and not again', async () => {
    const { send } = await installedUser()
    expect((await send('PreToolUse', bash('git branch a', 't1'))).hookSpecificOutput).toEqual({
      hookEventName: 'PreToolUse',
      additionalContext: expect.stringContaining('Note each branch on the board.'),
    })
    expect(await send('PostToolUse', { ...bash('git branch a', 't1'), ...WORKED })).toEqual({})
    expect(await send('PreToolUse', bash('git branch b', 't2'))).toEqual({})
  })

  it('pass a read of what is there without Node, until a rule could be about it', async () => {
    const { send, read, write, project } = await installedUser()
    const launcher = read('.hardwon/launch') ?? ''
    const bin = write('started.cjs', `console.log('{"started":true}')`)
    const reading = (file_path) => ({ tool_name: 'Read', tool_input: { file_path } })
    const [small, large] = [write('my project/a b.txt', 'a'), write('my project/b.txt', 'a'.repeat(40_000))]
    const areChecked = async (...calls: object[]) => {
      write('.hardwon/launch', launcher.replace(/^bin=.*/m, `bin='${bin}'`))
      const answers = await Promise.all(calls.map((call) => send('PreToolUse', call)))
      write('.hardwon/launch', launcher)
      return answers.map(({ started = false }) => started)
    }
    const work = () => send('PostToolUse', { ...bash('ls'), ...WORKED })
    expect(await areChecked(reading(small))).toEqual([true])
    await work()
    const search = (path) => ({ tool_name: 'Grep', tool_input: { pattern: '"path":"absent"', path } })
    expect(await areChecked(reading(small), search(project), search(undefined))).toEqual([false, false, false])
    const others = [reading(large), reading(project), reading(`${small}x`), search('absent'), bash('cat a')]
    const elsewhere = [{ session_id: 's2' }, { cwd: `${project}/lib` }].map((place) => ({
      ...reading(small),
      ...place,
    }))
    expect(await areChecked(...others, ...elsewhere)).not.toContain(false)
    expect(await send('PreToolUse', bash('git branch a'))).toHaveProperty('hookSpecificOutput')

    write('my project/.hardwon/rules.toml', NO_READING)
    await send('UserPromptSubmit', { prompt: 'Go on.' })
    expect(await areChecked(reading(small))).toEqual([true])
    await work()
    expect(await send('PreToolUse', reading(small))).toHaveProperty('hookSpecificOutput.permissionDecision', 'deny')

    write('my project/.hardwon/rules.toml', '')
    await send('UserPromptSubmit', { prompt: 'From now on, never read `.env` files.' })
    await work()
    expect(await areChecked(reading(small))).toEqual([true])
  })

  it('check the reads in a checkout that a command has just entered', async () => {
    const { send, write, project } = await installedUser()
    const cwd = `${project}/lib`
    const secret = write('my project/lib/a.txt', 'a')
    write('my project/lib/.hardwon/rules.toml', NO_READING)
    write('my project/lib/.git/HEAD', 'ref: refs/heads/main\n')
    await send('PostToolUse', { ...bash('cd lib'), ...WORKED, cwd })
    const answer = await send('PreToolUse', { tool_name: 'Read', tool_input: { file_path: secret }, cwd })
    expect(answer).toHaveProperty('hookSpecificOutput.permissionDecision', 'deny')
  })

  it('start Node for a batch only if it has a call that was rejected or refused', async () => {
    const { send, read, write, verdicts } = await installedUser()
    const batch = (tool_response: string) => ({
      tool_calls: [{ tool_name: 'Fetch', tool_use_id: 't1', tool_response }],
    })
    await send('PostToolBatch', batch('<tool_use_error>Error: No such tool available: Fetch</tool_use_error>'))
    expect(await verdicts()).toEqual({ missing: 1 })

    const bin = write('started.cjs', `console.log('{"started":true}')`)
    write('.hardwon/launch', read('.hardwon/launch')?.replace(/^bin=.*/m, `bin='${bin}'`) ?? '')
    const refusal = "The user doesn't want to proceed with this tool use."
    const texts = [
      "It's 100% fine: $(exit 1) `a` \\n",
      `${refusal} To tell you how to proceed, the user said:\nNo.`,
      `${refusal} The user provided the following reason for the rejection: No.`,
    ]
    const answers = await Promise.all(texts.map((text) => send('PostToolBatch', batch(text))))
    expect(answers).toEqual([{}, { started: true }, { started: true }])
  })
})

it("leaves a call to the hooks of init where a plugin has them too, but not to a teammate's", async () => {
  const { run, event, teach, write, read, project } = hookUser()
  await teach()
  const check = async (id, CLAUDE_PROJECT_DIR = project) => {
    const input = event('PreToolUse', { ...bash(`frob ${id}`, id), session_id: id })
    return (await run(['hook', 'claude-code', '--plugin'], { input, env: { CLAUDE_PROJECT_DIR } })).stdout
  }
  await run(['init', '--yes', '--project', '--host', 'claude-code'])
  expect(await check('a')).toBe('{}\n')
  // Started in a folder below, Claude Code does not read the project's settings.
  expect(await check('below', `${project}/lib`)).toContain('deny')
  const settings = read('my project/.claude/settings.json') ?? ''
  await run(['uninstall'])
  write('my project/.claude/settings.json', settings)
  expect(await check('b')).toContain('deny')
})
