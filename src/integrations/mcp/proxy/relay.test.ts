import { PassThrough, Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'
import { BAD, NOT_FOUND, taughtMemory } from '../../../../test/support/tools.js'
import { IDLE_MS } from '../session.js'
import { framesOf, MAX_MESSAGE_BYTES } from './frames.js'
import { relay } from './relay.js'
import { serverName } from './server-name.js'

const FAILED = { content: [{ type: 'text', text: NOT_FOUND }], isError: true }
const line = (message) =>
  typeof message === 'string' ? message : `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`
const call = (id, params) => ({ id, method: 'tools/call', params: { name: 'shell', arguments: BAD, ...params } })

/** A relay whose two ends the test plays. Each send resolves to who heard what next. */
function wire(memory) {
  const [client, server] = [0, 1].map(() => ({ from: new PassThrough(), to: new PassThrough() }))
  const heard = new PassThrough({ objectMode: true })
  client.to.on('data', (bytes) => heard.write({ client: String(bytes) }))
  server.to.on('data', (bytes) => heard.write({ server: String(bytes) }))
  relay(client, server, 'box', { memory })
  const queue = heard[Symbol.asyncIterator]()
  const next = async () => (await queue.next()).value
  const sender = (side) => (message) => {
    side.from.write(line(message))
    return next()
  }
  return { client: sender(client), server: sender(server), next, fromClient: client.from }
}

const eventsIn = async (memory) => (await memory.status()).events

it('relays any bytes both ways, however they are cut', async () => {
  const memory = await openMemory()
  const piece = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    fc.constantFrom('\n', '\r\n', line(call(1)), line({ id: 2, result: FAILED })),
  )
  const chunks = fc.array(piece.map((each) => Buffer.from(each)))
  const property = fc.asyncProperty(chunks, chunks, async (up, down) => {
    const [client, server] = [up, down].map((each) => ({ from: Readable.from(each), to: new PassThrough() }))
    const heard = Promise.all([buffer(server.to), buffer(client.to)])
    await relay(client, server, 'box', { memory })
    client.to.end()
    expect(await heard).toEqual([Buffer.concat(up), Buffer.concat(down)])
  })
  await fc.assert(property, { seed: 1, numRuns: 60 })
})

it('marks as whole exactly the lines within the limit', async () => {
  const property = fc.asyncProperty(fc.array(fc.stringMatching(/^[a\n]{0,9}$/)), async (chunks) => {
    const frames = await Readable.from(framesOf(Readable.from(chunks.map((each) => Buffer.from(each))), 4)).toArray()
    const short = (chunks.join('').match(/a*\n/g) ?? []).filter(({ length }) => length <= 4)
    expect(frames.map(({ bytes }) => bytes).join('')).toBe(chunks.join(''))
    expect(frames.filter(({ whole }) => whole).map(({ bytes }) => String(bytes))).toEqual(short)
  })
  await fc.assert(property, { seed: 1 })
})

it.each([
  [7, undefined, undefined],
  ['7', { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' }, 'complete'],
])('answers a held call under its id %j, in its era', async (id, _meta, resultType) => {
  const { client } = await wire(await taughtMemory()).client(call(id, { _meta }))
  expect(JSON.parse(client)).toEqual({
    jsonrpc: '2.0',
    id,
    result: { resultType, isError: true, content: [expect.anything()] },
  })
})

it.each([
  [
    'a result',
    `{"id":2, "result":{"content":[ {"type":"text","text":"é ${NOT_FOUND}"} §],"isError":true,"structuredContent":{"n":9007199254740993,"x":1.0}}}\r\n`,
  ],
  ['an error', `{"id":2, "error":{"code":-32603,"message":"é ${NOT_FOUND}§","data":1e2}}\n`],
])('adds a note to %s and changes no other byte', async (_kind, response) => {
  const { client, server } = wire(await taughtMemory())
  await client(call(1))
  await client(call(2))
  const [before, after] = response.split('§')
  const { client: heard } = await server(before + after)
  expect([heard.slice(0, before.length), heard.slice(-after.length)]).toEqual([before, after])
  expect(JSON.stringify(JSON.parse(heard))).toContain('Hardwon note:')
})

it.each([
  ['answers a question', call(1, { inputResponses: {} })],
  ['carries request state', call(1, { requestState: 'x' })],
  ['asks for a task', call(1, { task: {} })],
  ['is in a batch', `${JSON.stringify([call(1)])}\n`],
  ['has an id too large to echo', line(call(1)).replace('"id":1', '"id":9007199254740993')],
  ['is a notification', call(undefined)],
])('never holds a call that %s', async (_how, request) => {
  expect(await wire(await taughtMemory()).client(request)).toEqual({ server: line(request) })
})

it.each([
  ['a request for input', { id: 1, result: { resultType: 'input_required', requestState: 'x' } }],
  ['a task handle', { id: 1, result: { task: { taskId: 't' } } }],
  ['an unsupported version', { id: 1, error: { code: -32022, message: 'Unsupported' } }],
  ['a request to sign in', { id: 1, error: { code: -32042, message: 'Unauthorized' } }],
  ['an answer to the id as a string', { id: '1', result: FAILED }],
])('takes %s for no outcome', async (_what, response) => {
  const memory = await openMemory()
  const { client, server } = wire(memory)
  await client(call(1))
  expect(await server(response)).toEqual({ client: line(response) })
  expect(await eventsIn(memory)).toBe(0)
})

it("keeps the server's own request apart from the call with the same id", async () => {
  const memory = await openMemory()
  const { client, server } = wire(memory)
  await client(call(1))
  await server({ id: 1, method: 'roots/list' })
  await client({ id: 1, result: { roots: [] } })
  await server({ id: 1, result: FAILED })
  expect(await memory.rules()).toMatchObject([{ call: BAD.command }])
})

it('learns nothing from the late answer to a cancelled call', async () => {
  const memory = await openMemory()
  const { client, server } = wire(memory)
  await client(call(1))
  await client({ method: 'notifications/cancelled', params: { requestId: 1 } })
  await server({ id: 1, result: FAILED })
  expect(await eventsIn(memory)).toBe(0)
})

it('reads an exit code that the server called a success', async () => {
  const memory = await openMemory()
  const { client, server } = wire(memory)
  await client(call(1))
  await server({ id: 1, result: { content: FAILED.content, structuredContent: { exitCode: 127 } } })
  expect(await memory.rules()).toMatchObject([{ class: 'missing' }])
})

it('keeps a hold out of the middle of a message that is too long to read', async () => {
  const { client, server, next, fromClient } = wire(await taughtMemory())
  expect((await server('x'.repeat(MAX_MESSAGE_BYTES + 1))).client.length).toBe(MAX_MESSAGE_BYTES + 1)
  fromClient.write(line(call(1)))
  expect(await client({ id: 2, method: 'ping' })).toHaveProperty('server')
  expect(await server('end\n')).toEqual({ client: 'end\n' })
  expect((await next()).client).toContain('Hardwon held')
})

it('holds a call again after a pause long enough to end a conversation', async () => {
  const { client } = wire(await taughtMemory())
  expect(await client(call(1))).toHaveProperty('client')
  using _later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + IDLE_MS + 1)
  expect(await client(call(2))).toHaveProperty('client')
  expect(await client(call(3))).toHaveProperty('server')
})

it.each([
  ['npx -y @modelcontextprotocol/server-filesystem@1.2 /srv', 'server-filesystem'],
  ['docker run -i --rm -e TOKEN=abc ghcr.io/org/tracker:v1', 'tracker'],
  ['uvx --token abc mcp_git', 'mcp-git'],
  ['C:\\bin\\node.exe C:\\srv\\Weather.mjs', 'weather'],
  ['node', 'server'],
])('names the server of `%s`', (command, label) => {
  const name = serverName(command.split(' '))
  expect(name).toMatch(new RegExp(`^${label}-[\\da-f]{6}$`))
  expect(serverName([...command.split(' '), '--other'])).not.toBe(name)
})
