import { describe, expect, it } from 'vitest'
import { bash, hookUser, NOT_FOUND } from '../../../test/support/hooks.js'
import { claude, codex, jsonl } from '../../../test/support/logs.js'

const HELD = expect.stringMatching(/^Hardwon held this call: `frob`.*`frob3` worked instead/)
const NOTED = expect.stringMatching(/^Hardwon note:.*`frob3`/)

describe('Claude Code', () => {
  it('learns a fix, denies once, lets the repeat through and notes its failure', async () => {
    const { hook } = hookUser()
    const send = (name: string, fields: object) => hook('claude-code', name, fields)
    const error = `Exit code 127\n${NOT_FOUND}`
    await send('PostToolUseFailure', { ...bash('frob --all', 't1'), error })
    await send('PostToolUse', { ...bash('frob3 --all', 't2'), tool_response: { stdout: 'done', stderr: '' } })
    const later = (id: string) => ({ ...bash('frob --all', id), session_id: 's2' })
    const denial = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: HELD }
    const { hookSpecificOutput } = await send('PreToolUse', later('t3'))
    expect(hookSpecificOutput).toEqual(denial)
    const tool_response = `PreToolUse:Bash hook error: ${hookSpecificOutput.permissionDecisionReason}`
    await send('PostToolBatch', { session_id: 's2', tool_calls: [{ ...later('t3'), tool_response }] })
    expect(await send('PreToolUse', later('t4'))).toEqual({})
    expect(await send('PostToolUseFailure', { ...later('t4'), error })).toEqual({
      hookSpecificOutput: { hookEventName: 'PostToolUseFailure', additionalContext: NOTED },
    })
  })

  it('takes from a batch only the calls that had no event of their own', async () => {
    const { hook, verdicts } = hookUser()
    const rejected = (text: string) => `<tool_use_error>${text}</tool_use_error>`
    await hook('claude-code', 'PostToolBatch', {
      tool_calls: [
        { ...bash('ls', 't1'), tool_response: 'a.txt' },
        { ...bash('pwd', 't2'), tool_response: rejected('Sibling tool call errored') },
        { tool_name: 'Fetch', tool_use_id: 't3', tool_response: rejected('Error: No such tool available: Fetch') },
      ],
    })
    expect(await verdicts()).toEqual({ missing: 1 })
  })

  it('takes neither an interruption nor a move to the background for an outcome', async () => {
    const { hook, verdicts } = hookUser()
    await hook('claude-code', 'PostToolUseFailure', { ...bash('make', 't1'), error: 'Stopped', is_interrupt: true })
    const tool_response = { stdout: '', backgroundTaskId: 'b1' }
    await hook('claude-code', 'PostToolUse', { ...bash('make all', 't2'), tool_response })
    expect(await verdicts()).toEqual({ declined: 2 })
  })

  it('retires a rule on a success that is reported from the folder it moved into', async () => {
    const { hook, write, memory, project } = hookUser()
    write('my project/web app/README.md', '')
    const command = 'cd "web app" && cat notes.txt'
    const error = 'Exit code 1\ncat: notes.txt: No such file or directory'
    await hook('claude-code', 'PostToolUseFailure', { ...bash(command, 't1'), error })
    const moved = { cwd: `${project}/web app`, tool_response: { stdout: 'notes' } }
    await hook('claude-code', 'PostToolUse', { ...bash(command, 't2'), ...moved })
    expect(await (await memory()).rules()).toMatchObject([{ status: 'retired' }])
  })

  it('reads the transcript at a stop, says nothing, and counts a call once', async () => {
    const { hook, write, project, verdicts, errors } = hookUser()
    const [here, error] = [{ cwd: project }, `Exit code 127\n${NOT_FOUND}`]
    const log = [claude.call('t1', 'frob', here), claude.result('t1', error, true, here)]
    const transcript_path = write('log.jsonl', jsonl([...log, claude.call('t2', 'ls', here), claude.result('t2', 'a')]))
    await hook('claude-code', 'PostToolUseFailure', { ...bash('frob', 't1'), error })
    expect(await hook('claude-code', 'Stop', { transcript_path })).toEqual({})
    expect(await hook('claude-code', 'SessionEnd', { transcript_path: `${transcript_path}.absent` })).toEqual({})
    expect([await verdicts(), errors()]).toEqual([{ missing: 1, ok: 1 }, ''])
  })

  it("opens a session with this project's repeated failures, and otherwise with nothing", async () => {
    const { hook, teach, home } = hookUser()
    await teach()
    expect(await hook('claude-code', 'SessionStart')).toEqual({})
    await teach(2)
    const { hookSpecificOutput } = await hook('claude-code', 'SessionStart', { source: 'startup' })
    expect(hookSpecificOutput.additionalContext).toMatch(/^<hardwon>\n.*\n- `frob`.*`frob3`.*\n<\/hardwon>$/)
    expect(await hook('claude-code', 'SessionStart', { source: 'resume' })).toEqual({})
    expect(await hook('claude-code', 'SessionStart', { cwd: home })).toEqual({})
  })
})

describe('Codex', () => {
  it('gives the reason as context too, since a script can catch the denial', async () => {
    const { hook, teach } = hookUser()
    await teach()
    expect((await hook('codex', 'PreToolUse', bash('frob', 'c1'))).hookSpecificOutput).toEqual({
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: HELD,
      additionalContext: HELD,
    })
  })

  it('finds the exit code in the transcript, even behind a long record', async () => {
    const { hook, write, verdicts } = hookUser()
    const records = [codex.executed('c1', './check', 3, ''), codex.output('c1', 'x'.repeat(200_000))]
    const transcript_path = write('rollout.jsonl', `${jsonl(records)}{"half`)
    await hook('codex', 'PostToolUse', { ...bash('./check', 'c1'), tool_response: '', transcript_path })
    expect(await verdicts()).not.toHaveProperty('ok')
    expect(Object.values(await verdicts())).toEqual([1])
  })

  it('goes by the text when there is no transcript', async () => {
    const { hook, verdicts } = hookUser()
    await hook('codex', 'PostToolUse', { ...bash('frob', 'c1'), tool_response: NOT_FOUND, transcript_path: null })
    expect(await verdicts()).toEqual({ missing: 1 })
  })
})

describe('Gemini CLI', () => {
  const call = bash('frob', undefined, 'run_shell_command')

  it('denies once without a call id, and sees a failure that has no error flag', async () => {
    const { hook, teach } = hookUser()
    await teach()
    expect(await hook('gemini', 'BeforeTool', call)).toEqual({ decision: 'deny', reason: HELD })
    expect(await hook('gemini', 'BeforeTool', call)).toEqual({})
    const llmContent = `<untrusted_context>\nOutput: ${NOT_FOUND}\nExit Code: 127\n</untrusted_context>`
    expect(await hook('gemini', 'AfterTool', { ...call, tool_response: { llmContent } })).toEqual({
      hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: NOTED },
    })
  })

  it("adds what a prompt calls for, and does not take Hardwon's own context for the prompt", async () => {
    const { hook, memory } = hookUser()
    await (await memory()).remember({ text: 'Regenerate the invoice snapshots before a billing release.' })
    const prompt = 'Prepare the billing release and its invoice snapshots.'
    expect((await hook('gemini', 'BeforeAgent', { prompt })).hookSpecificOutput.additionalContext).toMatch(/Regenerate/)
    expect(await hook('gemini', 'BeforeAgent', { prompt: `<hook_context>${prompt}</hook_context>\n\nHello` })).toEqual(
      {},
    )
  })
})

describe('Cursor', () => {
  const within = (project: string) => ({
    cursor_version: '3',
    conversation_id: 'c',
    cwd: '',
    workspace_roots: [project],
  })
  const DENIAL = { permission: 'deny', agent_message: HELD, user_message: HELD }

  it('reads an exit code from either event, and takes a refusal for no failure', async () => {
    const { hook, teach, project, verdicts } = hookUser()
    await teach()
    const call = (id: string) => ({ ...within(project), ...bash('frob', id, 'Shell') })
    expect(await hook('cursor', 'preToolUse', call('1'))).toEqual(DENIAL)
    await hook('cursor', 'postToolUseFailure', { ...call('1'), error_message: 'No', failure_type: 'permission_denied' })
    expect(await hook('cursor', 'preToolUse', call('2'))).toEqual({})
    const tool_output = JSON.stringify({ exitCode: 127, stderr: NOT_FOUND })
    expect(await hook('cursor', 'postToolUse', { ...call('2'), tool_output })).toEqual({ additional_context: NOTED })
    expect(await verdicts()).toEqual({ missing: 2, ok: 1, declined: 1 })
  })

  it("is answered in its own protocol by Claude Code's imported hook, unless it has its own", async () => {
    const { hook, teach, project, run } = hookUser()
    await teach()
    const call = { ...within(project), ...bash('frob', '1', 'Shell') }
    expect(await hook('claude-code', 'PreToolUse', call)).toEqual(DENIAL)
    await run(['init', '--yes', '--host', 'cursor'])
    expect(await hook('claude-code', 'preToolUse', call)).toEqual({})
  })
})

describe('OpenCode', () => {
  it('has a plugin that holds once, notes a failure, records a throw, and survives without Hardwon', async () => {
    const { run, teach, read, write, shell, project, verdicts } = hookUser()
    await teach(2)
    await run(['init', '--yes', '--host', 'opencode'])
    write('my project/plugin.mjs', read('.config/opencode/plugins/hardwon.js') ?? '')
    write(
      'my project/host.mjs',
      `const [plugin, ...others] = Object.values(await import('./plugin.mjs'))
      const hooks = await plugin({ directory: ${JSON.stringify(project)} })
      const use = (callID) => ({ tool: 'bash', sessionID: 's', callID, args: { command: 'frob' } })
      const before = (id) => hooks['tool.execute.before'](use(id), use(id)).then(() => 'ran', (error) => error.message)
      const [result, system] = [{ output: ${JSON.stringify(NOT_FOUND)}, metadata: { exit: 127 } }, []]
      await hooks['experimental.text.complete']({ sessionID: 's' }, { text: 'Shall I?' })
      await hooks['chat.message']({ sessionID: 's' }, { parts: [{ type: 'text', text: 'Hello' }] })
      await hooks.event({ event: { type: 'session.created', properties: { info: { id: 'child', parentID: 's' } } } })
      await hooks['chat.message']({ sessionID: 'child' }, { parts: [{ type: 'text', text: 'Look around' }] })
      await hooks.event({ event: { type: 'session.compacted', properties: { sessionID: 's' } } })
      await hooks['experimental.chat.system.transform']({ sessionID: 's' }, { system })
      const answers = [await before('1'), await before('2')]
      await hooks['tool.execute.after'](use('2'), result)
      const state = { status: 'error', input: { filePath: 'a.txt' }, error: 'File not found: a.txt' }
      const part = { ...use('3'), type: 'tool', tool: 'read', state }
      await hooks.event({ event: { type: 'message.part.updated', properties: { part } } })
      console.log(JSON.stringify({ others, answers, output: result.output, system }))`,
    )
    expect(JSON.parse((await shell('node host.mjs')).stdout)).toEqual({
      others: [],
      answers: [HELD, 'ran'],
      output: expect.stringMatching(/not found\n\nHardwon note:/),
      system: [expect.stringContaining('frob3')],
    })
    expect(await verdicts()).toEqual({ missing: 4, ok: 2 })
    const events = (await run(['export'])).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect(
      events
        .filter(({ type }) => type === 'turn' || type === 'compaction')
        .map(({ body }) => [body.session, body.text]),
    ).toEqual([
      ['s', 'Shall I?'],
      ['s', 'Hello'],
      ['s', undefined],
    ])
    await run(['uninstall'])
    expect(JSON.parse((await shell('node host.mjs')).stdout)).toMatchObject({ answers: ['ran', 'ran'], system: [] })
  })
})
