import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'

const TURNS = [
  'This is how I close the books, memorise it. Export the ledger, reconcile against the bank, then mail the summary.',
  'The reconcile step matters most. If you skip it the totals drift and nobody notices.',
]

test('a procedure goes from a log through review to a tracked run and a skill', async () => {
  const { home, run, json } = cliUser()
  writeFileSync(
    join(home, 'chat.jsonl'),
    TURNS.map((text) => JSON.stringify({ session: 1, role: 'user', text })).join('\n'),
  )
  expect(await json(['learn', 'chat.jsonl'])).toMatchObject({ candidates: 2 })
  const [procedure, lesson] = await json(['review'])
  expect((await run(['review', 'promote', procedure.id, 'mistyped'])).code).toBe(2)
  expect(await json(['review', 'promote', procedure.id])).toMatchObject([{ lessons: [{ status: 'active' }] }])
  expect((await run(['why', lesson.id])).stdout).toMatch(/chat\.jsonl:2.*local {2}promoted with/s)

  const { id } = await json(['procedure', 'start', 'close', 'the', 'books'])
  expect(await json(['procedure', 'step', id, '1'])).toMatchObject({ accepted: true, next: 2 })
  expect(await run(['procedure', 'step', id, '3'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('the totals drift and nobody notices'),
  })
  expect(await json(['procedure', 'step', id, '3', '--force'])).toMatchObject({ accepted: true, next: 2 })

  const { file } = await json(['knowledge', 'export', '--skill', procedure.id, 'skills'])
  expect(readFileSync(join(home, file), 'utf8')).toMatch(/^---\nname: "[a-z-]+"\n.*Warning: If you skip it/s)
})

test('an instruction file is read, bound, exported back and forgotten', async () => {
  const { home, run, json } = cliUser()
  const file = join(home, 'AGENTS.md')
  const original = '\ufeff# Rules\r\n\r\n- Never edit generated files, because the build overwrites them.\r\n'
  writeFileSync(file, original)
  expect((await json(['knowledge', 'read'])).candidates).toHaveLength(1)
  const { id } = await json([
    'remember',
    'Never release by hand, because it skips signing.',
    '--bind',
    'never npm publish',
    '--strict',
  ])
  expect(await json(['review', 'edit', id, '--bind', 'make sign before npm publish'])).toMatchObject([
    { strict: true, bindings: [{ type: 'order', first: 'make sign', before: 'npm publish' }] },
  ])

  await run(['knowledge', 'export', file])
  await run(['knowledge', 'export', file])
  const written = readFileSync(file, 'utf8')
  expect(written.startsWith(original)).toBe(true)
  expect(written.match(/skips signing\.\r\n/g)).toHaveLength(1)
  expect((await json(['knowledge', 'read'])).candidates).toEqual([])

  expect(await json(['forget', id])).toMatchObject({ ids: [id] })
  expect(await json(['recall', 'signing'])).toEqual([])
})

test('learn, given an instruction file, names the command that reads one', async () => {
  const { home, run } = cliUser()
  writeFileSync(join(home, 'AGENTS.md'), '# Rules\n\n- Never run `make wipe`.\n')
  expect(await run(['learn', 'AGENTS.md'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('hardwon knowledge read AGENTS.md'),
  })
})
