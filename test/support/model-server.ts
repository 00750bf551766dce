import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readBody } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

interface Request {
  path: string
  headers: IncomingHttpHeaders
  body: { model: string; messages: { content: unknown }[]; [field: string]: unknown }
  /** The last message, which holds the turn. */
  question: string
}

/** The model's words, a list of items, an HTTP error, or `null` for no answer at all. */
type Reply = string | object[] | { status: number; message: string } | { cutOff: string } | null

/** A scripted model behind both APIs, on loopback. It proves plumbing, and says nothing of any real model. */
export async function modelServer(script: (request: Request) => Reply) {
  const requests: Request[] = []
  const server = createServer(async (incoming, response) => {
    const body = JSON.parse(await readBody(incoming))
    const { content } = body.messages.at(-1)
    const request = { path: incoming.url ?? '', headers: incoming.headers, body, question: content[0].text ?? content }
    requests.push(request)
    const scripted = script(request)
    if (scripted === null) return
    const reply = Array.isArray(scripted) ? JSON.stringify({ items: scripted }) : scripted
    const send = (status: number, value: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value))
    if (typeof reply === 'string') send(200, completion(request.path, reply, false))
    else if ('cutOff' in reply) send(200, completion(request.path, reply.cutOff, true))
    else send(reply.status, { type: 'error', error: { type: 'error', message: reply.message } })
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const close = () => {
    server.close()
    server.closeAllConnections()
  }
  onTestFinished(close)
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close }
}

function completion(path: string, text: string, isCutOff: boolean) {
  if (path.endsWith('/chat/completions'))
    return { choices: [{ message: { role: 'assistant', content: text }, finish_reason: isCutOff ? 'length' : 'stop' }] }
  return {
    type: 'message',
    content: [{ type: 'text', text }],
    stop_reason: isCutOff ? 'max_tokens' : 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  }
}
