import { appendFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { jsonl, readContent, readRecords, saved } from '../../../../test/support/logs.js'
import { openMemory } from '../../../../test/support/memory.js'
import { learn, replay } from '../../../index.js'

type Fields = Record<string, unknown>
const MISSING = 'no such table: order'
const [BAD, GOOD] = [{ sql: 'select * from order' }, { sql: 'select * from orders' }]

const typed = (fields: Fields) =>
  Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ key, value: { stringValue: typeof value === 'string' ? value : JSON.stringify(value) } }))
const nanos = (second: number) => `${1_770_000_000_866 + second * 1000}000000`
const span = (spanId: string, second: number, attributes: Fields, extra: Fields = {}) => ({
  traceId: 't1',
  spanId,
  parentSpanId: 'root',
  startTimeUnixNano: nanos(second),
  endTimeUnixNano: nanos(second + 1),
  attributes: typed(attributes),
  ...extra,
})
const batch = (spans: unknown[], name = 'app') => ({ resourceSpans: [{ scopeSpans: [{ scope: { name }, spans }] }] })
const lines = (...spans: unknown[]) => spans.map((each) => batch([each]))
const root = (attributes: Fields) => span('root', 0, attributes, { parentSpanId: '', endTimeUnixNano: nanos(99) })
const run = (id: string | undefined, input: unknown, result?: unknown) => ({
  'gen_ai.operation.name': 'execute_tool',
  'gen_ai.tool.name': 'sql',
  'gen_ai.tool.call.id': id,
  'gen_ai.tool.call.arguments': input,
  'gen_ai.tool.call.result': result,
})
const chat = (input: unknown[], output: unknown[] = []) => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.input.messages': input,
  'gen_ai.output.messages': output,
})
const says = (role: string, content: string) => ({ role, parts: [{ type: 'text', content }] })
const asks = (id: string, sent: unknown) => ({
  role: 'assistant',
  parts: [{ type: 'tool_call', id, name: 'sql', arguments: sent }],
})
const answers = (id: string, response: string) => ({
  role: 'tool',
  parts: [{ type: 'tool_call_response', id, response }],
})
const failed = { status: { code: 2, message: MISSING } }
const thrown = (type: string) => ({
  events: [{ name: 'exception', attributes: typed({ 'exception.type': type, 'exception.message': MISSING }) }],
})

const history = [
  says('user', 'Count orders.'),
  asks('a', BAD),
  answers('a', MISSING),
  asks('b', GOOD),
  answers('b', '3'),
]
const TRACE = [
  span('m1', 1, chat(history.slice(0, 1), [history[1]])),
  span('s1', 2, run('a', BAD), failed),
  span('m2', 3, chat(history.slice(0, 3), [history[3]])),
  span('s2', 4, run('b', GOOD, '3')),
  span('m3', 5, chat(history, [says('assistant', 'Three.')])),
  root({ ...chat(history.slice(0, 1)), 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.conversation.id': 'talk' }),
]

test.each([
  ['one document', JSON.stringify(batch(TRACE), null, 1)],
  ['lines in reverse', jsonl(lines(...TRACE.toReversed()))],
  ['lines exported twice, among metrics', jsonl([...lines(...TRACE), { resourceMetrics: [] }, batch(TRACE)])],
  [
    'snake case',
    JSON.stringify(batch(TRACE)).replace(/"[a-z]+(?:[A-Z][a-z]+)+":/g, (key) =>
      key.replace(/[A-Z]/g, '_$&').toLowerCase(),
    ),
  ],
])('a trace in %s gives each call and turn once, in order', async (_, content) => {
  const { calls, said, problems } = await readContent(content)
  expect(calls).toMatchObject([
    {
      call: { tool: 'sql', input: BAD, session: 'talk', at: '2026-02-02T02:40:02.866Z' },
      result: { ok: false, output: MISSING },
    },
    { call: { input: GOOD, session: 'talk' }, result: { ok: true, output: '3' } },
  ])
  expect(said).toEqual(['user: Count orders.', 'assistant: Three.'])
  expect(problems).toEqual([])
})

test('a call counts once when the span that names its session is exported later', async () => {
  const memory = await openMemory()
  const log = saved(jsonl(lines(...TRACE.slice(0, 2))))
  expect(await learn(memory, log)).toMatchObject({ newCalls: 1 })
  appendFileSync(log, jsonl(lines(...TRACE.slice(2))))
  expect(await learn(memory, log)).toMatchObject({ calls: 2, newCalls: 1, failures: 1, rules: 1 })
})

const UNKNOWN = { ok: true, declined: true }
test.each<[string, Fields, Fields, Fields]>([
  ['a named status', {}, { status: { code: 'STATUS_CODE_ERROR', message: MISSING } }, { ok: false, output: MISSING }],
  ['an exception', {}, thrown('Error'), { ok: false, output: MISSING }],
  ['an error type', { 'error.type': '404' }, {}, { ok: false, code: '404' }],
  ['an exit code', { 'gen_ai.tool.call.result': { exit_code: 2 } }, {}, { ok: false, exitCode: 2 }],
  ['an error as JSON text', { 'gen_ai.tool.call.result': '"Error: no"' }, {}, { ok: false, output: 'Error: no' }],
  ['an exception that was dealt with', {}, { ...thrown('Error'), status: { code: 1 } }, { ok: true }],
  ['a pause', {}, thrown('langgraph.errors.GraphInterrupt'), { ok: false, declined: true }],
  ['a deferral', { 'pydantic_ai.tool.deferral.name': 'ApprovalRequired' }, { status: { code: 1 } }, UNKNOWN],
  ['an unknown status', { 'gen_ai.tool.call.result': '3' }, { status: { code: 7 } }, UNKNOWN],
  ['a hidden output', { 'output.value': '__REDACTED__' }, { status: { code: 1 } }, UNKNOWN],
  ['no status and no output', {}, {}, UNKNOWN],
])('the outcome of a span with %s', async (_, attributes, extra, expected) => {
  const { calls } = await readRecords(lines(span('s', 1, { ...run('a', BAD), ...attributes }, extra)))
  expect(calls).toMatchObject([{ result: expected }])
  expect(calls[0]?.result.declined).toBe(expected.declined)
})

test("two instrumentations' spans are one call, and a second try is another", async () => {
  const inference = { 'openinference.span.kind': 'TOOL', 'tool.name': 'sql', 'input.value': BAD.sql }
  const { calls } = await readRecords([
    batch([span('inner', 1, inference, { parentSpanId: 'outer', ...failed }), span('beside', 3, inference)], 'other'),
    batch([span('outer', 1, run('a', BAD, 'caught')), span('again', 3, run('a', BAD), failed)]),
  ])
  expect(calls).toMatchObject([0, 1].map((occurrence) => ({ call: { input: BAD }, result: { ok: false }, occurrence })))
})

test("calls that only a model's spans show are read, also when each request is a trace", async () => {
  const asked = (at: string) => ({
    [`${at}.message.role`]: 'assistant',
    [`${at}.message.tool_calls.0.tool_call.id`]: 'a',
    [`${at}.message.tool_calls.0.tool_call.function.name`]: 'sql',
    [`${at}.message.tool_calls.0.tool_call.function.arguments`]: BAD,
  })
  const opening = {
    'openinference.span.kind': 'LLM',
    'llm.input_messages.0.message.role': 'user',
    'llm.input_messages.0.message.contents.0.message_content.text': 'Count orders.',
  }
  const answer = {
    'llm.input_messages.2.message.role': 'tool',
    'llm.input_messages.2.message.tool_call_id': 'a',
    'llm.input_messages.2.message.content': `Error: ${MISSING}`,
  }
  const conversation = (name: string, second: number) => [
    span('m', second, { ...opening, ...asked('llm.output_messages.0') }, { traceId: name }),
    span('m', second + 1, { ...opening, ...asked('llm.input_messages.1'), ...answer }, { traceId: `${name}-2` }),
  ]
  const { calls, said } = await readRecords(lines(...conversation('x', 1), ...conversation('y', 5)))
  expect(calls).toMatchObject(['x', 'y'].map((session) => ({ call: { session, input: BAD }, result: { ok: false } })))
  expect(said).toHaveLength(2)
})

test('a long id names one call in all traces, unless its arguments differ', async () => {
  const id = 'call_0123456789abcdefghijklmn'
  const spans = [BAD, BAD, GOOD].map((input, at) => span('s', at * 5, run(id, input), { ...failed, traceId: `t${at}` }))
  expect((await readRecords(lines(...spans))).calls.map(({ call }) => call.input)).toEqual([BAD, GOOD])
})

test("an earlier trace's failure is no success where a history has lost its flag", async () => {
  const later = [...history.slice(0, 3), says('user', 'Again.')]
  const { calls } = await readRecords(lines(span('m', 1, chat(later, [history[3]])), span('s', 2, run('b', GOOD, '3'))))
  expect(calls.map(({ result }) => result.declined)).toEqual([true, undefined])
})

test("the AI SDK's spans are read, and a subagent's prompt is not the user's", async () => {
  const tool = (id: string, name: string) => ({
    'ai.operationId': 'ai.toolCall',
    'ai.toolCall.id': id,
    'ai.toolCall.name': name,
    'ai.toolCall.args': GOOD,
    'ai.toolCall.result': '"3"',
  })
  const model = {
    'ai.operationId': 'ai.generateText.doGenerate',
    'ai.prompt.messages': [{ role: 'user', content: 'Dig.' }],
  }
  const { calls, said } = await readRecords(
    lines(
      span('m', 2, { ...model, 'ai.telemetry.metadata.sessionId': 'own' }, { parentSpanId: 'outer' }),
      span('inner', 3, tool('b', 'sql'), { parentSpanId: 'outer' }),
      span('outer', 1, tool('a', 'research')),
      root({ 'ai.operationId': 'ai.generateText', 'ai.telemetry.metadata.sessionId': 'talk' }),
    ),
  )
  expect(calls).toMatchObject([
    { call: { tool: 'research', session: 'talk', agent: undefined }, result: { output: '3' } },
    { call: { tool: 'sql', session: 'talk', agent: 'a' } },
  ])
  expect(said).toEqual([])
})

test.each([
  [run('a', undefined), 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT'],
  [run('a', '{"sql":"select * fr'), 'gen_ai.tool.call.arguments'],
  [
    { 'openinference.span.kind': 'TOOL', 'tool.name': 'sql', 'input.value': '__REDACTED__' },
    'OPENINFERENCE_HIDE_INPUTS',
  ],
  [{ 'ai.operationId': 'ai.toolCall', 'ai.toolCall.name': 'sql' }, 'recordInputs'],
  [{ 'http.route': '/' }, 'no span is of a model or a tool'],
])('a trace of %j teaches nothing, and each reading says why', async (attributes, remedy) => {
  const [memory, log] = [await openMemory(), saved(jsonl(lines(span('s', 1, attributes, failed))))]
  const expected = { calls: 0, rules: 0, problems: [{ reason: expect.stringContaining(remedy) }] }
  expect(await learn(memory, log)).toMatchObject(expected)
  expect(await learn(memory, log)).toMatchObject(expected)
  expect((await replay(log)).problems).toMatchObject(expected.problems)
})

test("arguments that a tool's span lacks come from the model's, even if parents form a loop", async () => {
  const spans = [
    { ...TRACE[0], parentSpanId: 'm1' },
    span('s', 2, run('a', undefined), { ...failed, parentSpanId: 'm1' }),
  ]
  expect((await readRecords(lines(...spans))).calls).toMatchObject([{ call: { input: BAD }, result: { ok: false } }])
})
