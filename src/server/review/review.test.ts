import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { type Happening, repository, sessionLog } from '../../../test/support/backtest.js'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { startServer } from '../../../test/support/http.js'
import { openMemory, scratch, scratchStore } from '../../../test/support/memory.js'
import { StoredBacktests } from '../../evaluation/backtest/stored.js'
import { backtest, learn } from '../../index.js'
import type { LocalMemory } from '../../memory/memory.js'

const LINT = 'Run `make lint` before committing.'
const EDIT = { edit: 'src/cart.ts' }
const COMMIT = 'git commit -am Change'
const FORCE = 'Never run `git push --force`.'
const RULES = `version = 1

# Why we have this.
[[rules]]
id = "no-npm"
quote = "Use pnpm."
bindings = [{ when = "npm", instead = "pnpm" }]
examples = [{ expect = "hold", calls = ["npm run build"] }, { expect = "pass", calls = ["pnpm i"] }]
`

/** A store with a memory in a checkout, and a server on it. */
async function served(cwd: string, options = {}) {
  const store = scratchStore()
  const memory = await openMemory({ store, cwd, probes: true })
  const server = await startServer({ store, scope: memory.scope, ...options })
  const trial = (id: string, body = {}, client = server.owner) => client.post(`/v1/page/rules/${id}/backtest`, body)
  return { ...server, memory, trial }
}

it('counts in the store what a backtest counts in the logs that it was learned from', async () => {
  const { top: cwd, commit } = repository()
  commit(2, { 'AGENTS.md': `${LINT}\n` })
  const { memory, trial } = await served(cwd, { probes: true })
  const [{ id }] = (await memory.ingestInstructions({ file: 'AGENTS.md', text: `${LINT}\n` })).candidates
  const happening = fc.constantFrom<Happening>(
    ...[EDIT, { edit: 'README.md' }, COMMIT, 'make lint', { fail: 'make lint' }, `make lint && ${COMMIT}`, 'git push'],
    ...[{ user: 'Now push it.' }, { user: 'Go on.' }, { reply: 'Done.' }],
  )
  const sessions = fc.sample(fc.array(happening, { minLength: 5, maxLength: 20 }), { seed: 19, numRuns: 12 })
  const logs = writeTree(
    scratch(),
    Object.fromEntries(
      sessions.map((each, at) => [`${at}.jsonl`, sessionLog(cwd, `s${at}`, at + 1, [...each, { reply: 'Done.' }])]),
    ),
  )
  await learn(memory, [logs])
  const drafts = [undefined, [{ when: 'finish', passed: 'make lint' }], [{ when: 'git push', asked: true }]]
  for (const draft of drafts) {
    const bindings = draft?.map((each) => ({ type: 'check' as const, ...each }))
    const [{ breaches, ...expected }] = (await backtest(memory, logs, { cwd, drafts: bindings && [{ id, bindings }] }))
      .rules
    expect(expected.broken).toBeGreaterThan(0)
    const { id: _, text, ...counts } = JSON.parse(JSON.stringify(expected))
    expect((await trial(id, { bindings })).backtest).toMatchObject({
      ...counts,
      breaches: breaches.map(({ at }) => ({ at })),
    })
  }
})

it('follows the store: new calls count, and those of a stranger, a rollback or a forgotten session do not', async () => {
  const { memory, trial } = await served(checkoutWith({}))
  await memory.remember({ text: 'Releases go out on Tuesdays.' })
  const { id } = await memory
    .proposeRules({
      ...{ file: 'AGENTS.md', text: FORCE },
      rules: [
        {
          quote: FORCE,
          bindings: [{ type: 'forbid', command: 'git push --force' }],
          examples: [
            { expect: 'hold', calls: ['git push --force'] },
            { expect: 'pass', calls: ['git push'] },
          ],
        },
      ],
    })
    .then(async () => (await memory.knowledge({ status: 'candidate' }))[0])
  const held = async () => (await trial(id)).backtest.breaches.map(({ call }) => call.split(' ').at(-1)).sort()
  await agent(memory, { session: 'secret' }).works('git push --force one')
  expect(await held()).toEqual(['one'])
  await memory.checkpoint('before')
  await agent(memory).works('git push --force two')
  await agent(memory, { source: 'stranger' }).works('git push --force three')
  expect(await held()).toEqual(['one', 'two'])
  await memory.rollback('before')
  expect(await held()).toEqual(['one'])
  await memory.forgetSession('secret')
  expect(await held()).toEqual([])
})

it("tries a parent scope's rule on its children's calls, but on none that the token cannot reach", async () => {
  const { memory, issue } = await served(checkoutWith({}))
  const { id } = await memory.with({ scope: 'support' }).propose({ text: FORCE })
  for (const scope of ['support/ada', 'support/bo']) await agent(memory.with({ scope })).works('git push --force')
  const broken = async (scopes?: string[]) => {
    const client = await issue({ source: 'kim', role: 'reviewer', scopes })
    return (await client.post(`/v1/page/rules/${id}/backtest?scope=support`)).backtest.broken
  }
  expect([await broken(), await broken(['support', 'support/ada']), await broken(['support'])]).toEqual([2, 1, 0])
})

it('gives no count for a rule about what edits add, where only the store can be read', async () => {
  const { memory, trial } = await served(checkoutWith({}))
  await agent(memory).works({ tool: 'Write', input: { file_path: 'a.ts', content: 'console.log(1)' } })
  const bindings = [{ type: 'check', when: { change: '*.ts', text: 'console' } }] as const
  const { id } = await memory.remember({ text: 'No logging.', bindings })
  expect(await trial(id)).not.toHaveProperty('backtest')
  expect((await trial(id, { bindings: [{ type: 'check', when: { change: '*.ts' } }] })).backtest.earlier.held).toBe(1)
})

it("shows and changes a rules file only for the owner's token of a server that probes", async () => {
  const cwd = checkoutWith({ '.hardwon/rules.toml': RULES })
  const [local, shared] = [await served(cwd, { probes: true }), await served(cwd)]
  for (const { memory } of [local, shared]) await agent(memory, { cwd }).works('npm ci')
  const { version } = await local.trial('no-npm')
  const edit = { version, strict: true, bindings: [{ type: 'forbid', command: 'npm install', instead: 'pnpm add' }] }
  const save = (client, body = edit) => client.send('POST', '/v1/page/rules/no-npm/file', body)
  const file = () => readFileSync(join(cwd, '.hardwon/rules.toml'), 'utf8')
  for (const client of [shared.owner, await local.issue({ source: 'kim', role: 'owner' })]) {
    expect((await client.get('/v1/page/rules')).rules).toEqual([])
    expect((await save(client)).status).toBe(404)
  }
  expect((await save(local.owner, { ...edit, bindings: [{ type: 'check', when: { text: '(' } }] })).status).toBe(400)
  expect(file()).toBe(RULES)

  expect([(await save(local.owner)).status, (await save(local.owner)).status]).toEqual([200, 200])
  expect((await save(local.owner, { ...edit, strict: false })).status).toBe(409)
  expect(file()).toContain('# Why we have this.')
  const { strict, examples } = await local.trial('no-npm')
  expect([strict, ...examples.map(({ example, outcome }) => `${example.calls} ${example.expect} ${outcome}`)]).toEqual([
    true,
    'npm install hold hold',
    'pnpm add pass pass',
    'pnpm i pass pass',
  ])
})

it('changes only the fields of an entry that an edit changes', async () => {
  const entry = [
    ...['version = 1', '[[rules]]', "quote = 'Use pnpm.' # From Ada.", 'id   = "no-npm"'],
    ...['bindings = [{ when = "npm", instead = "pnpm" }] # All of it.', 'examples = [', '  # The usual one.'],
    ...['  { expect = "hold", calls = ["npm ci"] },', ']'],
  ].join('\r\n')
  const cwd = checkoutWith({ '.hardwon/rules.toml': entry })
  const { memory, owner, trial } = await served(cwd, { probes: true })
  await agent(memory, { cwd }).works('ls')
  const { version } = await trial('no-npm')
  await owner.post('/v1/page/rules/no-npm/file', {
    version,
    strict: true,
    bindings: [{ type: 'check', when: 'npm ci' }],
  })
  expect(readFileSync(join(cwd, '.hardwon/rules.toml'), 'utf8')).toBe(
    entry
      .replace('Ada.', 'Ada.\r\nstrict = true')
      .replace(/bindings.*/, '# All of it.\r\nbindings = [{ when = "npm ci" }]'),
  )
})

it('counts a rules file once, though a scope below its own has the same checkout', async () => {
  const cwd = checkoutWith({ '.hardwon/rules.toml': RULES })
  const { memory, owner } = await served(cwd, { probes: true, scope: undefined })
  for (const scope of [memory.scope, `${memory.scope} mcp:shell`])
    await agent(memory.with({ scope }), { cwd }).works('npm ci')
  const { rules } = await owner.get('/v1/page/rules?search=no-npm')
  expect(rules.map(({ scope, backtest }) => [scope, backtest.broken + backtest.earlier.held])).toEqual([
    [memory.scope, 2],
  ])
})

it("tries a person's global rule only on their own work in a folder", async () => {
  const cwd = checkoutWith({})
  const store = scratchStore()
  const memory = await openMemory({ store, probes: true })
  const { owner } = await startServer({ store })
  await owner.post('/v1/tokens', { source: 'kim', role: 'agent', vouch: true })
  const { id } = await memory.with({ scope: 'hardwon:user:local' }).propose({ text: FORCE })
  const push = (name: string, place: object) =>
    memory.record({ tool: 'Bash', input: `git push --force ${name}`, session: name, ...place }, { ok: true })
  await push('own', { cwd })
  await push('kim', { cwd, source: 'kim' })
  await push('app', { scope: 'app' })
  const { backtest } = await owner.post(`/v1/page/rules/${id}/backtest?scope=hardwon:user:local`)
  expect(backtest.breaches.map(({ session }) => session)).toEqual(['own'])
})

it('does not tell an agent in which folder others work', async () => {
  const cwd = checkoutWith({})
  const { memory, issue } = await served(cwd)
  await agent(memory, { cwd }).works('ls')
  const folderFor = async (role: string) =>
    (await (await issue({ source: role, role })).post('/v1/page/try', { tool: 'Bash', text: 'ls' })).cwd
  expect([await folderFor('reviewer'), await folderFor('agent')]).toEqual([cwd, undefined])
})

it('counts what is read of a session that is longer than the limit, but not a step that it may have taken before', async () => {
  const memory = (await openMemory({ scope: 'shop' })) as LocalMemory
  for (const command of ['make lint', 'npm ci', 'npm ci', COMMIT, 'npm ci']) await agent(memory).works(command)
  // A busier scope below must not take the place of the memory's own.
  for (const command of ['ls', 'ls', 'ls']) await agent(memory.with({ scope: 'shop/till' })).works(command)
  const results = await new StoredBacktests(3).run(memory, [
    { id: 'npm', words: '', bindings: [{ type: 'forbid', command: 'npm' }] },
    { id: 'lint', words: '', bindings: [{ type: 'check', when: 'git commit', passed: 'make lint' }] },
  ])
  expect(results.map(({ id, broken }) => `${id} ${broken}`)).toEqual(['npm 2', 'lint 0'])
})

it('makes one entry of the candidates that hold the same calls, and sets the others aside once one is in force', async () => {
  const { memory, owner } = await served(checkoutWith({}))
  await memory.ingestInstructions({ file: 'AGENTS.md', text: '- Use `pnpm`, not `npm`.\n- Never edit `dist/`.\n' })
  await memory.propose({
    text: 'Do not use npm here: use pnpm instead, because the lock file is different.',
    session: 'a',
  })
  const queue = await owner.get('/v1/page/queue')
  const group = queue.entries.find(({ wordings }) => wordings.length > 0)
  expect([queue.total, queue.counts, group.wordings.length]).toEqual([2, { main: 3, minor: 0 }, 1])
  await memory.review(group.item.id, 'promote')
  expect(await owner.get('/v1/page/queue?part=minor')).toMatchObject({
    entries: [{ item: { id: group.wordings[0].id }, isCovered: true }],
    counts: { main: 1, minor: 1 },
  })
})
