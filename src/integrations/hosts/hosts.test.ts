import { describe, expect, it } from 'vitest'
import { bash, hookUser, NOT_FOUND } from '../../../test/support/hooks.js'
import { claude, codex, jsonl } from '../../../test/support/logs.js'

const HELD = expect.stringMatching(/^Hardwon held this call: `frob`.*`frob3` worked instead/)
const NOTED = expect.stringMatching(/^Hardwon note:.*`frob3`/)

it('never takes an outcome that it cannot read for a success', async () => {
  const { hook, verdicts } = hookUser()
  const read = { tool_name: 'Fetch', tool_input: { url: 'a' } }
  const events = [
    ['claude-code', 'PostToolUse', read],
    ['claude-code', 'PostToolUse', { ...bash('make a', 'a', 'run_in_terminal'), tool_response: 'Stopped.' }],
    ['codex', 'PostToolUse', read],
    ['codex', 'PostToolUse', { ...bash('make b'), tool_response: 'Stopped.' }],
    ['gemini', 'AfterTool', read],
    [
      'gemini',
      'AfterTool',
      { ...bash('make c', undefined, 'run_shell_command'), tool_response: { llmContent: 'It ran.' } },
    ],
    ['copilot', 'PostToolUse', read],
    [
      'copilot',
      'PostToolUse',
      { ...bash('make d'), tool_result: { result_type: 'success', text_result_for_llm: 'a' } },
    ],
    ['cursor', 'postToolUse', read],
    ['opencode', 'after', read],
    ['opencode', 'after', { ...bash('make e', 'e', 'bash'), output: 'a' }],
    ['pi', 'after', read],
  ] as const
  for (const [host, event, fields] of events) await hook(host, event, fields)
  expect(await verdicts()).toEqual({ declined: events.length })
})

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

  it("counts a call of a subagent's tool once, and reads the subagent's transcript at its end", async () => {
    const { hook, write, project, verdicts } = hookUser()
    const item = (payload) => ({ timestamp: new Date().toISOString(), type: 'response_item', payload })
    const rollout = (header, name, namespace, output) =>
      jsonl([
        { type: 'session_meta', payload: { session_id: 's1', cwd: project, ...header } },
        item({ type: 'function_call', name, namespace, arguments: '{"path":"a.png"}', call_id: name }),
        item({ type: 'function_call_output', call_id: name, output }),
      ])
    const transcript_path = write('main.jsonl', rollout({ id: 's1' }, 'spawn_agent', 'collaboration', '{}'))
    const missing = 'unable to locate image at `a.png`: No such file or directory (os error 2)'
    const own = write('sub.jsonl', rollout({ id: 'sub', parent_thread_id: 's1' }, 'view_image', undefined, missing))
    const call = { tool_name: 'collaborationspawn_agent', tool_input: { path: 'a.png' }, tool_use_id: 'spawn_agent' }
    await hook('codex', 'PostToolUse', { ...call, tool_response: '{}', transcript_path })
    await hook('codex', 'SubagentStop', { transcript_path, agent_id: 'sub', agent_transcript_path: own })
    await hook('codex', 'Stop', { transcript_path })
    expect(await verdicts()).toEqual({ ok: 1, missing: 1 })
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

  it('does not retire a rule when its command goes to the background', async () => {
    const { hook, teach, verdicts } = hookUser()
    await teach()
    const moved = 'Command moved to background (PID: 412). Output hidden. Press Ctrl+B to view.'
    await hook('gemini', 'AfterTool', {
      ...call,
      tool_response: { llmContent: `<untrusted_context>\n${moved}\n</untrusted_context>` },
    })
    expect(await verdicts()).toEqual({ missing: 1, ok: 1, declined: 1 })
  })

  it.each([
    ['at once in a headless run', [], 0.2, false],
    ['late in a headless run, which was resumed', [], 40, true],
    ['late in an interactive one, with nothing typed', [-9], 40, false],
    ['at once in an interactive one, from its queue', [-9, 0.1], 0.2, true],
  ])("tells a stop hook's reason from a prompt that comes %s", async (_when, typedAt, sentAt, isTyped) => {
    const { hook, write, run, json } = hookUser()
    const replied = Date.now() - 60_000
    const at = (seconds) => new Date(replied + seconds * 1000).toISOString()
    const text = 'Always run the tests first.'
    write(
      'tmp/app/logs.json',
      JSON.stringify(typedAt.map((time) => ({ sessionId: 's1', type: 'user', timestamp: at(time) }))),
    )
    const chat = [
      { sessionId: 's1', projectHash: 'a', kind: 'main' },
      { id: 'm1', timestamp: at(0), type: 'gemini', content: 'Done.' },
    ]
    const isStored = async () => (await run(['export'])).stdout.includes(text)
    const transcript_path = write('tmp/app/chats/session.jsonl', jsonl(chat))
    await hook('gemini', 'BeforeAgent', { prompt: text, transcript_path, timestamp: at(sentAt) })
    expect(await isStored()).toBe(isTyped)
    write(
      'tmp/app/chats/session.jsonl',
      jsonl([...chat, { id: 'm2', timestamp: at(sentAt), type: 'user', content: [{ text }] }]),
    )
    await json('learn', transcript_path)
    expect(await isStored()).toBe(isTyped)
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

  it('reads a silent exit code from its sentence, and takes a start in the background for no outcome', async () => {
    const { hook, project, verdicts } = hookUser()
    const call = (command: string, id: string) => ({ ...within(project), ...bash(command, id, 'Shell') })
    const silent = { error_message: 'Command failed with exit code 1', failure_type: 'error' }
    for (const id of ['1', '2', '3'])
      await hook('cursor', 'postToolUseFailure', { ...call('grep -q a b', id), ...silent })
    expect(await hook('cursor', 'preToolUse', call('grep -q a b', '4'))).toEqual({})
    await hook('cursor', 'postToolUse', { ...call('frob', '5'), tool_output: '{"shell_id":7,"pid":812}' })
    expect(await verdicts()).toEqual({ ok: 3, declined: 1 })
  })

  it('neither holds nor learns from the read that comes before a new file is written', async () => {
    const { hook, project, verdicts } = hookUser()
    const read = { tool_name: 'Read', tool_input: { file_path: `${project}/new.ts` } }
    await hook('claude-code', 'PostToolUseFailure', { ...read, error: 'File does not exist.' })
    expect(await hook('cursor', 'preToolUse', { ...within(project), ...read })).toEqual({})
    const error_message = `File not found: ${project}/new.ts`
    await hook('cursor', 'postToolUseFailure', { ...within(project), ...read, error_message, failure_type: 'error' })
    expect(await verdicts()).toEqual({ missing: 1 })
    expect(await hook('claude-code', 'PreToolUse', read)).toHaveProperty('hookSpecificOutput.permissionDecision')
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
