import { expect, test } from 'vitest'
import { readRecords } from '../../../../test/support/logs.js'

const run = (extra: object) => ({ id: 'r', name: 'sql', run_type: 'tool', inputs: { query: 'x' }, ...extra })

test.each([
  [
    { error: `ValueError('no table \\'a\\'')Traceback (most recent call last):\n  File "a.py"` },
    "ValueError: no table 'a'",
  ],
  [{ error: 'no table\n\nError: no table\n    at run (a.js:1:1)' }, 'no table'],
  [{ status: 'error' }, ''],
  [{ status: 'success', outputs: { output: { type: 'tool', status: 'error', content: 'no table' } } }, 'no table'],
])('the run %j failed', async (extra, output) => {
  const { calls } = await readRecords([run(extra)])
  expect(calls.map(({ result }) => result)).toEqual([{ ok: false, output }])
})

test.each([{ status: 'pending' }, { outputs: null }, { outputs: {} }, { error: 'GraphInterrupt(())' }])(
  'the run %j has no outcome',
  async (extra) => expect((await readRecords([run(extra)])).calls).toMatchObject([{ result: { declined: true } }]),
)

test("the session is a parent's thread, and never the project", async () => {
  const { calls } = await readRecords([
    {
      id: 'r',
      name: 'sql',
      runType: 'tool',
      parentRunId: 'b',
      sessionId: 'project',
      inputs: '{"input":"{\\"a\\":1}"}',
    },
    { id: 'b', run_type: 'chain', parent_run_id: 'a' },
    { id: 'a', run_type: 'chain', extra: { metadata: { conversation_id: 'talk' } } },
    run({ id: 'alone', session_id: 'project' }),
  ])
  expect(calls).toMatchObject([{ call: { session: 'talk', input: { a: 1 } } }, { call: { session: 'alone' } }])
})

test('a run with no type is reported', async () => {
  const untyped = run({ run_type: null, inputs: { messages: [{ type: 'human', content: 'Go.' }] } })
  expect(await readRecords([run({}), untyped])).toMatchObject({ said: [], problems: [{ line: 2 }] })
})

test('hidden inputs are reported, and a tool with no parameters is read', async () => {
  const hidden = await readRecords([run({ inputs: {}, error: 'no' })])
  expect(hidden).toMatchObject({ calls: [], problems: [{ reason: expect.stringContaining('LANGSMITH_HIDE_INPUTS') }] })
  const parent = {
    id: 'a',
    run_type: 'chain',
    inputs: { messages: [['user', 'Go.']] },
    child_runs: [run({ inputs: {} })],
  }
  expect(await readRecords([parent])).toMatchObject({ calls: [{ call: { input: {} } }], said: ['user: Go.'] })
})
