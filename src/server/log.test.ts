import { once } from 'node:events'
import { connect } from 'node:net'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { cliUser } from '../../test/support/cli.js'
import { clientOf, spawnServer, startServer } from '../../test/support/http.js'
import { scratch } from '../../test/support/memory.js'
import { Database } from '../store/sqlite/driver.js'
import { Log } from './log.js'

const PRIVATE = 'zanzibar'
const call = { tool: 'Bash', input: { command: `echo ${PRIVATE}` }, session: PRIVATE }

function captureLog() {
  const written = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => written.mockRestore())
  return () => written.mock.calls.map(([line]) => JSON.parse(line))
}

it('logs each request as a line of JSON, with nothing that the request carried', async () => {
  const store = join(scratch(), 'memory.db')
  const { url, owner, token, child, stderr } = await spawnServer(['--store', store, '--scope', 'shop', '--port', '0'])
  const issued = (await owner.post('/v1/tokens', { source: 'ada' })).token
  const ada = clientOf(url, issued)
  await ada.post('/v1/record', { call, result: { ok: false, output: PRIVATE } })
  await ada.send('POST', '/v1/check', { [PRIVATE]: 1 })
  await owner.send('GET', `/v1/status?scope=${PRIVATE}`)
  await clientOf(url, PRIVATE).send('GET', '/v1/status')
  await owner.send('GET', `/${PRIVATE}`)
  await fetch(`${url}/v1/status`, { headers: { origin: `https://${PRIVATE}.example` } })
  await owner.get('/health')
  const refuse = `CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'bad value "${PRIVATE}"'); END`
  new Database(store).exec(refuse).close()
  await owner.send('POST', '/v1/record', { call, result: { ok: true } })
  child.kill('SIGTERM')
  await once(child, 'close')

  const lines = stderr().trim().split('\n')
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { time: expect.stringMatching(/^\d{4}-.*Z$/), level: 'info', event: 'listening', url },
    { event: 'request', method: 'POST', operation: 'tokens.issue', status: 200, durationMs: expect.any(Number) },
    { level: 'warn', message: expect.stringContaining('below the trust gate') },
    { operation: 'record', status: 200, source: 'ada', role: 'agent' },
    { operation: 'check', status: 400, code: 'bad_request' },
    { method: 'GET', status: 200, role: 'owner' },
    { operation: 'status', status: 401 },
    { status: 404, code: 'not_found' },
    { status: 403, code: 'forbidden' },
    { level: 'error', operation: 'record', code: 'SQLITE_CONSTRAINT_TRIGGER', message: expect.stringContaining(store) },
    { operation: 'record', status: 503 },
    { event: 'stopping' },
    { event: 'stopped' },
  ])
  for (const secret of [PRIVATE, token, issued]) expect(stderr()).not.toContain(secret)
})

it('goes on serving when the reader of its log has gone', async () => {
  const { owner, child } = await spawnServer(['--store', ':memory:', '--port', '0'])
  child.stderr.destroy()
  for (const _ of [1, 2, 3]) await owner.get('/v1/status')
})

it('serves and stops though nobody reads its log', async () => {
  const { url, owner, child, exited } = await spawnServer(['--store', ':memory:', '--port', '0'])
  child.stderr.pause()
  const request = 'GET /none HTTP/1.1\r\nHost: localhost\r\n'
  const socket = connect(Number(new URL(url).port), '127.0.0.1').resume()
  socket.write(`${`${request}\r\n`.repeat(2500)}${request}Connection: close\r\n\r\n`)
  await once(socket, 'close')
  await owner.get('/v1/status')
  child.kill('SIGTERM')
  expect(await exited).toEqual([0, null])
})

it('drops lines while too much of the log is unread, and then says how many', () => {
  const [logged, log] = [captureLog(), new Log('warn')]
  const unread = vi.spyOn(process.stderr, 'writableLength', 'get').mockReturnValue(2 ** 21)
  for (const message of ['a', 'b']) log.warn(message)
  unread.mockRestore()
  for (const message of ['c', 'd']) log.warn(message)
  expect(logged()).toMatchObject([{ level: 'warn', event: 'dropped', lines: 2 }, { message: 'c' }, { message: 'd' }])
})

it('logs no requests in a program, unless it is asked to', async () => {
  const logged = captureLog()
  await (await startServer()).owner.get('/v1/status')
  expect(logged()).toEqual([])
  await (await startServer({ logLevel: 'info' })).owner.get('/v1/status')
  expect(logged().map(({ event }) => event)).toEqual(['listening', 'request'])
  expect(await cliUser().run(['serve', '--log-level', 'all'])).toMatchObject({ code: 2 })
})

it("gives the stack of an error that is not Hardwon's, and not its message", () => {
  const logged = captureLog()
  new Log('error').error(new TypeError(`Cannot convert ${PRIVATE}\n    at ${PRIVATE}`))
  expect(logged()).toMatchObject([
    { error: 'TypeError', stack: expect.arrayContaining([expect.stringContaining('log.test')]) },
  ])
  expect(JSON.stringify(logged())).not.toContain(PRIVATE)
})
