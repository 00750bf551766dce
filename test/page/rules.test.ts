import { expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../support/agent.js'
import { expectAccessible } from '../support/browser.js'
import {
  button,
  delay,
  describePage,
  details,
  FAILED_REQUEST,
  itOnce,
  link,
  poll,
  rows,
  says,
  stocked,
  store,
  title,
  ui,
  visit,
  visitWith,
} from '../support/page.js'

/** Active rules about `tool0`, `tool1` and so on, which are listed in that order. */
async function withRules(scope: string, amount: number) {
  const memory = store.with({ scope })
  for (let at = amount - 1; at >= 0; at--) {
    const session = agent(memory, { at: new Date(Date.now() - 1000 * (at + 1)).toISOString() })
    await session.fails(`tool${at} a.py`, `bash: tool${at}: command not found`)
    await session.works('python3 a.py')
  }
  const muted = async () => (await memory.rules()).filter((rule) => rule.muted).map(({ culprit }) => culprit.name)
  return { memory, muted }
}

describePage('the Rules view', () => {
  it('explains a rule, tries a call, mutes, approves and forgets', async () => {
    const memory = await stocked('rules')
    // With an issued token, the server does not look whether this machine has python.
    const { token } = await store.tokens.issue({ source: 'ada', role: 'owner' })
    const page = await visitWith({ url: ui.url, token }, 'rules?scope=rules')
    await says(details(page), 'Active, because it has a fix and a good record.')
    expect(await page.locator('.pair .code').allInnerTexts()).toEqual(['python b.py', NO_PYTHON, 'python3 a.py'])
    await says(page.locator('.timeline'), 'As the rule predicted')
    await expectAccessible(page)

    await page.keyboard.press('t')
    await page.locator('textarea:focus').fill('python new.py')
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
    await says(page.getByRole('dialog'), 'Any copy in another scope is erased too.')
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
    await page.keyboard.type(']]')
    await says(pager, '101–120')
    await page.keyboard.press('[')
    await says(pager, '51–100')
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

  it('keeps the first rule selected when muting takes it off the list, and goes on from its place', async () => {
    const { muted } = await withRules('mute', 4)
    const page = await visit('rules?scope=mute&status=active')
    await says(title(page), 'tool0')
    await page.keyboard.press('m')
    await poll(() => rows(page).count()).toBe(3)
    await button(page, 'Unmute').waitFor()
    await page.keyboard.press('m')
    await says(page.locator('.notice'), 'Unmuted.')
    expect(await muted()).toEqual([])

    await page.keyboard.type('jjmjm')
    await poll(muted).toEqual(['tool2', 'tool3'])
    await link(page, 'Muted 2').click()
    await poll(() => rows(page).locator('.clamped:not(.fix) code').allInnerTexts()).toEqual(['tool2', 'tool3'])
  })

  it('finds a rule or a reflex by what its row shows, and by its id', async () => {
    const memory = await stocked('search')
    await memory.bootstrap([{ text: 'open the door', intent: 'door' }])
    const page = await visit('rules?scope=search')
    async function expectFound(id: string) {
      await poll(() => rows(page).count()).toBe(2)
      const shown = await rows(page)
        .filter({ has: page.locator(`[href*="${id}"]`) })
        .locator('.clamped')
        .allInnerTexts()
      for (const search of [...shown, id]) {
        await page.getByRole('searchbox').fill(`${search} `)
        await page.keyboard.press('Enter')
        await page.locator('.rows[aria-busy=false]').waitFor({ state: 'attached' })
        expect(await rows(page).allInnerTexts(), search).toEqual([expect.stringContaining(shown[0])])
      }
    }
    await expectFound((await memory.rules())[0].id)
    await page.goto(`${ui.url}/#/knowledge?scope=search&kind=reflex`)
    await expectFound((await memory.reflexes())[0].id)
  })

  itOnce('obeys quick keys in order, but none that is held down or that follows a failure or a dialog', async () => {
    const { muted } = await withRules('quick', 5)
    const page = await visit('rules?scope=quick', {}, FAILED_REQUEST)
    await says(title(page), 'tool0')
    const settled = async (name: string) => {
      // Help opens only after any key that still waits.
      await page.keyboard.press('?')
      await button(page, 'Close').click()
      await says(title(page), name)
    }
    let release = await delay(page, /\/why\//)
    await page.keyboard.type('jjjmk')
    release()
    await settled('tool2')
    expect(await muted()).toEqual(['tool3'])

    for (let time = 0; time < 4; time++) await page.keyboard.down('m')
    await page.keyboard.up('m')
    await settled('tool2')
    expect(await muted()).toEqual(['tool2', 'tool3'])

    release = await delay(page, /\/unmute/)
    await page.keyboard.type('mkm')
    release('fail')
    await page.getByRole('alert').waitFor()
    await settled('tool2')

    release = await delay(page, /\/why\//)
    await page.keyboard.type('km?km')
    release()
    await button(page, 'Close').click()
    await settled('tool1')
    expect(await muted()).toEqual(['tool1', 'tool2', 'tool3'])

    // The answer is lost, and the page learns the outcome before the act is tried again.
    await page.unrouteAll()
    await page.route(/\/unmute/, (route) => route.fetch().then(() => route.abort()), { times: 1 })
    await page.keyboard.press('m')
    await page.getByRole('alert').waitFor()
    await page.evaluate('dispatchEvent(new Event("focus"))')
    await button(page, 'Mute').waitFor()
    await button(page, 'Try again').click()
    await page.getByRole('alert').waitFor({ state: 'detached' })
    await settled('tool1')
    expect(await muted()).toEqual(['tool2', 'tool3'])
  })

  itOnce('offers no way to cancel a forget that is under way, and tells how it ended', async () => {
    const { memory } = await withRules('slow', 2)
    const page = await visit('overview?scope=slow', {}, FAILED_REQUEST)
    async function forget() {
      await link(page, /^Learned$/).click()
      const release = await delay(page, /\/forget/)
      await button(page, 'Forget…').click()
      await button(page, 'Forget for good').click()
      await says(page.getByRole('dialog'), 'can no longer be cancelled')
      return release
    }
    let release = await forget()
    await button(page, 'Cancel').click({ force: true })
    for (let time = 0; time < 3; time++) await page.keyboard.press('Escape')
    await says(page.getByRole('dialog'), 'can no longer be cancelled')
    await expectAccessible(page)
    await page.goBack()
    await says(page.locator('.notice'), 'can no longer be cancelled')
    release('fail')
    await says(page.locator('.notice'), 'That did not work. The server could not be reached.')
    expect(await memory.rules()).toHaveLength(2)

    release = await forget()
    release()
    await says(page.locator('.notice'), 'The rule was forgotten.')
    await says(title(page), 'tool1')
  })
})
