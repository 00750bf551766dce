import { once } from 'node:events'
import { request } from 'node:http'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { cliUser } from '../../test/support/cli.js'
import { clientOf, spawnServer, startServer } from '../../test/support/http.js'
import { openMemory, scratchStore } from '../../test/support/memory.js'
import { furnish, samplesFor } from '../../test/support/requests.js'

const call = { tool: 'Bash', input: { command: 'ls' }, session: 'one' }

/** A request whose headers and body the test controls, as `fetch` does not allow. */
function begin(url: string, headers: Record<string, string | number>, method = 'POST') {
  const outgoing = request(url, { method, headers, agent: false })
  const answer = once(outgoing, 'response').then(async ([response]) => ({
    status: response.statusCode,
    body: JSON.parse((await response.toArray()).join('')),
  }))
  return { outgoing: outgoing.on('error', () => {}), answer }
}

function send(url: string, headers: Record<string, string | number>, body?: string) {
  const { outgoing, answer } = begin(url, headers, body === undefined ? 'GET' : 'POST')
  outgoing.end(body)
  return answer
}

test('a foreign Host or Origin is refused, even with a token and on routes that need none', async () => {
  const { url, token } = await startServer({ allowHosts: ['Memory.example'] })
  const { host, port } = new URL(url)
  const cases: [Record<string, string>, number][] = [
    [{ host: `localhost:${port}` }, 200],
    [{ host: 'memory.example' }, 200],
    [{ host, origin: url }, 200],
    [{ host, origin: 'https://memory.example' }, 200],
    [{ host: `rebound.example:${port}` }, 403],
    [{ host: `localhost.rebound.example:${port}`, origin: `http://localhost.rebound.example:${port}` }, 403],
    [{ host, origin: 'https://other.example' }, 403],
    [{ host, origin: 'http://127.0.0.1:1' }, 403],
    [{ host, origin: 'null' }, 403],
  ]
  for (const [headers, status] of cases) {
    for (const path of ['/v1/me', '/health', '/openapi.json'])
      expect([headers, (await send(url + path, { authorization: `Bearer ${token}`, ...headers })).status]).toEqual([
        headers,
        status,
      ])
  }
})

test('a body that is too large is refused before it has all arrived', async () => {
  const { url, token } = await startServer()
  const authorization = `Bearer ${token}`
  const declared = begin(`${url}/v1/record`, { authorization, 'content-length': 2 ** 30 })
  declared.outgoing.write('{')
  const chunked = begin(`${url}/v1/record`, { authorization })
  chunked.outgoing.write(' '.repeat(5 * 2 ** 20))
  for (const { answer, outgoing } of [declared, chunked]) {
    expect(await answer).toEqual({
      status: 413,
      body: { error: { code: 'too_large', message: 'The body is larger than 4 MiB.' } },
    })
    outgoing.destroy()
  }
})

test('a bad request gets a message that names its cause', async () => {
  const { url, token, owner } = await startServer()
  const refusal = async (path: string, body?: string) => {
    const answer = await send(url + path, { authorization: `Bearer ${token}` }, body)
    return `${answer.status} ${answer.body.error?.message}`
  }
  expect(await refusal('/v1/check', '['.repeat(1e6))).toBe(
    '400 The body is nested deeper than the limit of 100 levels.',
  )
  expect(await refusal('/v1/check', '{"call":')).toMatch(/^400 The body is not JSON/)
  expect(await refusal('/v1/check', '3')).toBe('400 The body must be a JSON object.')
  expect(await refusal('/v1/record', JSON.stringify({ call, result: { ok: true, exit_code: 1 } }))).toMatch(
    /^400 result: .*"exit_code"/,
  )
  expect(await refusal('/v1/check', JSON.stringify({ call: { ...call, at: '2026-02-31' } }))).toMatch(/^400 The time/)
  expect(await refusal('/v1/rules?limit=1001')).toMatch(/^400 limit: .*1000/)
  expect(await refusal('/v1/rules?after=x')).toMatch(/^400 After must be/)
  expect(await refusal('/v1/rules?scope=')).toMatch(/^400 The scope/)
  expect(await refusal('/v1/rollback?preview=true', '{"name":"start"}')).toMatch(/^400 .*preview.* body/)
  expect(await refusal('/v1/why/r123')).toBe('404 Nothing has the id r123.')
  expect(await refusal('/v1/check')).toBe('405 This route takes POST.')
  expect(await refusal('/v2/check')).toMatch(/^404 There is no such route/)
  expect((await owner.get('/v1/status')).events).toBe(0)
  expect(
    (await send(`${url}/v1/check`, { authorization: `Bearer ${token}` }, `\ufeff${JSON.stringify({ call })}`)).status,
  ).toBe(200)
})

test('no value in any field of a body is taken for a fault of the server', async () => {
  const errors: unknown[] = []
  const { url, owner } = await startServer({ rate: 1e6, onError: (error) => errors.push(error) })
  const samples = samplesFor(await furnish(owner, 'test', 'zanzibar'))
  const { paths } = await clientOf(url, undefined).get('/openapi.json')
  const posts = Object.entries(paths).flatMap(([path, { post }]) => {
    const { id = '', body } = samples[post?.operationId] ?? {}
    return typeof body === 'object' && path !== '/mcp' ? [{ path: path.replace('{id}', id), body }] : []
  })
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('', '\0', '\ud800', '__proto__', 'x'.repeat(2000), -1, 1e300),
  )
  const spoil = (value, [step, ...rest]: number[], replacement: unknown) => {
    const keys = typeof value === 'object' && step !== undefined ? Object.keys(value) : []
    const key = keys[step % keys.length]
    return key === undefined
      ? replacement
      : Object.assign(structuredClone(value), { [key]: spoil(value[key], rest, replacement) })
  }
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...posts),
      fc.array(fc.nat(), { minLength: 2, maxLength: 4 }),
      odd,
      async ({ path, body }, steps, value) => {
        expect((await owner.send('POST', path, spoil(body, steps, value))).status, String(errors[0])).toBeLessThan(500)
      },
    ),
    { seed: 7, numRuns: 600 },
  )
})

test('a token that floods is slowed, and others are not', async () => {
  const { issue } = await startServer({ rate: 2 })
  const [noisy, quiet] = [await issue({ source: 'noisy' }), await issue({ source: 'quiet' })]
  const answers = await Promise.all(Array.from({ length: 40 }, () => noisy.send('POST', '/v1/check', { call })))
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 429]))
  expect(await quiet.post('/v1/check', { call })).toEqual({ action: 'pass' })
  await vi.waitFor(() => noisy.post('/v1/check', { call }), { timeout: 10_000, interval: 300 })
})

test('at SIGTERM it finishes the request that has begun, takes no other, and exits cleanly', async () => {
  const store = scratchStore()
  const { url, token, child, exited } = await spawnServer(['--store', store, '--port', '0', '--scope', 'test'])
  const body = JSON.stringify({ call, result: { ok: true } })
  const headers = { authorization: `Bearer ${token}`, 'content-length': body.length, expect: '100-continue' }
  const { outgoing, answer } = begin(`${url}/v1/record`, headers)
  await once(outgoing, 'continue')
  child.kill('SIGTERM')
  await vi.waitFor(() => expect(send(`${url}/health`, {})).rejects.toThrow(), { timeout: 10_000 })
  outgoing.end(body)
  expect((await answer).status).toBe(200)
  expect(await exited).toEqual([0, null])
  expect((await (await openMemory({ store })).status()).calls).toBe(1)
})

test('a port that was asked for and is taken is an error, and an attached server ends with its input', async () => {
  const { url, child, exited } = await spawnServer(['--port', '0', '--attached'])
  const { port, hostname } = new URL(url)
  expect(hostname).toBe('127.0.0.1')
  expect(await cliUser().run(['serve', '--port', port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('it is in use'),
  })
  child.stdin.end()
  expect(await exited).toEqual([0, null])
})

test('tokens are issued, listed and revoked from the command line', async () => {
  const user = cliUser()
  const issued = await user.json(['token', 'issue', 'ci', '--scopes', 'a', 'b', '--vouch', '--days', '30'])
  const { url, token } = await startServer({ store: user.store, startToken: false })
  const ci = clientOf(url, issued.token)
  expect(token).toBeUndefined()
  expect(await ci.get('/v1/me')).toMatchObject({ source: 'ci', scopes: ['a', 'b'], scope: 'a', trusted: true })
  const { stdout } = await user.run(['token', 'list'])
  expect(stdout).toMatch(new RegExp(`${issued.id} +ci +agent +a, b .* good until`))
  expect((await user.run(['token', 'revoke', issued.id])).code).toBe(0)
  expect((await ci.send('GET', '/v1/me')).status).toBe(401)
})
