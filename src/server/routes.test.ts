import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { NO_PYTHON } from '../../test/support/agent.js'
import { startServer } from '../../test/support/http.js'
import { ERAS } from '../../test/support/mcp.js'
import { scratch } from '../../test/support/memory.js'
import { furnish, routesOf, samplesFor } from '../../test/support/requests.js'
import { OPERATIONS } from '../memory/operations/index.js'
import * as schemas from '../memory/operations/schemas/index.js'
import { SERVER_LIMITS } from './limits.js'

const call = { tool: 'Bash', input: { command: 'python app.py' }, session: 'one' }
const failure = { ok: false, exitCode: 127, output: NO_PYTHON }
const outputOf = (name: string) => OPERATIONS.find((each) => each.name === name)?.output?.(schemas, z)

test('every route answers, with exactly the fields that its document promises', async () => {
  const { url, owner, token } = await startServer()
  const ids = await furnish(owner, 'test', 'zanzibar')
  const reflex = (await owner.get('/v1/reflexes'))[0].id
  for (const id of [
    ids.candidate,
    ids.procedure,
    ids.fact,
    ids.example,
    reflex,
    (await owner.get(`/v1/why/${ids.rule}`)).evidence[0].id,
  ]) {
    const explanation = await owner.get(`/v1/why/${id}`)
    expect(outputOf('why')?.parse(explanation)).toEqual(explanation)
  }
  await owner.post('/v1/remember?scope=spare', { text: 'This scope is here to be merged.' })
  const routes = await routesOf(url, samplesFor(ids))
  expect(routes).toHaveLength(OPERATIONS.length)
  // One would download a model, and the others have tests of their own.
  for (const { name, send } of routes.filter(({ name }) => !['embed', 'import', 'page.editFile'].includes(name))) {
    const { status, text } = await send(token)
    expect(status, `${name}: ${text}`).toBe(200)
    const output = outputOf(name)
    if (output) expect(output.parse(JSON.parse(text)), name).toEqual(JSON.parse(text))
  }
})

test('an export from one server is imported by another, even gzipped', async () => {
  const [from, to] = [await startServer(), await startServer()]
  await furnish(from.owner, 'test', 'zanzibar')
  const exported = await fetch(`${from.url}/v1/export`, { headers: { authorization: `Bearer ${from.token}` } })
  const headers = { authorization: `Bearer ${to.token}` }
  const imported = await (
    await fetch(`${to.url}/v1/import`, { method: 'POST', headers, body: gzipSync(await exported.text()) })
  ).json()
  expect(outputOf('import')?.parse(imported)).toEqual(imported)
  for (const path of ['/v1/rules', '/v1/knowledge', '/v1/reflexes'])
    expect(await to.owner.get(path)).toEqual(await from.owner.get(path))
})

test('a report that is delivered twice counts once, with or without an id', async () => {
  const { owner } = await startServer()
  const first = await owner.post('/v1/record', { call, result: failure, delivery: 'a' })
  expect(await owner.post('/v1/record', { call, result: failure, delivery: 'a' })).toEqual(first)
  await owner.post('/v1/rebuild')
  await owner.post('/v1/record', { call, result: failure, delivery: 'a' })
  expect((await owner.get('/v1/status')).calls).toBe(1)
  await owner.post('/v1/record', { call, result: failure, delivery: 'b' })
  expect((await owner.get('/v1/status')).calls).toBe(2)
})

test("the server never looks at its own disk, and asks the caller to look at the caller's", async () => {
  const { owner } = await startServer()
  const folder = scratch()
  const path = join(folder, 'notes.txt')
  const read = { tool: 'Bash', input: { command: `cat ${path}` }, session: 'one', cwd: folder }
  const node = { ...call, input: { command: 'node app.js' } }
  await owner.post('/v1/record', {
    call: read,
    result: { ok: false, output: `cat: ${path}: No such file or directory` },
  })
  await owner.post('/v1/record', { call: node, result: { ...failure, output: 'bash: node: command not found' } })
  writeFileSync(path, '')
  expect(await owner.post('/v1/check', { call: { ...node, session: 'two' } })).toMatchObject({ action: 'hold' })
  await owner.post('/v1/check', { call: read })
  expect((await owner.get('/v1/status')).rules.retired).toBe(0)

  const { events } = await owner.get('/v1/status')
  const asking = { call: { ...node, session: 'three' }, asks: ['findings'] }
  expect(await owner.post('/v1/check', asking)).toEqual({ action: 'ask', sought: [{ program: 'node' }] })
  expect((await owner.get('/v1/status')).events).toBe(events)
  expect(await owner.post('/v1/check', { ...asking, findings: [{ program: 'node', present: true }] })).toEqual({
    action: 'pass',
  })
  expect((await owner.get('/v1/status')).rules.retired).toBe(1)
})

test('a check that offers to look things up stores its hold only once the caller has looked', async () => {
  const { owner } = await startServer()
  await owner.post('/v1/record', { call, result: failure })
  const asking = { call: { ...call, session: 'two' }, asks: ['findings', 'basis'] }
  const holds = async () => (await owner.get('/v1/status')).holds
  expect([(await owner.post('/v1/check', asking)).action, await holds()]).toEqual(['ask', 0])
  const answered = { ...asking, findings: [{ program: 'python', present: false }] }
  expect([(await owner.post('/v1/preview', answered)).action, await holds()]).toEqual(['hold', 0])
  expect([(await owner.post('/v1/check', answered)).action, await holds()]).toEqual(['hold', 1])
  expect(await owner.post('/v1/check', answered)).toEqual({ action: 'pass' })
})

test('a missing program is missing only on the machine that said so', async () => {
  const { owner } = await startServer()
  await owner.post('/v1/record', { call: { ...call, machine: 'laptop' }, result: failure })
  const adviceOn = async (machine: string) => (await owner.post('/v1/preview', { call: { ...call, machine } })).action
  expect([await adviceOn('laptop'), await adviceOn('runner')]).toEqual(['hold', 'pass'])
})

test("a stream carries its own scope's drafts, and ends when the server stops", async () => {
  const { url, owner, issue, close } = await startServer()
  const { token } = await issue({ source: 'planner', role: 'reviewer', scopes: ['shop'] })
  const stream = await fetch(`${url}/v1/drafts`, { headers: { authorization: `Bearer ${token}` } })
  await owner.post('/v1/bootstrap?scope=shop', { examples: [{ text: 'where is my order', intent: 'track' }] })
  await owner.post('/v1/drafts?scope=bank', { draft: { response: 'Private.' } })
  await owner.post('/v1/perceive?scope=shop', { text: 'where is my order', session: 'chat' })
  await owner.post('/v1/drafts?scope=shop', { draft: { response: 'One\n\nevent: two', cost: 3 } })
  await close()
  const drafts = [...(await stream.text()).matchAll(/^event: draft\ndata: (.*)$/gm)].map(([, data]) => JSON.parse(data))
  expect(drafts).toMatchObject([
    { by: 'reflex', intent: 'track' },
    { by: 'planner', response: 'One\n\nevent: two', cost: 3 },
  ])
})

test('a connection that has sent nothing does not keep the server from stopping', async () => {
  const { url, owner, close } = await startServer()
  const socket = createConnection(Number(new URL(url).port), '127.0.0.1')
  await once(socket, 'connect')
  await owner.get('/v1/me')
  // With no timers, the deadline at which every connection is cut never comes.
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  const stopped = close()
  vi.useRealTimers()
  await Promise.all([stopped, once(socket, 'close')])
})

test('a token may hold only so many streams, and one that its reader leaves is given back', async () => {
  const { url, token } = await startServer()
  const open = () => fetch(`${url}/v1/drafts`, { headers: { authorization: `Bearer ${token}` } })
  const streams = await Promise.all(Array.from({ length: SERVER_LIMITS.streams }, open))
  expect([...new Set(streams.map(({ status }) => status)), (await open()).status]).toEqual([200, 429])
  await streams[0]?.body?.cancel()
  await expect.poll(async () => (await open()).status, { timeout: 60_000 }).toBe(200)
})

test.each(Object.entries(ERAS))(
  'an MCP client of the %s era speaks as its token, never as the owner',
  async (_era, mode) => {
    const { url, owner, issue } = await startServer()
    const connect = async (token?: string) => {
      const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } })
      onTestFinished(() => client.close())
      const requestInit = { headers: { authorization: `Bearer ${token}` } }
      await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }))
      return async (name: string, input: object) =>
        (await client.callTool({ name, arguments: input })).structuredContent
    }
    const [asOwner, asMember] = [
      await connect(owner.token),
      await connect((await issue({ source: 'member', vouch: true })).token),
    ]
    const python = { tool: 'Bash', input: 'python app.py' }
    await asOwner('record', { ...python, ...failure })
    expect(await asOwner('check', python)).toEqual({ action: 'pass' })
    await asMember('record', { ...python, ...failure })
    expect(await asOwner('check', python)).toMatchObject({ action: 'hold' })
    expect((await owner.get('/v1/trust/sources')).map(({ source }) => source).sort()).toEqual(['mcp', 'member'])
  },
)

test('metrics count requests, and what is within reach', async () => {
  const { url, owner, issue } = await startServer()
  await owner.post('/v1/record', { call, result: failure })
  await owner.send('POST', '/v1/record', {})
  await owner.get('/v1/trust/sources')
  const metrics = async (token?: string) =>
    (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text()
  expect((await metrics(owner.token)).split('\n')).toEqual(
    expect.arrayContaining([
      'hardwon_requests_total{operation="record",status="200"} 1',
      'hardwon_requests_total{operation="record",status="400"} 1',
      'hardwon_request_duration_seconds_count{operation="record"} 2',
      'hardwon_requests_total{operation="sources",status="200"} 1',
      'hardwon_rules{status="active"} 1',
      'hardwon_store_up 1',
    ]),
  )
  expect(await metrics((await issue({ source: 'member', scopes: ['other'] })).token)).toContain('\nhardwon_calls 0\n')
})
