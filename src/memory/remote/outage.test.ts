import { expect, it, onTestFinished, vi } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { spawnServer, startServer } from '../../../test/support/http.js'
import { scratchStore } from '../../../test/support/memory.js'
import { answering, clientHome, frontOf, openRemote, PATIENT, passing } from '../../../test/support/remote.js'
import { type Draft, type Memory, StoreError } from '../../index.js'
import { openAs } from '../open.js'
import { REMOTE_LIMITS } from './limits.js'
import { openSpool } from './server-client.js'

const PASS = { action: 'pass' }
const EVENTUALLY = 60_000
const refusal = (status: number, code: string) => answering(status, JSON.stringify({ error: { code, message: 'No.' } }))

/** The commands in a store's ledger, in order of arrival. */
async function commandsIn(memory: Memory) {
  const commands: string[] = []
  for await (const line of memory.export()) commands.push(...(/"command":"(.*?)"/.exec(line)?.slice(1) ?? []))
  return commands
}

async function behindFront() {
  const server = await startServer()
  const front = await frontOf(server.url)
  return { server, front, owner: await openRemote(server), memory: await openRemote({ ...server, url: front.url }) }
}

it("spools a hook's outcome before its deadline, however patient it is told to be", async () => {
  const { spooled } = clientHome({ HARDWON_TIMEOUT_MS: '9999999', RES_OPTIONS: '' })
  const front = await frontOf('')
  front.meddle = () => 'hang'
  const uptime = vi.spyOn(process, 'uptime').mockReturnValue((REMOTE_LIMITS.hookMs - 50) / 1000)
  onTestFinished(() => uptime.mockRestore())
  const memory = await openAs({ caller: 'hook' }, { store: front.url, token: 't', scope: 'test' })
  await agent(memory).works('ls')
  await memory.close()
  expect(spooled()).toHaveLength(1)
})

it('lets calls run while a server is stopped or hung, and delivers their outcomes once and in order', async () => {
  const { spooled, warnings } = clientHome()
  const store = scratchStore()
  const first = await spawnServer(['--store', store, '--port', '0'])
  const { token } = await first.owner.post('/v1/tokens', { source: 'local', role: 'owner' })
  const client = { url: first.url, token }
  const memory = await openRemote(client)
  const one = agent(memory)
  await one.works('ls')
  first.child.kill('SIGKILL')
  await first.exited

  expect(await one.check('python a.py')).toEqual(PASS)
  expect(await one.fails('python a.py', NO_PYTHON)).toEqual({ verdict: { class: 'missing' }, advice: PASS })
  await one.works('python3 a.py')
  expect([await memory.respond('hello'), await memory.context('hello')]).toEqual([undefined, undefined])
  await expect(memory.recall('anything')).rejects.toThrow(StoreError)
  await expect(memory.logs.add('log', { entries: [] })).rejects.toThrow(/wait in the spool/)
  expect(warnings.join()).toContain('is unreachable')
  expect(spooled()).toHaveLength(2)

  const second = await spawnServer(['--store', store, '--port', new URL(first.url).port])
  expect(await agent(memory).check('python b.py')).toMatchObject({ action: 'hold', fix: { use: 'python3' } })

  second.child.kill('SIGSTOP')
  vi.stubEnv('HARDWON_TIMEOUT_MS', '100')
  await agent(await openRemote(client)).works('echo hung')
  vi.stubEnv('HARDWON_TIMEOUT_MS', '9999999')
  const unhurried = await openRemote(client)
  // With that patience, these return only because they do not wait at all.
  expect(await agent(unhurried).check('python c.py')).toEqual(PASS)
  await agent(unhurried).works('echo skipped')
  second.child.kill('SIGCONT')
  await unhurried.close()
  expect(spooled()).toEqual([])
  expect(await commandsIn(memory)).toEqual([
    'ls',
    'python a.py',
    'python3 a.py',
    'python b.py',
    'echo hung',
    'echo skipped',
  ])
})

it('counts an outcome once whose answer was lost, and delivers it with no further call', async () => {
  const { spooled } = clientHome()
  const { front, memory, owner } = await behindFront()
  front.meddle = () => 'lose'
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  await agent(memory).works('ls')
  expect([spooled().length, await commandsIn(owner)]).toEqual([1, ['ls']])
  front.meddle = passing
  vi.advanceTimersByTime(5000).useRealTimers()
  await vi.waitFor(() => expect(spooled()).toEqual([]), EVENTUALLY)
  expect(await commandsIn(owner)).toEqual(['ls'])
})

it("keeps outcomes through any answer that is not Hardwon's final word, and follows no redirect", async () => {
  const { warnings } = clientHome()
  const { front, memory, owner } = await behindFront()
  const elsewhere = await frontOf('')
  const troubles = [
    refusal(429, 'rate_limited'),
    refusal(503, 'unavailable'),
    refusal(500, 'internal'),
    refusal(404, 'not_found'),
    answering(403, 'Blocked'),
    answering(200, '<html>Sign in</html>'),
    answering(200, '{}'),
    answering(307, '', { location: elsewhere.url }),
  ]
  await agent(memory).works('ls')
  for (const [at, trouble] of troubles.entries()) {
    front.meddle = trouble
    expect(await agent(memory).check('ls')).toEqual(PASS)
    await agent(memory).works(`echo ${at}`)
    front.meddle = passing
    await agent(memory).check('ls')
  }
  expect(await commandsIn(owner)).toEqual(['ls', ...troubles.map((_trouble, at) => `echo ${at}`)])
  expect(elsewhere.heard).toEqual([])
  expect(warnings.join()).toContain('never followed')
})

it('drops and counts a report that the server refuses or keeps failing on, and goes on to the rest', async () => {
  const { spooled, warnings } = clientHome()
  const { front, memory, owner } = await behindFront()
  front.meddle = answering(502)
  await agent(memory, { source: 'someone else' }).works('refused')
  for (const command of ['poison', 'ls']) await agent(memory).works(command)
  front.meddle = (request, response) =>
    request.body.includes('poison') ? refusal(500, 'internal')(request, response) : 'pass'
  for (const command of ['poison again', 'pwd']) await agent(memory).works(command)
  expect([spooled(), await commandsIn(owner)]).toEqual([[], ['ls', 'pwd']])
  expect(openSpool(front.url).dropped()).toEqual({ full: 0, old: 0, refused: 3 })
  expect(warnings.join()).toContain('cannot name another')
})

it("warns of a revoked token, and leaves its outcomes to a new token of the same source and to no other's", async () => {
  const { spooled, warnings } = clientHome()
  const server = await startServer()
  const owner = await openRemote(server)
  const old = await server.issue({ source: 'ci' })
  const before = await openRemote(old)
  await agent(before).works('ls')
  await before.close()
  await owner.tokens.revoke(old.token ?? '')
  const after = await openRemote(old)
  expect(await agent(after).check('pwd')).toEqual(PASS)
  await agent(after).works('pwd')
  await after.close()
  expect(warnings).toEqual([expect.stringMatching(/refused the token \(401\)/)])

  for (const grant of [{ source: 'other' }, { source: 'ci', scopes: ['test/*'] }, { source: 'ci', scopes: ['test'] }]) {
    expect(spooled()).toHaveLength(1)
    await (await openRemote(await server.issue(grant))).close()
  }
  expect([spooled(), await commandsIn(owner)]).toEqual([[], ['ls', 'pwd']])
  expect(await owner.trust.show('ci')).toMatchObject({ untrusted: 2 })
})

it('gives each subscriber each draft once, and listens again after the server has restarted', async () => {
  clientHome(PATIENT)
  const store = scratchStore()
  const first = await startServer({ store })
  const client = await first.issue({ source: 'planner' })
  const [one, other] = [await openRemote(client), await openRemote(client)]
  const heard: Record<'one' | 'other', Draft[]> = { one: [], other: [] }
  one.drafts.subscribe((draft) => heard.one.push(draft))
  other.drafts.subscribe((draft) => heard.other.push(draft))
  const texts = (who: 'one' | 'other') => heard[who].map(({ text }) => text)
  const reaches = (text: string) =>
    vi.waitFor(() => {
      other.drafts.publish({ text })
      expect(texts('one')).toContain(text)
    }, EVENTUALLY)
  await reaches('ready')
  one.drafts.publish({ text: 'twice' })
  one.drafts.publish({ text: 'twice' })
  await vi.waitFor(() => expect(texts('other').filter((text) => text === 'twice')).toHaveLength(2), EVENTUALLY)
  await reaches('after')
  expect(texts('one').filter((text) => text === 'twice')).toHaveLength(2)

  await first.close()
  expect(await one.race({ text: 'hello', session: 's' }, () => ({ response: 'Hi.' }))).toBeDefined()
  expect(heard.one.at(-1)).toMatchObject({ by: 'planner', response: 'Hi.' })
  await startServer({ store, port: Number(new URL(first.url).port) })
  await reaches('again')
})
