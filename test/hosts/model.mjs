// A scripted model that speaks the three hosts' APIs. It shows what a host sends to a model, not how a real one reacts.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/** As a step of a script: the model replies, and calls no tool. */
export const END_TURN = null

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')

function anthropic(command, id) {
  const [block, delta] = command
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: 'Bash', input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify({ command }) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ]
  const usage = { input_tokens: 1, output_tokens: 1 }
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage }
  return named([
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: command ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ])
}

/** Codex's default model reaches the shell from a script. This one swallows errors, a denial's reason included. */
function responses(command, id) {
  const input = `try { text(await tools.exec_command(${JSON.stringify({ cmd: command })})) } catch { text("caught") }`
  const item = command
    ? { type: 'custom_tool_call', id: `ctc_${id}`, call_id: `call_${id}`, name: 'exec', input }
    : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }
  const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } }
  return named([
    { type: 'response.created', response },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ])
}

function gemini(command) {
  const part = command ? { functionCall: { name: 'run_shell_command', args: { command } } } : { text: 'Done.' }
  const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }]
  return `data: ${JSON.stringify({ candidates, usageMetadata: { totalTokenCount: 2 } })}\n\n`
}

const APIS = [
  [/^\/v1\/messages(?:\?|$)/, anthropic],
  [/^\/v1\/responses/, responses],
  [/:streamGenerateContent/, gemini],
]

/** `play(commands)` makes the model run those commands in turn, and returns the list that its requests go into. */
export async function startModel() {
  let [script, requests, serial] = [[], [], 0]
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const reply = APIS.find(([path]) => path.test(request.url))?.[1]
    if (!reply) return response.writeHead(404).end()
    requests.push(body)
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply(script.shift(), ++serial))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    play(commands) {
      script = [...commands]
      requests = []
      return requests
    },
    close: () => server.close().closeAllConnections(),
  }
}
