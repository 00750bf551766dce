import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repository, sessionLog } from '../../../test/support/backtest.js'
import { writeTree } from '../../../test/support/checkout.js'
import { cliUser } from '../../../test/support/cli.js'

const QUOTE = 'Leave `make clean` to the night shift.'
const input = `[[rules]]
quote = "${QUOTE}"
bindings = [{ when = "make clean" }]
examples = [{ expect = "hold", calls = ["make clean"] }, { expect = "pass", calls = ["make"] }]
`

test('the agent that proposes a rule is given its counts, and the person its calls too', async () => {
  const { home, run } = cliUser()
  const { top: cwd, commit } = repository(join(home, 'shop'))
  commit(2, { 'AGENTS.md': `${QUOTE}\n` })
  writeTree(join(home, '.claude/projects/shop'), {
    'old.jsonl': sessionLog(cwd, 'old', 1, ['make clean']),
    'new.jsonl': sessionLog(cwd, 'new', 3, ['make clean DIR=\u001b[2Jcache']),
  })
  const counts = 'Since it was committed on 2026-03-02: broken 1 of 1 time, in 1 session.'
  expect(await run(['rules', 'backtest'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(/--yes/) })

  await run(['learn', '--yes'], { cwd })
  const proposed = await run(['rules', 'propose', '-'], { cwd, input })
  expect(proposed.stdout).toContain(`    ${counts}\n    Before that, it would have held 1 of 1 time.`)
  expect(proposed.stdout).not.toContain('cache')

  expect((await run(['review'], { cwd })).stdout).toContain(counts)
  const { stdout } = await run(['rules', 'backtest'], { cwd })
  expect(stdout).toContain(counts)
  expect(stdout).toMatch(/make clean DIR=.*cache\n +~\/\.claude\/projects\/shop\/new\.jsonl:1\n/)
  expect(stdout).not.toContain('\u001b')
})
