import { describe, expect, it } from 'vitest'
import { extract } from './extract.js'

const answering = (reply: string, text: string, refused?) =>
  extract([
    { role: 'assistant', text: reply, session: 's' },
    { role: 'user', text, session: 's', refused },
  ])
const taught = (text: string) => answering('Done.', text)

describe('a standing rule', () => {
  it.each([
    'NEVER REBASE A SHARED BRANCH',
    'allways run the formatter pls',
    'for the love of god stop adding emojis',
    'we squash merge in this repo',
    'in this project we put tests beside their source',
    'no default exports in this codebase',
    "endpoints get an integration test, that's the rule here",
    'get in the habit of reading the whole file',
    'I want signed commits from now on',
    'tests first, always',
    'each PR needs a changeset',
    'any time you add a flag put it in the help text',
    'when writing tests, use the factories',
    'in general keep functions short',
    'do not put ticket numbers in comments',
    'only commit when I tell you to',
    'always work on a feature branch, ok?',
    'secrets never go in the repo',
    'the baseline dump should not be modified ever',
    'we only ship releases from a tag',
    'the rule is that a flag has a default',
    "you edited the lockfile by hand. don't do that again",
    'you deleted my stash. never do that again',
    'Fix the login test. And never weaken an assertion.',
    'remember that staging is read only',
    'save this to memory: releases are cut by Ops',
    'Tags are signed. Remember that for next time.',
  ])('is one candidate that the queue shows: %s', (text) => {
    const [item, ...others] = taught(text)
    expect(others).toEqual([])
    expect(item?.confidence).toBeGreaterThanOrEqual(0.7)
    expect(item?.confidence).toBeLessThanOrEqual(0.85)
    for (const { quote } of item?.evidence ?? []) expect(text).toContain(quote)
  })

  it.each([
    ['no, use pnpm', { instead: 'pnpm' }],
    ['PNPM NOT NPM!!!', { command: 'npm', instead: 'pnpm' }],
    ['dont use npm use pnpm', { command: 'npm', instead: 'pnpm' }],
    ['why are you using npm instead of pnpm?', { command: 'npm', instead: 'pnpm' }],
    ['never open PRs against staging!!', { when: { run: 'gh pr create --base staging' } }],
    ["you're not allowed to run `make reset`", { command: 'make reset' }],
  ])('binds calls however it is put: %s', (text, binding) => {
    expect(taught(text)).toMatchObject([{ text, bindings: [binding] }])
  })

  it('takes "that file" from the reply that it answers', () => {
    const [item] = answering('I added `notes/plan.md` to the commit.', "don't commit that file")
    expect(item?.text).toContain('notes/plan.md')
    expect(JSON.stringify(item?.bindings)).toContain('notes/plan.md')
  })

  it('is surer when the user has had to say it again', () => {
    const [once, again] = ['never mock the clock', 'I told you: never mock the clock'].map((text) => taught(text)[0])
    expect(again?.confidence).toBeGreaterThan(once?.confidence)
  })
})

describe.each([
  ['a routine command', ['commit and push', "don't commit yet", 'stop the dev server', 'you can run the tests now']],
  [
    'a task',
    [
      'Find where the config is parsed in this codebase.',
      "don't change the API, just fix the bug",
      "when you're done, open a PR",
      'Move the check up, otherwise it runs on every row.',
      'For each package:\n1. read the manifest\n2. bump the version\n3. run the build',
    ],
  ],
  [
    'a design',
    [
      'the banner should always be visible',
      'If the file is missing, never throw.',
      'we decided on option B',
      'the total should never be updated while the cart is empty',
      'we only use the first row',
      'Keep the existing route because the app calls it.',
    ],
  ],
  [
    'a report',
    [
      'every time you run the script it adds a row',
      'we should never have merged that',
      'no errors in this project after the upgrade',
      'i switched to main, try again',
    ],
  ],
  [
    'pasted text',
    [
      'Got this from the reviewer: Always validate input, otherwise it throws.',
      'In `a.ts` around lines 10 - 14, the handler must never swallow errors.',
      '## Options\n\n**Cache:** Always read from disk.\n\n**Recommendation:** Never cache.',
    ],
  ],
  [
    "a script's prompt",
    ['You are a security auditor. Never modify files.', 'Never push to main.\n\nARGUMENTS: fix the footer'],
  ],
])('%s', (_, texts) => {
  it.each(texts)('teaches nothing: %j', (text) => {
    expect(taught(text)).toEqual([])
  })
})

it("reads the writer's own rule after a paste", () => {
  const text = 'Here is the review:\n\nAlways inline the helper.\n\nFrom now on, answer each comment.'
  expect(taught(text)).toMatchObject([{ text: 'From now on, answer each comment.' }])
})
