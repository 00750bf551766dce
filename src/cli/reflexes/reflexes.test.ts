import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, it } from 'vitest'
import { cliUser } from '../../../test/support/cli.js'

it('teaches a file, answers, explains, and takes feedback', async () => {
  const { run, json } = cliUser()
  const taught = await run(['teach', resolve('examples/reflex-examples.csv'), '--source', 'bootstrap'])
  expect(taught).toMatchObject({ code: 0, stdout: 'Taught 9 examples of 3 intents.\n' })
  const answer = await json(['respond', 'track', 'order', '9'])
  expect(answer).toMatchObject({ intent: 'track_order', response: 'Let me look that order up.' })
  expect((await run(['why', answer.id])).stdout).toMatch(/track → track_order[\s\S]*track order 1042/)
  expect((await run(['feedback', 'hi', 'greeting', 'bad'])).stdout).toBe('Noted. 1 reflex retired.\n')
  expect(await run(['--json', 'respond', 'hi'])).toMatchObject({ code: 1, stdout: 'null\n' })
})

it('teaches one example, and says when it is not admitted', async () => {
  const { run } = cliUser()
  expect((await run(['teach', 'hi', 'greeting'])).stdout).toContain('once it is taught again')
  const refused = await run(['teach', 'hi', 'greeting', '--source', 'stranger'])
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('not trusted') })
  expect((await run(['teach', 'hi', 'greeting'])).stdout).toContain('A reflex answers it')
  expect((await run(['reflexes'])).stdout).toMatch(/"hi" +greeting +2/)
})

it('teaches nothing from a file with a bad row, unless told to skip it', async () => {
  const { home, run, json } = cliUser()
  writeFileSync(join(home, 'a.csv'), 'text,intent\nhi,greeting\nbye,\n')
  expect(await run(['teach', 'a.csv'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 3.*--skip-bad/) })
  expect(await json(['teach', 'a.csv', '--skip-bad'])).toMatchObject({ admitted: 1, skipped: [expect.any(String)] })
  expect(await json(['reflexes'])).toEqual([])
})
