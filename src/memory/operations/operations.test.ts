import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { built } from '../../../test/support/cli.js'
import { bash, hookUser } from '../../../test/support/hooks.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory } from '../../../test/support/memory.js'
import { PATIENT } from '../../../test/support/remote.js'
import { encodeRequest, OPERATIONS, operationNamed } from './index.js'

/** Methods of `Memory` that have no route of their own. A remote memory builds them from others, or answers itself. */
const WITHOUT_ROUTE = ['close', 'guard', 'logs.isFrozen', 'race', 'rules', 'tidy', 'tokens.verify', 'with']
/** What only a memory on a database has. */
const LOCAL = ['history.extents', 'history.lastCheckout', 'history.read', 'history.scopesOfLog', 'onThisMachine']
/** Routes that are no method. Two are the writing halves of `trust.policy` and `retention`. */
const WITHOUT_METHOD = ['extract', 'mcp', 'me', 'metrics', 'setRetention', 'trust.setPolicy']

it('has an entry for every method of Memory, but for those that are known to have no route', async () => {
  const methods = Object.entries(await openMemory()).flatMap(([name, value]) => {
    if (typeof value === 'function') return name
    return typeof value === 'object' ? Object.keys(value).map((member) => `${name}.${member}`) : []
  })
  const entries = OPERATIONS.map(({ name }) => name).filter((name) => !name.startsWith('page.'))
  expect(methods.filter((name) => !entries.includes(name)).sort()).toEqual([...WITHOUT_ROUTE, ...LOCAL].sort())
  expect(entries.filter((name) => !methods.includes(name)).sort()).toEqual(WITHOUT_METHOD)
})

it('gives no name or route to two operations', () => {
  expect(new Set(OPERATIONS.map(({ name }) => name)).size).toBe(OPERATIONS.length)
  expect(new Set(OPERATIONS.map(({ method, path }) => `${method} ${path}`)).size).toBe(OPERATIONS.length)
})

it('puts each field in the path, the body or the query', () => {
  expect(encodeRequest(operationNamed('runs.step'), { id: '../a\ud800', step: 2 }, { scope: 'a b' })).toEqual({
    method: 'POST',
    target: '/v1/runs/..%2Fa%EF%BF%BD/steps?scope=a+b',
    body: { step: 2 },
  })
  const activity = (input: object) => encodeRequest(operationNamed('activity'), input).target
  expect([{ all: undefined }, { all: false, scopes: ['a', 'b'] }, { scopes: [] }].map(activity)).toEqual([
    '/v1/activity',
    '/v1/activity?all=false&scopes=a&scopes=b',
    '/v1/activity?scopes=',
  ])
})

it('lets a hook use a server without loading any package', async () => {
  const { url, token, owner } = await startServer()
  const { run, event, write } = hookUser()
  const report = `process.on('exit', () => require('node:fs').writeSync(2,
    JSON.stringify(Object.keys(require.cache).filter((file) => file.includes('node_modules')))))`
  const env = { ...PATIENT, HARDWON_TOKEN: token, NODE_OPTIONS: `--require "${write('report.cjs', report)}"` }
  const input = event('PostToolUse', { ...bash('ls', 't1'), tool_response: { stdout: 'a' } })
  expect((await run(['hook', 'claude-code', '--store', url], { input, env })).stderr).toBe('[]')
  expect((await owner.get('/v1/status?home=any')).calls).toBe(1)
})

it("is in the page's bundle without zod", () => {
  const code = readFileSync(built('web/main.js'), 'utf8')
  expect([code.includes('/v1/rules/{id}/unmute'), /zod/i.test(code)]).toEqual([true, false])
})
