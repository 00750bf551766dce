import { expect, test } from 'vitest'
import { readRecords } from '../../../../test/support/logs.js'

const use = (tool_call_id: string) => ({ tool_call_id, function_name: 'shell', arguments: { command: tool_call_id } })
const step = (ids: string[], results: object[], extra = {}) => ({
  source: 'agent',
  message: '',
  tool_calls: ids.map(use),
  observation: { results },
  ...extra,
})

test('results are paired by id or by order, copied steps are left out, and nested runs name their agent', async () => {
  const { format, calls, said } = await readRecords([
    {
      schema_version: 'ATIF-v1.7',
      session_id: 's1',
      steps: [
        { source: 'system', message: 'Be kind.' },
        { source: 'user', message: 'build' },
        step(['old'], [], { is_copied_context: true }),
        step(['a', 'b', 'c'], [{ content: 'screen' }, { source_call_id: 'a', content: 'Error: no rule' }]),
      ],
      subagent_trajectories: [
        { trajectory_id: 'scout', steps: [{ source: 'user', message: 'search' }, step(['d'], [{ content: 'found' }])] },
      ],
    },
  ])
  expect([format, said]).toEqual(['atif', ['user: build']])
  expect(calls).toMatchObject([
    { call: { id: 'a' }, result: { ok: false, inferred: true } },
    { call: { id: 'b' }, result: { declined: true } },
    { call: { id: 'c' }, result: { ok: true, output: 'screen' } },
    { call: { id: 'd', session: 's1', agent: 'scout' } },
  ])
})
