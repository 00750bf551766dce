import { expect, it } from 'vitest'
import { expectAccessible } from '../support/browser.js'
import {
  button,
  describePage,
  details,
  FAILED_REQUEST,
  FORCE,
  itOnce,
  link,
  poll,
  rows,
  said,
  says,
  statusOf,
  stocked,
  store,
  title,
  visit,
} from '../support/page.js'

describePage('the Review view', () => {
  it('reviews a queue from the keyboard, and undoes each decision', async () => {
    const memory = await stocked('keys')
    const twin = await stocked('twin')
    await said(memory, 'We deploy on Thursdays.', 'later')
    const page = await visit('review?scope=keys')
    await says(title(page), 'Never run git push --force')
    expect(await page.locator('mark').innerText()).toBe(FORCE)
    await says(details(page), 'git push --force origin main')
    await expectAccessible(page)

    await page.keyboard.press('r')
    await says(details(page), 'Would supersede\nWe deploy on Tuesdays.')
    await says(page.locator('h2:focus'), 'Thursdays')
    await says(page.locator('.notice'), 'Rejected.')
    await page.keyboard.press('p')
    await says(title(page), 'touch')
    const states = () => Promise.all(['push', 'Thursdays', 'Tuesdays'].map((words) => statusOf(memory, words)))
    expect(await states()).toEqual(['rejected', 'active', 'superseded'])
    expect(await statusOf(twin, 'push')).toBe('candidate')

    await page.keyboard.press('u')
    await says(title(page), 'Thursdays')
    await page.keyboard.press('u')
    await says(title(page), 'git push')
    expect(await states()).toEqual(['candidate', 'candidate', 'active'])
    await poll(() => rows(page).count()).toBe(3)
    await page.keyboard.press('j')
    await says(title(page), 'Thursdays')
    await page.keyboard.press('b')
    await poll(states).toEqual(['candidate', 'active', 'active'])
    await says(page.locator('h2:focus'), 'touch')
  })

  it('acts on the item of the scope that is shown, where several scopes have its id', async () => {
    const [one, other] = [store.with({ scope: 'same-1' }), store.with({ scope: 'same-2' })]
    const { id } = await one.propose({ text: 'Invoices are in euros.' })
    await other.propose({ text: 'Invoices are in euros.' })
    const page = await visit(`review?id=${id}&in=same-2`)
    await button(page, 'Promote').click()
    await poll(() => Promise.all([statusOf(one, 'euros'), statusOf(other, 'euros')])).toEqual(['candidate', 'active'])
  })

  itOnce(
    'keeps an edit through a failed request and a change of view, and obeys no shortcut while typing',
    async () => {
      const memory = await stocked('edit')
      const page = await visit('review?scope=edit', {}, FAILED_REQUEST)
      await button(page, 'Edit').waitFor()
      await page.keyboard.press('e')
      await page.getByLabel('Wording').fill('')
      await page.keyboard.type('pr1 ju/')
      await page.getByLabel('Offer instead').fill('git push --force-with-lease')
      await page.route('**/review?*', (route) => route.abort(), { times: 1 })
      await page.keyboard.press('Control+Enter')
      await says(page.getByRole('alert'), 'could not be reached')
      await expectAccessible(page)

      await page.route('**/v1/**', (route) => route.abort())
      await page.evaluate('document.dispatchEvent(new Event("visibilitychange"))')
      await page.locator('.app > .failure').waitFor()
      await page.locator('.rows[aria-busy=false]').waitFor()
      await poll(() => page.getByRole('alert').count()).toBe(2)
      await page.unroute('**/v1/**')
      await button(page.locator('.app > .failure'), 'Try again').click()
      await page.locator('.app > .failure').waitFor({ state: 'detached' })
      expect(await page.getByRole('alert').count()).toBe(1)

      await link(page, 'Rules').click()
      await page.goBack()
      expect(await page.getByLabel('Wording').inputValue()).toBe('pr1 ju/')
      await page.route('**/review?*', (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway' }), { times: 1 })
      await button(page, 'Save').click()
      await says(page.getByRole('alert'), 'status 502')
      await button(page, 'Try again').click()
      await says(title(page), 'pr1 ju/')
      expect(await memory.knowledge({ status: 'candidate' })).toMatchObject([
        { text: 'pr1 ju/', bindings: [{ command: 'git push --force', instead: 'git push --force-with-lease' }] },
      ])
    },
  )
})
