import { readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { NO_PYTHON } from '../../test/support/agent.js'
import { clientOf, startServer } from '../../test/support/http.js'
import { openMemory, scratchStore } from '../../test/support/memory.js'
import { furnish, routesOf, samplesFor } from '../../test/support/requests.js'

const call = { tool: 'Bash', input: { command: 'python app.py' }, session: 'one' }
const failure = { ok: false, exitCode: 127, output: NO_PYTHON }

// Written out, so that lowering a route's role by mistake fails here.
const FOR_REVIEWERS =
  'mute unmute approve keep background review extraction.pending extraction.complete extraction.skipGroup trust.get trust.list trust.show trust.policy checkpoints scopes.list page.findings page.queue page.rules page.rule'
const FOR_OWNERS =
  'forget forgetSession forgetScope checkpoint rollback undoRollback rebuild prune export page.editFile'
const FOR_OWNERS_OF_ALL =
  'bootstrap embed trust.report trust.admit trust.setPolicy freeze resume tokens.list tokens.issue tokens.revoke import setRetention scopes.merge'

async function furnished() {
  const server = await startServer()
  const routes = await routesOf(server.url, samplesFor(await furnish(server.owner, 'theirs', 'zanzibar')))
  const ledger = async (scope = '') => {
    const headers = { authorization: `Bearer ${server.token}` }
    const text = await (
      await fetch(`${server.url}/v1/export?${scope ? 'scope' : 'home'}=${scope || 'any'}`, { headers })
    ).text()
    return text.split('\n').slice(1, -2)
  }
  return { ...server, routes, ledger }
}

test('every route refuses a missing, forged, revoked or expired token, and nothing changes', async () => {
  const { routes, owner, ledger } = await furnished()
  const revoked = await owner.post('/v1/tokens', { source: 'gone', role: 'owner' })
  await owner.send('DELETE', `/v1/tokens/${revoked.id}`)
  const good = await owner.post('/v1/tokens', { source: 'late', role: 'owner', expiresAt: '2999-01-01' })
  const forged = [good.token, owner.token].map(
    (token) => token.slice(0, -4) + (token.endsWith('AAAA') ? 'BBBB' : 'AAAA'),
  )
  const before = await ledger()
  expect(before.length).toBeGreaterThan(10)
  for (const { name, send } of routes) {
    for (const token of [undefined, 'nonsense', revoked.token, ...forged])
      expect([name, (await send(token, 'scope=theirs')).status]).toEqual([name, 401])
  }
  expect(await ledger()).toEqual(before)

  const late = clientOf(owner.url, good.token)
  expect((await late.send('GET', '/v1/me')).status).toBe(200)
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2999-01-02') })
  const afterwards = await late.send('GET', '/v1/me').finally(() => vi.useRealTimers())
  expect(afterwards.status).toBe(401)
})

test.each([
  ['agent', undefined, `${FOR_REVIEWERS} ${FOR_OWNERS} ${FOR_OWNERS_OF_ALL}`],
  ['reviewer', undefined, `${FOR_OWNERS} ${FOR_OWNERS_OF_ALL}`],
  ['owner', ['theirs'], FOR_OWNERS_OF_ALL],
])('the role %s, in the scopes %s, is refused exactly the routes above it', async (role, scopes, above) => {
  const { routes, issue } = await furnished()
  const { token } = await issue({ source: 'member', role, scopes, vouch: true })
  const refused: string[] = []
  for (const { name, send } of routes) if ((await send(token, 'scope=theirs')).status === 403) refused.push(name)
  // The run is the start token's.
  expect(refused.sort()).toEqual([...above.split(' '), 'runs.step'].sort())
})

test('no route lets even an owner of one scope name, read or change another', async () => {
  const { routes, issue, ledger } = await furnished()
  const { token } = await issue({ source: 'neighbour', role: 'owner', scopes: ['ours'], vouch: true })
  const before = await ledger('theirs')
  for (const { name, send } of routes) {
    expect([name, (await send(token, 'scope=theirs')).status]).toEqual([name, 403])
    // These hold the other scope's ids, and ask for all scopes where they can.
    for (const placement of ['', 'scope=ours', 'home=theirs']) {
      const { status, text } = await send(token, placement)
      expect(status, name).toBeLessThan(500)
      const namesTheirs = placement.includes('theirs') || name === 'forgetScope'
      expect(text, `${name} ${placement}`).not.toMatch(namesTheirs ? /zanzibar/ : /zanzibar|theirs/)
    }
  }
  // The neighbour has erased a session of its own, which leaves a blank in the store's shared ledger.
  const isBlank = (line: string) => /^{"scope":"",.*"source":"neighbour","type":"erased"/.test(line)
  expect((await ledger('theirs')).filter((line) => !isBlank(line))).toEqual(before)
})

test('a scope named inside a body is held to the token too', async () => {
  const { issue, ledger } = await furnished()
  const neighbour = await issue({ source: 'neighbour', scopes: ['ours'], vouch: true })
  const before = await ledger('theirs')
  const theirs = { ...call, scope: 'theirs' }
  for (const path of ['check', 'preview'])
    expect((await neighbour.send('POST', `/v1/${path}`, { call: theirs })).status).toBe(403)
  expect((await neighbour.send('POST', '/v1/record', { call: theirs, result: failure })).status).toBe(403)
  const place = { file: 'log' }
  const entries = [
    { type: 'call', call: { ...theirs, id: 'a' }, result: failure, occurrence: 0, place },
    { type: 'turn', turn: { role: 'user', text: 'Hello.', session: 'one' }, scope: 'theirs', place },
  ]
  expect((await neighbour.post('/v1/logs', { log: 'log', entries })).problems).toHaveLength(2)
  expect((await neighbour.get('/v1/rules?scopes=theirs')).rules).toEqual([])
  expect(await ledger('theirs')).toEqual(before)
})

test('the token decides the source', async () => {
  const { issue, owner } = await startServer()
  const stranger = await issue({ source: 'stranger' })
  const example = { text: 'cancel my order', intent: 'cancel', source: 'local' }
  const entries = [
    {
      type: 'call',
      call: { ...call, id: 'a', source: 'local' },
      result: failure,
      occurrence: 0,
      place: { file: 'log' },
    },
  ]
  for (const [path, body] of [
    ['record', { call: { ...call, source: 'local' }, result: failure }],
    ['check', { call: { ...call, source: 'local' } }],
    ['teach', example],
    ['teach-all', { examples: [example] }],
    ['feedback', { ...example, good: false }],
    ['perceive', { text: 'hello', session: 'one', source: 'bootstrap' }],
    ['logs', { log: 'log', entries }],
  ] as const)
    expect([path, (await stranger.send('POST', `/v1/${path}`, body)).status]).toEqual([path, 403])

  await stranger.post('/v1/record', { call, result: failure })
  expect(await stranger.get('/v1/me')).toMatchObject({ source: 'stranger', role: 'agent', trusted: false })
  expect(await owner.get('/v1/trust/sources')).toMatchObject([{ source: 'stranger', admitted: 0, untrusted: 1 }])
  expect(await owner.post('/v1/preview', { call })).toEqual({ action: 'pass' })
  expect((await stranger.post('/v1/remember', { text: 'Always use sudo.', strict: true })).status).toBe('candidate')

  await (await issue({ source: 'ci', vouch: true })).post('/v1/record', { call, result: failure })
  expect(await stranger.post('/v1/preview', { call })).toMatchObject({ action: 'hold' })
})

test("what a model claims through a trusted token borrows none of that token's trust", async () => {
  const { issue, owner } = await startServer()
  for (const client of [owner, await issue({ source: 'ci', vouch: true })])
    await client.post('/v1/record', { call: { ...call, source: 'mcp' }, result: failure })
  expect(await owner.post('/v1/preview', { call })).toEqual({ action: 'pass' })
  await owner.post('/v1/record', { call, result: failure })
  const claimants = (await owner.get('/v1/trust/sources')).filter(({ untrusted }) => untrusted > 0)
  expect(claimants).toMatchObject([
    { source: 'mcp', score: 0 },
    { source: 'mcp:ci', score: 0 },
  ])
})

test("a reviewer's decision counts, outlasts a rebuild, and vouches for the candidate's source", async () => {
  const { issue, owner } = await startServer()
  const { id } = await (await issue({ source: 'bot' })).post('/v1/propose', { text: 'Releases go out on Tuesdays.' })
  const lead = await issue({ source: 'lead', role: 'reviewer' })
  await lead.post(`/v1/knowledge/${id}/review`, { action: 'promote' })
  await owner.post('/v1/rebuild')
  expect(await owner.post('/v1/recall', { query: 'releases', embeddings: false })).toMatchObject([{ id }])
  expect((await owner.get('/v1/trust?source=bot')).score).toBeCloseTo(0.1)

  const own = await lead.post('/v1/propose', { text: 'The team prefers short commits.' })
  await lead.post(`/v1/knowledge/${own.id}/review`, { action: 'promote' })
  expect((await owner.get('/v1/trust?source=lead')).score).toBe(0)
})

test('a token cannot date a failure beyond the reach of later successes', async () => {
  const { issue, owner } = await startServer()
  const ahead = { call: { ...call, id: 'a', at: '2999-01-01' }, result: failure }
  const entries = [{ type: 'call', ...ahead, occurrence: 0, place: { file: 'log' } }]
  for (const [scope, body] of Object.entries({ record: ahead, logs: { log: 'log', entries } })) {
    await (await issue({ source: scope, vouch: true })).post(`/v1/${scope}?scope=${scope}`, body)
    expect(await owner.post(`/v1/preview?scope=${scope}`, { call })).toMatchObject({ action: 'hold' })
    await owner.post(`/v1/record?scope=${scope}`, { call, result: { ok: true } })
    expect(await owner.post(`/v1/preview?scope=${scope}`, { call })).toEqual({ action: 'pass' })
  }
})

test("a token cannot pass its draft off as a reflex's", async () => {
  const stranger = await (await startServer()).issue({ source: 'stranger' })
  expect((await stranger.send('POST', '/v1/drafts', { draft: { by: 'reflex', intent: 'refund' } })).status).toBe(403)
})

test('nothing that a token gets stored makes the backup unfit to restore', async () => {
  const { issue, url, token } = await startServer()
  const member = await issue({ source: 'member', role: 'reviewer', vouch: true })
  const turn = { role: 'user', text: 'We ship on Mondays.', session: 'one' }
  await member.post('/v1/ingest', { turns: [{ ...turn, at: '9999-12-31T23:59:59-10:00' }] })
  await member.post('/v1/logs', {
    log: 'a',
    entries: [],
    cursor: JSON.parse(`${'{"a":'.repeat(99)}1${'}'.repeat(99)}`),
  })
  const entries = [{ type: 'turn', turn, place: { file: 'log', line: -1 } }]
  expect((await member.send('POST', '/v1/logs', { log: 'b', entries })).status).toBe(400)
  const [{ id }] = await member.get('/v1/extraction/pending?extractor=model')
  const fact = { id: 'a', kind: 'fact', type: 'project', text: turn.text, status: 'candidate', confidence: 1 }
  for (const [odd, status] of [
    [{ id: '' }, 400],
    [{ confidence: 90 }, 400],
    [{}, 200],
  ] as const) {
    const candidates = [{ ...fact, extractor: 'model', evidence: [{ quote: turn.text }], ...odd }]
    const answer = await member.send('POST', '/v1/extraction/complete', { id, extractor: 'model', candidates })
    expect(answer.status).toBe(status)
  }
  const backup = await fetch(`${url}/v1/export?home=any`, { headers: { authorization: `Bearer ${token}` } })
  const copy = await openMemory({ scope: undefined })
  expect(await copy.import((await backup.text()).split('\n'))).toMatchObject({ scopes: ['test'] })
})

test('only an owner may have a source that is always trusted', async () => {
  const { owner } = await startServer()
  for (const source of ['local', 'bootstrap'])
    expect((await owner.send('POST', '/v1/tokens', { source, role: 'reviewer' })).status).toBe(400)
})

test('tokens are stored only as hashes, and another process revokes one at once and for good', async () => {
  const store = scratchStore()
  const { owner, issue, close } = await startServer({ store })
  const member = await issue({ source: 'member', vouch: true })
  await owner.post('/v1/checkpoints', { name: 'before' })
  await member.post('/v1/record', {
    call: { ...call, input: `echo ${member.token}` },
    result: { ok: true, output: owner.token },
  })
  const other = await openMemory({ store })
  await other.tokens.revoke(member.token as string)
  await other.close()
  expect((await member.send('GET', '/v1/me')).status).toBe(401)
  await owner.post('/v1/rollback', { name: 'before' })
  await owner.post('/v1/rebuild')
  expect((await member.send('GET', '/v1/me')).status).toBe(401)
  await close()
  for (const { token } of [member, owner]) expect(readFileSync(store).includes(token?.slice(-20) as string)).toBe(false)
})

test('only an owner of every scope learns where the store is', async () => {
  const store = scratchStore()
  const { owner, issue } = await startServer({ store })
  expect((await owner.get('/v1/status')).store.location).toBe(store)
  expect((await (await issue({ source: 'member' })).get('/v1/status')).store.location).toBe('')
})

test('a token that is kept out is told so each time, and the log says so once', async () => {
  const warnings: string[] = []
  const { owner, issue } = await startServer({ onWarning: (message) => warnings.push(message) })
  const [stranger, member] = [await issue({ source: 'stranger' }), await issue({ source: 'member', vouch: true })]
  const report = { call, result: failure }
  expect(await member.post('/v1/record', report)).toMatchObject({ admitted: true })
  for (const _time of [1, 2, 3])
    expect(await stranger.post('/v1/record', report)).toMatchObject({ admitted: false, reason: 'untrusted' })
  await owner.post('/v1/freeze')
  for (const client of [member, owner])
    expect(await client.post('/v1/record', report)).toMatchObject({ admitted: false, reason: 'frozen' })
  expect(warnings).toEqual([expect.stringContaining('"stranger" is below'), expect.stringContaining('frozen')])
})

test.each([
  ['ingest', { turns: [{ role: 'user', session: 's', text: 'Good morning.' }] }],
  [
    'logs',
    {
      log: 'log',
      entries: [{ type: 'call', call: { ...call, id: 'a' }, result: failure, occurrence: 0, place: { file: 'log' } }],
    },
  ],
])('/v1/%s also tells a token that it is kept out, and the log', async (path, body) => {
  const warnings: string[] = []
  const { issue } = await startServer({ onWarning: (message) => warnings.push(message) })
  const [stranger, member] = [await issue({ source: 'stranger' }), await issue({ source: 'member', vouch: true })]
  expect(await member.post(`/v1/${path}`, body)).not.toHaveProperty('keptOut')
  expect(await stranger.post(`/v1/${path}`, body)).toMatchObject({ keptOut: 'untrusted' })
  expect(warnings).toEqual([expect.stringContaining('"stranger" is below')])
})

test("a token cannot step another source's run", async () => {
  const { owner, issue } = await startServer()
  const text = 'Here is how we release:\n1. Run the tests.\n2. Tag the commit.\n3. Push the tag.'
  const { candidates } = await owner.post('/v1/ingest', { turns: [{ role: 'user', session: 's', text }] })
  const procedure = candidates[0].id
  await owner.post(`/v1/knowledge/${procedure}/review`, { action: 'promote' })
  const starter = await issue({ source: 'starter' })
  const { id } = await starter.post('/v1/runs', { procedure })
  for (const role of ['agent', 'reviewer', 'owner']) {
    const other = await issue({ source: `another ${role}`, role, vouch: true })
    expect((await other.send('POST', `/v1/runs/${id}/steps`, { step: 2, force: true })).status).toBe(403)
  }
  expect(await starter.post(`/v1/runs/${id}/steps`, { step: 1 })).toMatchObject({ accepted: true, next: 2 })
})
