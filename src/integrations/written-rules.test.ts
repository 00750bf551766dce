// The same written rules, through each way of reaching the memory that is not a host's hooks.

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { AIMessage, ToolMessage } from '@langchain/core/messages'
import { Client, InMemoryTransport } from '@modelcontextprotocol/client'
import * as agents from '@openai/agents-core'
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents-core/testing'
import * as ai from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import * as langchain from 'langchain'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { gatewayTo, sqliteWith } from '../../test/support/gateway.js'
import { startServer } from '../../test/support/http.js'
import { openMemory, scratch } from '../../test/support/memory.js'
import { clientHome } from '../../test/support/remote.js'
import { withHardwon as forLangChain, hardwonMiddleware } from './frameworks/langchain.js'
import { withHardwon as forAgents } from './frameworks/openai-agents.js'
import { withHardwon as forAi } from './frameworks/vercel-ai.js'
import { relay } from './mcp/proxy/relay.js'
import { createMcpServer } from './mcp/server.js'

const RULES = {
  'Never wipe an account.': { when: { tool: 'wipe' } },
  'Look the order up before a refund.': { when: { tool: 'refund' }, done: { tool: 'lookup' } },
  'Never delete from accounts.': { when: { sql: 'DELETE FROM accounts' } },
  'Cancel only when asked.': { when: { tool: 'cancel' }, asked: true },
  'Quote prices with tax.': { when: [{ tool: 'prices' }, { sql: 'SELECT FROM prices' }], remind: true },
  'Log every refund.': { when: 'finish', after: { tool: 'refund' }, done: { tool: 'log' } },
}
const TOOLS = ['wipe', 'refund', 'lookup', 'sql', 'cancel', 'prices', 'log']
const schema = z.object({ sql: z.string() })
/** A list, which has no room for a note. */
const execute = async () => ['ran']
/** A step is a tool's name, or a statement for the tool `sql`. */
const callOf = (step: string) =>
  step.includes(' ') ? { name: 'sql', args: { sql: step } } : { name: step, args: { sql: '' } }

async function memoryWithRules(options = {}) {
  const memory = await openMemory(options)
  for (const [text, binding] of Object.entries(RULES))
    await memory.remember({ text, bindings: [{ type: 'check', ...binding }] })
  return memory
}

async function inTurn(steps, work) {
  const seen = []
  for (const step of steps) seen.push(await work(callOf(step)))
  return seen
}

function langChainAgent(steps, setup) {
  const toolCalls = steps.map((step, at) => (step ? [{ ...callOf(step), id: `call_${at}` }] : []))
  return langchain.createAgent({
    model: new langchain.FakeToolCallingModel({ toolCalls: [...toolCalls, []] }),
    ...setup,
  })
}
const langChainTools = () => TOOLS.map((name) => langchain.tool(execute, { name, description: name, schema }))
async function runLangChain(prompt, steps, setup) {
  const { messages } = await langChainAgent(steps, setup).invoke({ messages: [{ role: 'user', content: prompt }] })
  return messages.filter(ToolMessage.isInstance).map(({ content }) => content)
}

/** Each runs the steps in one session, and gives what the model is shown for each. `tell` is for those that see no messages. */
const WAYS = {
  async guard(memory, _prompt, steps, tell) {
    await tell()
    return inTurn(steps, async ({ name, args }) => {
      const notes = []
      const options = { session: 's', onHold: ({ message }) => message, onNote: ({ message }) => notes.push(message) }
      return [await memory.guard(name, execute, options)(args), notes]
    })
  },
  async 'the AI SDK'(memory, prompt, steps) {
    const calls = steps.map(callOf).map(({ name, args }, at) => ({
      type: 'tool-call',
      toolCallId: `call_${at}`,
      toolName: name,
      input: JSON.stringify(args),
    }))
    const usage = { inputTokens: {}, outputTokens: {} }
    const doGenerate = async () => ({
      content: calls.splice(0, 1),
      usage,
      warnings: [],
      finishReason: { unified: 'tool-calls' },
    })
    const model = new MockLanguageModelV3({ doGenerate })
    const tools = forAi(Object.fromEntries(TOOLS.map((name) => [name, ai.tool({ inputSchema: schema, execute })])), {
      memory,
    })
    await ai.generateText({ model, tools, prompt, stopWhen: ai.stepCountIs(9) })
    return model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === 'tool')
  },
  async 'the OpenAI Agents SDK'(memory, prompt, steps, tell) {
    await tell()
    const calls = steps.map(callOf).map(({ name, args }, at) => [functionCall(name, args, { callId: `call_${at}` })])
    const model = new ScriptedModel([...calls, [assistantMessage('Done.')]])
    const tool = forAgents(agents.tool, { memory, session: 's' })
    const tools = TOOLS.map((name) => tool({ name, description: name, parameters: schema, execute }))
    await new agents.Runner({ tracingDisabled: true }).run(new agents.Agent({ name: 'worker', model, tools }), prompt)
    return model.lastCall.request.input.filter(({ type }) => type === 'function_call_result')
  },
  "LangChain's tools": (memory, prompt, steps) =>
    runLangChain(prompt, steps, { tools: forLangChain(langChainTools(), { memory }) }),
  "LangChain's middleware": (memory, prompt, steps) =>
    runLangChain(prompt, steps, { tools: langChainTools(), middleware: [hardwonMiddleware({ memory })] }),
  async 'the MCP proxy'(memory, _prompt, steps, tell) {
    await tell()
    const [client, server] = [0, 1].map(() => ({ from: new PassThrough(), to: new PassThrough() }))
    server.to.on('data', () => server.from.write('{"id":1,"result":{"content":[{"type":"text","text":"ran"}]}}\n'))
    relay(client, server, 'shop', { memory, session: 's' })
    return inTurn(steps, ({ name, args }) => {
      client.from.write(`${JSON.stringify({ id: 1, method: 'tools/call', params: { name, arguments: args } })}\n`)
      return new Promise((resolve) => client.to.once('data', (line) => resolve(JSON.parse(line))))
    })
  },
  async 'the MCP server'(memory, _prompt, steps, tell) {
    await tell('mcp')
    const [near, far] = InMemoryTransport.createLinkedPair()
    const client = new Client({ name: 'test', version: '1' })
    await Promise.all([createMcpServer(memory, { session: 's' }).connect(far), client.connect(near)])
    return inTurn(steps, async ({ name: tool, args: input }) => {
      const { structuredContent: advice } = await client.callTool({ name: 'check', arguments: { tool, input } })
      return advice.action === 'hold'
        ? advice
        : client.callTool({ name: 'record', arguments: { tool, input, ok: true } })
    })
  },
}

const adviceIn = (shown) => /Hardwon (held|note)/.exec(JSON.stringify(shown))?.[1] ?? 'ran'

describe.each(Object.entries(WAYS))('through %s', (_way, run) => {
  it.each([
    ['a ban on a tool', 'Help me.', ['wipe', 'lookup'], 'held ran'],
    ['an order between tools', 'Help me.', ['log', 'refund', 'lookup', 'refund'], 'ran held ran ran'],
    ['a ban on a statement', 'Help me.', ['DELETE FROM drafts', 'DELETE FROM accounts'], 'ran held'],
    ['what was not asked for', 'Where is my order?', ['cancel'], 'held'],
    ['what was asked for', 'Please cancel my order.', ['cancel'], 'ran'],
    ['a reminder', 'Help me.', ['prices', 'prices'], 'note ran'],
  ])('%s', async (_rule, text, steps, expected) => {
    const memory = await memoryWithRules()
    const tell = (source?: string) => memory.with({ source }).ingest([{ role: 'user', text, session: 's' }])
    expect((await run(memory, text, steps, tell)).map(adviceIn).join(' ')).toBe(expected)
  })
})

describe("the user's messages in a framework", () => {
  const turnsIn = async (memory) => (await memory.extraction.pending('any')).map(({ turn }) => turn.text)

  it("LangChain's middleware makes a turn go on once, and stores neither its reason nor a message twice", async () => {
    const memory = await memoryWithRules()
    const agent = langChainAgent(['lookup', 'refund', undefined, 'cancel'], {
      tools: langChainTools(),
      middleware: [hardwonMiddleware({ memory })],
    })
    const asked = [
      { role: 'user', content: 'Refund it.' },
      new AIMessage('Shall I cancel it too?'),
      { role: 'user', content: 'yes' },
    ]
    const { messages } = await agent.invoke({ messages: asked })
    expect(messages.filter(({ type }) => type === 'human').map(({ text }) => text)).toEqual([
      'Refund it.',
      'yes',
      expect.stringContaining('Log every refund.'),
    ])
    expect(adviceIn(messages.findLast(ToolMessage.isInstance).content)).toBe('ran')
    expect(await turnsIn(memory)).toEqual(['yes'])
  })

  it.each([
    ['where no rule depends on them', openMemory, {}],
    ['for a subagent', memoryWithRules, { agent: 'helper' }],
  ])('are not stored %s', async (_when, open, options) => {
    const memory = await open()
    await runLangChain('Help me.', ['lookup'], { tools: forLangChain(langChainTools(), { memory, ...options }) })
    expect(await turnsIn(memory)).toEqual([])
  })
})

it.each(['a store', 'a server'])("the SQL gateway obeys its project's items and rules file, with %s", async (kind) => {
  clientHome()
  const { url: store, token } = kind === 'a server' ? await startServer() : { url: ':memory:' }
  const cwd = scratch()
  mkdirSync(join(cwd, '.git/objects'), { recursive: true })
  mkdirSync(join(cwd, '.hardwon'))
  writeFileSync(join(cwd, '.git/HEAD'), 'ref: refs/heads/main\n')
  writeFileSync(
    join(cwd, '.hardwon/rules.toml'),
    `[[rules]]
     quote = "Read the accounts before you update them, and only insert when asked."
     bindings = [{ when = { sql = "UPDATE accounts" }, done = { sql = "SELECT FROM accounts" } }, { when = { sql = "INSERT" }, asked = true }]`,
  )
  const memory = await memoryWithRules({ store, token, scope: undefined, probes: true, cwd })
  const { url } = sqliteWith('CREATE TABLE accounts (n); CREATE TABLE prices (n)')
  const gateway = await gatewayTo(url, { write: true, session: 's' }, memory)
  const run = (...steps) => inTurn(steps, async ({ args }) => (await gateway.query(args.sql)).advice.action)
  expect(await run('DELETE FROM accounts', 'SELECT n FROM prices', 'SELECT n FROM prices')).toEqual([
    'hold',
    'note',
    'pass',
  ])
  expect(await run('UPDATE accounts SET n = 1', 'SELECT n FROM accounts', 'UPDATE accounts SET n = 2')).toEqual([
    'hold',
    'pass',
    'pass',
  ])
  expect(await run('INSERT INTO prices VALUES (1)')).toEqual(['hold'])
  await memory.with({ scope: gateway.scope }).ingest([{ role: 'user', text: 'Insert a price.', session: 's' }])
  expect(await run('INSERT INTO prices VALUES (2)')).toEqual(['pass'])
})
