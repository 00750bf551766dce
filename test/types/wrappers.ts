// Never run: src/integrations/frameworks/usage.test.ts gives this file to the compiler.
import { ToolNode } from '@langchain/langgraph/prebuilt'
import * as agents from '@openai/agents-core'
import * as ai from 'ai'
import * as langchain from 'langchain'
import { expectTypeOf } from 'vitest'
import { z } from 'zod'
import { open } from '../../src/index.js'
import { withHardwon as forLangChain, hardwonMiddleware } from '../../src/integrations/frameworks/langchain.js'
import { withHardwon as forAgents } from '../../src/integrations/frameworks/openai-agents.js'
import { withHardwon as forAi } from '../../src/integrations/frameworks/vercel-ai.js'

const schema = z.object({ city: z.string() })

const aiTools = {
  weather: ai.tool({ inputSchema: schema, execute: async ({ city }) => ({ degrees: city.length }) }),
  ask: ai.tool({ inputSchema: schema, outputSchema: z.string() }),
}
const tools = forAi(aiTools, { memory: open(), session: ({ toolCallId }) => toolCallId })
expectTypeOf(tools).toEqualTypeOf(aiTools)
const { staticToolResults } = await ai.generateText({ model: 'any', prompt: '', tools })
for (const result of staticToolResults)
  if (result.toolName === 'weather') expectTypeOf(result.output).toEqualTypeOf<{ degrees: number }>()

const tool = forAgents(agents.tool, { memory: await open() })
expectTypeOf(tool).toEqualTypeOf(agents.tool)
const weather = tool({ name: 'weather', description: '', parameters: schema, execute: ({ city }) => city.trim() })
new agents.Agent({ name: 'worker', tools: [weather] })
// @ts-expect-error The schema has no such field.
tool({ name: 'weather', description: '', parameters: schema, execute: ({ town }) => town })

const forecast = langchain.tool(({ city }) => city.length, { name: 'forecast', schema })
const clock = langchain.tool(() => 'noon', { name: 'clock', schema: z.object({}) })
expectTypeOf(forLangChain([forecast, clock])).toEqualTypeOf<[typeof forecast, typeof clock]>()
new ToolNode(forLangChain([forecast, clock]))
langchain.createAgent({ model: 'any', tools: forLangChain([forecast, clock]) })
const agent = langchain.createAgent({ model: 'any', tools: [forecast], middleware: [hardwonMiddleware()] })
expectTypeOf((await agent.invoke({ messages: [] })).messages).toExtend<langchain.BaseMessage[]>()
