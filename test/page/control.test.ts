import { expect, it, onTestFinished } from 'vitest'
import { expectAccessible } from '../support/browser.js'
import { button, describePage, FAILED_REQUEST, poll, says, statusOf, stocked, store, visit } from '../support/page.js'

describePage('the Control view', () => {
  it('shows trust as three parts, freezes, and previews a rollback before making it', async () => {
    const memory = await stocked('control')
    await store.trust.report('ci', 'good')
    const page = await visit('control?scope=control', {}, FAILED_REQUEST)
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

    await page.getByLabel('Name').fill('  ')
    await page.keyboard.press('Enter')
    await says(page.getByRole('alert'), 'must not be blank')
    await page.getByLabel('Name').fill('before')
    await page.keyboard.press('Enter')
    await says(page.locator('.checkpoint'), 'Of control')
    expect(await button(page, 'Undo a rollback…').count()).toBe(0)
    await button(page, 'Freeze learning').waitFor()
    await expectAccessible(page)
    await memory.remember({ text: 'Staging is in Frankfurt.' })
    const [force] = await memory.knowledge({ search: 'push' })
    await memory.review(force.id, 'promote')
    await memory.review(force.id, 'edit', { strict: true })
    await button(page, 'Roll back to before').click()
    await says(page.getByRole('dialog'), 'Staging is in Frankfurt.')
    await says(page.getByRole('dialog'), 'remove 1 item, restore 0 and change 1, in control')
    await says(page.getByRole('dialog'), 'A candidate again; no longer Strict')
    await expectAccessible(page)
    expect(await statusOf(memory, 'Frankfurt')).toBe('active')
    await button(page, 'Roll back').click()
    await says(page.locator('.notice'), 'Removed 1 item, restored 0 and changed 1.')
    expect(await statusOf(memory, 'Frankfurt')).toBeUndefined()
    await poll(() => page.evaluate('document.activeElement.ariaLabel')).toBe('Roll back to before')
    await button(page, 'Undo a rollback…').click()
    await button(page, 'Undo the rollback').click()
    await poll(() => statusOf(memory, 'Frankfurt')).toBe('active')
    await button(page, 'Undo a rollback…').waitFor({ state: 'detached' })
  })
})
