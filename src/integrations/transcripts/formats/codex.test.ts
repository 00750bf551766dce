import { expect, test } from 'vitest'
import { codex, jsonl, readAll, readRecords, saved } from '../../../../test/support/logs.js'

const script = (call_id: string, input: string) =>
  codex.item({ type: 'custom_tool_call', call_id, name: 'exec', input })
const scriptOutput = (call_id: string, status: string, text: string) =>
  codex.output(call_id, [
    { type: 'input_text', text: `Script ${status}\nWall time 0.1 seconds\nOutput:\n` },
    { type: 'input_text', text },
  ])
const message = (role: string, text: string, extra = {}) =>
  codex.item({ type: 'message', role, content: [{ type: 'input_text', text }], ...extra })

test('the first generation has a bare header, a list of words and output in JSON', async () => {
  const { format, calls } = await readRecords([
    { id: 's0', timestamp: '2025-06-01T00:00:00Z', instructions: null },
    { record_type: 'state' },
    codex.call('a', 'shell', { command: ['rg', "it's here"], workdir: '/lib' }).payload,
    codex.output('a', JSON.stringify({ output: 'no rg', metadata: { exit_code: 127 } })).payload,
  ])
  expect(format).toBe('codex')
  expect(calls).toMatchObject([
    {
      call: { tool: 'Bash', input: { command: "rg 'it'\\''s here'" }, session: 's0', cwd: '/lib' },
      result: { ok: false, exitCode: 127, output: 'no rg' },
    },
  ])
})

test('an exit that a later poll sees belongs to the command', async () => {
  const { calls } = await readRecords([
    codex.header(),
    codex.call('a', 'exec_command', { cmd: 'make', workdir: 'lib' }),
    codex.chunk('a', 'running with session ID 7', 'building\n'),
    codex.call('b', 'write_stdin', { session_id: 7, chars: '' }),
    codex.chunk('b', 'exited with code 2', 'broken'),
  ])
  expect(calls).toMatchObject([
    { call: { id: 'a', cwd: '/app/lib' }, result: { ok: false, exitCode: 2, output: 'building\nbroken' } },
    { call: { id: 'b' }, result: { ok: true } },
  ])
})

test('a command that never ends is a call with no outcome', async () => {
  const { calls } = await readRecords([
    codex.header(),
    codex.call('a', 'exec_command', { cmd: 'serve' }),
    codex.chunk('a', 'running with session ID 7', ''),
  ])
  expect(calls).toMatchObject([{ result: { declined: true, inferred: true } }])
})

test('a command in both layers counts once, whichever comes first', async () => {
  const layers = [codex.executed('a', 'make', 2, 'broken'), codex.chunk('a', 'exited with code 2', 'broken')]
  for (const order of [layers, layers.toReversed()]) {
    const { calls } = await readRecords([codex.header(), codex.call('a', 'exec_command', { cmd: 'make' }), ...order])
    expect(calls).toMatchObject([{ call: { id: 'a', input: { command: 'make' } }, result: { exitCode: 2 } }])
  }
})

test("a script gives its commands under their hooks' ids, and a failed patch that left no other trace", async () => {
  const { calls } = await readRecords([
    codex.header(),
    script('a', 'await tools.exec_command({cmd:"ls"}); await tools.exec_command({cmd:"make"})'),
    codex.executed('exec-1', 'ls', 0, 'Makefile'),
    codex.executed('exec-2', 'make', 2, 'broken'),
    scriptOutput('a', 'completed', ''),
    script('b', 'text(await tools.apply_patch("*** Begin Patch\\n"))'),
    scriptOutput('b', 'failed', 'Script error:\napply_patch verification failed: no such lines'),
    script('c', 'await tools.exec_command({cmd:"rm " + name})'),
    scriptOutput('c', 'failed', 'Script error:\nCommand blocked by PreToolUse hook: no'),
  ])
  expect(calls).toMatchObject([
    { call: { id: 'exec-1', tool: 'Bash', input: { command: 'ls' }, cwd: '/app/my lib' }, result: { ok: true } },
    { call: { id: 'exec-2' }, result: { exitCode: 2 } },
    { call: { tool: 'apply_patch', input: { command: '*** Begin Patch\n' } }, result: { ok: false } },
    { call: { tool: 'exec' }, result: { declined: true } },
  ])
})

test('a script that catches a denial has no outcome, and one that only computes has worked', async () => {
  const { calls } = await readRecords([
    codex.header(),
    script('a', 'try { await tools.exec_command({cmd:"frob"}) } catch { text("skipped") }'),
    scriptOutput('a', 'completed', 'skipped'),
    script('b', 'text(1 + 1)'),
    scriptOutput('b', 'completed', '2'),
  ])
  expect(calls.map(({ result }) => result.declined ?? result.output)).toEqual([true, '2'])
})

test('a folder that stays in the input is not entered as well', async () => {
  const { calls } = await readRecords([
    codex.header(),
    codex.call('a', 'mcp__box__run_command', { command: 'make', workdir: 'lib' }),
    codex.output('a', 'done'),
  ])
  expect(calls).toMatchObject([{ call: { cwd: '/app', input: { workdir: 'lib' } } }])
})

test('each turn comes once, without what the host put in', async () => {
  const { said } = await readRecords([
    codex.header(),
    message('developer', 'Be careful.'),
    message('user', '# AGENTS.md instructions for /app\n\nUse tabs.'),
    message('user', '<environment_context><cwd>/app</cwd></environment_context>'),
    message('user', 'Use pnpm.', {
      internal_chat_message_metadata_passthrough: { content_item_kinds: ['hooks.additional_context'] },
    }),
    message('user', '# Context from my IDE setup:\n\na.ts\n\n## My request for Codex:\nship it'),
    codex.event({ type: 'user_message', message: 'ship it' }),
    codex.event({ type: 'agent_message', message: 'Shipped.' }),
    message('assistant', 'Shipped.'),
  ])
  expect(said).toEqual(['user: ship it', 'assistant: Shipped.'])
})

test("a forked subagent stays a subagent after its parent's header", async () => {
  const { said, calls } = await readRecords([
    codex.header({ id: 'child', parent_thread_id: 's1' }),
    codex.header(),
    message('user', 'Search the tree.'),
    codex.executed('exec-1', 'ls', 0, ''),
  ])
  expect(said).toEqual([])
  expect(calls[0]?.call.agent).toBe('child')
})

test("the remote's password reaches neither entries nor the cursor", async () => {
  const git = { repository_url: 'https://me:hunter2@example.com/app.git' }
  const { calls, cursor } = await readAll(saved(jsonl([codex.header({ git }), codex.executed('exec-1', 'ls', 0, '')])))
  expect(calls[0]?.remote).toBe('https://example.com/app.git')
  expect(JSON.stringify(cursor)).not.toContain('hunter2')
})
