import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, vi } from 'vitest'
import { agent, sql } from '../../../test/support/agent.js'
import { startServer } from '../../../test/support/http.js'
import { claude, jsonl, saved } from '../../../test/support/logs.js'
import { openMemory, scratch } from '../../../test/support/memory.js'
import { clientHome, frontOf, openRemote } from '../../../test/support/remote.js'
import { thisMachine } from '../../events/machine.js'
import { AccessError, InputError, learn, NotFoundError, open } from '../../index.js'
import { SERVER_LIMITS } from '../../server/limits.js'
import { REMOTE_LIMITS } from './limits.js'

const SECRET = 'sk-ant-api03-Zq7xWv2LmN8pRt4YbC6dFg1HjK3sA5eU9iO0wXyZ'

it("keeps to the server's limits", () => {
  expect(SERVER_LIMITS).toMatchObject({ bodyBytes: REMOTE_LIMITS.bodyBytes, pageRows: REMOTE_LIMITS.pageRows })
})

it('throws the errors that a local store would, and lets the token decide who is speaking', async () => {
  clientHome()
  const server = await startServer()
  const memory = await openRemote(await server.issue({ source: 'ci', scopes: ['test'] }))
  const denied = [
    () => memory.freeze(),
    () => memory.embed(),
    () => agent(memory, { scope: 'other' }).works('ls'),
    () => agent(memory, { source: 'local' }).check('ls'),
    () => memory.with({ source: 'local' }).remember({ text: 'Mine.' }),
    async () => memory.with({ role: 'owner' }),
  ]
  for (const attempt of denied) await expect(attempt()).rejects.toThrow(AccessError)
  await expect(memory.why('../nothing')).rejects.toThrow(NotFoundError)
  await expect(memory.rules({ after: 'nonsense' })).rejects.toThrow(InputError)
  await expect(memory.with({ source: 'ci' }).remember({ text: 'Mine.' })).resolves.toMatchObject({ source: 'ci' })
  await expect(open({ store: server.url })).rejects.toThrow(/no token .* hardwon login/)
  await expect(open({ store: 'https://me:pw@localhost', token: 't' })).rejects.toThrow(/no user, password/)
  await expect(open({ store: server.url, token: 'two\nlines' })).rejects.toThrow(/one word/)
})

it("takes a call's scope from its folder, and retires a rule once its program is installed", async () => {
  const [repository, tools] = [scratch(), scratch()]
  clientHome({ PATH: tools })
  mkdirSync(join(repository, '.git'))
  writeFileSync(join(repository, '.git/HEAD'), 'ref: refs/heads/main\n')
  const server = await startServer()
  const memory = await openRemote(server, { scope: undefined, probes: true })
  const blind = await openRemote(server, { scope: memory.with({ cwd: repository }).scope })
  await agent(memory, { cwd: repository }).fails('frob', 'bash: frob: command not found', { exitCode: 127 })
  const [rule] = await blind.rules()
  expect(rule?.scope).toBe((await openMemory({ scope: undefined, probes: true, cwd: repository })).scope)
  expect((await agent(memory, { cwd: tools }).check('frob')).action).toBe('pass')
  expect((await agent(memory, { cwd: repository, machine: 'other' }).check('frob')).action).toBe('pass')
  expect((await agent(memory, { cwd: repository }).check('frob')).action).toBe('hold')

  writeFileSync(join(tools, 'frob'), '')
  expect((await agent(blind, { machine: thisMachine() }).check('frob')).action).toBe('hold')
  expect(await agent(memory, { cwd: repository }).isHeld('frob')).toBe(false)
  expect((await agent(memory, { cwd: repository }).check('frob')).action).toBe('pass')
  expect(await blind.rules()).toMatchObject([{ status: 'retired' }])
})

it('holds a query for as long as what it rested on is unchanged', async () => {
  clientHome()
  const memory = await openRemote(await startServer())
  const query = sql('SELECT age FROM singer')
  const basis = (version: string) => ({ singer: { version } })
  await agent(memory).fails(query, 'column "age" does not exist', { code: '42703', basis: basis('1') })
  const check = (version: string) => memory.check(agent(memory).call(query), { inspect: async () => basis(version) })
  expect([(await check('1')).action, (await check('2')).action]).toEqual(['hold', 'pass'])
})

it("counts a long call once, from a hook and from a log that is larger than a request's body", async () => {
  clientHome()
  const memory = await openRemote(await startServer())
  const input = { command: `echo ${'word '.repeat(3000)}`, list: Array(300).fill('x') }
  await memory.record({ tool: 'Bash', input, session: 's1', cwd: '/app' }, { ok: true })
  const padding = { notes: Array(100).fill('語'.repeat(7000)) }
  const line = (id: string, tool: string, given: object) => ({ tool, input: given, id, session: 's1', cwd: '/app' })
  const entries = [line('a', 'Bash', input), line('b', 'one', padding), line('c', 'two', padding)]
  entries.push(line('d', 'huge', { padding, again: padding }))
  const batch = entries.map(
    (call) => ({ type: 'call', call, result: { ok: true }, occurrence: 0, place: { file: 'f' } }) as const,
  )
  expect(await memory.logs.add('log', { entries: batch, cursor: { at: 4 } })).toMatchObject({
    newCalls: 2,
    problems: [{ reason: expect.stringContaining('too large') }],
  })
  expect([(await memory.logs.found('log')).calls.length, await memory.logs.cursor('log')]).toEqual([3, { at: 4 }])
})

it('sends only the options that a method has, but a request for a token whole', async () => {
  clientHome()
  const memory = await openRemote(await startServer())
  const [options, request] = [
    { all: true, limit: 5 },
    { source: 'ci', scope: 'shop' },
  ]
  expect(await memory.activity(options)).toEqual([])
  await expect(memory.tokens.issue(request)).rejects.toThrow(/"scope"/)
})

it('lets no secret onto the wire or into the spool', async () => {
  const { spooled } = clientHome()
  const owner = await startServer()
  const front = await frontOf(owner.url)
  const memory = await openRemote({ url: `${front.url}/`, token: owner.token })
  const text = `Never use the key ${SECRET} here, because it leaks.`
  const leaky = agent(memory, { session: SECRET, cwd: `/app/${SECRET}` })
  const call = { tool: 'fetch', input: { password: 'hunter2hunter2', text: `${'x '.repeat(1990)}${text.repeat(200)}` } }
  await leaky.check(call)
  await leaky.fails(call, text, { basis: { table: { version: text } } })
  await memory.ingest([{ role: 'user', text, session: SECRET, refused: call }])
  await memory.ingestInstructions({ file: SECRET, text })
  await memory.review((await memory.remember({ text })).id, 'edit', { text: `${text} Really.` })
  await Promise.all([memory.recall(text), memory.context(text), memory.rules({ search: text }), memory.respond(text)])
  await memory.knowledge({ search: text })
  await memory.teach({ text, intent: 'key', response: text })
  await memory.why(SECRET, { session: SECRET }).catch(() => {})
  memory.drafts.publish({ response: text })
  await vi.waitFor(() => expect(front.heard.join()).toContain('/team/v1/drafts'), 30_000)
  const log = [claude.user(text), claude.call('t1', `echo ${SECRET}`), claude.result('t1', text)]
  expect(await learn(memory, saved(jsonl(log)))).toMatchObject({ newCalls: 1, skipped: 0 })
  front.meddle = (_request, response) => response.destroy()
  await leaky.fails(call, text)

  expect(spooled()).toHaveLength(1)
  expect(JSON.stringify([front.heard, spooled()])).not.toMatch(/Zq7xWv2L|wXyZ|hunter2/)
})
