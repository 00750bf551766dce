import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { open } from '../../src/index.js'
import { agent, heldAmong, NO_PYTHON, read } from '../support/agent.js'
import { sessionLog } from '../support/backtest.js'
import { expectAccessible, spawnUi, spillsSideways } from '../support/browser.js'
import { checkoutWith, writeTree } from '../support/checkout.js'
import { cliUser } from '../support/cli.js'
import {
  button,
  describePage,
  details,
  FAILED_REQUEST,
  itOnce,
  link,
  location,
  PHONE,
  poll,
  rows,
  says,
  store,
  title,
  ui,
  visit,
  visitAs,
  visitWith,
} from '../support/page.js'

const AGENTS = `- Run \`make lint\` before committing.
- Never edit \`dist/\`.
- Keep functions short.
- Never run \`git stash\`.
`
const RULES = `version = 1

[[rules]]
id = "no-npm"
quote = "Use pnpm."
bindings = [{ when = "npm", instead = "pnpm" }]
examples = [{ expect = "hold", calls = ["npm run build"] }, { expect = "pass", calls = ["pnpm i"] }]

[[rules]]
id = "tests"
quote = "Add tests with each change."
bindings = [{ when = "finish", remind = true }]
`

/** A checkout with an instruction file and a rules file, which the store has seen calls in. */
async function project(name: string) {
  const cwd = checkoutWith({ 'AGENTS.md': AGENTS, '.hardwon/rules.toml': RULES }, undefined, name)
  const memory = await open({ store: location, cwd })
  onTestFinished(() => memory.close())
  await memory.ingestInstructions({ file: 'AGENTS.md', text: AGENTS })
  for (const command of ['npm install left-pad', 'npm run build', 'pnpm test', 'git commit -am Change'])
    await agent(memory, { cwd }).works(command)
  return { cwd, memory, scope: `scope=${encodeURIComponent(memory.scope)}` }
}

const command = (page, within = 'When') => page.getByRole('group', { name: within }).getByRole('textbox').last()

describePage('the Written view', () => {
  it('shows which instructions are enforced, which only remind and which hold nothing, each with its evidence', async () => {
    const { cwd, memory, scope } = await project('effects')
    for (const search of ['make lint', 'stash'])
      await memory.review((await memory.knowledge({ search }))[0].id, 'promote')
    writeFileSync(join(cwd, 'AGENTS.md'), AGENTS.replace(/.*stash.*/, ''))
    const page = await visit(`written?${scope}`)
    const expected = [
      /^2×.*Use pnpm.*Enforced/s,
      /^1×.*make lint.*Enforced.*AGENTS.md:1/s,
      /^Add tests.*Reminder/s,
      /^Never edit.*Holds nothing.*Awaits review/s,
      /^Keep functions short.*Holds nothing.*No binding/s,
      /^Never run git stash.*Holds nothing.*Its line is gone/s,
    ]
    await poll(() => rows(page).allInnerTexts()).toEqual(expected.map((each) => expect.stringMatching(each)))
    await page.keyboard.press('j')
    for (const shown of [
      'Holds git commit, until make lint has passed',
      'AGENTS.md:1',
      'Broken 1 of 1 time',
      'git commit -am Change',
      'Passes\nmake lint, then git commit',
    ])
      await says(details(page), shown)
    await expectAccessible(page)
    await link(page, 'Reminders').click()
    await poll(() => rows(page).count()).toBe(1)
    await link(page, /^All/).click()
    await page.getByRole('searchbox').fill('edit dist/ ')
    await poll(() => rows(page).allInnerTexts()).toEqual([expect.stringContaining('Never edit')])
  })

  it('shows the backtest of an edit before it is saved, and saves a rule of the rules file there', async () => {
    const { cwd, memory, scope } = await project('file')
    const page = await visit(`written?${scope}&id=no-npm`, PHONE)
    await button(page, 'Edit').click()
    await command(page).fill('npm install')
    await poll(() => page.locator('.comparison dd').allInnerTexts()).toEqual([
      'Broken 2 of 3 times, in 2 sessions.',
      'Broken 1 of 2 times, in 1 session.',
    ])
    await says(details(page), 'It was written to show otherwise')
    await expectAccessible(page)
    expect(await spillsSideways(page)).toBe(false)
    expect(readFileSync(join(cwd, '.hardwon/rules.toml'), 'utf8')).toBe(RULES)
    await button(page, 'Save').click()
    await says(page.locator('.notice'), 'Saved in .hardwon/rules.toml')
    expect(await heldAmong(memory, ['npm install', 'npm run build'], { cwd })).toEqual(['npm install'])
    expect(await cliUser().json(['rules', 'check'], { cwd })).toMatchObject({ ok: true })
  })

  itOnce('builds any binding from its fields, and says what is wrong with one that cannot work', async () => {
    const memory = store.with({ scope: 'fields' })
    const { id } = await memory.remember({ text: 'Keep the client in step.' })
    const page = await visit(`knowledge?scope=fields&id=${id}`, {}, FAILED_REQUEST)
    await button(page, 'Edit').click()
    await button(page, 'Add a binding').click()
    await says(page.getByRole('form'), 'Fill in the empty fields')
    await page.keyboard.type('git commit')
    await button(page, 'Add a limit').click()
    await page.keyboard.type('a\nb')
    await page.getByLabel('Kind').last().selectOption('title')
    expect(await command(page).inputValue()).toBe('a\nb')
    await command(page).fill('(?<!wip)')
    await says(page.getByRole('form'), 'look-behind are not supported')
    await command(page).fill('^feat')
    await button(page, 'Only after…').click()
    await page.keyboard.type('*.graphql\nschema/**')
    await button(page, 'Except…').click()
    await button(page.getByRole('group', { name: 'Except' }), 'Remove: Command').click()
    await page.locator('.binding :focus').waitFor()
    await page.getByLabel('What then').selectOption('asked')
    await page.getByLabel('Other ways').fill('ship it\ngo')
    await page.getByLabel('What then').selectOption('instead')
    expect(await page.getByLabel('Offer instead').inputValue()).toBe('')
    await page.getByLabel('What then').selectOption('passed')
    await command(page, 'Steps').fill('make generate')
    await says(details(page), 'after a change to *.graphql or schema/**, until make generate has passed')
    await button(page, 'Save').click()
    await says(details(page), 'Enforced')
    expect((await memory.knowledge())[0].bindings).toEqual([
      {
        type: 'check',
        when: { run: 'git commit', title: '^feat' },
        after: { change: ['*.graphql', 'schema/**'] },
        passed: 'make generate',
      },
    ])
  })

  itOnce('says whose an inherited rule is, and keeps its row selected when it is decided', async () => {
    const { id } = await store.with({ scope: 'example.org/team' }).remember({ text: 'Use pnpm, not npm.' })
    await agent(store.with({ scope: 'example.org/team/shop' })).works('npm ci')
    const page = await visit('written?scope=example.org/team/shop')
    await poll(() => details(page).innerText()).toMatch(/example.org\/team\s.*It belongs to another scope/s)
    await button(page, 'Reject').click()
    await button(page, 'Promote').click()
    await says(page.locator('.rows [aria-current=true]'), 'Use pnpm')
    await page.goto(`${ui.url}/#/overview?scope=example.org/team/shop&rule=${id}`)
    await says(page.getByRole('region', { name: 'Holds by one rule' }), 'It has none here.')
  })

  itOnce('tries a rule about what edits add on the logs that were learned from', async () => {
    const cwd = checkoutWith({}, undefined, 'contents')
    const { home, json } = cliUser()
    const edits = ['console.log(1)', 'total = 1'].map((text) => ({ edit: 'a.ts', text }))
    writeTree(home, { '.claude/projects/shop/one.jsonl': sessionLog(cwd, 'one', 1, edits) })
    await json(['learn', join(home, '.claude/projects'), '--store', location], { cwd })
    const memory = store.with({ scope: 'example.com/team/contents' })
    await memory.remember({
      text: 'No logging.',
      bindings: [{ type: 'check', when: { change: '*.ts', code: 'console' } }],
    })
    const own = await spawnUi(['--store', location, '--no-open'], { HOME: home })
    onTestFinished(async () => void (await own.stop()))
    const page = await visitWith(own, `written?scope=${memory.scope}`)
    await says(details(page), 'it would have held 1 of 2 times')
  })
})

describePage('Try a call', () => {
  async function tryIt(page, text: string, tool = 'Bash') {
    await page.getByLabel('Command, query').fill(text)
    await page.getByLabel('Tool').fill(tool)
    await page.keyboard.press('Enter')
    const answer = page.locator('.sheet [role=status]').locator('h3, [role=alert]')
    return answer.innerText()
  }

  it('answers as `hardwon check` does in the checkout, or with an error', async () => {
    const { cwd, memory, scope } = await project('check')
    for (const name of ['gone.md', 'back.md'])
      await agent(memory, { cwd }).fails(read(join(cwd, name)), 'File does not exist.')
    writeFileSync(join(cwd, 'back.md'), '')
    const page = await visit(`rules?${scope}&try=call`, {}, FAILED_REQUEST)
    const calls = [
      ['cat gone.md'],
      ['cat back.md'],
      ['echo one\nnpm ci'],
      ['echo one npm ci'],
      ['{"file_path": "gone.md"}', 'Read'],
    ]
    const [answers, expected] = [[], []]
    for (const [text, tool = 'Bash'] of calls) {
      answers.push(await tryIt(page, text, tool))
      const { action } = await cliUser().json(['check', '--store', location, '--tool', tool, text], { cwd })
      expected.push(action === 'hold' ? 'Held' : 'Passes')
    }
    expect(answers).toEqual(expected)
    expect(answers).toEqual(['Held', 'Passes', 'Held', 'Passes', 'Held'])
    for (const broken of ['{"file_path": "gone.md"', "{file_path: 'gone.md'}"])
      expect(await tryIt(page, broken, 'Read')).toContain('not valid JSON')

    const remote = await visitAs('ana', `rules?${scope}&try=call`)
    expect(await tryIt(remote, 'cat back.md')).toBe('Held, if nothing has changed')
    expect(await tryIt(remote, 'npm ci')).toBe('Passes the rules in the store')
    await says(details(remote), 'its rules file was not asked')
  })

  it('is in the scope of the rule that was open, under All scopes', async () => {
    await agent(store.with({ scope: 'a first' })).works('ls')
    await agent(store.with({ scope: 'z last' })).fails('pythonz a.py', NO_PYTHON.replace('python', 'pythonz'))
    const page = await visit('rules?search=pythonz')
    await says(title(page), 'pythonz')
    await page.keyboard.press('t')
    expect(await tryIt(page, 'pythonz b.py')).toBe('Held')
    expect(await page.getByLabel('In scope').inputValue()).toBe('z last')
  })
})
