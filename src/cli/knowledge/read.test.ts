import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkoutWith, writeTree } from '../../../test/support/checkout.js'
import { cliUser } from '../../../test/support/cli.js'
import { startServer } from '../../../test/support/http.js'

test('init reads what the hosts read, doctor notices an edit, and the next reading ends the rule', async () => {
  const { home, run, json } = cliUser()
  writeTree(home, { '.claude/CLAUDE.md': '- Never run `git push --force`.\n' })
  const files = { 'web/AGENTS.md': '- Never run `make wipe`.\n', 'GEMINI.md': Buffer.from([0xe9]) }
  const cwd = checkoutWith(files, join(home, 'shop'))

  const { stdout } = await run(['init', '--host', 'claude-code', '--yes'], { cwd })
  expect(stdout).toContain('Read ~/.claude/CLAUDE.md, for every repository\nRead web/AGENTS.md, for web/**\nNot read: ')
  expect(stdout).toContain('found 2 new candidates')
  const { id } = (await json(['knowledge', 'list', '--status', 'candidate'], { cwd })).find((item) => item.within)
  await run(['review', 'promote', id], { cwd })
  expect((await run(['rules', '--written'], { cwd })).stdout).toContain('for web/**')

  rmSync(join(cwd, 'web/AGENTS.md'))
  expect((await run(['doctor'], { cwd })).stdout).toContain(`${id} holds nothing, since web/AGENTS.md no longer says`)
  const facts = Array.from({ length: 14 }, (_, at) => `- We always deploy service ${at} on Fridays.\n`)
  writeTree(cwd, { 'AGENTS.md': `${facts.join('')}- Never run \`make nuke\`.\n` })
  expect((await run(['knowledge', 'read'], { cwd })).stdout).toMatch(
    new RegExp(`AGENTS.md:15\\n.*Holds \`make nuke\`.*Ended.*${id}.*1 new candidate.*Left out 14 candidates`, 's'),
  )
  expect((await run(['why', id], { cwd })).stdout).toContain('No file has its words any more')

  writeTree(cwd, files)
  expect((await run(['doctor'], { cwd })).stdout).toContain(`${id} holds nothing, since it has ended`)
  const named = await run(['--json', 'knowledge', 'read', 'missing.md', 'web/AGENTS.md'], { cwd })
  expect([named.code, JSON.parse(named.stdout)]).toMatchObject([2, { restored: [{ id }], skipped: [{}] }])
})

test("a person's own files reach neither a server nor AGENTS.md", async () => {
  const { home, run, json } = cliUser()
  const ban = (name: string) => `- Never run \`make ${name}\`.\n`
  writeTree(home, { '.claude/CLAUDE.md': ban('global') })
  const cwd = checkoutWith({
    'CLAUDE.local.md': `@mine.md @both.md\n\n${ban('local')}`,
    'GEMINI.md': '@both.md',
    'mine.md': 'Hello.',
    'both.md': ban('ours'),
  })
  const { url, token = '' } = await startServer()
  const { files } = await json(['knowledge', 'read'], { cwd, env: { HARDWON_STORE: url, HARDWON_TOKEN: token } })
  expect(files).toEqual([join(cwd, 'both.md'), join(cwd, 'GEMINI.md')])

  const { candidates } = await json(['knowledge', 'read'], { cwd })
  await run(['review', 'promote', ...candidates.map(({ id }) => id)], { cwd })
  const { text } = await json(['knowledge', 'export'], { cwd })
  expect([candidates.length, text.match(/make \w+/g)]).toEqual([3, ['make ours']])
})
