import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { built, cliUser } from '../../../../test/support/cli.js'
import { connect, ERAS, hardwon } from '../../../../test/support/mcp.js'
import { scratch } from '../../../../test/support/memory.js'

const MODERN = [process.execPath, resolve('test/support/modern-server.mjs'), built('store/sqlite/driver.js')]
const proxied = (command, ...flags) => hardwon('proxy', ...flags, '--', ...command)
const script = (code) => [process.execPath, '-e', code]

function filesystem(...files) {
  const folder = scratch()
  for (const file of files) writeFileSync(join(folder, file), `text of ${file}`)
  return [process.execPath, resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), folder]
}

describe('in front of the reference filesystem server', () => {
  const [MISSING, PRESENT] = [{ path: 'settings.yml' }, { path: 'settings.yaml' }]

  // This server knows only the older era, so a newer client probes it and falls back.
  it.each(['legacy', 'auto'])('is unseen in a first session, and holds in the second (%s client)', async (mode) => {
    const server = filesystem('settings.yaml', 'logo.png')
    const { home } = cliUser()
    const session = async (command) => {
      const { client, call } = await connect(command, home, mode)
      const said = [client.getServerVersion(), client.getServerCapabilities(), await client.listTools()]
      said.push(await call('read_text_file', MISSING), await call('read_text_file', PRESENT))
      return [...said, await call('read_media_file', { path: 'logo.png' })]
    }
    const direct = await session(server)
    expect(await session(proxied(server))).toEqual(direct)

    const { call } = await connect(proxied(server), home, mode)
    expect(await call('read_text_file', MISSING)).toEqual({
      isError: true,
      content: [{ type: 'text', text: expect.stringMatching(/^Hardwon held this call.*`settings.yaml` worked/) }],
    })
    const note = { type: 'text', text: expect.stringMatching(/^Hardwon note/) }
    expect(await call('read_text_file', MISSING)).toEqual({ ...direct[3], content: [...direct[3].content, note] })
  })

  it("does not hold one server's call for another's failure", async () => {
    const { home, json } = cliUser()
    const lacks = await connect(proxied(filesystem()), home)
    await lacks.call('read_text_file', MISSING)
    const has = await connect(proxied(filesystem('settings.yml')), home)
    expect((await has.call('read_text_file', MISSING)).content[0].text).toBe('text of settings.yml')
    expect(await json(['rules'])).toMatchObject([{ status: 'active' }])
  })

  it('still proxies when the store cannot be opened, and says so once', async () => {
    const { home } = cliUser()
    writeFileSync(join(home, 'store'), 'These are not the bytes of a database. '.repeat(9))
    const { call, stderr } = await connect(proxied(filesystem('settings.yaml'), '--store', 'store'), home)
    expect((await call('read_text_file', MISSING)).content[0].text).toContain('ENOENT')
    expect((await call('read_text_file', PRESENT)).content[0].text).toBe('text of settings.yaml')
    expect(stderr().match(/hardwon: calls run unguarded: .*no SQLite file/g)).toHaveLength(1)
  })
})

describe.each(Object.entries(ERAS))('in the %s era', (era, mode) => {
  it('holds with a result that the client accepts, and lets the repeat through', async () => {
    const { client, call } = await connect(proxied(MODERN), cliUser().home, mode)
    expect(client.getProtocolEra()).toBe(era)
    await client.listTools()
    const [wrong, right] = [{ sql: 'SELECT name FROM singers' }, { sql: 'SELECT name FROM singer' }]
    await call('sql', wrong)
    expect((await call('sql', right)).structuredContent).toEqual({ rows: [] })
    expect(await call('sql', wrong)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Hardwon held/) }],
    })
    expect((await call('sql', wrong)).content.map(({ text }) => text)).toEqual([
      'no such table: singers',
      expect.stringMatching(/^Hardwon note/),
    ])
  })

  it("relays the server's question, progress and a cancellation, and records one outcome", async () => {
    const { home, json } = cliUser()
    const { client, call, stderr } = await connect(proxied(MODERN), home, mode, {
      capabilities: { elicitation: { form: {} } },
    })
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'you' } }))
    expect((await call('greet')).content[0].text).toBe('Hello, you')
    const controller = new AbortController()
    await expect(
      call('wait', {}, { signal: controller.signal, onprogress: () => controller.abort() }),
    ).rejects.toThrow()
    await vi.waitUntil(() => stderr().includes('wait was cancelled'), 60_000)
    expect((await json(['status'])).events).toBe(1)
  })
})

describe('as a process', () => {
  it("passes on the server's arguments, last words, stderr and exit code", async () => {
    const code = `process.stdin.pipe(process.stdout); console.error(process.argv.slice(1).join()); process.exitCode = 7`
    const args = ['proxy', '--', ...script(code), '--', '--store', 'a b', '$HOME']
    expect(await cliUser().run(args, { input: 'not JSON\r\nno ending' })).toEqual({
      code: 7,
      stdout: 'not JSON\r\nno ending',
      stderr: '--store,a b,$HOME\n',
    })
  })

  it.each([
    ['ends when the server does, though the client stays', 'console.log(); process.exitCode = 3', false, [3, null]],
    ['dies of the signal that it passed on', 'console.log(); process.stdin.resume()', true, [null, 'SIGTERM']],
    [
      'lets the server handle a signal',
      "process.on('SIGTERM', () => process.exit(5)).stdin.resume(); console.log()",
      true,
      [5, null],
    ],
  ])('%s', async (_name, code, signal, ending) => {
    const [program, ...args] = proxied(script(code))
    const proxy = spawn(program, args, { env: { HOME: cliUser().home } })
    const exited = once(proxy, 'exit')
    await once(proxy.stdout, 'data')
    if (signal) proxy.kill('SIGTERM')
    expect(await exited).toEqual(ending)
  })

  it.each([
    [['--', './no-such-server'], 'Cannot start ./no-such-server'],
    [['--name', 'a__b', '--', 'node'], 'A server name'],
    [[], 'missing required argument'],
  ])('refuses %j', async (args, message) => {
    expect(await cliUser().run(['proxy', ...args])).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    })
  })
})
