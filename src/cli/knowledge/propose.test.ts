import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkoutWith } from '../../../test/support/checkout.js'
import { cliUser } from '../../../test/support/cli.js'
import { modelServer } from '../../../test/support/model-server.js'

const QUOTE = 'Leave `make clean` to the night shift.'
const RULE = `[[rules]]
quote = "${QUOTE}"
bindings = [{ when = "make clean" }]
examples = [{ expect = "hold", calls = ["make clean"] }, { expect = "pass", calls = ["make"] }]
`

function inProject() {
  const user = cliUser()
  return { ...user, cwd: checkoutWith({ 'AGENTS.md': `# Notes\n\n${QUOTE}\n` }, join(user.home, 'project')) }
}

test('an agent verifies its proposals with no store, stores them, and later sees what is enforced', async () => {
  const { run, json, store, cwd } = inProject()
  const input = RULE + RULE.replace('night shift', 'nightshift')
  const dry = await run(['rules', 'propose', '-', '--dry-run'], { cwd, input })
  expect([dry.code, existsSync(store)]).toEqual([1, false])
  expect(dry.stdout).toMatch(/Holds `make clean`\.\n\nstdin:6: error: .* The nearest is AGENTS\.md:3: Leave/)
  const { rules } = await json(['rules', 'propose', '-'], { cwd, input })
  await run(['review', 'promote', rules[0].items[0].id], { cwd })
  expect((await json(['rules', 'files'], { cwd })).files).toMatchObject([
    { file: 'AGENTS.md', enforced: [{ line: 3, quote: QUOTE }] },
  ])
})

test('knowledge read --mode llm has a model write the bindings', async () => {
  const { run, cwd } = inProject()
  const { url } = await modelServer(() => RULE)
  const { code, stdout } = await run(['knowledge', 'read', '--mode', 'llm'], {
    cwd,
    env: { HARDWON_LLM_BASE_URL: url },
  })
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Holds `make clean`\.\n\ndefault wrote 1 rule in 1 request/),
  ])
})
