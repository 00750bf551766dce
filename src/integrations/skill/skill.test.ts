import { expect, test } from 'vitest'
import { parseRulesFile } from '../../learners/enforcement/file/parse.js'
import { acceptWording } from '../../memory/propose-wording.js'
import { SKILL_NAME, skillTeaching, skillText, wordingTeaching } from './text.js'
import { verifyProposals } from './verify.js'
import { splitWordings } from './wordings.js'

const TEXT = skillText()
const BLOCKS = Array.from(TEXT.matchAll(/^```toml\n(.*?)^```/gms), ([, toml = '']) => toml)
const WORDING = BLOCKS.pop() ?? ''

test('every rule in the skill passes the verification that it teaches', async () => {
  const toml = BLOCKS.join('\n')
  const quotes = (await parseRulesFile(toml)).entries.map(({ quote }) => quote)
  const { rules, errors, warnings } = await verifyProposals(toml, [{ file: 'AGENTS.md', text: quotes.join('\n\n') }])
  expect(errors).toEqual([])
  expect(warnings.filter(({ message }) => message.includes('everyday'))).toEqual([])
  expect(rules).toHaveLength(toml.match(/^\[\[rules\]\]/gm)?.length ?? 0)
})

test("the skill's wording passes every check that needs no store", async () => {
  const [entry] = splitWordings(WORDING).entries
  expect((await acceptWording(entry.fields)).bindings).toHaveLength(1)
})

test('the skill has the front matter and the size that hosts ask for', () => {
  expect(TEXT).toMatch(new RegExp(`^---\\nname: ${SKILL_NAME}\\ndescription: [^\\n:]{1,1024}\\n---\\n`))
  expect(TEXT.split('\n').length).toBeLessThan(500)
})

test('a model with no shell is taught all the rules, and no command of Hardwon', () => {
  expect(BLOCKS.filter((toml) => !skillTeaching().includes(toml))).toEqual([])
  expect([skillTeaching(), wordingTeaching()].map((text) => text.includes(WORDING))).toEqual([false, true])
  expect(skillTeaching() + wordingTeaching()).not.toContain('`hardwon ')
})
