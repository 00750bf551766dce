import { expect, test } from 'vitest'
import { chat, jsonl, readContent, readRecords } from '../../../../test/support/logs.js'

const prompt = { role: 'user', content: 'book it' }
const input = { seat: 4 }
const sent = JSON.stringify(input)
const conversation = (answer: string) => [prompt, chat.call('c1', sent), chat.result('c1', answer)]

test.each([
  ['OpenAI chat', conversation('Error: full').slice(1), true],
  [
    'OpenAI functions',
    [
      { role: 'assistant', function_call: { name: 'run', arguments: sent } },
      { role: 'function', name: 'run', content: 'Error: full' },
    ],
    true,
  ],
  [
    'OpenAI Responses',
    [
      { type: 'reasoning', summary: [] },
      { type: 'function_call', id: 'fc', call_id: 'c1', name: 'run', arguments: sent },
      { type: 'function_call_output', call_id: 'c1', output: 'Error: full' },
    ],
    true,
  ],
  [
    'Anthropic',
    [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'c1', name: 'run', input }] },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 'c1', is_error: true, content: [{ type: 'text', text: 'Error: full' }] },
        ],
      },
    ],
    undefined,
  ],
  [
    'Vercel AI',
    [
      { role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'c1', toolName: 'run', input }] },
      {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId: 'c1', output: { type: 'error-text', value: 'Error: full' } }],
      },
    ],
    undefined,
  ],
  [
    'Vercel UI',
    [
      {
        role: 'assistant',
        parts: [{ type: 'tool-run', toolCallId: 'c1', input, state: 'output-error', errorText: 'Error: full' }],
      },
    ],
    undefined,
  ],
])('%s messages read alike in every layout', async (_, rest, inferred) => {
  const messages = [{ role: 'system', content: 'Be kind.' }, prompt, ...rest]
  const layouts = [
    jsonl(messages),
    JSON.stringify(messages, null, 2),
    jsonl([{ messages }]),
    JSON.stringify([messages]),
    JSON.stringify([{ traj: messages }]),
  ]
  const sessions = new Set()
  for (const layout of layouts) {
    const { calls, said, problems } = await readContent(layout)
    expect(calls).toMatchObject([{ call: { tool: 'run', input }, result: { ok: false, output: 'Error: full' } }])
    expect(calls[0]?.result.inferred).toBe(inferred)
    expect([said, problems]).toEqual([['user: book it'], []])
    sessions.add(calls[0]?.call.session)
  }
  expect(sessions.size).toBe(1)
})

test.each([
  ['{"error":{"code":429,"message":"slow down"}}', { ok: false, code: '429', inferred: true }],
  ['{"error":null,"rows":[]}', { ok: true, inferred: true }],
  ['{"stdout":"","stderr":"no rule","exit_code":2}', { ok: false, exitCode: 2, output: 'no rule' }],
  ['<returncode>1</returncode>\n<output>\nno\n</output>', { ok: false, exitCode: 1, output: 'no' }],
  ['Traceback (most recent call last):\nKeyError', { ok: false, inferred: true }],
  ['Errors found: 0', { ok: true, inferred: true }],
  ['line 1\nError: quoted from a file', { ok: true, inferred: true }],
])('with no flag, %j is judged by its text', async (answer, result) => {
  expect((await readRecords(conversation(answer))).calls).toMatchObject([{ result }])
})

test('malformed arguments stay text, and a reused id is a new occurrence', async () => {
  const { calls } = await readRecords([
    chat.call('c1', '{"seat":'),
    chat.result('c1', ''),
    chat.call('c1', '{"seat":'),
    chat.result('c1', ''),
  ])
  expect(calls.map(({ call, occurrence }) => [call.input, occurrence])).toEqual([
    ['{"seat":', 0],
    ['{"seat":', 1],
  ])
})

test('conversations that open alike get sessions of their own, and one that is continued keeps its own', async () => {
  const start = conversation('done')
  const more = (text: string) => [...start, { role: 'user', content: text }]
  const { calls, turns } = await readRecords([start, more('thanks'), more('cancel it'), conversation('Error: full')])
  expect(new Set(calls.map(({ call }) => call.session)).size).toBe(3)
  expect(calls).toHaveLength(3)
  expect(turns.find(({ turn }) => turn.text === 'thanks')?.turn.session).toBe(calls[0]?.call.session)
})

test('plain turns keep their session numbers and times, and an unknown role is reported', async () => {
  const { turns, problems } = await readRecords([
    { session: 1, ts: '2025-03-04 09:12:00', role: 'User', text: 'こんにちは' },
    { session: 2, ts: 1741079520, role: 'assistant', text: 'Hello' },
    { session: 2, ts: 'yesterday', role: 'user', text: 'Bye' },
    { session: 2, role: 'narrator', text: 'Silence' },
  ])
  expect(turns.map(({ turn }) => [turn.session, turn.at])).toEqual([
    ['1', '2025-03-04T09:12:00.000Z'],
    ['2', '2025-03-04T09:12:00.000Z'],
  ])
  expect(problems).toMatchObject([{ line: 3 }, { line: 4 }])
})
