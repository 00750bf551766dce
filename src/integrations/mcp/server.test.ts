import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'
import { connect, ERAS, hardwon } from '../../../test/support/mcp.js'
import { openMemory } from '../../../test/support/memory.js'
import { BAD, GOOD, HOLD, NOT_FOUND, taughtMemory } from '../../../test/support/tools.js'
import { Database } from '../../store/sqlite/driver.js'
import { createMcpServer } from './server.js'
import { MAX_REPLY_CHARS } from './tools.js'

const FAILURE = { tool: 'shell', input: BAD, ok: false, exitCode: 127, output: NOT_FOUND }
const SUCCESS = { tool: 'shell', input: GOOD, ok: true }
const LESSON = 'Never deploy on a Friday, because nobody is there to roll it back.'
/** Where one host cuts descriptions and instructions. */
const MAX_DESCRIPTION_BYTES = 2048

/** The official client, on a server that is mounted as an HTTP server would mount it. */
async function mounted(memory, mode = ERAS.modern) {
  const handler = createMcpHandler(() => createMcpServer(memory, { session: 'chat' }))
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } })
  const fetch = (url, init) => handler.fetch(new Request(url, init))
  await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }))
  onTestFinished(() => client.close())
  const call = (name, input) => client.callTool({ name, arguments: input })
  return {
    client,
    call,
    data: async (...args) => (await call(...args)).structuredContent,
    text: async (...args) => (await call(...args)).content[0].text,
  }
}

describe.each(Object.entries(ERAS))('in the %s era', (era, mode) => {
  it('says what is known against a call each time that it is asked, and shows why', async () => {
    const { data, text } = await mounted(await taughtMemory(), mode)
    const advice = await data('check', { tool: 'Bash', input: BAD.command })
    expect(advice).toMatchObject({ action: 'hold', use: 'python3', message: expect.stringMatching(HOLD) })
    expect(JSON.parse(await text('check', { tool: 'shell', input: BAD }))).toEqual(advice)
    expect(await data('check', { tool: 'shell', input: GOOD })).toEqual({ action: 'pass' })
    expect(JSON.parse(await text('why', { id: advice.id }))).toMatchObject({
      error: NOT_FOUND,
      evidence: [{ what: 'failed', text: 'python …' }],
    })
  })

  it('serves on stdio, with the tools of a database that is read-only', async () => {
    const { home, json } = cliUser()
    new Database(join(home, 'app.db')).exec("CREATE TABLE singer (name); INSERT INTO singer VALUES ('alto')").close()
    const { client, call } = await connect(hardwon('mcp', '--database', 'sqlite:app.db'), home, mode)
    expect(client.getProtocolEra()).toBe(era)
    expect((await call('query', { sql: 'DELETE FROM singer' })).isError).toBe(true)
    expect((await call('query', { sql: 'SELECT name FROM singer' })).structuredContent.rows).toEqual([{ name: 'alto' }])
    await call('record', FAILURE)
    expect(await json(['trust', 'show', 'mcp'])).toMatchObject({ untrusted: 1, admitted: 0 })
  })
})

it('offers five tools, none destructive, each described within what hosts keep', async () => {
  const { client } = await mounted(await openMemory(), ERAS.legacy)
  const { tools } = await client.listTools()
  expect(tools.map(({ name }) => name).sort()).toEqual(['check', 'propose', 'recall', 'record', 'why'])
  for (const { annotations } of tools)
    expect(annotations.readOnlyHint || annotations.destructiveHint === false).toBe(true)
  for (const text of [client.getInstructions(), ...tools.map(({ description }) => description)])
    expect(Buffer.byteLength(text)).toBeLessThan(MAX_DESCRIPTION_BYTES)
})

it("compiles nothing from an agent's reports until the owner admits them", async () => {
  const memory = await openMemory()
  const { data } = await mounted(memory)
  expect(await data('record', FAILURE)).toEqual({
    verdict: 'missing',
    action: 'pass',
    admitted: false,
    reason: 'untrusted',
  })
  await data('record', SUCCESS)
  expect(await memory.rules()).toEqual([])
  await memory.trust.admit('mcp')
  expect(await data('check', { tool: 'shell', input: BAD })).toMatchObject({ action: 'hold', use: 'python3' })
})

it("does not let an agent's claim of success retire a rule", async () => {
  const { data } = await mounted(await taughtMemory())
  await data('record', { ...SUCCESS, input: BAD })
  expect((await data('check', { tool: 'shell', input: BAD })).action).toBe('hold')
})

it('recalls a proposal only after a review, even from a trusted agent', async () => {
  const memory = await openMemory()
  for (const _ of [1, 2, 3]) await memory.trust.report('mcp', 'good')
  const { data, text } = await mounted(memory)
  const { id } = await data('propose', { text: LESSON })
  expect(await data('propose', { text: LESSON })).toMatchObject({ id, status: 'candidate' })
  expect(await text('recall', { query: 'deploy' })).toBe('Nothing is remembered about that.')
  expect(await memory.review(id, 'promote')).toMatchObject({ source: 'mcp' })
  expect(await text('recall', { query: 'deploy' })).toContain(`${LESSON}\n(hardwon why ${id})`)
})

it('recalls a procedure whole and numbered', async () => {
  const memory = await openMemory()
  await memory.remember({ text: 'To release:\n1. Run the tests.\n2. Tag the commit.\n3. Publish the package.' })
  expect(await (await mounted(memory)).text('recall', { query: 'release' })).toMatch(
    /1\. Run.*\n2\. Tag.*\n3\. Publish/,
  )
})

it('leaves out whole the items that a host would cut', async () => {
  const memory = await openMemory()
  for (let index = 0; index < 20; index++)
    await memory.remember({ text: `Deploy note ${index}: ${`word${index} `.repeat(200)}end.` })
  const text = await (await mounted(memory)).text('recall', { query: 'deploy', limit: 20 })
  expect(text.length).toBeLessThan(MAX_REPLY_CHARS)
  expect(text).toMatch(/end\.\n\(hardwon why \w+\)\n\n\d+ more did not fit/)
})

it.each([
  ['record', FAILURE],
  ['propose', { text: LESSON }],
])('refuses a %s that names its own standing or place', async (name, input) => {
  const memory = await openMemory()
  const { call } = await mounted(memory)
  for (const field of ['source', 'scope', 'cwd', 'session', 'machine', 'at', 'status', 'strict'])
    expect(await call(name, { ...input, [field]: 'local' })).toMatchObject({ isError: true })
  expect((await memory.status()).events).toBe(0)
})

it('cannot be set up to speak as the owner', async () => {
  const memory = await openMemory()
  expect(() => createMcpServer(memory, { source: 'local' })).toThrow('always trusted')
})

it('answers an unknown id with an error that the model can read', async () => {
  const { call } = await mounted(await openMemory())
  expect(await call('why', { id: 'r0' })).toMatchObject({
    isError: true,
    content: [{ text: 'Nothing has the id r0.' }],
  })
})

it('lets queries write when told to', async () => {
  const { home } = cliUser()
  new Database(join(home, 'app.db')).exec('CREATE TABLE singer (name)').close()
  const { call } = await connect(hardwon('mcp', '--database', 'sqlite:app.db', '--write'), home, 'auto')
  await call('query', { sql: "INSERT INTO singer VALUES ('bass')" })
  expect((await call('query', { sql: 'SELECT name FROM singer' })).structuredContent.rows).toEqual([{ name: 'bass' }])
})

it('prints nothing but messages, survives garbage, and exits when its input ends', async () => {
  expect(await cliUser().run(['mcp'], { input: 'not JSON\n{}\n' })).toMatchObject({ code: 0, stdout: '' })
})

it('says so, and ends, when a message is too long to read', async () => {
  const { code, stderr } = await cliUser().run(['mcp'], { input: 'x'.repeat(11 * 1024 * 1024) })
  expect([code, stderr]).toEqual([0, expect.stringContaining('exceeded')])
})

it('answers what it was asked just before its input ended', async () => {
  const clientInfo = { name: 'test', version: '1' }
  const input = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'propose', arguments: { text: LESSON } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  const { stdout } = await cliUser().run(['mcp'], { input: input.join('') })
  expect(JSON.parse(stdout.trim().split('\n').at(-1))).toMatchObject({
    id: 2,
    result: { structuredContent: { status: 'candidate' } },
  })
})

it.each([
  [['--write'], 'need --database'],
  [['--database', 'ftp://nothing'], 'postgres://'],
])('refuses %j at once', async (flags, message) => {
  expect(await cliUser().run(['mcp', ...flags])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  })
})
