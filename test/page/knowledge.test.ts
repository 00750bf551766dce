import { expect, it } from 'vitest'
import { expectAccessible } from '../support/browser.js'
import { button, describePage, details, link, poll, rows, says, stocked, visit } from '../support/page.js'

const RELEASE =
  'Here is how we release:\n1. Bump the version\n2. Run the migrations\n3. Tag the commit\n\nNever skip the migrations, because the app crashes on start.'

describePage('the Knowledge view', () => {
  it('shows a procedure as steps with their warnings, searches knowledge, and tries a reflex', async () => {
    const memory = await stocked('knowledge')
    await memory.remember({ text: RELEASE })
    const page = await visit('knowledge?scope=knowledge&kind=procedure')
    await says(page.locator('.steps > li').nth(1), 'the app crashes on start')
    expect(await page.locator('.steps > li').count()).toBe(3)
    await expectAccessible(page)
    await link(page, /^All/).click()
    await page.getByRole('searchbox').fill('tuesday')
    await poll(() => rows(page).allInnerTexts()).toEqual([expect.stringContaining('We deploy on Tuesdays.')])

    await page.getByRole('searchbox').fill('')
    await poll(() => page.url()).not.toContain('search')
    await link(page, 'Reflexes').click()
    await says(details(page), 'Here they are.')
    await expectAccessible(page)
    await button(page, 'Try a request').click()
    await page.getByRole('textbox', { name: 'Request' }).fill('show the logs')
    await page.keyboard.press('Enter')
    await says(details(page), 'Answered')
    await page.getByRole('searchbox').fill('unheard of')
    await says(page.getByRole('main'), 'No reflex matches')
  })
})
