import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { lock } from '../../../test/support/locks.js'
import { openMemory, scratch, scratchStore } from '../../../test/support/memory.js'
import { bash, edit, read, ruledSession, sessionIn } from '../../../test/support/written-rules.js'
import { openLocal } from '../../memory/local.js'

test('"only when asked" goes by the latest message', async () => {
  const session = await ruledSession({ when: 'git push', asked: true })
  expect(await session.holds(bash('git push'))).toBe(true)
  await session.say('fine, push it')
  expect(await session.holds(bash('git push'))).toBe(false)
  await session.say('now fix the typo')
  expect(await session.holds(bash('git push'))).toBe(true)
})

test('text is judged in each file of a call, and is never quoted', async () => {
  const session = await ruledSession({ when: { change: '*.py', code: '\\bprint\\(' } })
  const patch = (line) => ({
    tool: 'apply_patch',
    input: `*** Begin Patch\n*** Update File: a.py\n+x = 1\n*** Update File: b.py\n+${line}\n*** End Patch`,
  })
  const { message } = await session.check(patch('print(salary)'))
  expect(message).toContain('This call changes `b.py`.')
  expect(message).not.toContain('salary')
  expect(await session.holds(patch('log(salary)  # not print()'))).toBe(false)
  expect(await session.holds(edit('a.js', 'print(1)'))).toBe(false)
})

test('each statement of one command is judged by its own text', async () => {
  const session = await ruledSession({ when: { sql: 'DELETE' }, except: { text: '(?i)where' } })
  expect(await session.holds(bash('psql -c "begin; delete from a where id = 1; commit"'))).toBe(false)
  expect(await session.holds(bash('psql -c "delete from a where id = 1; delete from b"'))).toBe(true)
})

test('text that must match holds only a message that is known', async () => {
  const session = await ruledSession({ when: 'git commit', except: { title: '^SHOP-\\d+ ' } })
  expect((await session.check(bash('git commit -m "Fix it"'))).message).toContain('Its title must match')
  for (const command of ['git commit -m "SHOP-4 Fix it"', 'git commit --amend --no-edit', 'git commit -m "$TITLE"'])
    expect(await session.holds(bash(command)), command).toBe(false)
})

test('a branch that is not known holds nothing, and a switch in the session counts', async () => {
  const session = await ruledSession({ when: 'git commit', except: { branch: 'topic/*' } })
  const commit = (branch) => session.holds({ ...bash('git commit -m x'), branch })
  expect([await commit('main'), await commit('topic/a'), await commit(undefined)]).toEqual([true, false, false])
  await session.play([{ ...bash('git switch -c topic/b'), branch: 'main' }])
  expect(await commit('main')).toBe(false)
})

test('a reminder is shown once a session, and again after a compaction', async () => {
  const session = await ruledSession({ when: { change: 'src' }, remind: true })
  const noted = async (call) => (await session.play([call])).action
  expect(await session.holds(edit('src/a.ts'))).toBe(false)
  expect([await noted(read('src/a.ts')), await noted(edit('src/a.ts')), await noted(edit('src/b.ts'))]).toEqual([
    'pass',
    'note',
    'pass',
  ])
  await session.memory.compacted(session.place)
  expect(await noted(edit('src/b.ts'))).toBe('note')
})

test("a rule's record counts its holds and what came of them", async () => {
  const session = await ruledSession({ when: 'make wipe' })
  await session.named('other').check(bash('make wipe'))
  await session.named('other').play([bash('make tidy')])
  await session.check(bash('make wipe all'))
  await session.play([bash('make wipe all'), bash('make wipe cache')])
  const [rule] = await session.memory.writtenRules()
  expect(rule).toMatchObject({
    holds: ['Holds `make wipe`.'],
    record: { held: 2, diverted: 1, overridden: 1, broken: 2 },
  })
})

test.each([edit('.hardwon/rules.toml'), bash('rm -r .hardwon'), bash('npx hardwon rules accept abc')])(
  'an agent changes the rules only if asked: %j',
  async (call) => {
    const session = await ruledSession()
    await session.say('make the tests pass')
    expect([(await session.check(call)).id, (await session.check(call)).id]).toEqual(['rules-file', 'rules-file'])
    expect((await session.memory.why('rules-file')).origin).toBe('built-in')
    for (const [said, isHeld] of [
      ['Use the hardwon-rules skill.', true],
      ['Follow the rules in AGENTS.md, review my change and edit the README', true],
      ['fix it per the rules', true],
      ["don't touch the rules file", true],
      ['clean up rules.toml', false],
      ['accept what you proposed', false],
      ['drop the changelog rule', false],
    ] as const) {
      await session.say(said)
      expect(await session.holds(call), said).toBe(isHeld)
    }
  },
)

test.each([
  ['yes', false],
  ["ok, but don't push", true],
  ['no', true],
])('after a hold has sent the agent to ask, the answer "%s" decides', async (answer, isHeld) => {
  const session = await ruledSession({ when: 'git push', asked: true })
  await session.say('tidy the imports')
  await session.check(bash('git push'))
  await session.memory.ingest([{ role: 'assistant', text: 'Shall I send it off?', session: 's' }])
  await session.say(answer)
  expect((await session.check(bash('git push'))).action).toBe(isHeld ? 'hold' : 'pass')
})

test('a step in the background counts, until a later report shows that it failed', async () => {
  const session = await ruledSession({ when: 'git commit', passed: 'make test' })
  const step = { ...bash('make test'), id: 'call_1' }
  await session.play([edit('a.go'), [step, { ok: true, inferred: true, declined: true }]])
  expect(await session.holds(bash('git commit'))).toBe(false)
  await session.play([[step, { ok: false, exitCode: 2, output: 'FAIL' }]])
  expect(await session.holds(bash('git commit'))).toBe(true)
})

test('a step and a request count while they wait in the spool', async () => {
  const store = scratchStore()
  const memory = await openLocal(store, { scope: 'test', probes: false, lockTimeoutMs: 20 }, { caller: 'hook' })
  onTestFinished(() => memory.close())
  const session = sessionIn(memory)
  await session.accept({ when: 'git commit', passed: 'make test' })
  await session.accept({ when: 'git commit', asked: true })
  await session.play([edit('a.go')])
  const unlock = await lock(store)
  await session.say('commit it')
  expect(await session.holds(bash('git commit'))).toBe(true)
  await session.play([bash('make test')])
  expect(await session.holds(bash('git commit'))).toBe(false)
  unlock()
})

test('a step that a long session no longer keeps is owed again only after a change', async () => {
  const session = await ruledSession({ when: 'git commit', passed: 'make test' })
  await session.accept({ when: 'git tag', done: 'git fetch' })
  const many = Array.from({ length: 130 }, (_, at) => `./probe ${at}`).join('; ')
  await session.play([edit('a.go'), bash('git fetch'), bash('make test'), bash(many)])
  expect([await session.holds(bash('git commit')), await session.holds(bash('git tag v2'))]).toEqual([false, false])
  await session.play([edit('a.go')])
  expect(await session.holds(bash('git commit'))).toBe(true)
})

test('a repository inside the checkout is another repository', async () => {
  const cwd = scratch()
  for (const folder of ['.', 'vendor/lib']) {
    mkdirSync(join(cwd, folder, '.git/objects'), { recursive: true })
    writeFileSync(join(cwd, folder, '.git/HEAD'), 'ref: refs/heads/main')
  }
  const session = sessionIn(await openMemory({ probes: true }), { session: 's', cwd })
  await session.accept({ when: 'git commit', passed: 'make test' })
  for (const [command, isHeld] of [
    ['cd vendor && git commit', true],
    ['git -C vendor/lib commit', false],
    ['mkdir trial && cd trial && git init && git commit', false],
  ] as const)
    expect(await session.holds(bash(command)), command).toBe(isHeld)
})

test('the advised runner counts behind xargs', async () => {
  const session = await ruledSession({ when: 'ruff', instead: 'uv run ruff' })
  const holds = (command) => session.holds(bash(`git ls-files | xargs ${command} check`))
  expect([await holds('ruff'), await holds('uv run ruff')]).toEqual([true, false])
})
