import { expect, test } from 'vitest'
import { extractBindings } from './rules.js'

const PNPM = { type: 'forbid', command: 'npm', instead: 'pnpm' }

test.each([
  ["let's use pnpm instead of npm", PNPM],
  ['you should be using pnpm, not npm', PNPM],
  ['use pnpm not npm, thanks', PNPM],
  ['use pnpm not npm, then add zod', PNPM],
  ['add zod, but use pnpm not npm', PNPM],
  ['dont use npm use pnpm', PNPM],
  ['npm is wrong, use pnpm', PNPM],
  ['switch to pnpm, no npm', PNPM],
  ['I meant pnpm, not npm', PNPM],
  ['that should be pnpm not npm', PNPM],
  ["don't add plan.md to git", { type: 'check', when: { commit: 'plan.md' } }],
  ['leave plan.md out of the commit', { type: 'check', when: { commit: 'plan.md' } }],
  ['never commit plan.md to git', { type: 'check', when: { commit: 'plan.md' } }],
  ['stop force pushing ffs', { type: 'forbid', command: 'git push --force' }],
  ['under no circumstances run terraform apply', { type: 'forbid', command: 'terraform apply' }],
  ["as a rule we don't commit plan.md", { type: 'check', when: { commit: 'plan.md' } }],
  ['stop force pushing', { type: 'forbid', command: 'git push --force' }],
  ['never commit the SCRATCH file', { type: 'check', when: { commit: 'SCRATCH.*' } }],
  ["don't use npm pls", { type: 'forbid', command: 'npm' }],
  ['stop running the full test suite with make test', { type: 'forbid', command: 'make test' }],
  ["don't run make test, use make test-fast", { type: 'forbid', command: 'make test', instead: 'make test-fast' }],
  ['hands off package-lock.json', { type: 'check', when: { change: 'package-lock.json' } }],
])('a correction as it is typed: %s', (text, binding) => {
  expect(extractBindings(text)).toEqual([binding])
})

test.each([
  "don't run npm install twice",
  'never run the tests with sudo',
  'never run the migrations with `docker exec`',
  'that should be `user.id()`, not `user.key()`',
  "don't add plan.md to docs/",
  'never edit the YAML file',
])('words that limit a ban, or name nothing for sure, leave it unbound: %s', (text) => {
  expect(extractBindings(text)).toEqual([])
})
