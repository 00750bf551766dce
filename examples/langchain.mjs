// Hardwon in LangChain. Run it with `node examples/langchain.mjs`; it needs no key.
import { open } from 'hardwon'
import { withHardwon } from 'hardwon/langchain'
import { createAgent, FakeToolCallingModel, tool } from 'langchain'
import { z } from 'zod'
import { QUERIES, query, show } from './scripted-task.mjs'

const memory = await open({ store: ':memory:' })
const sql = tool(query, { name: 'sql', description: 'Runs a query.', schema: z.object({ sql: z.string() }) })
const tools = withHardwon([sql], { memory })

for (const run of [1, 2]) {
  const { messages } = await createAgent({ model: scripted(), tools }).invoke({ messages: ['Who sings?'] })
  const answers = messages.filter(({ type }) => type === 'tool').map(({ content }) => content)
  show(run, answers)
}
await memory.close()

function scripted() {
  const calls = QUERIES.map((sql, index) => [{ name: 'sql', args: { sql }, id: `call_${index}` }])
  return new FakeToolCallingModel({ toolCalls: [...calls, []] })
}
