// A scripted model that speaks the hosts' four APIs. It shows what a host sends to a model, not how a real one reacts.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/** As a step of a script: the model replies, and calls no tool. */
export const END_TURN = null

const REPLY = 'Done.'
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')
const withShell = (calls, shell) => calls.map((call) => (typeof call === 'string' ? shell(call) : call))

function anthropic(steps, id) {
  const calls = withShell(steps, (command) => ({ name: 'Bash', input: { command } }))
  const blocks = calls.map(({ name, input }, index) => [
    { type: 'tool_use', id: `toolu_${id}_${index}`, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ])
  if (calls.length === 0)
    blocks.push([
      { type: 'text', text: '' },
      { type: 'text_delta', text: REPLY },
    ])
  const usage = { input_tokens: 1, output_tokens: 1 }
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage }
  return named([
    { type: 'message_start', message },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ])
}

/** Codex's default model reaches the shell from a script. This one swallows errors, a denial's reason included. */
function responses(calls, id) {
  const script = (cmd) => `try { text(await tools.exec_command(${JSON.stringify({ cmd })})) } catch { text("caught") }`
  const items = calls.map((call, index) => ({
    id: `item_${id}_${index}`,
    call_id: `call_${id}_${index}`,
    ...(typeof call === 'string'
      ? { type: 'custom_tool_call', name: 'exec', input: script(call) }
      : { type: 'function_call', name: call.name, namespace: call.namespace, arguments: JSON.stringify(call.input) }),
  }))
  if (calls.length === 0)
    items.push({ type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: REPLY }] })
  const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } }
  return named([
    { type: 'response.created', response },
    ...items.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response },
  ])
}

function gemini(steps) {
  const calls = withShell(steps, (command) => ({ name: 'run_shell_command', input: { command } }))
  const parts = calls.map(({ name, input }) => ({ functionCall: { name, args: input } }))
  const content = { role: 'model', parts: calls.length > 0 ? parts : [{ text: REPLY }] }
  return unnamed([{ candidates: [{ content, finishReason: 'STOP' }], usageMetadata: { totalTokenCount: 2 } }])
}

function chatCompletions(steps, id) {
  const calls = withShell(steps, (command) => ({ name: 'bash', input: { command, description: 'Run it' } }))
  const tool_calls = calls.map(({ name, input }, index) => ({
    index,
    id: `call_${id}_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }))
  const chunk = (choice) => ({
    id: `chat_${id}`,
    object: 'chat.completion.chunk',
    model: 'scripted',
    choices: [{ index: 0, ...choice }],
  })
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 }
  const chunks = [
    chunk({ delta: { role: 'assistant', ...(calls.length > 0 ? { tool_calls } : { content: REPLY }) } }),
    { ...chunk({ delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }), usage },
  ]
  return `${unnamed(chunks)}data: [DONE]\n\n`
}

const APIS = [
  [/^\/v1\/messages(?:\?|$)/, anthropic],
  [/^\/v1\/responses/, responses],
  [/:streamGenerateContent/, gemini],
  [/^\/v1\/chat\/completions/, chatCompletions],
]

/**
 * `play(steps)` makes the model take those steps in turn, and returns the list that its requests go into. A step is a
 * command, a `{ name, input }` for another tool, or a list of these for one reply.
 */
export async function startModel() {
  let [script, requests, serial] = [[], [], 0]
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const reply = APIS.find(([path]) => path.test(request.url))?.[1]
    if (!reply) return response.writeHead(404).end()
    const { messages, tools } = JSON.parse(body)
    const isChat = reply === chatCompletions
    // Servers with a strict chat template refuse this.
    if (isChat && messages.slice(1).some(({ role }) => role === 'system'))
      return response.writeHead(400).end('{"error":{"message":"System message must be at the beginning."}}')
    // A request without tools asks for a session's title.
    const isStep = !isChat || tools !== undefined
    if (isStep) requests.push(body)
    const calls = [(isStep && script.shift()) || []].flat()
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply(calls, ++serial))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    play(steps) {
      script = [...steps]
      requests = []
      return requests
    },
    close: () => server.close().closeAllConnections(),
  }
}
