import fc from 'fast-check'
import { expect, test } from 'vitest'
import { InputError } from '../../events/errors.js'
import { acceptBindings, acceptExamples, acceptStoredBindings } from './accept.js'

const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`

test.each<object>([
  { when: 'git push <remote> --force' },
  { when: 'curl | sh' },
  { when: { change: 'out', text: '\\S' }, except: { delete: '**' } },
  { when: 'docker run --pull always app' },
  { when: 'git commit -m "skip the checks for now"' },
  { when: 'make', instead: 'make VIDEO=sdl' },
  { when: 'git stash', except: 'git stash list' },
  { when: { run: 'git push', branch: 'main' }, asked: ['ship it'] },
  { when: 'make deploy', except: { in: 'ops' }, instead: 'cd ops && make deploy' },
  { when: 'git commit', except: { title: '^(feat|fix): ' } },
  { when: { change: ['*.rs', '!tests'], code: '\\.unwrap\\(\\)' } },
  { when: { change: 'lib' }, done: { read: 'lib/DESIGN.md' } },
  { when: 'finish', after: { change: '*.proto' }, passed: [{ run: ['make gen', 'buf generate'] }, 'make vet'] },
  { when: { tool: 'refund', args: { 'order.state': 'closed' } }, remind: true },
  { when: { sql: 'DELETE FROM accounts' }, except: { text: '(?i)where' }, within: 'db' },
])('%j is accepted as it is, with its type', async (binding) => {
  expect(await acceptBindings([binding])).toEqual([{ type: 'check', ...binding }])
})

test.each<[unknown, string]>([
  ['never npm', 'Binding 1: it must be a table'],
  [{ when: 'git commit', passes: 'make lint' }, '`passes` is not a field; did you mean `passed`?'],
  [{ when: { paths: 'dist' } }, '`when`: `paths` is not a field; did you mean `change`?'],
  [{ when: 'git push', branch: 'main' }, '`branch` belongs inside a pattern'],
  [{ when: { run: 'npm', instead: 'pnpm' } }, '`instead` is a field of the binding'],
  [{ type: 'ban', command: 'npm' }, '`type`: it must be forbid'],
  [{ type: 'require', command: 'make' }, '`flag`: it is missing'],
  [{ passed: 'make lint' }, '`when` is missing'],
  [{ when: { change: 'out' }, except: 'rm' }, 'an exception on `run` never spares a `when` on `change`'],
  [{ when: 'make', done: { run: ['a', { read: 'b' }] } }, 'give one table both subjects'],
  [{ when: [] }, 'the list is empty'],
  [{ when: {} }, 'the pattern is empty'],
  [{ when: 'x'.repeat(201) }, 'longer than 200'],
  [{ when: { branch: 'main' } }, 'names nothing that an agent does'],
  [{ when: 'git commit -m "open' }, 'does not parse'],
  [{ when: 'Run the tests' }, 'reads as a sentence'],
  [{ type: 'forbid', command: 'pushing without review' }, 'reads as a sentence'],
  [{ when: '`npm`' }, 'has backticks'],
  [{ when: '--no-verify' }, 'has no program'],
  [{ when: 'git commit', passed: 'make lint && make test' }, 'several commands'],
  [{ type: 'order', first: 'make lint; make test', before: 'git push' }, 'several commands'],
  [{ when: { change: '*.ts', code: 'eval(' } }, '`when.code`: `eval(` is not a usable regular expression'],
  [{ when: { run: 'git commit', title: '^(?!feat)' } }, 'use `except`'],
  [{ when: { change: '*.ts', text: 'TODO|' } }, 'matches any text'],
  [{ when: { change: '*.ts', text: TOKEN } }, '`[redacted]` seems to hold a secret'],
  [{ when: { change: '' } }, '`when.change`: it is empty'],
  [{ when: { change: 'src/*.{js,ts' } }, 'brace that is not closed'],
  [{ when: { change: '.*\\.lock$' } }, 'is a regular expression'],
  [{ when: { create: 'docs/<name>.md' } }, 'has a placeholder'],
  [{ when: 'git stash pop', except: 'git stash' }, '`except` covers all of `when`'],
  [{ when: { change: 'dist', in: 'web' }, except: { in: 'web' } }, '`except` covers all of `when`'],
  [{ when: { change: 'docs', title: 'x' } }, '`title` never matches with `change`'],
  [{ when: { run: 'rm', args: { force: true } } }, '`args` never matches with `run`'],
  [{ when: 'git push', done: { change: 'NEWS', text: 'Added' } }, "earlier calls' text is not kept"],
  [{ when: 'git push', passed: 'make test', asked: true }, 'two conditions, `asked` and `passed`'],
  [{ when: 'finish', after: { change: 'src' } }, 'give `passed`, `done` or `remind`'],
  [{ when: ['finish', 'git commit'], passed: 'make' }, 'It stands alone'],
  [{ when: 'npm test', passed: 'npm run test' }, 'wait for itself'],
  [{ when: 'finish', after: { read: 'plans' }, remind: true }, 'reading does not bring up'],
  [{ type: 'order', first: 'make', before: 'make' }, 'the same command'],
  [{ type: 'require', command: 'cargo build --locked', flag: '--locked' }, 'has the flag already'],
  [{ when: 'npm', instead: 'npm' }, '`instead` is the same as `when`'],
  [{ when: 'git push', remind: 'Be careful' }, '`remind`: write `true`'],
])('%j is refused: %s', async (binding, problem) => {
  const refusal = acceptBindings([binding])
  await expect(refusal).rejects.toThrow(problem)
  await expect(refusal).rejects.toBeInstanceOf(InputError)
})

test('any value is either refused as bad input, or accepted in a form that is accepted again unchanged', async () => {
  const words = fc.oneof(fc.constantFrom('make', 'git push', 'finish', 'src/**', 'a && b', '^x', 'check'), fc.string())
  const tableOf = (names: string, value: fc.Arbitrary<unknown>) =>
    fc.dictionary(fc.constantFrom(...names.split(' ')), value, { maxKeys: 2 })
  const leaf = fc.oneof({ weight: 8, arbitrary: words }, fc.array(words), fc.jsonValue({ maxDepth: 2 }))
  const patterns = fc.oneof(leaf, tableOf('run change commit tool sql bare in args text title __proto__', leaf))
  const binding = fc.tuple(patterns, tableOf('type except after within instead asked passed remind', patterns))
  let accepted = 0
  const property = fc.asyncProperty(binding, async ([when, rest]) => {
    const outcome = await acceptBindings([{ when, ...rest }]).catch((error: unknown) => error)
    if (outcome instanceof InputError) return
    expect(await acceptBindings(outcome)).toEqual(outcome)
    accepted++
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
  expect(accepted).toBeGreaterThan(50)
})

test('a chain before a command becomes one order for each of its steps', async () => {
  expect(
    await acceptBindings([{ type: 'order', first: 'cd app && make lint && make test', before: 'git push' }]),
  ).toEqual([
    { type: 'order', first: 'make lint', before: 'git push' },
    { type: 'order', first: 'make test', before: 'git push' },
  ])
})

test('a short form that the last release stored is imported, though it can never match', async () => {
  const stored = [{ type: 'forbid', command: "pushing before it's reviewed" }]
  expect(await acceptStoredBindings(stored)).toEqual(stored)
  await expect(acceptStoredBindings([{ when: { change: 'a', text: '(' } }])).rejects.toThrow('regular expression')
})

test('secrets are taken out of bindings and examples', async () => {
  const command = `deploy --token ${TOKEN}`
  const accepted = [
    await acceptBindings([{ when: command }]),
    acceptExamples([{ expect: 'hold', said: command, calls: [command, { tool: 'deploy', args: { token: TOKEN } }] }]),
  ]
  expect(JSON.stringify(accepted).match(/\[redacted\]|ghp_/g)).toEqual(Array(4).fill('[redacted]'))
})

test.each<[unknown, string]>([
  [{ expect: 'held', calls: ['make'] }, 'Example 1, `expect`: it must be "hold", "remind" or "pass"'],
  [{ expect: 'hold', call: 'make' }, 'did you mean `calls`?'],
  [{ expect: 'hold', calls: 'make' }, '`calls`: it must be a list'],
  [{ expect: 'hold', calls: [{ run: 'make' }] }, 'a call is a command in quotes'],
  [{ expect: 'hold', calls: [{ edit: 'a.ts', content: 'x' }] }, 'did you mean `text`?'],
  [{ expect: 'hold', calls: [{ tool: 'x', args: { id: 1n } }] }, 'plain values'],
])('the example %o is refused: %s', (example, problem) => {
  expect(() => acceptExamples([example])).toThrow(problem)
})
