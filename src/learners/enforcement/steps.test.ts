import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bash, edit, read, ruledSession } from '../../../test/support/written-rules.js'

const LINT_FIRST = { when: 'git commit', passed: 'make lint' }
const COMMIT = bash('git commit -m x')
const RED = { ok: false, exitCode: 2, output: 'make: *** [lint] Error 1' }

test.each([
  ['has never run', [], 'has not succeeded'],
  ['ran before an edit', [bash('make lint'), edit('src/a.go')], 'since `src/a.go` changed'],
  ['ran before an edit through the shell', [bash('make lint'), bash('sed -i s/a/b/ a.go')], 'since `a.go` changed'],
  ['has not run, and a folder is staged', [bash('git add README.md src')], 'has not succeeded'],
  ['failed', [edit('a.go'), [bash('make lint'), RED]], 'failed when it last ran'],
  [
    'failed behind a pipe',
    [edit('a.go'), [bash('make lint 2>&1 | tail'), { ...RED, ok: true, exitCode: 0 }]],
    'failed',
  ],
  ['was refused', [edit('a.go'), [bash('make lint'), { ok: false, declined: true }]], 'has not succeeded'],
  ['ran before a subagent edited', [bash('make lint'), { ...edit('a.go'), agent: 'helper' }], 'since `a.go`'],
  ['passed in another session', [edit('a.go'), { ...bash('make lint'), session: 'other' }], 'has not succeeded'],
])('a commit is held if the step %s', async (_how, calls, says) => {
  const session = await ruledSession(LINT_FIRST)
  await session.play(calls)
  expect(await session.check(COMMIT)).toMatchObject({
    action: 'hold',
    message: expect.stringContaining(says),
    fix: { kind: 'before', use: 'make lint' },
  })
})

test.each([
  ['the step passed after the edit', [edit('a.go'), bash('make lint')], COMMIT],
  ['a local database was cleared', [edit('a.go'), bash('make lint'), bash('rm dev.sqlite dev.db-wal')], COMMIT],
  ['only prose changed since', [edit('a.go'), bash('make lint'), edit('docs/a.md')], COMMIT],
  ['only prose changed at all', [edit('README.md')], COMMIT],
  ['only prose changed since the last commit', [edit('a.go'), COMMIT, edit('README.md')], COMMIT],
  ['prose is committed in two parts', [edit('README.md'), edit('docs/a.md'), COMMIT], COMMIT],
  ['only prose is staged, and nothing was edited', [], bash('git add README.md && git commit -m x')],
  ['only an image and .gitignore changed since', [bash('make lint'), bash('cp /x.png .'), edit('.gitignore')], COMMIT],
  ['by-products came and went', [edit('a.go'), bash('make lint | tee lint.out'), bash('rm .coverage a.pyc')], COMMIT],
  ['a scratch folder came and went', [bash('make lint'), bash('echo x > try/a.go'), bash('rm -r try')], COMMIT],
  ['the step ran in a Nix shell', [edit('a.go'), bash('nix develop .#ci -c make lint')], COMMIT],
  ['the step wrote its own log', [edit('a.go'), bash('make lint > lint.out')], COMMIT],
  ['a file outside the project changed', [bash('make lint'), bash('echo hi > /tmp/note.go')], COMMIT],
  [
    'a scratch file came and went',
    [edit('a.go'), bash('make lint'), bash('echo x > try.go'), bash('rm try.go')],
    COMMIT,
  ],
  ['a stricter variant failed since', [edit('a.go'), bash('make lint'), [bash('make lint:all'), RED]], COMMIT],
  [
    'a later step of its call failed behind a pipe',
    [edit('a.go'), [bash('make lint && make test | tail'), { ok: true, output: 'make: *** [test] Error 1' }]],
    COMMIT,
  ],
  ['the step ran under a version manager', [edit('a.go'), bash('fnm exec --using 20 make lint')], COMMIT],
  ['a subagent ran the step', [edit('a.go'), { ...bash('make lint'), agent: 'helper' }], COMMIT],
  ['the call waits for the step', [edit('a.go')], bash('make lint && git commit -m x')],
  ['it is made in another repository', [edit('a.go')], bash('cd /tmp/scratch && git commit -m x')],
  ['its folder is not known', [edit('a.go')], bash('cd "$(mktemp -d)" && git commit -m x')],
])('a commit passes if %s', async (_how, calls, commit) => {
  const session = await ruledSession(LINT_FIRST)
  await session.play(calls)
  expect(await session.check(commit)).toEqual({ action: 'pass' })
})

test.each(['make lint; git commit -m x', 'make lint | tail && git commit -m x'])(
  '`%s` does not wait',
  async (command) => {
    const session = await ruledSession(LINT_FIRST)
    await session.play([edit('a.go')])
    expect((await session.check(bash(command))).message).toContain('would go on even if `make lint` failed')
  },
)

test('a step that ran before the rule was accepted counts', async () => {
  const session = await ruledSession()
  await session.play([edit('a.go'), bash('make lint')])
  await session.accept(LINT_FIRST)
  expect(await session.check(COMMIT)).toEqual({ action: 'pass' })
})

test('a call that arrives late counts at its own time', async () => {
  const session = await ruledSession(LINT_FIRST)
  await session.play([bash('make lint'), { ...edit('a.go'), at: new Date(Date.now() - 60_000).toISOString() }])
  expect(await session.check(COMMIT)).toEqual({ action: 'pass' })
})

test('one hold names all that is owed, and only a plain repeat passes', async () => {
  const session = await ruledSession(LINT_FIRST, { when: 'git commit', passed: 'make test' })
  await session.play([edit('a.go')])
  const { message, fix } = await session.check(COMMIT)
  for (const id of session.ids) expect(message).toContain(`(hardwon why ${id})`)
  expect(fix.use.split(' && ').sort()).toEqual(['make lint', 'make test'])

  await session.play([bash('make lint')])
  expect((await session.check(COMMIT)).fix.use).toBe('make test')
  expect(await session.check(COMMIT)).toEqual({ action: 'pass' })
})

test('after a compaction a hold is new again', async () => {
  const session = await ruledSession(LINT_FIRST)
  await session.check(COMMIT)
  await session.memory.compacted(session.place)
  expect((await session.check(COMMIT)).action).toBe('hold')
})

test('a companion file may change before or after the source', async () => {
  const session = await ruledSession({ when: 'git commit', after: { change: 'src' }, done: { change: 'CHANGES.md' } })
  await session.play([edit('test/a.ts')])
  expect(await session.holds(COMMIT)).toBe(false)
  await session.play([edit('src/a.ts')])
  expect((await session.check(COMMIT)).message).toContain('Update `CHANGES.md` first.')
  await session.play([edit('CHANGES.md'), edit('src/b.ts')])
  expect(await session.holds(COMMIT)).toBe(false)
})

test('a companion file that a program wrote counts once it is staged by name', async () => {
  const session = await ruledSession({ when: 'git commit', after: { change: 'src' }, done: { change: 'CHANGES.md' } })
  await session.play([edit('src/a.ts')])
  const commit = (paths) => session.holds(bash(`git add ${paths} && git commit -m x`))
  expect([await commit('.'), await commit('src CHANGES.md')]).toEqual([true, false])
})

test('a guide is read once, however much changes afterwards', async () => {
  const session = await ruledSession({ when: { change: 'api' }, done: { read: 'api/GUIDE.md' } })
  expect([await session.holds(edit('api/a.py')), await session.holds(edit('web/a.ts'))]).toEqual([true, false])
  await session.play([read('api/GUIDE.md'), edit('api/a.py')])
  expect(await session.holds(edit('api/b.py'))).toBe(false)
})

test('a rule for one folder leaves work on the others alone', async () => {
  const session = await ruledSession({ ...LINT_FIRST, within: 'web' }, { when: 'npm', within: 'web' })
  await session.play([edit('api/a.go')])
  expect([await session.holds(COMMIT), await session.holds(bash('npm ci'))]).toEqual([false, false])
  await session.play([edit('web/a.ts')])
  expect([await session.holds(COMMIT), await session.holds(bash('cd web && npm ci'))]).toEqual([true, true])
  expect(await session.holds(bash('cd api && npm ci'))).toBe(false)
})

test('a commit is held exactly when code changed after the last pass, before and after a rebuild', async () => {
  const session = await ruledSession(LINT_FIRST)
  const moves = {
    code: edit('a.go'),
    prose: edit('a.md'),
    look: bash('ls'),
    pass: bash('make lint'),
    fail: [bash('make lint'), RED],
  }
  const expected = new Map()
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...Object.keys(moves)), { maxLength: 8 }), async (names) => {
      const other = session.named(`s${expected.size}`)
      await other.play([moves.code, ...names.map((name) => moves[name])])
      expected.set(other, names.findLast((name) => name !== 'prose' && name !== 'look') !== 'pass')
      expect(await other.holds(COMMIT)).toBe(expected.get(other))
    }),
    { seed: 7, numRuns: 40 },
  )
  await session.memory.rebuild()
  for (const [other, isHeld] of expected) expect(await other.holds(COMMIT)).toBe(isHeld)
})

test('asking for a version shows that a program has run, but not that it has passed', async () => {
  const session = await ruledSession({ when: 'make docs', done: 'pandoc' }, { when: 'make site', passed: 'pandoc' })
  await session.play([bash('pandoc --version')])
  expect([await session.holds(bash('make docs')), await session.holds(bash('make site'))]).toEqual([false, true])
})
