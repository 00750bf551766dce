import { expect, test } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'

async function afterSaying(old, text) {
  const memory = await openMemory()
  const first = await memory.remember({ text: old })
  const second = await memory.propose({ text })
  const active = async () => (await memory.knowledge({ status: 'active' })).map((item) => item.text)
  return { memory, first, second, active, conflicts: (await memory.why(second.id)).conflicts ?? [] }
}

test.each([
  ['Use pnpm, not npm.', 'Use npm, not pnpm.'],
  ['Use pnpm, not npm.', 'Use bun instead of pnpm.'],
  ['Always use pnpm.', 'Always use yarn.'],
  ['Never run `make lint`.', 'Run `make lint` after changing `src/`.'],
  ['Run `make a` before `make b`.', 'Run `make b` before `make a`.'],
  ['I prefer tabs over spaces.', 'I prefer spaces over tabs.'],
  ['I prefer tabs.', 'I prefer spaces over tabs.'],
  ['The default branch is main.', 'The default branch is trunk now.'],
  ['We use Jest for tests.', 'We use Vitest for tests.'],
  ['We decided to use MySQL for the database.', 'We use Postgres for the database.'],
  ['We use Jest for tests.', 'We switched from Jest to Vitest.'],
  ['We deploy on Fridays.', 'We deploy on Tuesdays.'],
  ['Target Node 18.', 'Target Node 20.'],
  ['I drink coffee.', "I don't drink coffee anymore."],
  ['I work at Acme.', 'I work as a tester at Globex.'],
  ['I live in Leeds.', "I've moved to York."],
  ['I like detailed explanations.', 'Keep answers shorter from now on.'],
])('"%s" is contradicted by "%s"', async (old, text) => {
  const { conflicts, first } = await afterSaying(old, text)
  expect(conflicts).toEqual([{ id: first.id, text: old }])
})

test.each([
  ['Use pnpm, not npm.', 'Use pnpm, not yarn.'],
  ['Use pnpm, not npm.', 'Never run `pnpm publish`.'],
  ['We use Jest for tests.', 'We use Biome for linting.'],
  ['Always use uv.', 'Always add packages with `uv add`.'],
  ['Use `uv run pytest`, not `pytest`.', 'Run `uv run pytest` before committing.'],
  ['Never run `bun test` from the root.', 'Run `bun test` before pushing.'],
  ['Never push unless I ask.', 'Use `git push`, not `git push --force`.'],
  ['Never edit `a/`.', 'Never edit `b/`.'],
  ['We use Jest.', 'We use Postgres.'],
  ['The staging port is 8080.', 'The production port is 443.'],
  ['The importer is slow.', 'The importer is written in Go.'],
  ['I drink coffee.', "I don't drink tea."],
  ['I am a nurse.', 'I am left-handed.'],
  ['Port 80 must stay open.', 'Port 443 must stay open.'],
])('"%s" can stand beside "%s"', async (old, text) => {
  expect((await afterSaying(old, text)).conflicts).toEqual([])
})

test('promoting a contradiction supersedes the old item, and undoing it brings that back', async () => {
  const { memory, first, second, active } = await afterSaying('We deploy on Fridays.', 'We deploy on Tuesdays.')
  await memory.review(second.id, 'promote')
  expect(await active()).toEqual([second.text])
  expect(await memory.why(first.id)).toMatchObject({ status: 'superseded', supersededBy: second.id })
  await memory.review(first.id, 'undo')
  expect(await active()).toEqual([first.text])
  expect(await memory.why(second.id)).toMatchObject({
    status: 'candidate',
    history: [{ action: 'promote', undoneAt: expect.any(String) }],
  })
  await memory.review(second.id, 'promote', { supersedes: [] })
  expect(await active()).toHaveLength(2)
})

test('an older remark does not supersede a newer one that was reviewed first', async () => {
  const memory = await openMemory()
  const say = async (text, at) => (await memory.ingest([{ role: 'user', text, session: at, at }])).candidates[0].id
  const [old, recent] = [await say('Use npm, not pnpm.', '2024-01-01'), await say('Use pnpm, not npm.', '2025-01-01')]
  await memory.review(recent, 'promote')
  expect((await memory.why(old)).conflicts).toMatchObject([{ id: recent, newer: true }])
  await memory.review(old, 'promote')
  expect((await memory.why(recent)).status).toBe('active')
})

test('an edit changes the words and keeps the evidence', async () => {
  const { memory, first } = await afterSaying('Tea only.', 'Other.')
  await memory.review(first.id, 'edit', { text: 'Rooibos only.' })
  expect(await memory.recall('tea')).toEqual([])
  expect(await memory.recall('rooibos')).toMatchObject([{ edited: true, evidence: [{ quote: 'Tea only.' }] }])
  expect((await memory.review(first.id, 'undo')).text).toBe('Tea only.')
})

test.each([
  ['bless', {}, /one of/],
  ['edit', {}, /nothing/],
  ['edit', { strict: true }, /binding/],
  ['edit', { steps: ['a', 'b'] }, /procedure/],
  ['edit', { bindings: [{ type: 'ban' }] }, /forbid/],
  ['supersede', { supersedes: ['missing'] }, /missing/],
  ['undo', {}, /no review/],
])('%s with %j is refused', async (action, options, cause) => {
  const { memory, second } = await afterSaying('Tea only.', 'Other.')
  await expect(memory.review(second.id, action, options)).rejects.toThrow(cause)
})
