import { expect, it, onTestFinished } from 'vitest'
import { expectAccessible } from '../support/browser.js'
import { button, describePage, poll, says, statusOf, stocked, store, visit } from '../support/page.js'

describePage('the Control view', () => {
  it('shows trust as three parts, freezes, and previews a rollback before making it', async () => {
    const memory = await stocked('control')
    await store.trust.report('ci', 'good')
    const page = await visit('control?scope=control')
    await button(page, 'Report bad: ci').click()
    await button(page, 'Report bad').click()
    await poll(() => page.locator('.sources > li', { hasText: /^ci/ }).locator('.swatch').allInnerTexts()).toEqual([
      '0.07 positive',
      '0.30 negative',
      '0.63 uncertain',
    ])
    onTestFinished(async () => void (await store.resume()))
    await button(page, 'Freeze learning').click()
    await says(page.getByRole('banner'), 'Frozen')
    expect((await store.status()).state).toBe('frozen')
    await button(page, 'Resume learning').click()

    await page.getByLabel('Name').fill('before')
    await page.keyboard.press('Enter')
    await button(page, 'Roll back to before').waitFor()
    await button(page, 'Freeze learning').waitFor()
    await expectAccessible(page)
    await memory.remember({ text: 'Staging is in Frankfurt.' })
    await button(page, 'Roll back to before').click()
    await says(page.getByRole('dialog'), 'Staging is in Frankfurt.')
    await expectAccessible(page)
    expect(await statusOf(memory, 'Frankfurt')).toBe('active')
    await button(page, 'Roll back').click()
    await says(page.locator('.notice'), 'Removed 1 item')
    expect(await statusOf(memory, 'Frankfurt')).toBeUndefined()
    await poll(() => page.evaluate('document.activeElement.ariaLabel')).toBe('Roll back to before')
    await button(page, 'Undo a rollback…').click()
    await button(page, 'Undo the rollback').click()
    await poll(() => statusOf(memory, 'Frankfurt')).toBe('active')
  })
})
