import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, it, onTestFinished } from 'vitest'
import { agent, NO_PYTHON } from '../support/agent.js'
import { expectAccessible, openTab, spawnUi, spillsSideways } from '../support/browser.js'
import { cliUser } from '../support/cli.js'
import { scratch } from '../support/memory.js'
import {
  browser,
  button,
  delay,
  describePage,
  FAILED_REQUEST,
  itOnce,
  link,
  location,
  PHONE,
  poll,
  rows,
  said,
  says,
  statusOf,
  stocked,
  store,
  title,
  ui,
  visit,
  visitWith,
} from '../support/page.js'

const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script></p><a href="javascript:alert(3)">x</a>'

describePage('the review page', () => {
  itOnce(
    'is opened signed in through a private file, and leaves the token in no argument, address or history',
    async () => {
      const opened = join(scratch(), 'opened')
      const fake = join(dirname(opened), 'browser')
      writeFileSync(fake, `#!/bin/sh\nprintf %s "$*" > "${opened}.new" && mv "${opened}.new" "${opened}"\n`, {
        mode: 0o755,
      })
      const own = await spawnUi(['--scope', 'a&b "c"'], { BROWSER: fake })
      onTestFinished(async () => void (await own.stop()))
      await poll(() => statSync(opened, { throwIfNoEntry: false })).toBeDefined()
      const file = readFileSync(opened, 'utf8')
      expect(file).not.toContain(own.token)
      expect([statSync(dirname(file)).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600])

      const page = await openTab(browser)
      await page.goto(pathToFileURL(file).href, { waitUntil: 'commit' })
      await says(page.getByRole('main'), 'hardwon learn')
      expect(await page.getByLabel('Scope').inputValue()).toBe('a&b "c"')
      const history = await (await page.context().newCDPSession(page)).send('Page.getNavigationHistory')
      expect(history.entries.map(({ url }) => url).join()).not.toContain(own.token)
      await expectAccessible(page)

      const second = await page.context().newPage()
      await second.goto(`${own.url}/#/rules`)
      await says(second.getByRole('main'), 'No rules yet')
      expect(await own.stop()).toBe(0)
      expect(statSync(file, { throwIfNoEntry: false })).toBeUndefined()
    },
  )

  itOnce('is served under a policy that refuses markup, inline code and frames', async () => {
    const page = await openTab(browser, {}, /Trusted|Content Security Policy/)
    const response = await page.goto(ui.url)
    expect(response?.headers()['content-security-policy']).toMatch(/^default-src 'none'.*frame-ancestors 'none'/)
    expect(response?.headers()['content-security-policy']).not.toMatch(/unsafe|\*|https?:/)
    await expect(page.evaluate('document.body.innerHTML = "<b>"')).rejects.toThrow('TrustedHTML')
  })

  it('asks for a token, keeps the place and the edit when one is revoked, and offers only what a role may do', async () => {
    await stocked('roles')
    const issue = (role: 'agent' | 'reviewer') => store.tokens.issue({ source: role, role, scopes: ['roles'] })
    const page = await openTab(browser, {}, FAILED_REQUEST)
    const signIn = async (token: string) => {
      await page.getByLabel('Token').fill(token)
      await page.keyboard.press('Enter')
    }
    await page.goto(`${ui.url}/#/review`)
    await signIn('wrong')
    await says(page.getByRole('alert'), 'unknown, expired or revoked')
    await expectAccessible(page)

    const first = await issue('reviewer')
    await signIn(first.token)
    await button(page, 'Edit').click()
    await page.getByLabel('Wording').fill('Never force a push.')
    await store.tokens.revoke(first.id)
    await button(page, 'Save').click()
    await signIn((await issue('reviewer')).token)
    expect(await page.getByLabel('Wording').inputValue()).toBe('Never force a push.')
    await button(page, 'Save').click()
    await says(title(page), 'Never force a push.')
    expect(await button(page, 'Forget…').count()).toBe(0)
    await link(page, 'Control').click()
    await says(page.getByRole('region', { name: 'Sources' }), 'local')
    expect(await page.getByRole('main').getByRole('button').count()).toBe(0)

    await page.keyboard.press('?')
    await expectAccessible(page)
    await button(page, 'Sign out').click()
    await signIn((await issue('agent')).token)
    await says(page.getByRole('main'), 'Control needs a reviewer’s token')
    await link(page, 'Learned').click()
    await says(title(page), 'python')
    expect(await button(page, 'Mute').count()).toBe(0)
    await link(page, 'Overview').click()
    await says(page.getByRole('region', { name: 'Your holds' }), 'None so far')
  })

  itOnce(
    'shows markup, invisible characters, unbroken lines and any script as text, within a narrow screen',
    async () => {
      const hostile = `${MARKUP} 日本語のテキスト \u202egnp.exe \u0007 ${'long'.repeat(150)}`
      const memory = store.with({ scope: MARKUP })
      for (const session of [agent(memory), agent(memory)])
        await session.fails(`./run '${MARKUP}'`, `Error: ${hostile}`)
      await memory.ingest([
        { role: 'assistant', text: hostile, session: MARKUP },
        { role: 'user', text: `Never write \`${MARKUP}\`, because it breaks the build.`, session: MARKUP },
      ])
      await memory.remember({ text: hostile })
      await memory.bootstrap([{ text: `say ${MARKUP}`, intent: MARKUP, response: hostile }])
      await memory.teach({ text: 'hello there', intent: 'greet', source: MARKUP })
      await memory.checkpoint(MARKUP)

      const scope = `scope=${encodeURIComponent(MARKUP)}`
      const page = await visit(`overview?${scope}`, PHONE)
      async function expectInert(text = MARKUP) {
        await says(page.getByRole('main'), text)
        expect(await page.locator('main :is(img, script, [href^=javascript])').count()).toBe(0)
        expect(await page.getByRole('main').innerText()).not.toContain('\u202e')
        expect(await spillsSideways(page)).toBe(false)
      }
      await expectInert('<img src=x onerror=alert(1)>')
      for (const place of ['review?', 'rules?', 'knowledge?', 'knowledge?kind=reflex&']) {
        await page.goto(`${ui.url}/#/${place}${scope}`)
        await rows(page).first().click()
        await title(page).waitFor()
        await expectInert()
        if (place !== 'rules?') await expectInert('日本語のテキスト ‹U+202E›gnp.exe ‹U+0007›')
      }
      await link(page, 'Control').click()
      await expectInert()
    },
  )

  itOnce('shows a narrow screen the list or the details, and gives no key to what is hidden', async () => {
    const memory = await stocked('phone')
    const page = await visit('review?scope=phone', PHONE)
    await page.locator('mark').waitFor({ state: 'attached' })
    await page.keyboard.type('px?')
    await button(page, 'Close').click()
    await expectAccessible(page)
    await rows(page).first().click()
    await title(page).waitFor()
    expect([await rows(page).first().isVisible(), await statusOf(memory, 'push')]).toEqual([false, 'candidate'])
    await expectAccessible(page)
    await page.keyboard.press('x')
    await button(page, 'Unmark').waitFor()
    await page.goBack()
    await poll(() => page.evaluate('document.activeElement.matches(".rows a")')).toBe(true)
    await button(page, 'Promote 1…').waitFor()
  })

  itOnce("is only named, and not started, for a store that is a server's", async () => {
    const store = 'https://memory.example/team/'
    expect(await cliUser().json(['ui', '--no-open', '--store', store, '--scope', 'shop'])).toEqual({
      url: 'https://memory.example/team',
      link: 'https://memory.example/team/#/overview?scope=shop',
    })
  })

  itOnce('keeps a good sign-in in every tab when an old link is opened, and takes a newer one', async () => {
    const issue = (source: string) => store.tokens.issue({ source, role: 'reviewer' })
    const [old, newer] = [await issue('old'), await issue('newer')]
    await store.tokens.revoke(old.id)
    const first = await visit('rules?scope=links', {}, FAILED_REQUEST)
    await says(first.getByRole('main'), 'No rules yet')
    const second = await first.context().newPage()
    await second.goto(`${ui.url}/#/rules?scope=links&token=${old.token}`)
    await says(second.locator('.notice'), 'unknown, expired or revoked')
    await first.reload()
    for (const page of [first, second]) await says(page.getByRole('main'), 'No rules yet')

    await second.goto(`${ui.url}/#/control?token=${newer.token}`)
    await second.getByRole('region', { name: 'Sources' }).waitFor()
    await button(second, 'Help').click()
    await says(second.getByRole('dialog'), 'Signed in as newer')
  })

  it('shows what was done elsewhere after a change of view or scope, or when the window is back in front', async () => {
    const memory = await stocked('present')
    const page = await visit('rules?scope=present')
    const banner = page.getByRole('banner')
    await says(banner, 'Review 2')
    await said(memory, 'We deploy on Thursdays.', 'later')
    await store.with({ scope: 'present, later' }).remember({ text: 'We use tabs.' })
    await link(page, 'Control').click()
    await says(banner, 'Review 3')

    onTestFinished(async () => void (await store.resume()))
    await store.freeze()
    await page.getByLabel('Scope').selectOption('present, later')
    await says(page.getByRole('region', { name: 'Learning' }), 'Frozen')
    await store.resume()
    await page.evaluate('dispatchEvent(new Event("focus"))')
    await says(page.getByRole('region', { name: 'Learning' }), 'Running')
  })

  it('means every scope by All scopes, though the server was started with one', async () => {
    const [own, other] = [store.with({ scope: 'started' }), store.with({ scope: 'beside' })]
    for (const memory of [own, other]) await agent(memory).fails('kumquat', 'bash: kumquat: command not found')
    const server = await spawnUi(['--store', location, '--scope', 'started'])
    onTestFinished(async () => void (await server.stop()))
    const page = await visitWith(server, 'rules?scope=started&search=kumquat')
    await says(page.getByLabel('Scope'), 'beside')
    await page.getByLabel('Scope').selectOption('')
    await poll(() => rows(page).count()).toBe(2)

    await link(page, 'Control').click()
    await page.getByLabel('Name').fill('everywhere')
    await page.keyboard.press('Enter')
    await says(page.locator('.checkpoint', { hasText: 'everywhere' }), 'Of every scope')
    await other.remember({ text: 'Staging is in Lisbon.' })
    await button(page, 'Roll back to everywhere').click()
    await says(page.getByRole('dialog'), 'Staging is in Lisbon.')

    const unnamed = await fetch(`${server.url}/v1/status`, { headers: { authorization: `Bearer ${server.token}` } })
    expect(await unnamed.json()).toMatchObject({ scopes: ['started'] })
  })

  itOnce('keeps the search and the filter in another scope, and shows what sets its name apart', async () => {
    const [north, south] = ['north', 'south'].map((name) => `/home/ada/clients/${name}/services/billing/api`)
    for (const scope of [north, south]) await agent(store.with({ scope })).fails('python a.py', NO_PYTHON)
    const page = await visit(`rules?scope=${north}&search=python&status=active&from=50&id=r1`, PHONE, FAILED_REQUEST)
    await page.getByLabel('Scope').selectOption(south)
    const params = new URLSearchParams(page.url().split('?')[1])
    expect(Object.fromEntries(params)).toEqual({ scope: south, search: 'python', status: 'active' })
    await poll(() => page.locator('.picker option:checked').innerText()).toMatch(/^.{0,12}south.{0,14}$/)
    expect(await spillsSideways(page)).toBe(false)
  })

  itOnce('decides about one candidate for each quick key, and drops the keys that follow an editor', async () => {
    const memory = store.with({ scope: 'quick' })
    for (const text of ['Invoices are in euros.', 'Staging is in Oslo.', 'Logs last a week.', 'Ada owns billing.'])
      await memory.propose({ text })
    const page = await visit('review?scope=quick')
    await button(page, 'Promote').waitFor()
    const release = await delay(page, /\/review\?/)
    await page.keyboard.type('pppe3')
    release()
    await page.getByLabel('Wording').waitFor()
    await page.keyboard.press('Escape')
    await button(page, 'Promote').waitFor()
    expect(await memory.knowledge({ status: 'active' })).toHaveLength(3)
  })
})
