import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folderWith, jsonl, readAll, readContent, readRecords } from '../../../../test/support/logs.js'

const header = { sessionId: 's1', projectHash: 'abc' }
const shell = (status: string, response?: object) => ({
  id: 'm2',
  type: 'gemini',
  content: 'Building.',
  toolCalls: [
    {
      id: 'c1',
      name: 'run_shell_command',
      args: { command: 'make', dir_path: 'lib' },
      status,
      result: response && [{ functionResponse: { response } }],
    },
  ],
})

test('a message that is written again and again counts once, and a rewind takes nothing back', async () => {
  const done = shell('success', { output: 'Output: built' })
  const prompt = { id: 'm1', type: 'user', content: [{ text: '<hook_context>Use pnpm.</hook_context>\n\nbuild' }] }
  const { format, calls, said } = await readRecords([
    header,
    {
      id: 'm0',
      type: 'user',
      content: '<session_context>\n- **Workspace Directories:**\n  - /app\n</session_context>',
    },
    prompt,
    shell('scheduled'),
    done,
    { $set: { messages: [prompt, done] } },
    { $rewindTo: 'm1' },
  ])
  expect(format).toBe('gemini-cli')
  expect(calls).toMatchObject([
    { call: { id: 'c1', session: 's1', cwd: '/app', input: { dir_path: 'lib' } }, occurrence: 0 },
  ])
  expect(said).toEqual(['user: build', 'assistant: Building.'])
})

test.each([
  [
    shell('success', {
      output:
        '<untrusted_context>\nOutput: no rule\nExit Code: 2\nProcess Group PGID: 9\n</untrusted_context>\n<hook_context>x</hook_context>',
    }),
    { ok: false, exitCode: 2, output: 'no rule' },
  ],
  [
    shell('success', {
      output:
        'Command: make\nDirectory: (root)\nOutput: (empty)\nError: (none)\nExit Code: 0\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 9',
    }),
    { ok: true, exitCode: 0, output: '' },
  ],
  [
    shell('success', { output: 'Output: Exit Code: 3\nfine\nProcess Group PGID: 9' }),
    { ok: true, output: 'Exit Code: 3\nfine' },
  ],
  [shell('error', { error: 'Tool execution blocked: no' }), { ok: false, declined: true }],
  [shell('cancelled'), { ok: false, declined: true }],
])('the frame around a command is taken off (%#)', async (message, result) => {
  const { calls } = await readContent(JSON.stringify({ ...header, messages: [message] }, null, 2))
  expect(calls).toMatchObject([{ result }])
})

test('the folder comes from beside the chats when the chat does not name it', async () => {
  const folder = folderWith({
    '.project_root': '/app\n',
    'chats/session.jsonl': jsonl([header, shell('success', { output: '' })]),
  })
  const { calls } = await readAll(join(folder, 'chats', 'session.jsonl'))
  expect(calls[0]?.call.cwd).toBe('/app')
})
