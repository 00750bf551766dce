import fc from 'fast-check'
import { expect, test } from 'vitest'
import { exported } from '../../../../test/support/maintenance.js'
import { openMemory, runs } from '../../../../test/support/memory.js'

const SCHEMA = 'I prefer a fresh client after schema changes.'
const OTHER = 'I prefer regenerated bindings.'
const TEXT = 'After changing a schema, run `just client`.'
const RULE = {
  text: TEXT,
  bindings: [{ when: 'finish', after: { change: 'schema/*.graphql' }, passed: 'just client' }],
  examples: [
    { expect: 'hold', calls: [{ edit: 'schema/a.graphql' }, 'finish'] },
    { expect: 'pass', calls: [{ edit: 'a.rb' }, 'finish'] },
  ],
}

const on = (day, minute = 0) => new Date(Date.UTC(2025, 2, day, 9, minute)).toISOString()
const tell = (memory, text, ...days) =>
  memory.ingest(days.map((day) => ({ role: 'user', text, session: `day ${day}`, at: on(day) })))
const edit = (session, at?) => ({ tool: 'Edit', input: { file_path: 'schema/shop.graphql' }, session, at })
const shell = (command, session, at) => ({ tool: 'Bash', input: { command }, session, at })
const queue = async (memory) =>
  (await memory.knowledge({ status: 'candidate' })).map(({ text, evidence }) => [text, evidence.length])

async function withGroup() {
  const memory = await openMemory()
  await tell(memory, SCHEMA, 1, 2)
  await memory.record(edit('day 2', on(2, 1)), { ok: true })
  await memory.record(shell('git status && just client', 'day 2', on(2, 2)), { ok: true })
  await memory.record(shell('make docs', 'elsewhere', on(2, 3)), { ok: true })
  const [group] = await memory.extraction.groups()
  const word = (changes = {}, caller = memory) => caller.proposeWording({ groups: [group.id], ...RULE, ...changes })
  return { memory, group, word }
}

test("a group is listed with its tellings and the agent's answers, and a single statement is not", async () => {
  const { memory } = await withGroup()
  await tell(memory, OTHER, 3)
  await memory.ingest([{ role: 'user', text: 'Thanks.', session: 'day 2', at: on(2, 5) }])
  await memory.record(shell('make later', 'day 2', on(2, 6)), { ok: true })
  const tellings = [
    { quote: SCHEMA, at: on(1), actions: [] },
    { quote: SCHEMA, at: on(2), actions: ['change schema/shop.graphql', 'run just client'] },
  ]
  expect(await memory.extraction.groups()).toMatchObject([{ sessions: 2, worded: false, tellings }])
})

test('a wording takes the place of its group, collects later tellings, and is never quoted as the user', async () => {
  const { memory, group, word } = await withGroup()
  await word({ dryRun: true })
  expect(await queue(memory)).toEqual([[SCHEMA, 2]])
  const { item, replaces } = await word({ model: 'm' })
  expect([item.extractor, replaces]).toEqual(['wording/1:m', [group.id]])
  await tell(memory, SCHEMA, 3)
  expect(await queue(memory)).toEqual([[TEXT, 3]])
  await expect(memory.review(group.id, 'promote')).rejects.toThrow('There is no')

  await memory.record(edit('now'), { ok: true })
  expect((await memory.finish({ session: 'now' })).action).toBe('pass')
  await memory.review(item.id, 'promote')
  await memory.record(edit('later'), { ok: true })
  expect((await memory.finish({ session: 'later' })).message).toContain(`the user approved "${TEXT}"`)
  expect((await memory.context('Change the schema.')).text).toContain('not all of it is in their own words')
  await expect(word({ text: 'Something else.' })).rejects.toThrow('not a group that is waiting')
})

test('a reminder in ever new words goes on joining its wording', async () => {
  const memory = await openMemory()
  const remind = async (text, day) => {
    await tell(memory, `Rename the helper number ${day}.`, day)
    await memory.ingest([{ role: 'user', text, session: `day ${day}`, at: on(day, 9) }])
  }
  await remind('did you update the changelog?', 1)
  await remind('you forgot to add it to the changelog', 3)
  const groups = (await memory.extraction.groups()).map(({ id }) => id)
  await memory.proposeWording({ groups, text: 'Note each change in the changelog.' })
  await remind('please also update the changelog', 4)
  expect(await queue(memory)).toEqual([['Note each change in the changelog.', 3]])
})

test('groups are joined, and a dropped telling stays out', async () => {
  const { memory, group, word } = await withGroup()
  await tell(memory, OTHER, 3, 4)
  const other = (await memory.extraction.groups()).find(({ id }) => id !== group.id)
  await word({ groups: [group.id, other.id], drop: [other.tellings[0].event] })
  await tell(memory, OTHER, 5)
  const [joined, ...others] = await memory.knowledge()
  expect([joined.evidence.map(({ at }) => at), others]).toEqual([[on(1), on(2), on(4), on(5)], []])
})

test.each([
  [{ groups: ['0123456789ab'] }, 'There is no group'],
  [{ drop: [999] }, 'no telling 999'],
  [{ drop: [1] }, 'at least two sessions'],
  [{ text: 'Run `just everything`.' }, 'has `just everything`'],
  [{ text: 'Follow docs/schemas.md.' }, 'has `docs/schemas.md`'],
  [{ bindings: [{ ...RULE.bindings[0], passed: 'npm run gen' }] }, 'has `npm run gen`'],
  [{ bindings: [{ ...RULE.bindings[0], within: ['api/**'] }], examples: [] }, 'Add an example'],
  [{ bindings: [{ ...RULE.bindings[0], after: { change: 'schema/a.graphql' } }] }, 'has `schema/a.graphql`'],
  [{ examples: [RULE.examples[0], { ...RULE.examples[0], expect: 'pass' }] }, 'Example 2'],
  [{ text: 'x'.repeat(301) }, 'at most 300'],
])('%j is refused', async (changes, message) => {
  const { memory, word } = await withGroup()
  await expect(word(changes)).rejects.toThrow(message)
  expect(await queue(memory)).toEqual([[SCHEMA, 2]])
})

test('an agent sees and words only its own tellings, and nobody does so untrusted or during a freeze', async () => {
  const { memory, word } = await withGroup()
  const agent = memory.with({ source: 'ann', role: 'agent' })
  await expect(word({}, agent)).rejects.toThrow('not trusted')
  await memory.tokens.issue({ source: 'ann', vouch: true })
  await tell(agent, SCHEMA, 7)
  await tell(agent, OTHER, 8, 9)
  const groups = await agent.extraction.groups()
  expect(groups.map(({ text }) => text)).toEqual([OTHER])
  await expect(word({}, agent)).rejects.toThrow('There is no group')
  const own = { groups: [groups[0].id], text: 'Regenerate the bindings.', bindings: [], examples: [] }
  await expect(word({ ...own, text: TEXT }, agent)).rejects.toThrow('has `just client`')
  expect((await word(own, agent)).item).toMatchObject({ source: 'ann', status: 'candidate' })
  await memory.freeze()
  await expect(word()).rejects.toThrow('frozen')
})

test.each(['the wording', 'its group'])('forgetting %s erases both, and they do not come back', async (which) => {
  const { memory, group, word } = await withGroup()
  await tell(memory, OTHER, 3, 4)
  const { item } = await word({ groups: (await memory.extraction.groups()).map(({ id }) => id) })
  await memory.forget(which === 'its group' ? group.id : item.id)
  await tell(memory, OTHER, 5)
  expect(await memory.knowledge()).toEqual([])
  expect(String(await exported(memory))).not.toMatch(/fresh client|regenerated|After changing/)
})

test('forgetting a cited session erases the wording, and its acceptance does not pass to the group', async () => {
  const { memory, word } = await withGroup()
  await tell(memory, SCHEMA, 3)
  await memory.review((await word()).item.id, 'promote')
  await memory.forgetSession('day 1')
  expect(await memory.knowledge()).toMatchObject([{ text: SCHEMA, status: 'candidate' }])
  expect(String(await exported(memory))).not.toContain('After changing')
})

test('a rollback brings the group back', async () => {
  const { memory, word } = await withGroup()
  await memory.checkpoint('before')
  await word()
  await memory.rollback('before')
  expect(await queue(memory)).toEqual([[SCHEMA, 2]])
})

test("an import brings the wording in place of its group, but never in place of the importer's own", async () => {
  const { memory, word } = await withGroup()
  await word()
  const [copy, other, owner] = [await openMemory(), await openMemory(), (await withGroup()).memory]
  await copy.import(memory.export())
  for (const each of [other, owner]) {
    await each.tokens.issue({ source: 'team', vouch: true })
    await each.import(memory.export(), { source: 'team' })
  }
  expect([await queue(copy), await queue(other), await queue(owner)]).toEqual([[[TEXT, 2]], [[TEXT, 2]], [[SCHEMA, 4]]])
})

test('whatever is told and worded, each turn is cited once, and a rebuild agrees', async () => {
  const step = fc.oneof(
    fc.record({ told: fc.constantFrom(SCHEMA, OTHER) }),
    fc.record({ text: fc.constantFrom('One way.', 'Another way.'), joins: fc.integer({ min: 1, max: 2 }) }),
  )
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), async (steps) => {
    const memory = await openMemory()
    for (const [at, { told, text, joins }] of steps.entries()) {
      const groups = told ? [] : (await memory.extraction.groups()).slice(0, joins).map(({ id }) => id)
      if (told) await tell(memory, told, at + 1)
      else if (groups.length > 0) await memory.proposeWording({ groups, text })
    }
    const items = await memory.knowledge()
    expect(items.flatMap(({ evidence }) => evidence)).toHaveLength(steps.filter(({ told }) => told).length)
    expect(items.length).toBeLessThanOrEqual(2)
    await memory.rebuild()
    expect(await memory.knowledge()).toEqual(items)
  })
  await fc.assert(property, { seed: 1, numRuns: runs(8) })
})
