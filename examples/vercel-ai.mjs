// Hardwon in the Vercel AI SDK. Run it with `node examples/vercel-ai.mjs`; it needs no key.
import { generateText, stepCountIs, tool } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { open } from 'hardwon'
import { withHardwon } from 'hardwon/ai'
import { z } from 'zod'
import { QUERIES, query, show } from './scripted-task.mjs'

const memory = await open({ store: ':memory:' })
const sql = tool({ description: 'Runs a query.', inputSchema: z.object({ sql: z.string() }), execute: query })
const tools = withHardwon({ sql }, { memory })

for (const run of [1, 2]) {
  const { response } = await generateText({ model: scripted(), tools, prompt: 'Who sings?', stopWhen: stepCountIs(5) })
  const answers = response.messages.filter(({ role }) => role === 'tool').map(({ content }) => content[0].output.value)
  show(run, answers)
}
await memory.close()

function scripted() {
  const calls = QUERIES.map((sql, index) => ({
    type: 'tool-call',
    toolCallId: `call_${index}`,
    toolName: 'sql',
    input: JSON.stringify({ sql }),
  }))
  return new MockLanguageModelV3({
    doGenerate: async () => ({
      finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop' },
      content: calls.splice(0, 1),
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }),
  })
}
