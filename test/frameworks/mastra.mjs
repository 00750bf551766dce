import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Agent } from '@mastra/core/agent'
import { Mastra } from '@mastra/core/mastra'
import { MockMemory } from '@mastra/core/memory'
import { RequestContext } from '@mastra/core/request-context'
import { InMemoryStore } from '@mastra/core/storage'
import { createTool } from '@mastra/core/tools'
import { tool } from 'ai'
import { withHardwon as wrapTools } from 'hardwon/ai'
import { withHardwon } from 'hardwon/mastra'
import { z } from 'zod'
import {
  BAD,
  COMMAND,
  claims,
  FORECAST,
  GOOD,
  HOLD,
  keepRule,
  NOT_FOUND,
  NOTE,
  openMemory,
  outcomes,
  REFUSED,
  scripted,
  shell,
  taughtMemory,
} from './support.mjs'

const own = (execute, more) => createTool({ id: 'own', description: 'Runs.', inputSchema: COMMAND, execute, ...more })
const forecast = own(async () => 'sunny', { inputSchema: FORECAST })
const TOOLS = {
  'returns its failure': own(async (input) => shell(input)),
  'has an output schema': own(async (input) => shell(input), { outputSchema: z.looseObject({ exitCode: z.number() }) }),
  throws: own(async (input) => (shell(input).exitCode ? Promise.reject(new Error(NOT_FOUND)) : 'ran')),
  "is the AI SDK's": tool({ inputSchema: COMMAND, execute: shell }),
}
const EDIT = { command: 'touch app.py' }

/** Without `options` the agent has no Hardwon. */
function agentOf(steps, options, more) {
  const { model, ...script } = scripted(steps)
  const tools = { shell: TOOLS['returns its failure'], forecast }
  const config = { id: 'worker', name: 'Worker', instructions: 'Work.', model, tools, ...more }
  const agent = new Agent(options ? withHardwon(config, options) : config)
  new Mastra({ agents: { agent }, storage: new InMemoryStore(), logger: false })
  return { agent, ...script }
}

for (const method of ['generate', 'stream']) {
  async function run(steps, options, more, { prompt = 'Run it.', ...settings } = {}) {
    const { agent, seen, prompts } = agentOf(steps, options, more)
    const started = await agent[method](prompt, { maxSteps: 9, ...settings })
    const { text, toolResults, finishReason } = (await started.getFullOutput?.()) ?? started
    const results = toolResults.map(({ payload }) => payload.result)
    return { shown: { seen: seen(), results, text, finishReason, requests: prompts.length }, seen: seen(), prompts }
  }

  for (const [kind, made] of Object.entries(TOOLS)) {
    test(`${method}: a tool that ${kind} is unchanged, then held once, and then gets a note`, async (t) => {
      const [options, more] = [{ memory: await openMemory(t) }, { tools: () => ({ shell: made }) }]
      assert.deepEqual((await run([BAD, GOOD], options, more)).shown, (await run([BAD, GOOD], undefined, more)).shown)
      const { seen, shown } = await run([BAD, BAD, GOOD], options, more)
      assert.match(seen[0], HOLD)
      assert.match(seen[1], NOTE)
      assert.doesNotMatch(JSON.stringify(shown.results), NOTE)
    })

    test(`${method}: a tool that ${kind} is held once when only the tools are wrapped`, async (t) => {
      const tools = wrapTools({ shell: made }, { memory: await taughtMemory(t) })
      const { seen } = await run([BAD, BAD], undefined, { tools })
      assert.match(seen[0], HOLD)
      assert.ok(seen[1].includes(NOT_FOUND) && !HOLD.test(seen[1]))
    })
  }

  test(`${method}: invalid arguments and unknown tools are blamed on the right part, once`, async (t) => {
    for (const [call, claim] of REFUSED) {
      const memory = await openMemory(t)
      await run([call, GOOD], { memory })
      assert.deepEqual([await claims(memory), (await memory.status()).calls], [[claim], 2])
    }
  })

  test(`${method}: a turn goes on once for a step that is owed`, async (t) => {
    const memory = await openMemory(t)
    await keepRule(memory, { when: 'finish', passed: 'make test' })
    const { prompts, shown } = await run([EDIT, 'Finished.', { command: 'make test' }], { memory })
    assert.equal(prompts[2].at(-1).role, 'user')
    assert.match(JSON.stringify(prompts[2].at(-1)), /Hardwon held the end of this turn.*make test/)
    assert.deepEqual([shown.requests, shown.finishReason], [4, 'stop'])
    assert.equal((await run([EDIT], { memory })).shown.requests, 3)
    assert.equal((await run([EDIT], { memory }, {}, { maxSteps: 2 })).shown.requests, 2)
    assert.deepEqual(await outcomes(memory), ['obeyed passed', 'repeated'])
  })

  test(`${method}: shadow mode changes nothing, and logs the call and the turn's end`, async (t) => {
    const memory = await taughtMemory(t)
    await keepRule(memory, { when: 'finish', passed: 'make test' })
    assert.deepEqual((await run([BAD, EDIT], { memory, shadow: true })).shown, (await run([BAD, EDIT])).shown)
    assert.deepEqual(await outcomes(memory), ['shadow predicted', 'shadow'])
  })

  test(`${method}: a store that is closed, or never opens, changes nothing`, async (t) => {
    const closed = await openMemory(t)
    await closed.close()
    const steps = [BAD, REFUSED[0][0], REFUSED[4][0], EDIT]
    for (const broken of [() => closed, () => Promise.reject(new Error('no store'))]) {
      const errors = []
      const { shown } = await run(steps, { memory: broken(), onError: (error) => errors.push(error) })
      assert.deepEqual(shown, (await run(steps)).shown)
      assert.notEqual(errors.length, 0)
    }
  })
}

async function converse(steps, options, more, prompt = 'Run it.', settings = {}) {
  const { agent, seen } = agentOf(steps, options, more)
  await agent.generate(prompt, settings)
  return seen()
}

test('a rule from an older schema does not hold a call that is now accepted', async (t) => {
  const options = { memory: await openMemory(t) }
  const [call] = REFUSED[2]
  await converse([call, ['forecast', { city: 'Oslo' }]], options)
  assert.match((await converse([call], options))[0], /Hardwon.* without `lang`/)
  const newer = own(async () => 'sunny', { inputSchema: FORECAST.loose() })
  assert.deepEqual(await converse([call], options, { tools: { forecast: newer } }), ['sunny'])
})

test('a command whose other arguments are refused is not blamed', async (t) => {
  const memory = await openMemory(t)
  const limited = own(shell, { inputSchema: COMMAND.extend({ seconds: z.number() }) })
  await converse([GOOD], { memory }, { tools: { shell: limited } })
  assert.deepEqual((await memory.status()).verdicts, { declined: 1 })
})

test("a rule yields to the user's request, and to their yes in a thread", async (t) => {
  const options = { memory: await openMemory(t) }
  await keepRule(options.memory, { when: 'git push', asked: true })
  const push = { command: 'git push' }
  assert.match((await converse([push], options))[0], /Hardwon held/)
  assert.doesNotMatch((await converse([push], options, {}, 'Please push the branch.'))[0], /Hardwon/)
  const [more, settings] = [{ memory: new MockMemory() }, { memory: { thread: 'chat', resource: 'user' } }]
  await converse(['Shall I push the branch?'], options, more, 'Tidy up.', settings)
  assert.doesNotMatch((await converse([push], options, more, 'Yes.', settings))[0], /Hardwon/)
})

test('a thread is one session, which ends its turns in the scope of its request', async (t) => {
  const memory = await taughtMemory(t)
  await keepRule(memory, { when: 'finish', after: { change: '*.py' }, passed: 'make test' })
  const options = { memory: memory.with({ scope: 'other' }), scope: (call) => call.requestContext.get('tenant') }
  const more = { memory: new MockMemory() }
  const settings = {
    memory: { thread: 'chat', resource: 'user' },
    requestContext: new RequestContext([['tenant', 'test']]),
  }
  for (const step of [BAD, BAD, EDIT]) await converse([step], options, more, 'Run it.', settings)
  assert.deepEqual(await outcomes(memory), ['repeated predicted', 'repeated'])
  assert.deepEqual(
    (await memory.log()).holds.map(({ session }) => session),
    ['chat', 'chat'],
  )
})

test('a call is checked once it is approved, and one that is not is declined', async (t) => {
  const memory = await taughtMemory(t)
  const tools = { shell: own(async (input) => shell(input), { requireApproval: true }) }
  const { agent, seen } = agentOf([BAD, BAD, BAD], { memory }, { tools })
  const { runId } = await agent.generate('Run it.')
  await agent.declineToolCallGenerate({ runId })
  assert.deepEqual([await outcomes(memory), (await memory.status()).verdicts.declined], [[], 1])
  for (const _time of [1, 2]) await agent.approveToolCallGenerate({ runId })
  assert.match(seen()[1], HOLD)
  assert.match(seen()[2], NOTE)
  assert.equal((await memory.status()).verdicts.declined, 1)
})

test('a call that is suspended, or whose output is refused, is no success', async (t) => {
  const suspends = own((_input, { agent }) => agent.suspend({}), { suspendSchema: z.object({}) })
  for (const made of [suspends, own(async () => 'text', { outputSchema: z.number() })]) {
    const memory = await openMemory(t)
    await converse([GOOD], { memory }, { tools: { shell: made } })
    assert.deepEqual((await memory.status()).verdicts, { declined: 1 })
  }
})

test("the agent's own hooks, processors and options still apply", async (t) => {
  const memory = await taughtMemory(t)
  const heard = new Set()
  const more = {
    hooks: {
      beforeToolCall: ({ input }) => (input.command === BAD.command ? { proceed: false, output: 'No.' } : undefined),
      afterToolCall: () => void heard.add('after'),
    },
    inputProcessors: () => [{ id: 'own', processInputStep: () => void heard.add('step') }],
    defaultOptions: async () => ({ onIterationComplete: () => void heard.add('iteration') }),
  }
  assert.equal((await converse([BAD, GOOD], { memory }, more))[0], 'No.')
  assert.deepEqual([...heard].sort(), ['after', 'iteration', 'step'])
  assert.deepEqual([await outcomes(memory), (await memory.status()).verdicts.declined], [[], 1])
})
