import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../test/support/agent.js'
import { checkoutWith } from '../../test/support/checkout.js'
import { startServer } from '../../test/support/http.js'
import { openMemory, scratchStore } from '../../test/support/memory.js'
import { clientHome, openRemote } from '../../test/support/remote.js'
import { AccessError, NotFoundError } from '../events/errors.js'
import { userScope } from '../events/scope.js'
import { Summary } from '../memory/maintenance/transfer/format.js'

const FORCE = 'git push --force'

async function team() {
  clientHome()
  const server = await startServer()
  const member = async (grant: object, options: object = {}) =>
    openRemote(await server.issue({ vouch: true, ...grant }), { scope: undefined, ...options })
  return { server, member, owner: await openRemote(server, { scope: undefined }) }
}

it("holds a tenant by the scope above and explains why, and shows nothing of that scope's callers", async () => {
  const { owner, member } = await team()
  const support = owner.with({ scope: 'support' })
  const teacher = agent(support, { session: 'zanzibar', machine: 'zanzibar' })
  await teacher.fails('python zanzibar.py', NO_PYTHON, { exitCode: 127 })
  await teacher.works('python3 zanzibar.py')
  await support.remember({ text: 'Never run `git push --force`.', session: 'zanzibar' })
  const waiting = await support.propose({ text: 'Always push from zanzibar.' })
  const sibling = await owner.with({ scope: 'support/bob' }).remember({ text: 'Never push to zanzibar.' })

  const alice = await member({ source: 'alice', role: 'owner', scopes: ['support/alice'] }, { scope: 'support/alice' })
  const caller = agent(alice, { machine: 'zanzibar' })
  const holds = [await caller.check('python a.py'), await caller.check(FORCE)]
  expect(holds).toMatchObject([{ action: 'hold' }, { action: 'hold' }])
  const [rule, item] = await Promise.all(holds.map(({ id }) => alice.why(id)))
  expect([rule, item]).toMatchObject([
    { kind: 'rule', scope: 'support' },
    { status: 'active', scope: 'support' },
  ])
  const recalled = await alice.recall('push')
  expect(recalled).toMatchObject([{ id: item.id }])
  expect(JSON.stringify([holds, rule, item, recalled, await alice.writtenRules()])).not.toContain('zanzibar')

  for (const id of [waiting.id, sibling.id, rule.evidence[0].id])
    await expect(alice.why(id)).rejects.toThrow(NotFoundError)
  for (const change of [() => alice.mute(rule.id), () => alice.review(item.id, 'reject'), () => alice.forget(item.id)])
    await expect(change()).rejects.toThrow(NotFoundError)
  await expect(alice.with({ scope: 'support' }).remember({ text: 'Never run `ls`.' })).rejects.toThrow(AccessError)
})

it('shows a tenant only the words that are in force above it', async () => {
  const { owner, member } = await team()
  const support = owner.with({ scope: 'support' })
  const text = 'Never run `make wipe`, it deleted the zanzibar account.'
  const [{ id }] = (await support.ingest([{ role: 'user', text, session: 'monday' }])).candidates
  for (const reworded of [text.replace('deleted', 'lost'), 'Never run `make wipe`.'])
    await support.review(id, 'edit', { text: reworded })
  await support.review(id, 'promote')
  const withdrawn = await support.remember({ text: 'Never run `make old`.' })
  await support.review(withdrawn.id, 'reject')

  const alice = await member({ source: 'alice', scopes: ['support/alice'] }, { scope: 'support/alice' })
  const shown = [await agent(alice).check('make wipe'), await alice.why(id), ...(await alice.recall('wipe'))]
  expect(shown).toMatchObject([{ id }, { id }, { id }])
  expect(JSON.stringify([shown, await alice.context('Run make wipe.')])).not.toContain('zanzibar')
  await expect(alice.why(withdrawn.id)).rejects.toThrow(NotFoundError)
})

it("gives each source a scope of its own, which holds that source's work in folders and nothing else", async () => {
  const { owner, member } = await team()
  const ada = await member({ source: 'ada', scopes: ['shop', 'support/*'] })
  const [bob, robot] = [await member({ source: 'bob' }), await member({ source: 'ada', scopes: ['support/*'] })]
  const { id } = await ada.with({ scope: userScope('ada') }).remember({ text: 'Never run `git push --force`.' })
  await owner.review(id, 'promote')

  const coding = { scope: 'shop', cwd: '/srv/shop' }
  expect(await agent(ada, coding).isHeld(FORCE)).toBe(true)
  expect(await ada.with(coding).recall('git push')).toMatchObject([{ id }])
  const bindings = [{ type: 'check', when: 'make docs', remind: true }]
  await owner.with({ scope: userScope('ada') }).remember({ text: 'Check the links.', bindings })
  const recorded = await ada
    .with(coding)
    .record({ tool: 'Bash', input: { command: 'make docs' }, session: 'a' }, { ok: true })
  expect(recorded.advice.message).toContain('Check the links.')
  expect(await agent(robot, { scope: 'support/alice' }).isHeld(FORCE)).toBe(false)
  expect(await robot.with({ scope: 'support/alice' }).recall('git push')).toEqual([])
  expect(await agent(bob, coding).isHeld(FORCE)).toBe(false)
  expect([await bob.knowledge({ all: true }), (await bob.status()).scopes]).toEqual([[], ['shop']])
  await expect(bob.with({ scope: userScope('ada') }).knowledge()).rejects.toThrow(AccessError)
  await expect(agent(bob, { scope: userScope('ada') }).advice('ls')).rejects.toThrow(AccessError)
})

it('lets a family reach the scopes below its name, and no others', async () => {
  const { owner, member } = await team()
  const inside = ['support/alice', 'support/eu/bob']
  for (const scope of [...inside, 'support', 'supporters/carol']) await agent(owner, { scope }).works('ls')
  const manager = await member({ source: 'manager', role: 'owner', scopes: ['support/*'] })
  expect((await manager.status()).scopes).toEqual(inside)
  expect(await (await openMemory({ scope: undefined })).import(manager.export())).toMatchObject({ scopes: inside })
  await manager.checkpoint('before')
  await agent(manager, { scope: 'support/alice' }).works('pwd')
  expect((await manager.rollback('before')).scopes).toContain('support/alice')
  for (const scope of ['support', 'supporters/carol'])
    await expect(agent(manager, { scope }).advice('ls')).rejects.toThrow(AccessError)
})

it('keeps a token from before there were families to the one scope that it named', async () => {
  clientHome()
  const old = await openMemory({ scope: undefined })
  const { token } = await old.tokens.issue({ source: 'ci', scopes: ['support/*'] })
  const summary = new Summary()
  const lines: string[] = []
  for await (const line of old.export()) {
    const record = JSON.parse(line)
    delete record.body?.families
    lines.push(record.end ? JSON.stringify(summary.trailer()) : summary.add(record))
  }
  const store = scratchStore()
  await (await openMemory({ store, scope: undefined })).import(lines)
  const upgraded = await startServer({ store })
  const ci = await openRemote({ url: upgraded.url, token }, { scope: undefined })
  expect(await agent(ci, { scope: 'support/*' }).isHeld('ls')).toBe(false)
  await expect(agent(ci, { scope: 'support/alice' }).advice('ls')).rejects.toThrow(AccessError)
})

it("reads a caller's rules file only for the process that the server is attached to", async () => {
  const rules = 'version = 1\n[[rules]]\nquote = "No stashing."\nbindings = [{ when = "git stash" }]\n'
  const call = { tool: 'Bash', input: { command: 'git stash' }, cwd: checkoutWith({ '.hardwon/rules.toml': rules }) }
  clientHome()
  const [attached, shared] = [await startServer({ attached: true }), await startServer()]
  const actions: string[] = []
  for (const client of [attached, await attached.issue({ source: 'ada', role: 'owner' }), shared])
    actions.push((await (await openRemote(client, { probes: false })).preview({ ...call, session: 'a' })).action)
  expect(actions).toEqual(['hold', 'pass', 'pass'])
})
