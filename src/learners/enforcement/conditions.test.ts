import { expect, test } from 'vitest'
import { bash, edit, read, ruledSession } from '../../../test/support/written-rules.js'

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
  await session.check(bash('make wipe'))
  await session.check(bash('make wipe all'))
  await session.play([bash('make wipe all'), bash('make wipe cache')])
  const [rule] = await session.memory.writtenRules()
  expect(rule).toMatchObject({
    holds: ['Holds `make wipe`.'],
    record: { held: 2, obeyed: 1, overridden: 1, broken: 2 },
  })
})

test.each([edit('.hardwon/rules.toml'), bash('rm -r .hardwon'), bash('npx hardwon rules accept abc')])(
  'an agent changes the rules only if asked: %j',
  async (call) => {
    const session = await ruledSession()
    await session.say('make the tests pass')
    expect([(await session.check(call)).id, (await session.check(call)).id]).toEqual(['rules-file', 'rules-file'])
    expect((await session.memory.why('rules-file')).origin).toBe('built-in')
    await session.say('clean up rules.toml, and accept what you proposed')
    expect(await session.holds(call)).toBe(false)
  },
)
