import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../test/support/agent.js'
import { bytesOf } from '../../../test/support/contents.js'
import { control, learnedBy, play, teaching } from '../../../test/support/histories.js'
import { startServer } from '../../../test/support/http.js'
import { claude, jsonl, saved } from '../../../test/support/logs.js'
import { exported } from '../../../test/support/maintenance.js'
import { openMemory, runs, scratch, sharedStore } from '../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../test/support/remote.js'
import { AccessError, InputError, learn, type Memory, NotFoundError, type OpenOptions } from '../../index.js'

const ID = `toolu_${'A'.repeat(24)}`

async function pair(options?: OpenOptions) {
  const all = await openMemory({ scope: undefined, ...options })
  const [old, shop] = [all.with({ scope: 'old' }), all.with({ scope: 'shop' })]
  return { all, old, shop, merge: () => shop.scopes.merge(['old'], 'shop') }
}

const lacks = (memory: Memory, name: string, context = {}) =>
  agent(memory, context).fails(name, `bash: ${name}: command not found`)
const known = async (memory: Memory) => (await memory.rules()).map(({ culprit }) => culprit.name).sort()
const say = async (memory: Memory, text: string, session: string) =>
  (await memory.ingest([{ role: 'user', text, session, at: '2026-01-01T09:00:00Z' }])).candidates[0]
const later = () => new Promise((resolve) => setTimeout(resolve, 2))

describe('a merge', () => {
  it('keeps what counted in each scope, and gives what a rebuild and an import give', async () => {
    const step = fc.oneof({ weight: 4, arbitrary: teaching }, { weight: 1, arbitrary: control })
    const history = fc.array(fc.tuple(fc.boolean(), step), { minLength: 15, maxLength: 40 })
    await fc.assert(
      fc.asyncProperty(history, async (steps) => {
        const { all, old, shop, merge } = await pair()
        for (const memory of [old, shop]) await lacks(memory, 'jq')
        for (const [isOld, each] of steps) await play(isOld ? old : shop, [each])
        const before = await all.status()
        const { duplicates } = await merge()
        const after = await all.status()
        if (duplicates === 0) expect([after.admitted, after.rejected]).toEqual([before.admitted, before.rejected])
        const merged = await learnedBy(shop)
        const copy = await openMemory({ scope: undefined })
        await copy.import(await exported(all))
        expect(await learnedBy(copy.with({ scope: 'old' }))).toEqual(merged)
        await all.rebuild()
        expect(await learnedBy(shop)).toEqual(merged)
      }),
      { seed: 3, numRuns: runs(6) },
    )
  })

  it('brings rules with their fixes and mutes, reflexes, quotes and runs', async () => {
    const { old, shop, merge } = await pair()
    await lacks(shop, 'jq')
    const [ours] = await shop.rules()
    const session = agent(old)
    await session.fails('python a.py', NO_PYTHON)
    await session.works('python3 a.py')
    await lacks(old, 'rg')
    await old.mute((await old.rules()).find(({ culprit }) => culprit.name === 'rg').id)
    await old.bootstrap([{ text: 'where is my order', intent: 'track' }])
    const text = 'Never run `git push --force` here, because it wipes the history.'
    const lesson = await say(old, text, 'talk')
    await old.review(lesson.id, 'promote')
    const procedure = await old.remember({ text: 'Here is how we release:\n1. Run the tests.\n2. Tag the commit.' })
    await old.runs.step((await old.runs.start(procedure.id)).id, 1)
    const { events } = await old.status()

    expect(await merge()).toMatchObject({ applied: true, scopes: [{ name: 'old', events }], duplicates: 0 })
    expect(await agent(shop).fixFor('python b.py')).toMatchObject({ use: 'python3' })
    expect((await shop.rules()).filter(({ muted }) => muted)).toMatchObject([{ culprit: { name: 'rg' } }])
    expect(await shop.why(ours.id)).toMatchObject({ failures: 1 })
    expect(await shop.respond('where is my order')).toMatchObject({ intent: 'track' })
    expect(await agent(shop).isHeld('git push --force')).toBe(true)
    expect(JSON.stringify(await shop.background(lesson.id))).toContain(text)
    const { run } = (await exported(shop)).map((line) => JSON.parse(line)).find(({ type }) => type === 'run').body
    expect(await shop.runs.step(run, 2)).toMatchObject({ accepted: true })
  })

  it('keeps a mute on a rule whose path is named from another folder afterwards', async () => {
    const { old, shop, merge } = await pair()
    await lacks(shop, 'jq', { cwd: '/work/shop' })
    await agent(old, { cwd: '/work/shop/web' }).fails('cat a.yml', 'cat: a.yml: No such file or directory')
    await old.mute((await old.rules())[0].id)
    await merge()
    expect((await shop.rules()).filter(({ muted }) => muted)).toMatchObject([{ culprit: { name: 'a.yml' } }])
  })

  it('keeps the review of an item that the other scope has in other words', async () => {
    const { old, shop, merge } = await pair()
    const ours = await say(shop, 'Never run `git push --force`.', 'one')
    const theirs = await say(old, 'Do not ever run `git push --force`.', 'two')
    expect(theirs.id).not.toBe(ours.id)
    await old.review(theirs.id, 'promote')
    await merge()
    expect(await shop.knowledge({ status: 'active' })).toMatchObject([{ id: theirs.id }])
  })

  it.each(['old', 'shop'] as const)('lets the later decision stand when that was made in %s', async (last) => {
    const { merge, ...both } = await pair()
    const [first, second] = last === 'old' ? [both.shop, both.old] : [both.old, both.shop]
    for (const memory of [first, second]) {
      const { id } = await say(memory, 'Always use pnpm, not npm.', memory.scope)
      await memory.review(id, memory === first ? 'promote' : 'reject')
      await lacks(memory, 'jq')
      const [rule] = await memory.rules()
      await memory.mute(rule.id)
      if (memory === second) await memory.unmute(rule.id)
      await later()
    }
    await merge()
    expect(await both.shop.knowledge({ status: 'rejected' })).toHaveLength(1)
    expect((await both.shop.rules())[0].muted).toBeFalsy()
  })

  it.each(['old', 'shop'] as const)('counts a call and a turn once, by the fuller report in %s', async (fuller) => {
    const { merge, ...both } = await pair()
    const call = { tool: 'Bash', input: { command: 'python a.py' }, session: 's', id: ID }
    for (const memory of [both.old, both.shop]) {
      await memory.record(call, { ok: true, inferred: true })
      await say(memory, 'Always use pnpm, not npm.', 's')
    }
    await both[fuller].record(call, { ok: false, output: NO_PYTHON })
    expect(await merge()).toMatchObject({ duplicates: 2 })
    await both.old.record(call, { ok: false, output: NO_PYTHON })
    expect(await both.shop.status()).toMatchObject({ calls: 1, failures: 1 })
    expect((await both.shop.knowledge({ status: 'candidate' }))[0].evidence).toHaveLength(1)
  })

  it('keeps what came of a hold, though the other scope has read the same session from its log', async () => {
    const { all, old, shop, merge } = await pair()
    await lacks(old, 'python')
    await old.remember({ text: 'Ask first.', bindings: [{ type: 'check', when: 'git push', asked: true }] })
    const [session, start] = [agent(old), Date.now()]
    const at = (second: number) => ({ at: new Date(start + second * 1000).toISOString() })
    const ran = async (command: string, second: number) => {
      const call = session.call(command, { id: ID + second, ...at(second) })
      for (const memory of [old, shop]) await memory.record(call, { ok: true })
    }
    await session.check('python b.py', at(1))
    await ran('uv run b.py', 2)
    await session.check('git push', at(3))
    const turn = { role: 'user', text: 'Yes, push it.', session: session.call('').session, ...at(4) } as const
    for (const memory of [old, shop]) await memory.ingest([turn])
    await ran('git push', 5)
    const { outcomes } = await old.log()
    expect(outcomes).toMatchObject({ diverted: 1, obeyed: 1, passed: 1 })

    expect(await merge()).toMatchObject({ duplicates: 3 })
    const copy = await openMemory({ scope: undefined })
    await copy.import(await exported(all))
    for (const memory of [shop, copy]) expect(await memory.report()).toMatchObject({ outcomes, calls: 3 })
    expect(await session.isHeld('git push', at(6))).toBe(false)
  })

  it('is all or nothing, and loses no call that arrives meanwhile', async () => {
    const store = sharedStore()
    const { old, shop, merge } = await pair({ store })
    await lacks(old, 'jq')
    await expect(shop.scopes.merge(['old', 'typo'], 'shop')).rejects.toThrow(NotFoundError)
    expect(await shop.scopes.merge(['old'], 'shop', { preview: true })).toMatchObject({ applied: false })
    expect(await known(shop)).toEqual([])
    const hook = await openMemory({ store, scope: 'old', lockTimeoutMs: 0 })
    const calls = async () => {
      for (let at = 0; at < 20; at++) await Promise.all([lacks(hook, `tool${at}`), later()])
    }
    await Promise.all([calls(), later().then(merge)])
    await hook.close()
    expect(await (await openMemory({ store, scope: undefined })).status()).toMatchObject({
      scopes: ['shop'],
      calls: 21,
    })
  })

  it('fails an export that it overtakes', async () => {
    const { all, old, shop, merge } = await pair()
    for (const memory of [old, shop]) await lacks(memory, 'jq')
    const read = async () => {
      for await (const line of all.export()) if (line.includes('"scope":"old"')) await merge()
    }
    await expect(read()).rejects.toThrow('has just been merged')
  })

  it('refuses bad input by its cause', async () => {
    const { all, old, shop, merge } = await pair()
    for (const memory of [old, shop]) await lacks(memory, 'jq')
    await expect(all.scopes.merge(['old'], 'shpo')).rejects.toThrow('There is no scope shpo')
    await expect(all.scopes.merge(['old'], 'old')).rejects.toThrow('into itself')
    await expect(all.scopes.merge('old' as never, 'shop')).rejects.toThrow(InputError)
    await expect(all.scopes.merge(['old'], 'hardwon:user:local')).rejects.toThrow("a person's rules")
    await expect(all.with({ scopes: ['old', 'shop'] }).scopes.merge(['old'], 'shop')).rejects.toThrow(AccessError)
    await merge()
    await expect(merge()).rejects.toThrow('already been merged into shop')
    await expect(all.scopes.merge(['shop'], 'old')).rejects.toThrow('into itself')
    await expect(all.forgetScope('old')).rejects.toThrow('has been merged into shop')
  })
})

describe('after a merge, a rollback', () => {
  it('to a checkpoint of the whole store keeps what each scope had then', async () => {
    const { all, old, shop, merge } = await pair()
    await Promise.all([lacks(old, 'aa'), lacks(shop, 'bb')])
    await all.checkpoint('mark')
    await Promise.all([lacks(old, 'cc'), lacks(shop, 'dd')])
    await merge()
    await lacks(shop, 'ee')
    expect(await all.checkpoints()).toMatchObject([{ eventsSince: 3 }])
    await all.rollback('mark')
    expect(await known(shop)).toEqual(['aa', 'bb'])
    await all.undoRollback()
    expect(await known(shop)).toEqual(['aa', 'bb', 'cc', 'dd', 'ee'])
  })

  it.each(['old', 'shop'] as const)('to a checkpoint of %s keeps all that the other scope brought', async (name) => {
    const { merge, ...both } = await pair()
    await lacks(both[name], 'aa')
    await both[name].checkpoint('mark')
    await lacks(both[name], 'bb')
    await lacks(name === 'old' ? both.shop : both.old, 'cc')
    await merge()
    const third = both.all.with({ scope: 'third' })
    await lacks(third, 'dd')
    await third.scopes.merge(['shop'], 'third')
    await both[name].rollback('mark')
    expect(await known(third)).toEqual(['aa', 'cc', 'dd'])
  })

  it('that was made before it is undone in both parts', async () => {
    const { all, old, shop, merge } = await pair()
    await all.checkpoint('mark')
    await Promise.all([lacks(old, 'aa'), lacks(shop, 'bb')])
    await all.rollback('mark')
    await merge()
    expect(await known(shop)).toEqual([])
    expect((await all.undoRollback({ preview: true })).restored).toHaveLength(2)
    await all.undoRollback()
    expect(await known(shop)).toEqual(['aa', 'bb'])
  })
})

describe('the name of a merged scope', () => {
  it('leads calls, listings and proxies to the merged scope', async () => {
    const { all, old, shop, merge } = await pair()
    await lacks(old, 'aa')
    await lacks(all.with({ scope: 'old mcp:files' }), 'bb')
    await merge()
    await lacks(old, 'cc')
    await lacks(all.with({ scope: 'old mcp:mail' }), 'dd')
    const { id } = await shop.remember({ text: 'Never run `git push --force`.' })
    expect((await all.status()).scopes).toEqual(['shop', 'shop mcp:files', 'shop mcp:mail'])
    expect([old.scope, await old.scopes.names(), await known(old)]).toEqual(['shop', ['shop', 'old'], ['aa', 'cc']])
    expect(await agent(old).isHeld('git push --force')).toBe(true)
    expect(await old.knowledge({ status: 'active' })).toMatchObject([{ id }])
    expect(await old.recall('push', { embeddings: false })).toMatchObject([{ id }])
  })

  it('keeps the place in a log, and what was erased stays out', async () => {
    const { all, old, shop, merge } = await pair()
    const linesOf = (sessionId: string) => [
      claude.call(ID + sessionId, 'python a.py', { sessionId }),
      claude.result(ID + sessionId, NO_PYTHON, true, { sessionId }),
    ]
    const log = saved(jsonl([...linesOf('kept'), ...linesOf('erased')]))
    await learn(old, log)
    await old.forgetSession('erased')
    await merge()
    expect(await learn(old, log)).toMatchObject({ newCalls: 0, scopes: ['shop'] })
    const more = linesOf('erased').map((line) => JSON.parse(JSON.stringify(line).replace('a.py', 'b.py')))
    await learn(shop, saved(jsonl([...linesOf('kept'), ...more])))
    expect(await all.status()).toMatchObject({ calls: 1 })
  })

  it('gives nothing to the scopes below it, and says who loses and gains', async () => {
    const { all, shop } = await pair()
    const [owner, other] = [all.with({ scope: 'github.com/acme' }), all.with({ scope: 'github.com/acme/other' })]
    await Promise.all([lacks(owner, 'aa'), lacks(other, 'bb')])
    await shop.remember({ text: 'Never run `git push --force`.' })
    const { id } = await all.tokens.issue({ source: 'ci', scopes: ['github.com/acme'] })
    await all.tokens.issue({ source: 'ci', scopes: ['elsewhere'] })
    expect(await all.scopes.merge([owner.scope], 'shop')).toMatchObject({ tokens: [id], orphans: [other.scope] })
    expect(await agent(other).isHeld('git push --force')).toBe(false)
    expect(await all.with({ scopes: ['github.com/acme'] }).scopes.list()).toMatchObject([{ name: 'shop' }])
  })

  it('says which tokens gain through a proxy or from above', async () => {
    const { all, merge } = await pair()
    for (const scope of ['old', 'shop', 'old mcp:files']) await lacks(all.with({ scope }), 'jq')
    const issue = async (...scopes: string[]) => (await all.tokens.issue({ source: 'ci', scopes })).id
    const gaining = [await issue('old mcp:files'), await issue('old', 'shop', 'shop mcp:files'), await issue('shop/*')]
    await issue('old', 'shop', 'shop/web')
    expect((await merge()).tokens.sort()).toEqual(gaining.sort())
  })

  it.each(['before', 'after'])('brings back no rule from a spool that was forgotten %s the merge', async (when) => {
    const { old, shop, merge } = await pair()
    await lacks(old, 'python')
    const waiting = agent(old).call('python b.py', { at: new Date(Date.now() - 1000).toISOString() })
    if (when === 'after') await merge()
    await old.forget((await old.rules())[0].id)
    if (when === 'before') await merge()
    await old.record(waiting, { ok: false, output: NO_PYTHON }, { delivery: 'one' })
    expect(await known(shop)).toEqual([])
  })

  it("serves a token that has only that name, with its checkout's rules file", async () => {
    clientHome()
    const [server, cwd] = [await startServer({ scope: 'shop' }), scratch()]
    for (const folder of ['.git', '.hardwon']) mkdirSync(join(cwd, folder))
    const entry = '[[rules]]\nid = "no-npm"\nquote = "Use pnpm."\nbindings = [{ when = "npm" }]\n'
    writeFileSync(join(cwd, '.hardwon/rules.toml'), `version = 1\n${entry}`)
    const reviewer = await server.issue({ source: 'ann', role: 'reviewer', scopes: ['old'] })
    const old = await openRemote(reviewer, { scope: 'old', cwd, probes: true })
    await agent(old).check('npm i')
    await reviewer.get('/v1/log')
    await server.owner.post('/v1/scopes/merge', { scopes: ['old'], into: 'shop' })

    const { holds } = await old.log({ scopes: ['old'] })
    expect(holds).toMatchObject([{ scope: 'shop', rules: [{ text: 'Use pnpm.' }] }])
    expect(await reviewer.get('/v1/scopes/names')).toEqual(['shop', 'old'])
    expect((await reviewer.get('/v1/log?scope=shop')).holds).toHaveLength(1)
    expect((await reviewer.send('GET', '/v1/log?scope=other')).status).toBe(403)
  })

  it('is erased with the scope', async () => {
    const store = sharedStore()
    const { all, shop } = await pair({ store })
    await lacks(all.with({ scope: 'zanzibar' }), 'jq')
    await shop.scopes.merge(['zanzibar'], 'shop')
    await all.forgetScope('shop')
    expect(await bytesOf(store)).not.toContain('zanzibar')
  })
})
