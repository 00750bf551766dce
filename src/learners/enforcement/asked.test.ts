import { describe, expect, it } from 'vitest'
import type { Action } from '../../calls/actions/action.js'
import { isAskedFor } from './asked.js'

function asksToRun(run: string, prompt: string, reply?: string, words: string[] = []): boolean {
  return isAskedFor({ prompt, reply }, { kind: 'run', step: 0, words: run.split(' ') }, { run }, words)
}

const REQUESTS: Record<string, string[]> = {
  'git commit': [
    'looks good, commit it',
    '/commit',
    '/commit-push-pr',
    'ship it',
    'open a PR',
    'push when the tests are green',
    "don't forget to commit",
    "don't push, just commit",
    'fix it without touching the API and commit',
    'no, commit it',
    'get this committed',
    'split it into two commits',
    "commit the parser (don't commit the notes)",
    "don't commit until the tests pass",
    'Run this:\n```\ngit commit -am tidy\n```',
    'コミットして',
    'commitしてください',
    'コミットして、プッシュはしないで',
    '帮我提交一下',
    '别忘了提交',
    '不错，提交吧',
    '커밋해줘',
    '커밋하고 푸시는 하지 마',
    'tu peux committer ?',
    "n'oublie pas de commiter",
    'haz commit de los cambios',
    'bitte committen',
  ],
  'git push': [
    'can you push?',
    'commit and push',
    'create a draft pull request',
    'force-push it',
    'プッシュお願いします',
    '提交并推送',
    '푸시해 주세요',
    'pousse la branche',
    'súbelo',
    'bitte pushen',
  ],
  'git push --force': ['force push it', 'push with --force'],
  'git commit --no-verify': ['commit, and skip the hooks', 'use --no-verify'],
  'npm run build': ['run the build', 'rebuild it'],
  'gh pr merge': ['merge it'],
  'gh pr create': ['open a PR'],
  './scripts/reseed.sh': ['please reseed the database'],
}

const OTHERS: Record<string, string[]> = {
  'git commit': [
    'fix the parser',
    'yes',
    "fix the test, and don't commit yet",
    'Don’t commit',
    'do not run `git commit`',
    'fix it without committing',
    'why did you commit?',
    'the last commit broke it',
    'look at commit 3fa9c21',
    "I'll commit myself",
    'I committed the rest',
    'the pre-commit script is slow',
    'rename auto_commit.go',
    "prepare to ship, but don't commit",
    'I get this:\n```\nrun git commit to go on\n```',
    'what is this?\nhint: commit your changes first',
    'まだコミットしないで',
    'なぜコミットしたの？',
    '先不要提交',
    '我自己提交',
    '커밋하지 마세요',
    'ne committe pas encore',
    'corrige sans commiter',
    'no hagas commit todavía',
    'bitte noch nicht committen',
    'committe das noch nicht',
  ],
  'git push': [
    'commit it',
    "commit but don't push",
    "don't commit or push",
    "don't commit and push",
    'do not commit, tag or push',
    'review the PR',
    'コミットとプッシュはしないで',
    '提交，但别推送',
    '커밋하고 푸시는 하지 마',
    'ne pousse pas',
    'no lo subas',
    'committen, aber nicht pushen',
  ],
  'git push --force': ['push it', 'ship it'],
  'git commit --no-verify': ['commit it'],
  'npm run build': ['run the linter', 'no need to run the build'],
  'gh pr merge': ['open a PR'],
}

const rows = (table: Record<string, string[]>): [string, string][] =>
  Object.entries(table).flatMap(([command, prompts]) => prompts.map((prompt): [string, string] => [command, prompt]))

describe('whether the user asked', () => {
  it.each(rows(REQUESTS))('%s is asked for by %j', (command, prompt) => {
    expect(asksToRun(command, prompt)).toBe(true)
  })

  it.each(rows(OTHERS))('%s is not asked for by %j', (command, prompt) => {
    expect(asksToRun(command, prompt)).toBe(false)
  })

  it.each([
    ['yes', 'All green. Shall I commit?', true],
    ['go ahead', "Next I'll commit the fix.", true],
    ['2', 'What now?\n1. Keep going\n2. Open a pull request', true],
    ['はい', 'コミットしますか？', true],
    ["yes, but don't commit", 'Shall I fix it and commit?', false],
    ['not yet', 'Shall I commit?', false],
    ['yes', 'I committed the parser. Shall I start on the lexer?', false],
  ])('%j in answer to %j: %s', (prompt, reply, expected) => {
    expect(asksToRun('git commit', prompt, reply)).toBe(expected)
  })

  it("takes a binding's own words as text", () => {
    expect(asksToRun('make deploy', 'Go live (now)', undefined, ['go live (now)'])).toBe(true)
    expect(asksToRun('make deploy', "don't go live", undefined, ['go live'])).toBe(false)
    expect(asksToRun('make deploy', 'tidy up', undefined, ['.*', ''])).toBe(false)
  })

  it('does not take a pull request for a push to a protected branch', () => {
    const push: Action = { kind: 'run', step: 0, words: ['git', 'push'], branch: 'main' }
    expect(isAskedFor({ prompt: 'open a PR' }, push, { run: 'git push', branch: 'main' }, [])).toBe(false)
  })

  it.each([
    ['CHANGELOG.md', 'CHANGELOG.md', 'add a line to the changelog', true],
    ['db/migrations/004.sql', 'db/migrations/**', 'fix the last migration', true],
    ['web/package.json', 'package.json', 'bump it in `web/package.json`.', true],
    ['web/package.json', 'package.json', "fix it, but don't touch web/package.json", false],
    ['src/schema.ts', 'src/schema.ts', 'tidy src/parser.ts', false],
  ])('an edit of %s under %s, after %j: %s', (path, change, prompt, expected) => {
    expect(isAskedFor({ prompt }, { kind: 'edit', step: 0, path }, { change }, [])).toBe(expected)
  })

  it('knows a tool by the words of its name, and a statement by its verb', () => {
    const refund: Action = { kind: 'tool', step: 0, name: 'mcp__shop__issueRefund' }
    const remove: Action = { kind: 'sql', step: 0, verb: 'delete', tables: ['carts'] }
    expect(isAskedFor({ prompt: 'I want a refund' }, refund, { tool: refund.name }, [])).toBe(true)
    expect(isAskedFor({ prompt: 'is the shop open?' }, refund, { tool: refund.name }, [])).toBe(false)
    expect(isAskedFor({ prompt: 'remove the old carts' }, remove, { sql: 'DELETE' }, [])).toBe(true)
    expect(isAskedFor({ prompt: 'count the old carts' }, remove, { sql: 'DELETE' }, [])).toBe(false)
  })
})
