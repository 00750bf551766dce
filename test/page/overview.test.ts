import { expect, it } from 'vitest'
import { agent } from '../support/agent.js'
import { expectAccessible } from '../support/browser.js'
import { describePage, FORCE, link, poll, said, says, stocked, store, title, visit } from '../support/page.js'

const card = (page, name: string) => page.getByRole('region', { name, exact: true })

describePage('the Overview view', () => {
  it('leads with the rules that were broken, what keeps being said, and what came of each hold', async () => {
    const memory = store.with({ scope: 'lead' })
    const text = '- Run `make lint` before committing.\n- Never edit `dist/`.\n'
    await memory.ingestInstructions({ file: 'AGENTS.md', text })
    for (const day of ['01', '01', '03'])
      await agent(memory, { at: `2026-03-${day}T12:00:00Z` }).works('git commit -m x')
    for (const session of ['a', 'b']) await said(memory, FORCE, session)
    await memory.remember({ text: 'Use pnpm, not npm.' })
    for (let at = 0; at < 6; at++) {
      const session = agent(memory, { at: `2026-03-05T12:0${at}:00Z` })
      await session.check(`npm install pkg${at}`)
      await session.works(at === 0 ? 'npm install pkg0' : `pnpm install pkg${at}`)
    }
    const page = await visit('overview?scope=lead')
    const broken = card(page, 'Written rules that your agents broke')
    await broken.getByRole('img', { name: /to 5 Mar 2026: Broken 3 times/ }).waitFor()
    await broken.getByText('The same, as a table').click()
    expect(await broken.getByRole('row').allInnerTexts()).toEqual([expect.anything(), '3 Mar 2026\t1', '1 Mar 2026\t2'])
    await poll(() => broken.getByRole('listitem').allInnerTexts()).toEqual([
      expect.stringMatching(/^3×.*make lint.*AGENTS.md:1/s),
    ])
    await poll(() => card(page, 'What you keep having to say').innerText()).toMatch(/2×.*git push --force/s)

    const holds = card(page, 'Holds')
    await says(holds, '6 holds')
    expect(await holds.locator('.outcomes dd').allInnerTexts()).toEqual(['5', '1'])
    expect(await holds.getByRole('listitem').first().innerText()).toMatch(
      /npm install pkg5.*Use pnpm.*Obeyed, and it passed pnpm install pkg5/s,
    )
    await expectAccessible(page)
    await link(page, 'Older holds').click()
    await poll(() => holds.getByRole('listitem').allInnerTexts()).toEqual([
      expect.stringContaining('Repeated, and it worked'),
    ])
    await holds.getByRole('link', { name: 'Use pnpm' }).click()
    await says(title(page), 'Use pnpm, not npm.')
    await says(page.getByRole('main'), 'Held 6 times: 5 obeyed, 1 overridden. Broken once.')
  })

  it('shows the measured counts of failures', async () => {
    await stocked('overview')
    const page = await visit('overview?scope=overview')
    const failures = card(page, 'Failures and repeats')
    await failures.getByRole('img', { name: /3 failures, of which 1 repeat/ }).waitFor()
    await failures.getByText('The same, as a table').click()
    expect(await failures.getByRole('cell').allInnerTexts()).toEqual(['6', '3', '1', '2'])
    await says(card(page, 'Holds'), '1 failed as predicted')
    await card(page, 'Costliest repeats').getByRole('link', { name: 'python' }).click()
    await says(title(page), 'python is not installed')
  })
})
