import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { startServer } from '../../../../test/support/http.js'
import { openMemory, runs } from '../../../../test/support/memory.js'
import { clientHome, openRemote } from '../../../../test/support/remote.js'
import { ConflictError } from '../../../index.js'

const PNPM = 'Use pnpm, not npm, because the lockfile differs.'
const NPM = 'Use npm, not pnpm, because CI caches it.'
const BUN = 'Use bun instead of npm.'
const DEPLOY = 'Our deploy process: run terraform init, then terraform plan, then terraform apply.'
const RELEASE = 'Our release process:\n1. Run `make pack`, otherwise old files ship\n2. Run `npm publish`'

async function openTeam() {
  const memory = await openMemory()
  const [ana, ben] = ['ana', 'ben'].map((source) => memory.with({ source, role: 'reviewer' }))
  const look = ({ id }) => memory.why(id)
  const propose = async (text: string) => look(await memory.propose({ text }))
  const active = async () => (await memory.knowledge({ status: 'active' })).map(({ text }) => text).sort()
  const events = async () => (await memory.status()).events
  /** The review throws a conflict with these words, and stores nothing. */
  const refuses = async (review: () => Promise<unknown>, message: string) => {
    const before = await events()
    const error = await review().catch((thrown) => thrown)
    expect(error).toBeInstanceOf(ConflictError)
    expect(error.message).toContain(message)
    expect(await events()).toBe(before)
  }
  return { memory, ana, ben, look, propose, active, events, refuses }
}

/** A review of an item as it was seen. */
const on = (reviewer, { id, version }, action, options = {}) => reviewer.review(id, action, { ...options, version })

describe('a review with a version', () => {
  it.each([
    ['promote', {}],
    ['reject', {}],
    ['edit', { text: 'Use yarn.' }],
    ['undo', {}],
  ])('refuses to %s what another reviewer has decided since', async (action, options) => {
    const { ana, ben, propose, refuses } = await openTeam()
    const promoted = await on(ana, await propose(PNPM), 'promote')
    const rejected = await on(ben, promoted, 'reject')
    await refuses(() => on(ana, promoted, action, options), 'ben rejected it since you looked.')
    await on(ben, rejected, 'undo')
    await refuses(() => on(ana, rejected, action, options), 'ben undid the rejection of it since you looked.')
  })

  it('does nothing twice, and undoes a stack of decisions in turn', async () => {
    const { memory, ana, look, propose, events } = await openTeam()
    await memory.remember({ text: NPM })
    const seen = [await propose(PNPM)]
    const twice = async (item, action, options) => {
      const answer = await on(ana, item, action, options)
      const stored = await events()
      expect(await on(ana, item, action, options)).toEqual(answer)
      expect(await events()).toBe(stored)
      return answer
    }
    for (const [action, options] of [
      ['edit', { text: 'Use pnpm, never npm.' }],
      ['promote'],
      ['edit', { strict: true }],
      ['reject'],
    ])
      seen.push(await twice(seen.at(-1), action, options))
    while (seen.length > 1) expect((await twice(seen.pop(), 'undo')).version).toBe(seen.at(-1).version)
    expect((await look(seen[0])).status).toBe('candidate')
  })

  it('takes another request from the same reviewer for no repeat', async () => {
    const { memory, ana, propose, refuses } = await openTeam()
    await memory.remember({ text: NPM })
    const item = await propose(PNPM)
    const edited = await on(ana, item, 'edit', { strict: true })
    await refuses(() => on(ana, item, 'edit', { text: 'Use yarn.' }), 'ana edited it')
    await on(ana, edited, 'promote')
    await refuses(() => on(ana, edited, 'promote', { supersedes: [] }), 'ana promoted it')
  })

  it('outlasts a further telling and a rebuild, but not new words or a rollback', async () => {
    const { memory, ana, look, refuses } = await openTeam()
    const say = (text, session) => memory.ingest([{ role: 'user', text, session }])
    const [first] = (await say(DEPLOY, 'a')).candidates
    await say(DEPLOY, 'b')
    await memory.rebuild()
    expect((await look(first)).version).toBe(first.version)
    await say(`${DEPLOY} Never skip the plan step.`, 'c')
    await refuses(() => on(ana, first, 'promote'), 'It has changed')
    await memory.checkpoint('before')
    const promoted = await on(ana, await look(first), 'promote')
    await memory.rollback('before')
    await refuses(() => on(ana, promoted, 'undo'), 'rolled back')
  })

  it('refuses a promotion against a conflict that was not shown, or is gone', async () => {
    const { ana, ben, look, propose, active, refuses } = await openTeam()
    const [npm, pnpm] = [await propose(NPM), await propose(PNPM)]
    await on(ben, npm, 'promote')
    for (const supersedes of [undefined, []])
      await refuses(() => on(ana, pnpm, 'promote', { supersedes }), `ben promoted ${npm.id}`)
    const shown = await look(pnpm)
    await ben.review(npm.id, 'reject')
    await refuses(() => on(ana, shown, 'promote', { supersedes: [npm.id] }), `ben rejected ${npm.id}`)
    await ben.review(npm.id, 'undo')
    await on(ana, shown, 'promote')
    expect(await active()).toEqual([PNPM])
  })

  it.each([1, -1])('accepts a whole listing, with a procedure and its lesson in either order', async (order) => {
    const { memory, ana, propose } = await openTeam()
    for (const text of [PNPM, RELEASE, 'We deploy on Tuesdays.']) await propose(text)
    const listed = (await memory.knowledge()).sort((a, b) => order * a.kind.localeCompare(b.kind))
    const answers = []
    for (const item of listed) answers.push(await on(ana, item, 'promote'))
    expect(await memory.knowledge({ status: 'active' })).toHaveLength(4)
    for (const answer of answers.reverse()) await on(ana, answer, 'undo')
    expect(await memory.knowledge({ status: 'candidate' })).toHaveLength(4)
  })

  it('refuses to promote a procedure with a warning that was not shown', async () => {
    const { ana, ben, propose, refuses } = await openTeam()
    const procedure = await propose(RELEASE)
    await ben.review(procedure.lessons[0].id, 'edit', { text: 'Packing is optional.' })
    await refuses(() => on(ana, procedure, 'promote'), 'warnings')
  })

  it('is refused if it is no version', async () => {
    const { ana, propose } = await openTeam()
    const { id } = await propose(PNPM)
    for (const version of ['', 7]) await expect(on(ana, { id, version }, 'reject')).rejects.toThrow(/must be the/)
  })
})

describe('an undo with a version', () => {
  it('leaves alone a later decision about the superseded item, or about a lesson', async () => {
    const { memory, ana, ben, propose, refuses } = await openTeam()
    const old = await memory.remember({ text: NPM })
    for (const [text, otherOf] of [
      [PNPM, () => old],
      [RELEASE, ({ lessons }) => lessons[0]],
    ]) {
      const promoted = await on(ana, await propose(text), 'promote')
      const { id } = otherOf(promoted)
      await ben.review(id, 'reject')
      await refuses(() => on(ana, promoted, 'undo'), `ben rejected ${id}`)
    }
  })

  it("does not take back another reviewer's promotion from the item that it superseded", async () => {
    const { memory, ana, ben, look, propose, active, refuses } = await openTeam()
    const old = await memory.remember({ text: NPM })
    const { id } = await on(ben, await propose(PNPM), 'promote')
    const superseded = await look(old)
    await refuses(() => on(ana, superseded, 'undo'), `ben superseded it by promoting ${id}`)
    await on(ben, superseded, 'undo')
    expect(await active()).toEqual([NPM])
  })

  it('does not bring back the opposite of what was promoted since', async () => {
    const { memory, ana, ben, propose, refuses } = await openTeam()
    const rejected = await on(ana, await memory.remember({ text: NPM }), 'reject')
    const { id } = await on(ben, await propose(PNPM), 'promote')
    await refuses(() => on(ana, rejected, 'undo'), `ben promoted ${id}`)
  })

  it('makes the superseded item active again, even if it was said again meanwhile', async () => {
    const { memory, ana, look, propose, active } = await openTeam()
    const old = await memory.remember({ text: NPM })
    const promoted = await on(ana, await propose(PNPM), 'promote')
    await memory.ingest([{ role: 'user', text: NPM, session: 's', at: new Date(Date.now() + 1000).toISOString() }])
    expect((await look(old)).status).toBe('candidate')
    await on(ana, promoted, 'undo')
    expect(await active()).toEqual([NPM])
  })
})

it('lets one of two reviewers who decide at once through a server win, and tells the other', async () => {
  clientHome()
  const server = await startServer()
  const connect = async (source) => openRemote(await server.issue({ source, role: 'reviewer', scopes: ['test'] }))
  const [ana, ben] = [await connect('ana'), await connect('ben')]
  const item = await ana.propose({ text: PNPM })
  const answers = await Promise.allSettled([on(ana, item, 'promote'), on(ben, item, 'reject')])
  const errors = answers.flatMap(({ reason }) => reason ?? [])
  expect(errors).toEqual([expect.any(ConflictError)])
  const { history } = await ana.why(item.id)
  expect(history).toHaveLength(1)
  expect(errors[0].message).toMatch(new RegExp(`^${history[0].source} \\w+ it since you looked`))
})

it('names who decided and who undid, but not to an agent', async () => {
  const { memory, ana, ben, look, propose } = await openTeam()
  const item = await on(ben, await on(ben, await on(ana, await propose(PNPM), 'promote'), 'reject'), 'undo')
  expect((await look(item)).history).toMatchObject([{ source: 'ana' }, { source: 'ben', undoneBy: 'ben' }])
  const { history } = await memory.with({ source: 'bot', role: 'agent' }).why(item.id)
  expect(history).toHaveLength(2)
  expect(JSON.stringify(history)).not.toMatch(/ana|ben/)
})

describe('promoting an item that was set aside', () => {
  it('supersedes the opposite item, though that was said later', async () => {
    const { memory, look, propose, active } = await openTeam()
    const old = await memory.remember({ text: NPM })
    const { id } = await memory.review((await propose(PNPM)).id, 'promote')
    expect((await look(old)).conflicts).toEqual([{ id, text: PNPM }])
    await memory.review(old.id, 'promote')
    expect(await active()).toEqual([NPM])
    await memory.review(id, 'reject')
    expect(await memory.knowledge({ status: 'rejected' })).toMatchObject([{ conflicts: [{ id: old.id }] }])
    await memory.review(id, 'promote', { supersedes: [] })
    expect(await active()).toEqual([NPM, PNPM])
  })

  it('supersedes the last of its successors, whatever their words', async () => {
    const { memory, propose, active } = await openTeam()
    const [tea, coffee, water] = [await propose('Tea only.'), await propose('Coffee.'), await propose('Water.')]
    await memory.review(coffee.id, 'supersede', { supersedes: [tea.id] })
    await memory.review(water.id, 'supersede', { supersedes: [coffee.id] })
    await memory.review(tea.id, 'promote')
    expect(await active()).toEqual(['Tea only.'])
  })
})

it('tells of an edit that makes an active item the opposite of another, even one of the same file', async () => {
  const { memory } = await openTeam()
  const text = '- Use pnpm, not npm.\n- Never run `make wipe`.\n'
  const [one, other] = (await memory.ingestInstructions({ file: 'AGENTS.md', text })).candidates
  for (const { id } of [one, other]) await memory.review(id, 'promote')
  expect((await memory.review(other.id, 'edit', { text: NPM })).conflicts).toMatchObject([{ id: one.id }])
})

it('lets no reviewer change an item unseen, however their requests interleave', async () => {
  const step = fc.record({
    who: fc.nat(1),
    verb: fc.constantFrom('look', 'look', 'promote', 'promote', 'reject', 'edit', 'undo', 'undo'),
    pick: fc.nat(2),
    isRepeated: fc.boolean(),
  })
  const standing = ({ status, text, strict, history }) => [
    status,
    text,
    strict,
    history.filter((each) => !each.undoneAt),
  ]
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
    const { ana, ben, look, propose, events } = await openTeam()
    const items = [await propose(NPM), await propose(PNPM), await propose(BUN)]
    const tabs = [ana, ben].map((reviewer) => ({ reviewer, seen: [...items], decided: [] }))
    for (const { who, verb, pick, isRepeated } of steps) {
      const { reviewer, seen, decided } = tabs[who]
      if (verb === 'look') for (const [at, item] of items.entries()) seen[at] = await look(item)
      const last = verb === 'undo' ? decided.pop() : undefined
      const item = verb === 'undo' ? last?.after : seen[pick]
      if (verb === 'look' || !item) continue
      const supersedes = item.conflicts?.map(({ id }) => id) ?? []
      const options = { edit: { strict: !item.strict }, promote: item.status === 'active' ? {} : { supersedes } }[verb]
      const [before, stored] = [await look(item), await events()]
      const answer = await on(reviewer, item, verb, options).catch((error) => error)
      if (answer instanceof Error) {
        expect(answer).toBeInstanceOf(ConflictError)
        expect(await events()).toBe(stored)
        // With nothing changed since the reviewer looked, only an undo can be refused.
        if (verb !== 'undo') expect(before.version === item.version && supersedes.length === 0).toBe(false)
        continue
      }
      if ((await events()) === stored) continue
      expect(standing(before)).toEqual(standing(item))
      const after = await look(item)
      if (last) expect(standing(after)).toEqual(standing(last.before))
      else decided.push({ before, after })
      if (isRepeated) expect([await on(reviewer, item, verb, options), await events()]).toEqual([answer, stored + 1])
      const [npm, pnpm] = [await look(items[0]), await look(items[1])]
      expect([npm.status, pnpm.status]).not.toEqual(['active', 'active'])
    }
  })
  await fc.assert(property, { seed: 19, numRuns: runs(30) })
})
