import { describe, expect, it } from 'vitest'
import type { ConversationTurn } from '../language/sentences.js'
import { extract } from './extract.js'

const user = (text: string, more = {}): ConversationTurn => ({ role: 'user', text, session: 's', ...more })
const assistant = (text: string): ConversationTurn => ({ role: 'assistant', text, session: 's' })
const lessons = (...turns: (string | ConversationTurn)[]) =>
  extract(turns.map((turn) => (typeof turn === 'string' ? user(turn) : turn))).filter((item) => item.kind === 'lesson')

describe('a reason', () => {
  it.each([
    ['Source the env file, without it the script talks to production.', 'the script talks to production'],
    ['Always round last. Miss that step and the totals are off.', 'the totals are off'],
    ['Always warm the cache. If you skip it, the first request times out.', 'the first request times out'],
    ['Always warm the cache. If you skip it the first request times out.', 'the first request times out'],
    ["Always warm the cache. If you don't, the first request times out.", 'the first request times out'],
    ['Warm the cache first, otherwise the first request times out.', 'the first request times out'],
    ['Warm the cache before a demo. Otherwise, the first request times out.', 'the first request times out'],
    ['Always warm the cache or else the first request times out.', 'the first request times out'],
    ['Always warm the cache or the first request will time out.', 'the first request will time out'],
    ['Always warm the cache. Without it the first request times out.', 'the first request times out'],
    ['Always warm the cache. The first request times out without it.', 'The first request times out'],
    ['Always warm the cache. The first request times out otherwise.', 'The first request times out'],
    ['Always warm the cache. Skip it and the first request times out.', 'the first request times out'],
    ['Always warm the cache. Skipping it causes timeouts.', 'causes timeouts'],
    ['Always warm the cache. If it is skipped, the first request times out.', 'the first request times out'],
    ['Unless you warm the cache, the first request times out.', 'the first request times out'],
    ['The first request times out unless you warm the cache.', 'The first request times out'],
    ['If you forget to warm the cache the first request times out.', 'the first request times out'],
    ['Last time we skipped the backup, we lost a day of orders.', 'we lost a day of orders'],
    ['Never edit the schema dump because the next migration rewrites it.', 'the next migration rewrites it'],
    ['Because the next migration rewrites it, never edit the schema dump.', 'the next migration rewrites it'],
    ['Never edit the schema dump, since the next migration rewrites it.', 'the next migration rewrites it'],
    ['Never edit the schema dump — the next migration rewrites it.', 'the next migration rewrites it'],
    ['Never edit the schema dump - the next migration rewrites it.', 'the next migration rewrites it'],
    ['Never edit the schema dump; your change will be lost.', 'your change will be lost'],
    ['Never edit the schema dump (your change will be lost).', 'your change will be lost'],
    ['Never edit the schema dump. Your change will be lost.', 'Your change will be lost'],
    ['Never edit the schema dump. Why: it is rebuilt nightly.', 'it is rebuilt nightly'],
    ["never edit the schema dump, it gets overwritten. that's all", 'it gets overwritten'],
    ['The dump is rebuilt nightly, so do not edit it.', 'The dump is rebuilt nightly'],
    ['Pin the base image so that builds stay reproducible.', 'builds stay reproducible'],
    ['Quote every path to avoid word splitting.', 'to avoid word splitting'],
    ['Fixtures belong in one folder — scattered copies drift apart.', 'scattered copies drift apart'],
    ['If you rename a column in place, the old pods crash.', 'the old pods crash'],
    ['Pin the client, otherwise v1.2 of db.ts breaks, e.g. on Node 20.', 'v1.2 of db.ts breaks, e.g. on Node 20'],
    ['Never sign for Dr. Rao because Dr. Rao won’t be covered.', 'Dr. Rao won’t be covered'],
    ['Always lock first. If you don’t, writers won’t see `a. B`. Thanks.', 'writers won’t see `a. B`'],
  ])('is kept word for word in: %s', (text, consequence) => {
    expect(lessons(text).map((lesson) => lesson.consequence)).toEqual([consequence])
  })

  it.each([
    "If you don't mind, I would like the table sorted.",
    "If you don't mind the tests are in the other folder.",
    "If you don't know, ask.",
    'If you skip it, say why.',
    "If you skip it, that's fine.",
    'Use tabs in Makefiles. Otherwise use spaces.',
    'Do not merge unless I say otherwise.',
    'Do not publish without approval.',
    'Fix the header because it overlaps the menu.',
    'Check the login page. It crashes on submit.',
    'add a spinner since the page is slow',
    'the chart looks wrong because the axis is cut off. can you fix it?',
    'Why did it fail? Is it because the cache is stale?',
    "Don't push for now because CI is broken.",
    'Always list what changed since the branch was created.',
    'Never guess a port — ask instead.',
  ])('is not seen in: %s', (text) => {
    expect(lessons(text)).toEqual([])
  })

  it('is never taken from the assistant', () => {
    expect(extract([assistant('Never run `npm ci` here, otherwise the links break.')])).toEqual([])
  })
})

describe('a pronoun', () => {
  it('stays as said in the trigger and is bound in the step', () => {
    expect(lessons('Always warm the cache. If you skip it, the demo stalls.')).toMatchObject([
      { trigger: 'it', step: 'Always warm the cache' },
    ])
  })

  it('is bound across turns, and both turns are quoted', () => {
    const [lesson] = lessons('Always warm the cache.', assistant('Why?'), 'Because the demo stalls.')
    expect(lesson).toMatchObject({ step: 'Always warm the cache', consequence: 'the demo stalls' })
    expect(lesson?.evidence.map(({ turn }) => turn)).toEqual([0, 2])
  })

  it('is bound to what was just called important', () => {
    expect(lessons('The checksum matters most.', 'If you skip it the archive is corrupt.')[0]?.step).toBe(
      'The checksum',
    )
  })

  it.each([
    ['nothing came before', []],
    ['its neighbour is in another session', [user('Always warm the cache.', { session: 'other' })]],
    ['the talk has moved on', ['Always warm the cache.', 'thanks', 'what time is it?']],
  ])('stays unattached when %s', (_, before) => {
    const [lesson] = lessons(...before, 'If you skip it, the demo stalls.')
    expect(lesson?.trigger).toBe('it')
    expect(lesson).not.toHaveProperty('step')
  })

  it('means the one command that the assistant proposed', () => {
    expect(
      lessons(assistant('I will run `git clean -fdx` next.'), 'Never do that, it deletes my notes.'),
    ).toMatchObject([{ step: 'git clean -fdx', bindings: [{ type: 'forbid', command: 'git clean -fdx' }] }])
  })
})

describe('words said while refusing a call', () => {
  const refusing = (command: unknown, text: string) =>
    lessons(user(text, { refused: { tool: 'Bash', input: { command } } }))

  it('bind "that" to the call', () => {
    expect(refusing('prisma migrate reset', "no, don't run that, it wipes the dev data")).toMatchObject([
      {
        trigger: 'that',
        step: 'prisma migrate reset',
        consequence: 'it wipes the dev data',
        bindings: [{ type: 'forbid', command: 'prisma migrate reset' }],
      },
    ])
  })

  it('may be the consequence alone', () => {
    expect(refusing(['bash', '-lc', 'make clean'], 'That wipes the model cache.')).toMatchObject([
      { step: 'make clean', consequence: 'That wipes the model cache' },
    ])
  })

  it('may name only the replacement', () => {
    expect(refusing('npm install zod', 'no, use pnpm')[0]?.bindings).toEqual([
      { type: 'forbid', command: 'npm', instead: 'pnpm' },
    ])
  })

  it('may name only a flag', () => {
    expect(refusing('terraform plan', 'always pass -lock=false')[0]?.bindings).toEqual([
      { type: 'require', command: 'terraform plan', flag: '-lock=false' },
    ])
  })

  it('bind no call when several were chained', () => {
    const [lesson] = refusing('cd api && make clean', 'Never run that, it wipes the cache.')
    expect(lesson?.step).toBe('cd api && make clean')
    expect(lesson).not.toHaveProperty('bindings')
  })

  it.each([
    "don't run that",
    "don't run that yet",
    "I'll do it myself",
    'wait, what does that do?',
    'the tests are failing again',
  ])('teach nothing in: %s', (text) => expect(refusing('git push', text)).toEqual([]))
})
