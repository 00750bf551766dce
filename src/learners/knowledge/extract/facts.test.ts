import { describe, expect, it } from 'vitest'
import { extract } from './extract.js'

const taught = (...texts: string[]) => extract(texts.map((text) => ({ role: 'user', text, session: 's' })))

describe('a fact', () => {
  it.each([
    ["I'm a backend developer on the billing team.", 'identity', undefined],
    ['I live in Lisbon.', 'identity', undefined],
    ["I'm allergic to peanuts.", 'identity', undefined],
    ['I prefer small commits.', 'preference', 'preference'],
    ["I don't eat shellfish.", 'preference', undefined],
    ['We decided to keep sessions in Redis.', 'project', 'decision'],
    ['Decision: queues run on SQS.', 'project', 'decision'],
    ['This repo uses Python 3.12.', 'project', undefined],
    ['Never commit secrets.', 'project', 'constraint'],
    ['All endpoints must require a token.', 'project', 'requirement'],
    ['From now on write commit messages in the imperative.', 'project', 'requirement'],
    ['We had an outage last month after a bad migration.', 'episodic', undefined],
    ['For future reference, the invoices are in the finance bucket.', 'knowledge', undefined],
    ['We recommend keyset pagination for large tables.', 'knowledge', 'recommendation'],
    ['Could you keep replies brief from now on?', 'adaptation', undefined],
    ['Always ask me before deleting a branch.', 'adaptation', undefined],
  ])('is typed in: %s', (text, type, stance) => {
    const [fact, ...rest] = taught(text)
    expect({ stance: undefined, ...fact }).toMatchObject({ kind: 'fact', text, type, stance, status: 'candidate' })
    expect(rest).toEqual([])
  })

  it.each([
    'Thanks, that works.',
    'I like it.',
    'I prefer the second option.',
    "I'm getting a 500 from the API.",
    'I left the debug flag on.',
    'The button must be blue.',
    "Don't touch the tests.",
    'Never mind.',
    'never seen this error before',
    'Always fails on the second run.',
    'We use Redis for now.',
    'Maybe we should always squash.',
    'Do we always squash?',
    'Run npm run build first, then npm test.',
    'Whenever I click save, the page reloads.',
    'Requirements:\n- a search box\n- results sorted by date',
  ])('is not durable in: %j', (text) => {
    expect(taught(text)).toEqual([])
  })

  it('carries the bindings of its rule', () => {
    expect(taught('use pnpm, not npm')).toMatchObject([
      { kind: 'fact', bindings: [{ type: 'forbid', command: 'npm', instead: 'pnpm' }] },
    ])
  })

  it('keeps an exception that follows it', () => {
    const [fact] = taught('Never run `npm publish`. Unless I ask for it.')
    expect(fact?.text).toBe('Never run `npm publish`. Unless I ask for it.')
    expect(fact?.bindings).toEqual([{ type: 'check', when: 'npm publish', asked: true }])
  })

  it.each([
    ['Never commit secrets.', 'Again, please NEVER commit secrets!'],
    ['Use pnpm, not npm.', "Don't use npm, use pnpm."],
    ['I prefer small commits.', 'I really prefer small commits'],
  ])('gains evidence when %j is restated', (first, again) => {
    expect(taught(first, again)).toMatchObject([{ text: first, evidence: [{ turn: 0 }, { turn: 1 }] }])
  })

  it.each([
    ['I prefer tabs over spaces.', 'I prefer spaces over tabs.'],
    ['Always squash merges.', 'Never squash merges.'],
    ['Never run git branch -D.', 'Never run git branch -d.'],
    ['This repo uses Node 20.', 'This repo uses Node 22.'],
    ['Every manager must approve each deploy.', 'Every deploy must approve each manager.'],
  ])('keeps %j apart from %j', (one, other) => {
    expect(taught(one, other)).toHaveLength(2)
  })
})

describe("the assistant's recommendation", () => {
  const offer = 'Both would work. I recommend UUIDv7 for primary keys.'
  const answered = (reply: string, text: string) =>
    extract([
      { role: 'assistant', text: reply, session: 's' },
      { role: 'user', text, session: 's' },
    ])

  it('becomes a decision once the user adopts it', () => {
    expect(answered(offer, "Agreed, let's go with that.")).toMatchObject([
      { stance: 'decision', text: 'I recommend UUIDv7 for primary keys.', evidence: [{ turn: 0 }, { turn: 1 }] },
    ])
  })

  it('is not adopted by a bare yes, nor when there were two', () => {
    expect(answered(offer, 'yes')).toEqual([])
    expect(answered(`${offer} I suggest an index too.`, "Let's go with that.")).toEqual([])
  })
})

describe('words that the user wants written down', () => {
  it.each([
    ['Make a note that staging is read-only.', 'staging is read-only'],
    ['could you add to AGENTS.md that tickets are closed by QA?', 'tickets are closed by QA'],
    ['Update CLAUDE.md to say that we use pnpm, not npm', 'we use pnpm, not npm'],
  ])('are the fact in: %s', (said, text) => {
    expect(taught(said)).toMatchObject([{ kind: 'fact', text, evidence: [{ quote: text }] }])
  })

  it('bind to calls', () => {
    const said =
      "I'd like it put in claude.md that before opening a PR we want to run `make check` and ensure it passes"
    expect(taught(said)).toMatchObject([{ bindings: [{ type: 'order', first: 'make check', before: 'gh pr create' }] }])
  })

  it.each([
    'Add a line to the README that the API is in beta.',
    "Don't write in AGENTS.md that staging is read-only.",
    'I read in CLAUDE.md that staging is read-only.',
  ])('are not found in: %s', (said) => {
    expect(taught(said)).toEqual([])
  })
})

it('keeps the sentence that narrows a rule, and binds no call', () => {
  const text = 'Use yarn, not npm. This only applies to the docs folder.'
  expect(taught(text).map((fact) => [fact.text, fact.bindings ?? []])).toEqual([[text, []]])
})
