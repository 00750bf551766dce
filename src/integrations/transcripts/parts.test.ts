import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { claude, codex, jsonl, readAll, saved } from '../../../test/support/logs.js'
import { splitLog } from './parts.js'

const prompts = ['Add a cart.', 'Réessaie 漢字', 'Now the invoice.', 'Stop.', 'Go on.']

it('gives every turn once, with its line, wherever a log is cut', async () => {
  const records = prompts.map((text) => claude.user(text))
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 900 }),
    fc.constantFrom('\n', '\r\n'),
    async (size, end) => {
      const file = saved(jsonl(records).replaceAll('\n', end))
      const read = await Promise.all((await splitLog(file, size, Infinity)).map((part) => readAll({ file, part })))
      expect(read.flatMap(({ entries }) => entries)).toEqual((await readAll(file)).entries)
      expect(read.flatMap(({ cursor, problems }) => cursor ?? problems)).toEqual([])
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 20 })
})

it('gives a late part the session and the folder that only the top of the log names', async () => {
  const said = prompts.map((message) => codex.event({ type: 'user_message', message }))
  const file = saved(jsonl([codex.header({ id: 'late', cwd: '/shop' }), ...said]))
  const part = (await splitLog(file, 1, Infinity)).at(-1)
  expect((await readAll({ file, part })).entries).toEqual((await readAll(file)).entries.slice(-1))
})

it('leaves whole a log that cannot be read from the middle', async () => {
  const text = jsonl(prompts.map((text) => claude.user(text)))
  for (const content of [gzipSync(text), 'no log\nat all\n'])
    expect(await splitLog(saved(content), 1, Infinity)).toEqual([])
})
