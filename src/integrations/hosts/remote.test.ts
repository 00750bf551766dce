import { execFileSync } from 'node:child_process'
import { chmodSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { bash, hookUser, NOT_FOUND } from '../../../test/support/hooks.js'
import { spawnServer, startServer } from '../../../test/support/http.js'
import { claude, jsonl } from '../../../test/support/logs.js'
import { connect, hardwon } from '../../../test/support/mcp.js'
import { openMemory, scratch, scratchStore } from '../../../test/support/memory.js'
import { hasPostgres, startPostgres } from '../../../test/support/postgres.js'
import {
  answering,
  clientHome,
  filesUnder,
  frontOf,
  openRemote,
  PATIENT,
  passing,
  spooledIn,
} from '../../../test/support/remote.js'

type User = ReturnType<typeof hookUser>

const SETTINGS = '.claude/settings.json'
const INIT = ['init', '--host', 'claude-code', '--yes', '--no-learn']

function certificate() {
  const [cert, key] = [join(scratch(), 'cert.pem'), join(scratch(), 'key.pem')]
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test'
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1']
  execFileSync('openssl', [...request.split(' '), ...names, '-out', cert, '-keyout', key], { stdio: 'ignore' })
  return { cert, key }
}

async function hookOf(user: User, url: string, env: object, name: string, fields: object) {
  const options = { input: user.event(name, fields), env: { ...PATIENT, ...env } }
  const { code, stdout, stderr } = await user.run(['hook', 'claude-code', '--store', url], options)
  expect([code, stderr]).toEqual([0, ''])
  return JSON.parse(stdout)
}

async function doctorOf(user: User, args: string[], env = {}) {
  const { checks } = JSON.parse((await user.run(['doctor', '--json', ...args], { env })).stdout)
  return checks.map((check: Record<string, string>) => `${check.status} ${check.subject}: ${check.detail}`).join('\n')
}

it('runs the whole loop over HTTPS, for hooks that get nothing of the environment', async () => {
  const [user, store, { cert, key }] = [hookUser(), scratchStore(), certificate()]
  const owner = await openMemory({ store, scope: undefined })
  const { token } = await owner.tokens.issue({ source: 'alice', vouch: true })
  const { url } = await spawnServer(['--store', store, '--port', '0', '--cert', cert, '--key', key])

  const untrusted = await user.run(['login', url], { input: token })
  expect(untrusted).toMatchObject({ code: 1, stderr: expect.stringContaining('certificate') })
  expect(await user.run([...INIT, '--store', url])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('hardwon login'),
  })
  expect(user.read(SETTINGS)).toBeUndefined()
  const login = await user.run(['login', url], { input: `${token}\n`, env: { NODE_EXTRA_CA_CERTS: cert } })
  expect(login.stdout).toContain('the source alice, with the role agent')
  expect((await user.run([...INIT, '--store', `${url}/`])).code).toBe(0)
  const holders = filesUnder(user.home).filter((file) => readFileSync(file, 'utf8').includes(token))
  expect(holders.map((file) => [file.includes('/credentials/'), statSync(file).mode & 0o777])).toEqual([[true, 0o600]])

  const { command } = JSON.parse(user.read(SETTINGS) ?? '').hooks.PreToolUse[0].hooks[0]
  const hook = async (name: string, fields: object) =>
    (await user.shell(command, { input: user.event(name, fields), env: PATIENT })).stdout
  await hook('PostToolUseFailure', { ...bash('frob --all', 't1'), error: `Exit code 127\n${NOT_FOUND}` })
  const log = [
    claude.call('t1', 'frob --all'),
    claude.result('t1', `Exit code 127\n${NOT_FOUND}`, true),
    claude.call('t2', 'frob3 --all'),
    claude.result('t2', ''),
  ]
  const here = log.map((record) => ({ ...record, cwd: user.project, timestamp: new Date().toISOString() }))
  const transcript_path = user.write('log.jsonl', jsonl(here))
  // A hook reads only for so long, and the next goes on from there.
  const readLog = async () => {
    await hook('Stop', { transcript_path })
    expect((await owner.status()).calls).toBe(2)
  }
  await vi.waitFor(readLog, 60_000)
  expect(await hook('PreToolUse', { ...bash('frob --one', 't3'), session_id: 's2' })).toMatch(/"deny".*frob3/)
  expect(await doctorOf(user, [])).toMatch(/ok server.*\nok token: .*alice.*and trusted.*\nok spool/)
  expect(user.errors()).toBe('')

  chmodSync(holders[0] ?? '', 0o644)
  expect((await user.run(['status', '--store', url])).stderr).toContain('Other users can read')
  await user.run(['logout', url])
  expect(await doctorOf(user, [])).toMatch(/problem store: .*not contacted/)
})

it('spools for hooks, spares later ones the wait, and delivers once when several flush at the same time', async () => {
  const [user, server] = [hookUser(), await startServer()]
  const front = await frontOf(server.url)
  const env = { HARDWON_TOKEN: server.token }
  const ran = (n: number, more = {}) => hookOf(user, front.url, { ...env, ...more }, 'PostToolUse', bash(`echo ${n}`))
  await ran(0)
  front.meddle = () => 'hang'
  await ran(1, { HARDWON_TIMEOUT_MS: '200' })
  front.meddle = answering(502)
  const heard = front.heard.length
  await Promise.all([ran(2), ran(3), hookOf(user, front.url, env, 'PreToolUse', bash('ls'))])
  expect(front.heard.slice(heard).join()).not.toMatch(/echo [23]|check/)
  expect([spooledIn(user.home).length, user.errors()]).toEqual([3, expect.stringContaining('did not answer')])
  const check = await user.run(['check', 'ls', '--session', 's', '--store', front.url], { env })
  expect(check).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('answered 502') })
  expect(await doctorOf(user, ['--store', front.url], env)).toMatch(/problem server.*\nwarning spool: .*waiting: 3/)

  front.meddle = passing
  const rest = filesUnder(user.data).find((file) => file.endsWith('unanswered'))
  execFileSync('touch', ['-t', '202001010000', rest ?? ''])
  await Promise.all([4, 5, 6, 7].map((n) => ran(n)))
  expect(spooledIn(user.home)).toEqual([])
  expect((await server.owner.get('/v1/status?home=any')).calls).toBe(8)
})

it('tells of a refused token, a scope out of reach and an untrusted source', async () => {
  const [user, server] = [hookUser(), await startServer()]
  const { token = '' } = await server.issue({ source: 'bob', scopes: ['elsewhere'] })
  const env = { HARDWON_TOKEN: token }
  expect(await hookOf(user, server.url, env, 'PreToolUse', bash('ls'))).toEqual({
    systemMessage: expect.stringMatching(/no access to the scope/),
  })
  expect(await hookOf(user, server.url, { HARDWON_TOKEN: 'wrong' }, 'PreToolUse', bash('ls'))).toEqual({})
  expect(user.errors()).toMatch(/no access to the scope.*\n.*refused the token \(401\)/)
  await server.owner.post('/v1/freeze')
  const found = await doctorOf(user, ['--store', server.url], env)
  expect(found).toMatch(/frozen.*\nok token.*elsewhere.*\nwarning token.*not trusted.*\nproblem token.*no access/)
})

it("serves MCP and the SQL gateway from a server, and never passes a model's claim off as the owner's", async () => {
  const { home } = clientHome()
  const server = await startServer()
  const owner = await openRemote(server)
  const { token = '' } = await server.issue({ source: 'carol', vouch: true })
  const user = hookUser()
  const options = ['--store', server.url, '--scope', 'test']
  await user.run(['login', server.url], { input: token })
  const { call } = await connect(hardwon('mcp', ...options), user.home)
  const claim = { tool: 'Bash', input: { command: 'frob' }, ok: false, output: NOT_FOUND }
  expect((await call('record', claim)).isError).toBeFalsy()
  await user.run(['sql', `sqlite:${user.write('empty.db', '')}`, 'SELECT 1 FROM nowhere', ...options], { env: PATIENT })
  await agent(owner.with({ source: 'mcp' })).works('ls')
  await owner.close()
  const heardFrom = (source: string) => server.owner.get(`/v1/trust/evidence?source=${source}`)
  expect(await heardFrom('carol')).toMatchObject({ admitted: 1, untrusted: 0 })
  expect(await heardFrom('mcp:carol')).toMatchObject({ admitted: 0, untrusted: 1 })
  expect(await heardFrom('local')).toMatchObject({ admitted: 0 })
  expect(spooledIn(home)).toEqual([])
})

it.runIf(hasPostgres)("keeps a database's user and password out of the hooks' settings", async () => {
  const [user, postgres] = [hookUser(), await startPostgres()]
  onTestFinished(() => postgres.stop())
  const store = Object.assign(new URL(postgres.url), { password: 'hunter2' }).href
  const { code, stdout } = await user.run([...INIT, '--project', '--store', store])
  const settings = user.read(`my project/${SETTINGS}`) ?? ''
  expect([code, `${settings}${stdout}`.includes('hunter2')]).toEqual([0, false])
  const { command } = JSON.parse(settings).hooks.PostToolUse[0].hooks[0]
  await user.shell(command, { input: user.event('PostToolUse', bash('ls')) })
  expect(await doctorOf(user, [])).toMatch(/ok store: .* has 1 call/)
})
