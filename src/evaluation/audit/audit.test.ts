import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'
import { openMemory, scratch } from '../../../test/support/memory.js'
import { learn } from '../../index.js'
import { audit } from '../extraction/index.js'

const STEPS =
  "Here's how we restore staging: stop the workers, load the dump, scrub the email addresses, then start the workers."
const STRESS = 'The scrub step matters most.'
const TAUGHT = [STEPS, `${STRESS} If you skip it the data looks safe and it isn't.`]
const FORCE = ['Never force-push to main because it wipes the commits of other people.']

function saved(name, content) {
  const file = join(scratch(), name)
  writeFileSync(file, content)
  return file
}
const log = (texts) =>
  saved('log.jsonl', texts.map((text) => JSON.stringify({ role: 'user', text, session: 's' })).join('\n'))
const against = (texts, memory, name = 'MEMORY.md') => audit(log(texts), { against: saved(name, memory) })

test('a conclusion kept without its reason is explained and dropped', async () => {
  expect((await against(TAUGHT, '# Notes\n\n- the scrub step matters most\n')).findings).toMatchObject([
    {
      status: 'dropped',
      reason: "the data looks safe and it isn't",
      said: { line: 2 },
      recorded: { text: 'the scrub step matters most', line: 3 },
    },
  ])
})

test('the same memory is never explained when no reason was given', async () => {
  expect(await against([STEPS, STRESS], 'the scrub step matters most')).toMatchObject({ dropped: 0, neverExplained: 1 })
})

test('a step that only the memory stresses was never explained either', async () => {
  expect(await against([STEPS], 'the scrub step matters most')).toMatchObject({ dropped: 0, neverExplained: 1 })
})

test.each([
  "Don't skip the scrub step, or else the data looks safe when it isn't.",
  'Always scrub the addresses, otherwise customers get our test mail.',
  'The scrub is the important part. Without it, customers get our test mail.',
])('the reason in "%s" is missed too', async (wording) => {
  expect(await against([STEPS, wording], 'the scrub step matters most')).toMatchObject({
    dropped: 1,
    kept: 0,
    neverExplained: 0,
  })
})

test.each([
  [TAUGHT, 'Skipping the scrub makes data seem safe when it is not.'],
  [TAUGHT, '## Scrubbing\n\nDo it.\n\nEvery time.\n\nReally.\n\nElse the data only looks safe but is not.'],
  [FORCE, "- Never force-push to main.\n\n**Why:** other people's commits get erased."],
  [FORCE, 'Never force-push to main, as that has been known to wipe\nthe commits of other people.'],
  [
    FORCE,
    '{"memories": [{"id": "a1", "rule": "No force-push to main", "at": "2025", "why": "wipes other people\\u2019s commits"},]}',
  ],
  [FORCE, '{"text": "likes tea"}\n{"never force-push to main": "other people lose commits"}'],
  [FORCE, Buffer.from(`\ufeff# Git\r\n${FORCE[0]}\r\n`, 'utf16le')],
])('close retelling %# is kept', async (texts, memory) => {
  expect(await against(texts, memory)).toMatchObject({ kept: 1, dropped: 0, neverExplained: 0 })
})

test.each([
  [TAUGHT, ''],
  [TAUGHT, 'After the scrub the data looks safe.'],
  [TAUGHT, 'Scrub the data.\nThe office looks nice.\nIt is not safe to cycle.'],
  [FORCE, 'Never force-push to main because CI reruns.'],
  [
    ['Never edit the generated client because the generated client gets overwritten.'],
    'Never edit the generated client.',
  ],
])('look-alike %# is not the reason', async (texts, memory) => {
  expect(await against(texts, memory)).toMatchObject({ kept: 0, dropped: 1 })
})

test("a bare rule is never explained, whether it is the user's or the memory's, and a taste is no rule", async () => {
  const { findings } = await against(
    ['Never commit to main.', 'I prefer tea.'],
    '- Always use tabs in Makefiles.\n- Never edit dist, because the build overwrites it.',
  )
  expect(findings.map(({ status, rule }) => [status, rule])).toEqual([
    ['never-explained', 'Never commit to main.'],
    ['never-explained', 'Always use tabs in Makefiles.'],
  ])
})

test('a rule is not explained by the reason for another that shares a word', async () => {
  expect(await against([...FORCE, 'Never rebase main.'], '')).toMatchObject({ dropped: 1, neverExplained: 1 })
})

test('broken JSON is refused with its line', async () => {
  await expect(against(FORCE, '{"a": "b c"}\n{"a": oops}\n', 'm.jsonl')).rejects.toThrow(/m\.jsonl:2: not valid JSON/)
})

test('a store keeps a reason once it has learned it, in that scope, until it is rejected', async () => {
  const [memory, file] = [await openMemory(), log(FORCE)]
  const audited = (scope = 'test') => audit(file, { against: memory, scope })
  expect(await audited()).toMatchObject({ dropped: 1 })
  await learn(memory, file)
  const { findings } = await audited()
  expect(findings).toMatchObject([{ status: 'kept', recorded: { status: 'candidate' } }])
  expect(await audited('another')).toMatchObject({ dropped: 1 })
  await memory.review(findings[0].recorded.id, 'reject')
  expect(await audited()).toMatchObject({ rejected: 1, dropped: 0 })
})

test('the command reports, and with --check fails on a dropped reason', async () => {
  const args = ['audit', log(TAUGHT), '--memory', saved('m.txt', 'the scrub step matters most')]
  const { run } = cliUser()
  expect(await run(args)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Explained and dropped.*looks safe/s),
  })
  expect((await run([...args, '--check'])).code).toBe(1)
})
