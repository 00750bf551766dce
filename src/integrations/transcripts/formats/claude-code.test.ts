import { expect, test } from 'vitest'
import { claude, readRecords } from '../../../../test/support/logs.js'
import { HOLD_OPENING, NOTE_OPENING, ownBlock, whyHint } from '../../../events/own-words.js'

const REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"

test('a failed command comes with its folder, time and exit code, and without the wrapping', async () => {
  const note = `${NOTE_OPENING} pnpm worked. ${whyHint('r1')}`
  const { format, calls } = await readRecords([
    { type: 'file-history-snapshot' },
    claude.call('a', 'yarn'),
    claude.result('a', `Exit code 127\nyarn: not found\n<system-reminder>Be brief.</system-reminder>\n${note}`, true),
  ])
  expect(format).toBe('claude-code')
  expect(calls).toMatchObject([
    {
      call: {
        id: 'a',
        tool: 'Bash',
        input: { command: 'yarn' },
        session: 's1',
        cwd: '/app',
        at: '2026-03-01T10:00:00.000Z',
      },
      result: { ok: false, exitCode: 127, output: 'yarn: not found' },
      place: { line: 2 },
    },
  ])
})

test.each([
  ['<tool_use_error>Sibling tool call errored</tool_use_error>', true],
  ['[Request interrupted by user for tool use]', true],
  ['Exit code 137\n[Request interrupted by user for tool use]', true],
  ['PreToolUse:Bash hook error: not on Fridays', true],
  ['Permission to use Bash with command rm -r x has been denied.', true],
  [`${HOLD_OPENING} yarn is missing.`, true],
  ['<tool_use_error>File does not exist.</tool_use_error>', undefined],
  ['Exit code 1\nPermission denied', undefined],
])('the error %j is declined: %s', async (text, declined) => {
  const { calls } = await readRecords([claude.call('a', 'x'), claude.result('a', text, true)])
  expect(calls[0]?.result.declined).toBe(declined)
})

test('words typed into a refusal are a turn, and output that quotes a refusal is not', async () => {
  const { turns } = await readRecords([
    claude.call('a', 'git push -f'),
    claude.result('a', `${REFUSAL}never force-push`, true),
    claude.call('b', 'cat log'),
    claude.result('b', `${REFUSAL}quoted`),
  ])
  expect(turns).toMatchObject([{ turn: { text: 'never force-push' }, refused: { input: { command: 'git push -f' } } }])
})

test('only what the person and the agent said becomes a turn', async () => {
  const queued = (prompt: string, kind: string) => ({
    type: 'attachment',
    sessionId: 's1',
    attachment: { type: 'queued_command', commandMode: 'prompt', prompt, origin: { kind } },
  })
  const { said } = await readRecords([
    claude.user(`<system-reminder>Be brief.</system-reminder>${ownBlock('Use pnpm.')}fix the <b>build</b>`),
    claude.user('A skill body', { isMeta: true }),
    claude.user('Earlier, we...', { isCompactSummary: true }),
    claude.user('<command-name>/clear</command-name>\n<command-args></command-args>'),
    claude.user([{ type: 'text', text: '[Request interrupted by user]' }]),
    { type: 'api-request-blob', sessionId: 's1', message: { role: 'user', content: 'fix the build' } },
    queued('and the tests', 'human'),
    queued('task finished', 'task'),
    claude.assistant([
      { type: 'thinking', thinking: 'Hm.' },
      { type: 'text', text: 'Done.' },
    ]),
  ])
  expect(said).toEqual(['user: fix the <b>build</b>', 'user: and the tests', 'assistant: Done.'])
})

test("a subagent's calls name it, and its user is no person", async () => {
  const side = { isSidechain: true, agentId: 'scout' }
  const { calls, said } = await readRecords([
    claude.user('Search', side),
    claude.call('a', 'ls', side),
    claude.result('a', '', false, side),
  ])
  expect(calls.map(({ call }) => call.agent)).toEqual(['scout'])
  expect(said).toEqual([])
})

test('a reused id is a new occurrence, and a copied record is not', async () => {
  const first = [claude.call('a', 'make'), claude.result('a', '')]
  const { calls } = await readRecords([...first, claude.call('a', 'make'), claude.result('a', ''), ...first])
  expect(calls.map(({ occurrence }) => occurrence)).toEqual([0, 1, 0])
})

test("progress records give a subagent's calls, and none of its words", async () => {
  const timestamp = '2026-03-01T10:05:00.000Z'
  const { calls, said } = await readRecords([
    claude.progress(claude.user('Always use yarn.')),
    claude.progress(claude.assistant('Looking.')),
    claude.progress(claude.call('a', 'yarn', { timestamp }), { cwd: '/app/web' }),
    claude.progress({}, { data: { type: 'hook_progress', message: claude.result('a', '') } }),
    claude.progress(claude.result('a', 'Exit code 127\nyarn: not found', true)),
  ])
  expect(calls).toMatchObject([
    { call: { id: 'a', session: 's1', agent: 'scout', cwd: '/app/web', at: timestamp }, result: { exitCode: 127 } },
  ])
  expect(said).toEqual([])
})

test('the call that started a subagent waits for it, however many calls it makes', async () => {
  const inner = Array.from({ length: 300 }, (_, n) => [claude.call(`c${n}`, 'ls'), claude.result(`c${n}`, '')]).flat()
  const progress = inner.map((record) => claude.progress(record))
  const { calls } = await readRecords([claude.call('task', 'x'), ...progress, claude.result('task', '')])
  expect(calls).toHaveLength(301)
})
