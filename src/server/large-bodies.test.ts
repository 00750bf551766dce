import { expect, it } from 'vitest'
import { spawnServer, startServer } from '../../test/support/http.js'
import { openMemory, scratchStore } from '../../test/support/memory.js'

const RULES = 600
const rule = (n: number) => `Never run \`tool${n} sync\` here, because it wipes the cache of service ${n}.`
const rules = Array.from({ length: RULES }, (_, n) => rule(n))
const said = (text: string, session = 's') => ({ role: 'user' as const, session, text })
const place = { file: 'log.jsonl' }
const ran = (n: number) => ({ tool: 'Bash', input: { command: `echo ${n}` }, session: 's', id: `call ${n}` })

const serving = (store = scratchStore()) => spawnServer(['--store', store, '--port', '0', '--scope', 'test'])

it.for<[string, string, object, number]>([
  ['many sessions', '/v1/ingest', { turns: rules.map((text, n) => said(text, `s${n}`)) }, RULES],
  ['one long turn', '/v1/ingest', { turns: [said(rules.join('\n\n'))] }, RULES],
  ['an instruction file', '/v1/instructions', { file: 'AGENTS.md', text: rules.join('\n\n') }, RULES],
  [
    'a log',
    '/v1/logs',
    {
      log: 'log',
      entries: Array.from({ length: 3000 }, (_, n) => ({
        type: 'call',
        call: ran(n),
        result: { ok: true },
        occurrence: 0,
        place,
      })),
    },
    0,
  ],
])("other callers' writes are made in the midst of %s", async ([, path, body, candidates]) => {
  const { owner } = await serving()
  let isDone = false
  const large = owner.post(path, body).finally(() => {
    isDone = true
  })
  while (!isDone)
    await owner.post('/v1/record', { call: { tool: 'other', input: {}, session: 'other' }, result: { ok: true } })
  expect((await large).candidates).toEqual(path === '/v1/logs' ? 0 : expect.objectContaining({ length: candidates }))
  const exported = await fetch(`${owner.url}/v1/export`, { headers: { authorization: `Bearer ${owner.token}` } })
  const writers = (await exported.text())
    .split('\n')
    .map((line) => (line.includes('"other"') ? 'o' : /echo \d|sync/.test(line) ? 'L' : ''))
  expect(writers.join('')).toMatch(/Lo+L/)
})

it('a fault far down a long list is named by its place, and nothing is stored', async () => {
  const { owner } = await startServer()
  const turns = Array.from({ length: 2500 }, (_, n) => (n === 2345 ? { role: 'user', session: 's' } : said(rule(n))))
  expect((await owner.send('POST', '/v1/ingest', { turns })).body.error.message).toMatch(/^turns\.2345\.text/)
  expect(await owner.get('/v1/knowledge?status=candidate')).toEqual([])
})

it('turns that are sent again after a crash give every candidate, once', async () => {
  const store = scratchStore()
  const { owner, child, exited } = await serving(store)
  const turns = [said(rules.join('\n\n'))]
  const memory = await openMemory({ store })
  owner.post('/v1/ingest', { turns }).catch(() => {})
  await expect.poll(() => memory.extraction.pending('model'), { interval: 5, timeout: 60_000 }).toHaveLength(1)
  child.kill('SIGKILL')
  await exited
  await memory.ingest(turns)
  const items = await memory.knowledge({ status: 'candidate' })
  expect(items.map(({ evidence }) => evidence.length)).toEqual(Array(RULES).fill(1))
})
