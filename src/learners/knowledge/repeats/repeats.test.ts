import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { jsonl, saved } from '../../../../test/support/logs.js'
import { openMemory, runs } from '../../../../test/support/memory.js'
import { bash, edit, sessionIn } from '../../../../test/support/written-rules.js'
import { learn } from '../../../index.js'

const START = Date.now() - 20 * 86_400_000
const time = (session, minute = 0) => new Date(START + session * 3_600_000 + minute * 60_000).toISOString()
const turn = (text, session, minute = 5) => ({ role: 'user', text, session: `s${session}`, at: time(session, minute) })
const queue = (memory) => memory.knowledge({ status: 'candidate' })
const quotes = ({ evidence }) => evidence.map(({ quote }) => quote)

/** Says each text in a session of its own. */
async function told(texts, memory?) {
  memory ??= await openMemory()
  for (const [session, text] of texts.entries()) await memory.ingest([turn(text, session)])
  return memory
}

/** In each session the agent works, the user speaks, and the agent answers with calls. */
async function toldAround(texts, before, answer) {
  const memory = await openMemory()
  for (const [session, text] of texts.entries()) {
    const play = async (calls, minute) => {
      for (const call of calls) {
        const place = { session: `s${session}`, cwd: '/projects/shop', at: time(session, minute++) }
        await memory.record({ ...place, ...call }, { ok: true })
      }
    }
    await play(before, 0)
    await memory.ingest([turn(text, session)])
    await play(answer, 6)
  }
  return memory
}

describe('one lesson in several wordings', () => {
  test('is one candidate that cites each telling', async () => {
    const memory = await told([
      'looks fine. did you write any tests?',
      'rename the column, and add a unit test for the empty cart',
      'are there specs for the refund path?',
    ])
    const [item, ...others] = await queue(memory)
    expect(others).toEqual([])
    expect(item).toMatchObject({ kind: 'fact', text: 'Add tests for each new behaviour and each fix.' })
    expect(quotes(item)).toEqual([
      'did you write any tests',
      'add a unit test for the empty cart',
      'are there specs for the refund path',
    ])
    expect(item.evidence.map(({ at }) => at)).toEqual([0, 1, 2].map((session) => time(session, 5)))
  })

  test('is found for each of many practices, none mixed with another', async () => {
    const lessons = {
      changelog: ['and the changelog', "don't forget the CHANGELOG entry", 'is the changelog up to date?'],
      linter: ['eslint is complaining again', 'did you run the linter?'],
      'failing test': ['TDD please', 'write a failing test for it'],
      Reuse: ["isn't there a helper for that?", 'that logic is duplicated in the cart'],
      elsewhere: ['are there other places with that bug?', 'grep the rest of the codebase for it'],
      browser: ['verify it in the browser', 'take a screenshot to be sure'],
      CI: ['push and wait for CI', 'make sure the checks are green'],
      drafts: ['push, then open the PR as a draft', 'draft PR pls'],
      'co-author': ['no Co-Authored-By line', "don't add yourself as co-author"],
      mock: ["don't mock the database", 'too many mocks in here'],
      belong: ["don't commit that file", 'only stage your own changes'],
      'asked for': ["I didn't ask for a refactor", "don't touch anything else"],
      patterns: ['follow the existing conventions', "that's inconsistent with the other handlers"],
      unclear: ['ask me if anything is unclear', 'ask clarifying questions'],
      swallow: ['no silent fallbacks', "don't swallow the error"],
      short: ['way too verbose', 'keep it brief'],
      simple: ['this feels over-engineered', 'keep it simple'],
      debugging: ['you left a console.log in there', 'remove the debug logging'],
      locally: ['run them locally before you push', 'try it locally rather than waiting for the pipeline'],
      'failed before': ['fix the pre-existing ones too', "mend it even if it's unrelated"],
      temporary: ['you left a scratch file behind', 'clean up the temp scripts'],
      placeholder: ['no stubs please', 'finish it, no placeholders'],
      'a plan before': ['give me a plan first', 'explain your approach before you change anything'],
      'instruction files': ['did you read AGENTS.md?', 'follow the rules in CLAUDE.md'],
      'without stopping': ['why did you stop?', "don't stop until it is all done"],
      'review comment': ['fix it and reply to the review comments', 'resolve the open threads'],
    }
    const items = await queue(await told(Object.values(lessons).flat()))
    const found = Object.keys(lessons).map((word) => items.find(({ text }) => text.includes(word))?.evidence.length)
    expect(found).toEqual(Object.values(lessons).map(({ length }) => length))
    expect(items).toHaveLength(found.length)
  })

  test("is found by its verb and object if it is the project's own, and keeps the person's words", async () => {
    const memory = await told([
      'can you regenerate the sitemap for the new pages?',
      'now refresh the sitemap',
      'ship it, and please update the sitemap',
    ])
    expect(await queue(memory)).toMatchObject([{ text: 'Refresh the sitemap.', evidence: { length: 3 } }])
  })

  test('is found in a sentence that runs on', async () => {
    const memory = await told([
      'if that works feel free to archive the spike',
      'looks right can you archive the spike',
      'archive the spike',
    ])
    expect(await queue(memory)).toMatchObject([{ text: 'Archive the spike.', evidence: { length: 3 } }])
  })

  test('leaves out what only one telling was about', async () => {
    const about = (topics) => told(topics.map((topic) => `add a storybook story for the ${topic}`)).then(queue)
    expect(await about(['cache', 'footer', 'login form'])).toMatchObject([{ text: 'Add a storybook story.' }])
    expect(await about(['tester', 'tester', 'footer'])).toMatchObject([
      { text: 'Add a storybook story for the tester.' },
    ])
  })

  test("keeps the person's words for a practice too, if they are much the same each time", async () => {
    const memory = await told([
      'use conventional commits',
      'please use conventional commits',
      'follow the commit style',
    ])
    expect(await queue(memory)).toMatchObject([{ text: 'Use conventional commits.', evidence: { length: 3 } }])
  })

  test('joins a statement that gives its reason', async () => {
    const statement = 'Always update the sitemap, because crawlers miss new pages.'
    const memory = await told(['did you update the sitemap?', 'refresh the sitemap', 'update the sitemap', statement])
    expect(await queue(memory)).toMatchObject([{ text: statement, evidence: { length: 4 } }])
  })

  test('ranks by how often it was said', async () => {
    const memory = await told(['update the docs', 'and the docs', ...Array(6).fill('add a test'), 'Never use tabs.'])
    expect((await queue(memory))[0].text).toContain('Add tests')
  })

  test('gives the same groups in any order and in any batches', async () => {
    const texts = ['add a test', 'are there tests?', 'fix lint', 'lint fails', 'go on', 'update the sitemap']
    const history = fc.array(fc.tuple(fc.constantFrom(...texts), fc.nat(5)), { minLength: 4, maxLength: 14 })
    const summary = async (memory) =>
      (await queue(memory)).map(({ id, evidence }) => [id, evidence.map(({ at }) => at).sort()]).sort()
    const property = fc.asyncProperty(history, async (said) => {
      const turns = said.map(([text, session], minute) => turn(text, session, minute))
      const [atOnce, backwards] = [await openMemory(), await openMemory()]
      await atOnce.ingest(turns)
      for (const each of turns.toReversed()) await backwards.ingest([each])
      expect(await summary(backwards)).toEqual(await summary(atOnce))
    })
    await fc.assert(property, { seed: 16, numRuns: runs(12) })
  })
})

describe('no lesson', () => {
  test.each([
    ['routine commands', ['commit and push', 'continue', 'run the tests', 'fix the build', 'review the diff']],
    ['talk about the same thing', ['why is the order queue slow?', 'the order queue is empty', 'the docs say so']],
    ['what is only for now', ["don't update the sitemap for now", 'add a test for this one, just this once']],
    ['pasted text', ['```\nadd a test\nupdate the sitemap\n```', '> please add tests']],
  ])('comes from %s', async (_, texts) => {
    expect(await queue(await told([...texts, ...texts, ...texts, ...texts]))).toEqual([])
  })

  test('comes from one session, or from opposite requests', async () => {
    const memory = await told(['update the sitemap', "don't update the sitemap", 'update the sitemap'])
    await memory.ingest([1, 2, 3].map((minute) => turn('add a test', 9, minute)))
    expect((await queue(memory)).filter(({ evidence }) => evidence.length > 1)).toEqual([])
  })

  test('comes from a long first message, unless the conversation goes on', async () => {
    const prompt = (n) =>
      `Work on ticket ${n} in the billing service, from the notes in the tracker and the logs of the last nightly job. Update the sitemap.`
    const memory = await told([1, 2, 3].map(prompt))
    expect(await queue(memory)).toEqual([])
    for (const session of [0, 1, 2]) await memory.ingest([turn('yes', session, 9)])
    expect(await queue(memory)).toMatchObject([{ text: 'Update the sitemap.' }])
  })

  test("comes from several callers' words together, or from a stranger's", async () => {
    const memory = await told(['add a test'])
    await memory.trust.report('alice', 'good')
    await memory.with({ source: 'alice' }).ingest([turn('are there tests?', 1)])
    await told(['add a test', 'add a test', 'add a test'], memory.with({ source: 'stranger' }))
    expect(await queue(memory)).toEqual([])
  })
})

describe("the agent's calls give the binding", () => {
  const LINT = ['lint is failing', 'did you run the linter?', 'fix the lint errors']

  test('a step before the commit, if the person spoke up after commits', async () => {
    const work = [edit('src/cart.ts'), bash('git commit -am cart')]
    const memory = await toldAround(LINT, work, [bash('cat Makefile'), bash('make lint 2>&1')])
    const [item] = await queue(memory)
    expect(item.bindings).toEqual([{ type: 'check', when: 'git commit', passed: 'make lint' }])
    const session = sessionIn(memory)
    await session.play([edit('src/cart.ts')])
    expect(await session.holds(bash('git commit -am x'))).toBe(false)
    await memory.review(item.id, 'promote')
    expect((await session.check(bash('git commit -am x'))).message).toMatch(/user approved.*Run the linter/)
  })

  test('a step at the end of a turn otherwise', async () => {
    const memory = await toldAround(LINT, [edit('src/cart.ts')], [bash('pnpm run lint --fix')])
    expect((await queue(memory))[0].bindings).toEqual([{ type: 'check', when: 'finish', passed: 'pnpm run lint' }])
  })

  test('a flag', async () => {
    const memory = await toldAround(Array(3).fill('open a draft PR'), [], [bash('gh pr create --draft --title x')])
    expect((await queue(memory))[0].bindings).toEqual([{ type: 'require', command: 'gh pr create', flag: '--draft' }])
  })

  test('a file that changes with the code', async () => {
    const memory = await toldAround(Array(3).fill('and the changelog'), [edit('src/a.ts')], [edit('CHANGELOG.md')])
    await memory.review((await queue(memory))[0].id, 'promote')
    const [forgot, remembered] = [sessionIn(memory).named('a'), sessionIn(memory).named('b')]
    await forgot.play([edit('src/a.ts')])
    await remembered.play([edit('CHANGELOG.md'), edit('src/a.ts')])
    expect([(await forgot.finish()).action, (await remembered.finish()).action]).toEqual(['hold', 'pass'])
  })

  test('the same, if the answers come later in a log', async () => {
    const memory = await told(LINT)
    const answer = (session) => ({ ...bash('make lint'), ok: true, session: `s${session}`, at: time(session, 6) })
    await learn(memory, [saved(jsonl(LINT.flatMap((text, session) => [turn(text, session), answer(session)])))])
    const bindings = [{ type: 'check', when: 'finish', passed: 'make lint' }]
    expect(await queue(memory)).toMatchObject([{ bindings, evidence: { length: LINT.length } }])
  })

  test('nothing new during a freeze', async () => {
    const memory = await toldAround(LINT.slice(0, 2), [], [bash('make lint')])
    await memory.freeze()
    await memory.logs.add('log', { entries: [{ type: 'turn', turn: turn(LINT[1], 1), place: { file: 'log' } }] })
    expect((await queue(memory))[0].bindings).toEqual([{ type: 'check', when: 'finish', remind: true }])
  })

  test('only a reminder, if the answers are about something else', async () => {
    const memory = await toldAround(LINT, [], [bash('make build'), edit('src/cart.ts')])
    expect((await queue(memory))[0].bindings).toEqual([{ type: 'check', when: 'finish', remind: true }])
  })
})

describe('after a decision', () => {
  const TELLINGS = ['refresh the sitemap for Zanzibar', 'update the sitemap', 'sync the sitemap']

  test.each(['promote', 'reject'])('to %s, a further telling is evidence and no new candidate', async (action) => {
    const memory = await told(TELLINGS)
    const [{ id, text }] = await queue(memory)
    await memory.review(id, action)
    await memory.ingest([turn('did you regenerate the sitemap?', 7)])
    expect(await queue(memory)).toEqual([])
    expect(await memory.knowledge()).toMatchObject([{ id, text, evidence: { length: 4 } }])
  })

  test('to erase a session, the other tellings stay', async () => {
    const memory = await told(TELLINGS)
    await memory.forgetSession('s0')
    const items = await queue(memory)
    expect(items.map(quotes)).toEqual([TELLINGS.slice(1)])
    expect(JSON.stringify(items)).not.toContain('Zanzibar')
  })

  test('to forget it, it does not come back', async () => {
    const memory = await told(TELLINGS)
    await memory.forget((await queue(memory))[0].id)
    await memory.ingest([7, 8, 9].map((session) => turn('regenerate the sitemap', session)))
    expect(await queue(memory)).toEqual([])
  })
})
