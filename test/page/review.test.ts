import { expect, it } from 'vitest'
import { agent } from '../support/agent.js'
import { expectAccessible } from '../support/browser.js'
import {
  button,
  delay,
  describePage,
  details,
  FAILED_REQUEST,
  FORCE,
  itOnce,
  link,
  PHONE,
  poll,
  rows,
  said,
  says,
  statusOf,
  stocked,
  store,
  title,
  visit,
  visitAs,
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
    await says(page.locator('.notice'), 'Rejected.')
    await says(details(page), 'Would supersede\nWe deploy on Tuesdays.')
    await says(page.locator('h2:focus'), 'Thursdays')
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

  it('tells a reviewer of the decision that another has made since, and overturns none', async () => {
    const memory = store.with({ scope: 'two' })
    const { id } = await memory.propose({ text: FORCE })
    await memory.propose({ text: 'Invoices are in euros.' })
    const ana = await visitAs('ana', `review?scope=two&id=${id}`, {}, FAILED_REQUEST)
    const bo = await visitAs('bo', `knowledge?scope=two&id=${id}`, {}, FAILED_REQUEST)
    await button(bo, 'Reject').waitFor()
    await button(ana, 'Promote').click()
    await says(title(ana), 'euros')
    await button(bo, 'Reject').click()
    await says(bo.getByRole('alert'), 'ana promoted it')
    await button(bo, 'Undo the promotion by ana').waitFor()
    expect(await statusOf(memory, 'push')).toBe('active')

    await button(bo, 'Reject').click()
    await says(bo.locator('.timeline'), 'Rejected by bo')
    await says(bo.locator('.timeline'), 'Promoted by ana')
    await ana.keyboard.press('u')
    await says(ana.getByRole('dialog'), 'bo rejected it')
    expect(await statusOf(memory, 'push')).toBe('rejected')
    await button(ana, 'Let it stand').click()
    await poll(() => button(ana, 'Undo').first().getAttribute('aria-disabled')).toBe('true')
  })

  it('undoes once, though the answer is lost and Undo is tried again', async () => {
    const memory = store.with({ scope: 'lost' })
    const { id } = await memory.propose({ text: FORCE })
    await memory.review(id, 'promote')
    await memory.review(id, 'reject')
    const page = await visit(`knowledge?scope=lost&id=${id}`, {}, FAILED_REQUEST)
    await page.route('**/review?*', (route) => route.fetch().then(() => route.abort()), { times: 1 })
    await button(page, 'Undo the rejection').click()
    await says(page.getByRole('alert'), 'could not be reached')
    await button(page, 'Try again').click()
    await says(page.locator('.notice'), 'Undone.')
    expect(await statusOf(memory, 'push')).toBe('active')
  })

  it('ranks by evidence, shows the tellings of one lesson together, and promotes several at once', async () => {
    const memory = store.with({ scope: 'ranked' })
    const text = '- Never edit `dist/`.\n- Run `make lint` before committing.\n- Keep functions short.\n'
    await memory.ingestInstructions({ file: 'AGENTS.md', text })
    for (const session of ['a', 'b']) await said(memory, `Thanks, ${session}. ${FORCE}`, session)
    for (const session of [agent(memory), agent(memory), agent(memory)]) await session.works('git commit -am Change')
    const page = await visit('review?scope=ranked')
    await poll(() => rows(page).allInnerTexts()).toEqual(
      [/^3×.*make lint.*Broken in 3 sessions/s, /^2×.*git push.*Said in 2 sessions/s, /^Never edit/].map((each) =>
        expect.stringMatching(each),
      ),
    )
    await says(page.getByRole('navigation', { name: 'Part of the queue' }), 'Minor 1')

    for (const key of 'xjx') await page.keyboard.press(key)
    // A click discards the keys that still wait.
    await button(page, 'Promote 2…').waitFor()
    await says(details(page), 'Said 2 times, in 2 sessions')
    await button(page, 'Show the conversation').first().click()
    await says(details(page), 'Thanks, b.')
    await page.keyboard.press('a')
    await says(page.getByRole('dialog'), 'Holds git commit, until make lint has passed')
    await expectAccessible(page)
    await button(page.getByRole('dialog'), 'Promote').click()
    await says(title(page), 'Never edit')
    const states = () => Promise.all(['make lint', 'push', 'dist'].map((words) => statusOf(memory, words)))
    expect(await states()).toEqual(['active', 'active', 'candidate'])
    await page.keyboard.press('u')
    await poll(states).toEqual(['candidate', 'candidate', 'candidate'])
  })

  it('stops a batch at a candidate that another has decided, and says how far it got', async () => {
    const memory = store.with({ scope: 'batch' })
    for (const program of ['ant', 'bee', 'cow']) await memory.propose({ text: `Never run \`${program} reset\`.` })
    const page = await visit('review?scope=batch', PHONE, FAILED_REQUEST)
    await page.getByRole('checkbox').first().check()
    await button(page, 'Mark all 3').click()
    await button(page, 'Promote 3…').click()
    const [, second] = await page.getByRole('dialog').locator('strong').allInnerTexts()
    const [{ id }] = await memory.knowledge({ search: second })
    await memory.with({ source: 'bo', role: 'reviewer' }).review(id, 'reject')
    await button(page.getByRole('dialog'), 'Promote').click()
    await says(page.getByRole('alert'), 'Promoted 1 of 3')
    await says(page.getByRole('alert'), 'bo rejected it')
    expect((await memory.knowledge()).map(({ status }) => status).sort()).toEqual(['active', 'candidate', 'rejected'])
    await page.keyboard.press('u')
    await title(page).waitFor()
    await link(page, 'Queue').click()
    await link(page, 'Minor').click()
    await says(page.getByRole('main'), 'No minor candidate is waiting')
    expect(await page.getByRole('alert').count()).toBe(0)
  })

  itOnce('leaves a reviewer who has gone on where they are, and undoes in the scope of the decision', async () => {
    const memory = store.with({ scope: 'slow' })
    for (const program of ['ant', 'bee', 'cow']) await memory.propose({ text: `Never run \`${program} reset\`.` })
    await store.with({ scope: 'elsewhere' }).propose({ text: FORCE })
    const page = await visit('review?scope=slow')
    const release = await delay(page, /\/review\?/)
    await button(page, 'Promote').click()
    const promoted = await title(page).innerText()
    await page.getByLabel('Scope').selectOption('elsewhere')
    await link(page, /git push/).click()
    await says(title(page), 'git push')
    release()
    await poll(() => button(page, 'Undo').first().getAttribute('aria-disabled')).toBe('false')
    expect(page.url()).not.toContain('slow')

    await page.keyboard.press('u')
    await says(title(page), promoted)
    expect(await page.getByLabel('Scope').inputValue()).toBe('slow')
    expect(await memory.knowledge({ status: 'active' })).toEqual([])
  })

  itOnce('goes back to the first page once the last is finished, and acts on keys however fast', async () => {
    const memory = store.with({ scope: 'pages' })
    for (let at = 0; at < 53; at++) await memory.propose({ text: `Never run \`tool${at} reset\`.` })
    const page = await visit('review?scope=pages&from=50')
    await button(page, 'Reject').waitFor()
    for (const key of 'rpr') await page.keyboard.press(key)
    await poll(() => rows(page).count()).toBe(50)
    await button(page, 'Reject').waitFor()
    const counts = await Promise.all((['rejected', 'active'] as const).map((status) => memory.knowledge({ status })))
    expect(counts.map(({ length }) => length)).toEqual([2, 1])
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
      await page.getByLabel('What then').selectOption('instead')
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

      await link(page, 'Learned').click()
      await page.goBack()
      expect(await page.getByLabel('Wording').inputValue()).toBe('pr1 ju/')
      await page.route('**/review?*', (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway' }), { times: 1 })
      await button(page, 'Save').click()
      await says(page.getByRole('alert'), 'status 502')
      await button(page, 'Try again').click()
      await says(title(page), 'pr1 ju/')
      expect(await memory.knowledge({ status: 'candidate' })).toMatchObject([
        { text: 'pr1 ju/', bindings: [{ when: 'git push --force', instead: 'git push --force-with-lease' }] },
      ])
    },
  )
})
