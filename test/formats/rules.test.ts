import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'smol-toml'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { checkRulesFile } from '../../src/learners/enforcement/file/check.js'
import { parseRulesFile } from '../../src/learners/enforcement/file/parse.js'
import { built } from '../support/cli.js'
import { scratch } from '../support/memory.js'

const SAMPLE = join(import.meta.dirname, 'rules/1.toml')

it('reads version 1 of the rules file, whose examples end as they did', async () => {
  const top = scratch()
  writeFileSync(join(top, 'AGENTS.md'), '- Run `make lint` before committing.\n')
  expect(await checkRulesFile(SAMPLE, top)).toMatchObject({ problems: [], rules: 7, examples: 16 })
  // A rule's record is kept under its id, so the default must not change either.
  expect((await parseRulesFile(readFileSync(SAMPLE, 'utf8'))).entries[1].id).toBe('bb342d6ac675')
})

/** Copies of some data, each with one mistake: an unknown field, or a value of the wrong type. */
function* mistakes(value: unknown): Generator<unknown> {
  yield 7
  if (Array.isArray(value))
    for (const [at, each] of value.entries()) for (const wrong of mistakes(each)) yield value.with(at, wrong)
  else if (typeof value === 'object') {
    yield { ...value, unknown: 'x' }
    // A tool's arguments may be anything.
    for (const [name, each] of Object.entries(value as object).filter(([name]) => name !== 'args'))
      for (const wrong of mistakes(each)) yield { ...value, [name]: wrong }
  }
}

it('ships a JSON Schema that agrees with the validator on that file, and on each mistake in it', async () => {
  const schema = z.fromJSONSchema(JSON.parse(readFileSync(built('rules.schema.json'), 'utf8')))
  const verdicts = async (data: unknown) => ({
    schema: schema.safeParse(JSON.parse(JSON.stringify(data))).success,
    validator: (await parseRulesFile(stringify(data))).problems.length === 0,
  })
  const { version, rules } = parse(readFileSync(SAMPLE, 'utf8')) as { version: number; rules: object[] }
  expect(await verdicts({ version, rules })).toEqual({ schema: true, validator: true })
  for (const rule of rules) {
    for (const wrong of mistakes(rule))
      expect(await verdicts({ version, rules: [wrong] }), JSON.stringify(wrong)).toEqual({
        schema: false,
        validator: false,
      })
    for (const name of Object.keys(rule)) {
      const isValid = name !== 'quote' && name !== 'bindings'
      expect(await verdicts({ rules: [{ ...rule, [name]: undefined }] })).toEqual({
        schema: isValid,
        validator: isValid,
      })
    }
  }
})
