import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../support/agent.js'
import { expectAccessible } from '../support/browser.js'
import { button, describePage, details, link, poll, rows, says, stocked, store, title, visit } from '../support/page.js'

describePage('the Rules view', () => {
  it('explains a rule, tries a call, mutes, approves and forgets', async () => {
    const memory = await stocked('rules')
    const page = await visit('rules?scope=rules')
    await says(details(page), 'Active, because it has a fix and a good record.')
    expect(await page.locator('.pair .code').allInnerTexts()).toEqual(['python b.py', NO_PYTHON, 'python3 a.py'])
    await says(page.locator('.timeline'), 'As the rule predicted')
    await expectAccessible(page)

    await page.keyboard.press('t')
    await page.getByLabel('Command, query').fill('python new.py')
    await page.keyboard.press('Enter')
    await says(details(page), 'Hardwon held this call')
    await expectAccessible(page)
    await link(page, 'See the evidence').click()
    await button(page, 'Mute').click()
    await button(page, 'Unmute').waitFor()
    expect(await agent(memory).isHeld('python new.py')).toBe(false)

    await link(page, /touch/).click()
    await button(page, 'Approve the fix…').click()
    await button(page, 'Approve').click()
    await poll(async () => (await memory.rules({ search: 'motd' }))[0]?.fix?.example).toBe('sudo touch /etc/motd')
    await button(page, 'Forget…').click()
    await page.keyboard.press('Enter')
    await page.getByRole('dialog').waitFor({ state: 'detached' })
    expect(await memory.rules()).toHaveLength(2)
    await button(page, 'Forget…').click()
    await button(page, 'Forget for good').click()
    await poll(() => rows(page).count()).toBe(1)
    expect(await memory.rules()).toHaveLength(1)

    await link(page, /python/).click()
    await page.locator('.timeline summary').first().click()
    await page.locator('.timeline details[open]').getByRole('button', { name: 'Forget this call…' }).click()
    await button(page, 'Forget for good').click()
    await poll(async () => (await memory.rules())[0]?.failures).toBe(1)
  })

  it('forgets every copy under All scopes', async () => {
    for (const scope of ['copy 1', 'copy 2'])
      await agent(store.with({ scope })).fails('zanzibar up', 'bash: zanzibar: command not found')
    const page = await visit('rules?search=zanzibar')
    await poll(() => rows(page).count()).toBe(2)
    await button(page, 'Forget…').click()
    await button(page, 'Forget for good').click()
    await poll(() => store.rules({ all: true, search: 'zanzibar' })).toEqual([])
  })

  it('keeps filter, search, page and selection in links and in history, and drops an overtaken answer', async () => {
    const memory = store.with({ scope: 'many' })
    for (let at = 100; at < 220; at++) await agent(memory).fails(`tool${at}`, `bash: tool${at}: command not found`)
    await agent(memory).works('tool100')
    const page = await visit('rules?scope=many')
    const pager = page.getByRole('navigation', { name: 'Pages' })
    await says(pager, '1–50 of 120')
    for (const [key, range] of [
      [']', '51–100'],
      [']', '101–120'],
      ['[', '51–100'],
    ] as const) {
      await page.keyboard.press(key)
      await page.locator('.rows[aria-busy=false]').waitFor()
      await says(pager, range)
    }
    await rows(page).nth(1).click()
    await says(title(page), 'tool168')

    const shared = await page.context().newPage()
    await shared.goto(page.url())
    await says(shared.locator('.rows [aria-current=true]'), 'tool168')
    await shared.close()
    await link(page, 'Retired').click()
    await says(pager, '1–1 of 1')
    await page.goBack()
    await says(pager, '51–100 of 120')

    const slow = page.waitForRequest(/search=tool1&/)
    const dropped = page.waitForEvent('requestfailed', (request) => /search=tool1&/.test(request.url()))
    await page.route(/search=tool1&/, () => {})
    await page.keyboard.press('/')
    await page.keyboard.type('tool1')
    await slow
    await page.keyboard.type('5')
    await dropped
    await says(pager, '1–10 of 10')
    await page.keyboard.press('Enter')
    await page.locator('.rows:focus').waitFor()
    await page.goBack()
    await says(pager, '51–100 of 120')
    expect(await page.getByRole('searchbox').inputValue()).toBe('')
  })
})
