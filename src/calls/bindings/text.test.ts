import fc from 'fast-check'
import { RE2JS } from 're2js'
import { expect, test } from 'vitest'
import { actionsOf } from '../actions/index.js'
import { mayMatch } from './literals.js'
import { matchesText, regexProblem } from './text.js'

const edit = (path, text) => ({ kind: 'edit', step: 0, path, text })
const run = (command) => actionsOf({ tool: 'Bash', input: { command } }, { checkouts: [] })[0]

test.each([
  ['^b$', 'a\r\nb\r\nc', true],
  ['(?i)co-authored-by', 'Co-Authored-By: a', true],
  ['[\\u{1F300}-\\u{1FAFF}]|\\u2014', 'a 🎉', true],
  ['\\bany\\b', 'company', false],
  ['(a+)+$', `${'a'.repeat(5000)}b`, false],
  ['a', undefined, undefined],
  ['a', 'a'.repeat(300_000), undefined],
  ['a(', 'a(', undefined],
])('case %#: %j in an edit', async (regex, text, expected) => {
  expect(await matchesText(edit('a.ts', text), 'text', regex)).toBe(expected)
})

test.each([
  [
    'a.ts',
    ['bad()', 'f("//"); bad()', `\`a \${bad()}\``, "/'/.test(a)\nbad()"],
    ['// bad()', '/* a\nbad() */', ' * bad()', "f('a \\' bad()')", '`a\nbad()`'],
  ],
  ['a.rs', ["fn f<'a>(a: &'a str) { bad() }", `f('"'); bad()`, '    *a = bad();'], ['/// bad()', 'f("bad()")']],
  ['a.py', ['a // bad()', 'f("#"); bad()'], ['a  # bad()', '"""\nbad()\n"""', "f'bad()'"]],
  ['a.sql', ['select bad()'], ['-- bad()', "select 'bad()'"]],
  ['Dockerfile', ['RUN bad()'], ['# bad()']],
  ['a.unknown', ['# bad()'], []],
])('the code of %s leaves out comments and strings', async (path, code, others) => {
  const found = await Promise.all([...code, ...others].map((text) => matchesText(edit(path, text), 'code', 'bad\\(')))
  expect([...code, ...others].filter((_, at) => found[at])).toEqual(code)
})

test.each([
  ['git commit -m "fix: a" -m b', true, true],
  ['git commit -m b -m "fix: a"', false, true],
  ['git commit -m "fix: a" -m "$(git log)"', true, true],
  ['gh pr create --title a --body-file b.md', false, undefined],
  ['gh pr edit --body "fix: a"', undefined, true],
])('%j is judged by as much of its message as it shows', async (command, inTitle, inText) => {
  const found = await Promise.all(['title', 'text'].map((field) => matchesText(run(command), field, '^fix:')))
  expect(found).toEqual([inTitle, inText])
})

test.each([
  ['^(?!fix)', 'look-ahead'],
  ['(a)\\1', 'back-references'],
  ['a(', 'missing closing )'],
  ['a'.repeat(1001), 'longer than'],
  ['.{999}a{999}b{999}', 'repeats too much'],
])('case %#: an expression that cannot be used is refused with its reason', async (regex, reason) => {
  expect(await regexProblem(regex)).toContain(reason)
})

test('text that lacks a required literal is ruled out, and text with a match never is', () => {
  for (const regex of ['\\.unwrap\\(\\)', 'console\\.(log|warn)', '\\b(?:TODO|FIXME)\\b', '(?i)^signed-off'])
    expect(mayMatch(regex, 'console.error(a)'), regex).toBe(false)

  const pieces =
    String.raw`a a b ab A . \. \b \w \x61 \141 \pL [ab] []a] [^a] [(|] (a|b) (?:ab) (?i:a) (?P<n>b) ( ) (?i)
    | * + ? +? {2} {0,1} {,1} { ^ $ \| \( 😀`.split(/\s+/)
  const joined = (items, maxLength) => fc.string({ unit: fc.constantFrom(...items), maxLength })
  const samples = fc.sample(fc.tuple(joined(pieces, 6), joined([...'aabA.(|]{\n😀', '{,1}'], 10)), {
    seed: 7,
    numRuns: 2000,
  })
  const matching = samples.filter(([regex, text]) => hasMatch(regex, text))
  expect(matching.length).toBeGreaterThan(200)
  expect(matching.filter(([regex, text]) => !mayMatch(regex, text))).toEqual([])
})

function hasMatch(regex, text) {
  try {
    return RE2JS.compile(regex, RE2JS.MULTILINE).test(text)
  } catch {
    return false
  }
}

test('an expression that names a flag also searches the command line of a command that has a message', async () => {
  const edit = run('gh pr edit 7 --base=next --title Tidy --body Done')
  expect(await matchesText(edit, 'text', '--base[= ]next')).toBe(true)
  expect(await matchesText(edit, 'text', 'next')).toBe(false)
})
