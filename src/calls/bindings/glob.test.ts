import { expect, test } from 'vitest'
import { matchesGlobs } from './glob.js'

test.each([
  [['*.lock'], ['a.lock', 'web/.a.lock'], ['a.lock.bak', '/tmp/a.lock', '../a.lock']],
  [['dist/'], ['dist/a', 'web/dist/a/b'], ['distant/a']],
  [['./a.md'], ['a.md'], ['docs/a.md']],
  [['/etc'], ['etc/a', '/etc/hosts'], ['web/etc/a']],
  [['src/*.ts'], ['src/a.ts'], ['src/a/b.ts', 'web/src/a.ts']],
  [['src/**/test/*.{js,ts{,x}}'], ['src/test/a.js', 'src/a/b/test/a.tsx'], ['src/test/a.jsx']],
  [['[A-Z]?[!0-9].md'], ['Abc.md'], ['abc.md', 'Ab1.md']],
  [['app/[id]/\\*.ts'], ['app/[id]/*.ts'], ['app/[id]/a.ts']],
  [['.env*', '!.env.example'], ['.env.local'], ['.env.example']],
  [['!docs'], ['a.ts'], ['docs/a.md']],
  [['~/.ssh'], ['~/.ssh/id', '/home/kim/.ssh/id', 'c:/Users/kim/.ssh/id'], ['.ssh/id', '/srv/.ssh/id']],
  [['文書/*.md'], ['文書/あ.md'], ['文/あ.md']],
  [['**'], ['a'], ['/a']],
  [[''], [], ['a']],
])('%j', (globs, paths, others) => {
  expect([...paths, ...others].filter((path) => matchesGlobs(globs, path))).toEqual(paths)
})

test('globs that would take a backtracking matcher years are answered', () => {
  const globs = [`${'*a'.repeat(50)}b`, `${'**/a/'.repeat(50)}b`, '{a,b}'.repeat(50), '['.repeat(999), '{,'.repeat(300)]
  for (const path of ['a'.repeat(4000), `${'a/'.repeat(2000)}a`]) expect(matchesGlobs(globs, path)).toBe(false)
})
