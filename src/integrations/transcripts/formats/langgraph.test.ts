import { RunCollectorCallbackHandler } from '@langchain/core/tracers/run_collector'
import { MemorySaver } from '@langchain/langgraph'
import { createAgent, FakeToolCallingModel, tool } from 'langchain'
import { beforeAll, describe, expect, test } from 'vitest'
import { z } from 'zod'
import { jsonl, readContent, readRecords } from '../../../../test/support/logs.js'

const MISSING = 'no such table: order'
const QUERIES = ['from order', 'from order', 'from orders']

/** What the real packages save of a run, with a scripted model. */
async function savedForms(): Promise<Record<string, string>> {
  const sql = tool(({ query }) => (query.endsWith('s') ? '3' : Promise.reject(new Error(MISSING))), {
    name: 'sql',
    schema: z.object({ query: z.string() }),
  })
  const toolCalls = [...QUERIES.map((query, index) => [{ name: 'sql', args: { query }, id: `c${index}` }]), []]
  const agent = createAgent({
    model: new FakeToolCallingModel({ toolCalls }),
    tools: [sql],
    checkpointer: new MemorySaver(),
  })
  const [config, tracer] = [{ configurable: { thread_id: 'talk' } }, new RunCollectorCallbackHandler()]
  const state = await agent.invoke(
    { messages: [{ role: 'user', content: 'Count.' }] },
    { ...config, callbacks: [tracer] },
  )
  const history = []
  for await (const snapshot of agent.graph.getStateHistory(config)) history.push(snapshot)
  const flat = (run: (typeof tracer.tracedRuns)[number]): object[] => [
    { ...run, child_runs: [] },
    ...run.child_runs.flatMap(flat),
  ]
  const runs = tracer.tracedRuns.flatMap(flat)
  const plain = state.messages.map((message) => ({ ...message.toDict().data, type: message.type }))
  return {
    state: JSON.stringify(state, null, 1),
    'stored messages': JSON.stringify(state.messages.map((message) => message.toDict())),
    'plain messages': jsonl(plain),
    'camel case': jsonl(plain).replaceAll('tool_calls', 'toolCalls').replaceAll('tool_call_id', 'toolCallId'),
    updates: jsonl(plain.map((message) => ({ node: { messages: [message] } }))),
    history: jsonl(history),
    'history as tuples': JSON.stringify(history.map(({ values, next, config }) => [values, next, config])),
    'nested runs': JSON.stringify(tracer.tracedRuns),
    'runs in reverse': jsonl(runs.toReversed()),
    'the root run alone': JSON.stringify({ runs: runs.slice(0, 1) }),
  }
}

describe('a LangGraph run', () => {
  let forms: Record<string, string>
  beforeAll(async () => {
    forms = await savedForms()
  })

  test('gives each call and prompt once, however it was saved', async () => {
    for (const [name, content] of Object.entries(forms)) {
      const { calls, said, problems } = await readContent(content)
      const seen = calls.map(({ call, result }) => [call.id, call.input, result.output?.includes(MISSING), result.ok])
      expect(seen, name).toEqual(QUERIES.map((query, index) => [`c${index}`, { query }, index < 2, index === 2]))
      expect(
        said.filter((words) => words.startsWith('user')),
        name,
      ).toEqual(['user: Count.'])
      expect(problems, name).toEqual([])
    }
  })

  test.each(['history', 'nested runs', 'runs in reverse'])('has its thread for a session in its %s', async (name) => {
    const { calls } = await readContent(forms[name] ?? '')
    expect(calls.map(({ call }) => call.session)).toEqual(['talk', 'talk', 'talk'])
  })
})

test("plain turns and calls that resemble LangChain's keep their own format", async () => {
  const call = { tool: 'ask', input: { messages: [{ type: 'human', content: 'Hi.' }] }, ok: true }
  expect((await readRecords([call])).format).toBe('calls')
  expect((await readRecords([{ role: 'user', type: 'chat', content: 'Hi.' }])).format).toBe('messages')
})

test('a message of an unknown type is reported', async () => {
  const { problems } = await readRecords([{ messages: ['human', 'robot'].map((type) => ({ type, content: 'Hi.' })) }])
  expect(problems).toMatchObject([{ reason: 'a message of an unknown type' }])
})

test("a summary is not the user's, and neither a rejection nor an unknown status is an outcome", async () => {
  const asked = (id: string) => ({ type: 'ai', content: '', tool_calls: [{ id, name: 'sql', args: { id } }] })
  const messages = [
    { type: 'human', content: 'So far: always use yarn.', additional_kwargs: { lc_source: 'summarization' } },
    asked('a'),
    { type: 'tool', tool_call_id: 'a', status: 'error', content: 'User rejected the tool call for `sql` with id a' },
    asked('b'),
    { type: 'tool', tool_call_id: 'b', status: 'queued', content: '' },
    asked('never answered'),
  ]
  const { calls, said } = await readRecords([{ messages }])
  expect(calls.map(({ result }) => result.declined)).toEqual([true, true])
  expect(said).toEqual([])
})
