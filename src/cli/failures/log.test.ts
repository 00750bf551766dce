import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { cliUser } from '../../../test/support/cli.js'
import { openMemory } from '../../../test/support/memory.js'

it('shows the holds, and puts an overridden rule up for review until it is kept', async () => {
  const user = cliUser()
  mkdirSync(join(user.home, '.git'))
  writeFileSync(join(user.home, 'AGENTS.md'), 'Run `pythn check.py` before committing.\n')
  const memory = await openMemory({ store: user.store, scope: 'shop' })
  const { id } = await memory.remember({ text: 'Use pnpm.', bindings: [{ type: 'forbid', command: 'npm' }] })
  for (const session of Array.from({ length: 5 }, () => agent(memory))) {
    await session.fails('pythn check.py', 'bash: pythn: command not found')
    await session.check('npm i \u001b[2J')
    await session.works('npm i \u001b[2J')
  }
  const shown = async (...args: string[]) => (await user.run(['--scope', 'shop', ...args])).stdout
  const [log, report, review] = await Promise.all([
    shown('log', '--since', '1d', '--limit', '1'),
    shown('report'),
    shown('review'),
  ])

  expect(log).toMatch(
    /held npm i.*\n {2}why {3}"Use pnpm."[\s\S]*then {2}repeated, and it worked: npm i[\s\S]*--after /,
  )
  expect(log).not.toContain('\u001b')
  expect(report).toMatch(/^5 holds\n {2}5 repeated: 5 worked\n[\s\S]*up for review[\s\S]*AGENTS.md:1 {2}Run `pythn/)
  expect(review).toMatch(new RegExp(`^Nearly always overridden[\\s\\S]*5 of its last 5 [\\s\\S]*hardwon keep ${id}`))
  await shown('keep', id)
  expect((await memory.log()).oftenOverridden).toEqual([])
})

it('marks what shadow mode only logged', async () => {
  const user = cliUser()
  const memory = await openMemory({ store: user.store, scope: 'shop' })
  await memory.remember({ text: 'Use pnpm.', bindings: [{ type: 'forbid', command: 'npm' }] })
  const session = agent(memory, { shadow: true })
  await session.check('npm i')
  await session.works('npm i')
  expect((await user.run(['--scope', 'shop', 'report'])).stdout).toContain('1 would have been held')
  expect((await user.run(['--scope', 'shop', 'log', '--outcome', 'shadow'])).stdout).toMatch(
    /^1 would have been held, .* shadow mode\n {2}1 worked\n[\s\S]*would have held npm i[\s\S]*not held, and it worked: npm i/,
  )
})
