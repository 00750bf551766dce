import { expect, test } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'

const BAN = 'Never run `make reset`, because it drops the fixtures.'
const LEAVE = 'You can run `make reset` now, the fixtures are in git.'
const RESET = { tool: 'Bash', input: { command: 'make reset' }, session: 'later' }

async function openChat() {
  const memory = await openMemory()
  let count = 0
  const say = async (text: string, reply?: string) => {
    const turn = { session: `s${++count}`, at: new Date(Date.now() - 60_000 + count).toISOString() }
    const before = reply ? [{ role: 'assistant', text: reply, ...turn }] : []
    return (await memory.ingest([...before, { role: 'user', text, ...turn }])).candidates[0]
  }
  const keep = async (text: string) => memory.review((await say(text)).id, 'promote')
  return { memory, say, keep, statusOf: async ({ id }) => (await memory.why(id)).status }
}

test.each([
  ['We use MySQL for billing.', 'We moved billing to Postgres.', 'superseded'],
  ['We use MySQL.', 'we moved to postgres last week', 'superseded'],
  ['Remember that billing runs on Heroku.', 'Billing has been migrated to AWS.', 'superseded'],
  ['Always use npm, because CI caches it.', "We've switched over to pnpm.", 'superseded'],
  ['We moved to Postgres.', 'We moved from Postgres to SQLite.', 'superseded'],
  ['We use MySQL for billing.', 'We moved search to Postgres.', 'active'],
  ['We use MySQL for billing.', 'We moved search from MySQL to Postgres.', 'active'],
  ['We use MySQL.', 'We moved search to Postgres.', 'active'],
  ['We use Kafka for billing.', 'We moved billing to Postgres.', 'active'],
  ['Never use MySQL.', 'We moved to Postgres.', 'active'],
  ['I live in Leeds.', 'We moved to Postgres.', 'active'],
  [BAN, LEAVE, 'superseded'],
  ['Run `make lint` before committing.', 'No need to run `make lint` before committing anymore.', 'superseded'],
  ['From now on you may push to main.', 'Never push to main.', 'superseded'],
])('after "%s", accepting "%s" leaves it %s', async (old, change, status) => {
  const { keep, statusOf } = await openChat()
  const first = await keep(old)
  await keep(change)
  expect(await statusOf(first)).toBe(status)
})

test('a ban holds until its permission is accepted, and again once that is undone', async () => {
  const { memory, say, keep } = await openChat()
  await keep(BAN)
  const leave = await say('you can run it now', 'I did not run `make reset`, as you asked.')
  expect(leave.text).toBe('you can run it now (`make reset`)')
  expect((await memory.preview(RESET)).action).toBe('hold')
  await memory.review(leave.id, 'promote')
  expect((await memory.preview(RESET)).action).toBe('pass')
  await memory.review(leave.id, 'undo')
  expect((await memory.preview(RESET)).action).toBe('hold')
})

test.each([
  [BAN, 'You can run `make build` now.'],
  [BAN, 'You can run `make reset` just this once.'],
  ['Never push unless I ask.', 'You can push now.'],
])('under "%s", "%s" is only a go-ahead', async (rule, text) => {
  const { say, keep } = await openChat()
  await keep(rule)
  expect(await say(text)).toBeUndefined()
})

test('accepting a change supersedes a candidate that it withdraws', async () => {
  const { memory, say, statusOf } = await openChat()
  const [ban, leave] = [await say(BAN), await say(LEAVE)]
  await memory.review(leave.id, 'promote')
  expect(await statusOf(ban)).toBe('superseded')
})
