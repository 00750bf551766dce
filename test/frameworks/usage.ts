// Never run: types.mjs gives this file to the compiler.
import { type Options, query } from '@anthropic-ai/claude-agent-sdk'
import { Agent } from '@mastra/core/agent'
import { createTool } from '@mastra/core/tools'
import { generateText, tool } from 'ai'
import { withHardwon as forAi } from 'hardwon/ai'
import { withHardwon as forClaude } from 'hardwon/claude-agent-sdk'
import { withHardwon as forMastra } from 'hardwon/mastra'
import { z } from 'zod'

const inputSchema = z.object({ city: z.string() })

const tools = forAi({ weather: tool({ inputSchema, execute: ({ city }) => city.length }) })
await generateText({
  model: 'any',
  prompt: '',
  tools,
  toolApproval: { weather: ({ city }) => (city ? 'approved' : 'denied') },
})

query({
  prompt: '',
  options: forClaude({
    permissionMode: 'acceptEdits',
    canUseTool: async (name) => ({ behavior: 'deny', message: name.trim() }),
  }),
})
const options: Options = { allowedTools: ['Bash'] }
query({ prompt: '', options: forClaude(options, { shadow: true, scope: ({ cwd }) => cwd }) })

const weather = createTool({ id: 'weather', description: '', inputSchema, execute: async ({ city }) => city.length })
const base = { id: 'worker', name: 'Worker', instructions: '', model: 'any/model' } as const
new Agent(forMastra({ ...base, tools: { weather } }, { scope: (call) => String(call.requestContext?.get('tenant')) }))
new Agent(forMastra({ ...base, instructions: ({ requestContext }) => String(requestContext.get('tone')) }))
// @ts-expect-error An agent needs a model.
new Agent(forMastra({ id: 'worker', name: 'Worker', instructions: '' }))
