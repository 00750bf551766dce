import { expect, test } from 'vitest'
import { exampleProblem } from '../examples.js'

const CODE = { edit: 'a.go' }
const problem = (binding, example, rule = {}) =>
  exampleProblem([{ id: 'r', words: 'Words.', bindings: [{ type: 'check', ...binding }], ...rule }], example)

test.each([
  [{ when: 'make' }, ['make', 'ls'], 'No `when` matches it'],
  [{ when: 'finish', done: 'make' }, ['ls'], 'No `when` matches it'],
  [{ when: { run: 'git push', branch: 'main' } }, ['git push'], 'its `branch` does not'],
  [{ when: { change: '*.go', code: 'x' } }, [{ ...CODE, text: '// x' }], 'its `code` does not'],
  [{ when: 'make', except: ['make a', 'make b'] }, ['make b'], 'The exception for `make b` spares it'],
  [{ when: 'make', instead: 'make -s' }, ['make -s'], 'It counts as `make -s`'],
  [{ when: 'make', within: 'web' }, ['make'], 'only for work on web'],
  [{ when: 'make', remind: true }, ['ls'], 'A reminder holds nothing'],
  [{ when: 'finish', after: { change: '*.c' }, passed: 'make' }, [CODE, 'finish'], 'No earlier call matches `after`'],
  [{ when: 'finish', passed: 'make' }, ['finish'], 'No earlier call changes'],
  [{ when: 'git push', passed: 'make' }, [{ edit: 'a.md' }, 'git push'], 'prose is not code'],
  [
    { when: 'finish', passed: 'go test ./...' },
    [CODE, 'go test', 'ls', 'finish'],
    '"go test" counts as `go test ./...`',
  ],
  [{ when: 'make', done: { read: '*.md' } }, ['cat a.md', 'cat b.md', 'make'], '"cat a.md" counts as a read of `*.md`'],
  [{ when: 'git push', passed: 'make' }, ['make && git push'], 'the call itself counts as `make`'],
])('%j does not hold %j, and says why', async (binding, calls, reason) => {
  expect(await problem(binding, { expect: 'hold', calls })).toContain(reason)
})

test.each([
  [{}, 'the user said "Words."'],
  [{ sources: [{ file: 'web/AGENTS.md', quote: 'Words.' }] }, 'web/AGENTS.md says "Words."'],
  [{ words: 'Check it\n  well: … go vet\ngo test' }, '"Check it well: … go vet ⏎ go test"'],
  [{}, '`go vet` (or `make vet`) has not succeeded'],
  [{}, 'Read `a.md` or call `docs` first.'],
])('a hold for %j says: %s', async (rule, words) => {
  const binding = { when: 'git push', done: [{ run: ['go vet', 'make vet'] }, { read: 'a.md', tool: 'docs' }] }
  expect(await problem(binding, { expect: 'pass', calls: ['git push'] }, rule)).toContain(words)
})
