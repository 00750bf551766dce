import { expect, it } from 'vitest'
import { expectAccessible } from '../support/browser.js'
import { describePage, says, stocked, title, visit } from '../support/page.js'

describePage('the Overview view', () => {
  it('shows measured counts on the overview, and claims nothing for a hold that was not tested', async () => {
    await stocked('overview')
    const page = await visit('overview?scope=overview')
    const holds = page.getByRole('region', { name: 'Holds' })
    await says(holds, '2 holds')
    expect(await holds.getByRole('definition').allInnerTexts()).toEqual(['1', '0', '1'])
    await page.getByRole('img', { name: /3 failures, with 1 repeat among them/ }).waitFor()
    await page.getByText('The same, as a table').click()
    expect(await page.getByRole('cell').allInnerTexts()).toEqual(['6', '3', '1', '2'])
    await says(page.getByRole('region', { name: 'Awaiting review' }), 'git push --force')
    await expectAccessible(page)
    await page.getByRole('region', { name: 'Costliest repeats' }).getByRole('link', { name: 'python' }).click()
    await says(title(page), 'python is not installed')
  })
})
