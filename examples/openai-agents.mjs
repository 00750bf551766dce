// Hardwon in the OpenAI Agents SDK. Run it with `node examples/openai-agents.mjs`; it needs no key.
import { Agent, Runner, tool as sdkTool } from '@openai/agents-core'
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents-core/testing'
import { open } from 'hardwon'
import { withHardwon } from 'hardwon/openai-agents'
import { z } from 'zod'
import { QUERIES, query, show } from './scripted-task.mjs'

const memory = await open({ store: ':memory:' })
const tool = withHardwon(sdkTool, { memory })
const sql = tool({
  name: 'sql',
  description: 'Runs a query.',
  parameters: z.object({ sql: z.string() }),
  execute: query,
})

for (const run of [1, 2]) {
  const agent = new Agent({ name: 'Analyst', model: scripted(), tools: [sql] })
  const { newItems } = await new Runner({ tracingDisabled: true }).run(agent, 'Who sings?')
  const answers = newItems.filter(({ type }) => type === 'tool_call_output_item').map(({ output }) => output)
  show(run, answers)
}
await memory.close()

function scripted() {
  const calls = QUERIES.map((sql, index) => [functionCall('sql', { sql }, { callId: `call_${index}` })])
  return new ScriptedModel([...calls, [assistantMessage('Done.')]])
}
