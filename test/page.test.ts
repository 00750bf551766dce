import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Browser, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { type Memory, open } from '../src/index.js'
import { agent, NO_PYTHON } from './support/agent.js'
import {
  expectAccessible,
  hasChromium,
  launchBrowser,
  openTab,
  PATIENCE_MS,
  spawnUi,
  spillsSideways,
} from './support/browser.js'
import { cliUser } from './support/cli.js'
import { scratch } from './support/memory.js'

const FORCE = 'Never run `git push --force`, because it rewrites shared history.'
const RELEASE =
  'Here is how we release:\n1. Bump the version\n2. Run the migrations\n3. Tag the commit\n\nNever skip the migrations, because the app crashes on start.'
const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script></p><a href="javascript:alert(3)">x</a>'
const FAILED_REQUEST = /^Failed to load resource/
const PHONE = { viewport: { width: 360, height: 740 } }

let browser: Browser
let ui: Awaited<ReturnType<typeof spawnUi>>
let store: Memory
let folder: string

const poll = <Value>(read: () => Value | Promise<Value>) => expect.poll(read, { timeout: PATIENCE_MS })
const says = (locator: Locator, text: string) => poll(() => locator.innerText()).toContain(text)
const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true })
const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name })
const details = (page: Page) => page.getByRole('region', { name: 'Details' })
const title = (page: Page) => details(page).getByRole('heading', { level: 2 })
const rows = (page: Page) => page.locator('.index .rows > li')
const said = (memory: Memory, text: string, session = 'talk') => memory.ingest([{ role: 'user', text, session }])
const statusOf = async (memory: Memory, search: string) => (await memory.knowledge({ search }))[0]?.status

/** Opens a place, such as `rules?scope=a`, signed in as the owner. */
async function visit(place: string, ...tab: [options?: object, expects?: RegExp]) {
  const page = await openTab(browser, ...tab)
  await page.goto(`${ui.url}/#/${place}${place.includes('?') ? '&' : '?'}token=${ui.token}`)
  return page
}

/** A scope with something in every view. Each test has its own. */
async function stocked(scope: string) {
  const memory = store.with({ scope })
  const [first, second] = [agent(memory), agent(memory)]
  await first.works('git push --force origin main')
  await first.fails('python a.py', NO_PYTHON)
  await first.works('python3 a.py')
  await first.fails('touch /etc/motd', "touch: cannot touch '/etc/motd': Permission denied")
  await first.works('sudo touch /etc/motd')
  await second.check('python b.py')
  await second.fails('python b.py', NO_PYTHON)
  await agent(memory).check('python c.py')
  await memory.remember({ text: 'We deploy on Tuesdays.' })
  await said(memory, `Hold on. ${FORCE} Carry on.`)
  await memory.bootstrap([{ text: 'show the logs', intent: 'logs', response: 'Here they are.' }])
  return memory
}

describe.runIf(hasChromium())('the review page', () => {
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'hardwon page-'))
    const file = join(folder, 'memory.db')
    store = await open({ store: file, probes: false })
    ;[browser, ui] = await Promise.all([launchBrowser(), spawnUi(['--store', file])])
  })

  afterAll(async () => {
    await Promise.all([browser?.close(), ui?.stop(), store?.close()])
    rmSync(folder, { recursive: true, force: true })
  })

  it('is opened signed in through a private file, and leaves the token in no argument, address or history', async () => {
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
  })

  it('is served under a policy that refuses markup, inline code and frames', async () => {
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
    await link(page, 'Rules').click()
    await says(title(page), 'python')
    expect(await button(page, 'Mute').count()).toBe(0)
  })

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

  it('keeps an edit through a failed request and a change of view, and obeys no shortcut while typing', async () => {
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
  })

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

  it('shows markup, invisible characters, unbroken lines and any script as text, within a narrow screen', async () => {
    const hostile = `${MARKUP} 日本語のテキスト \u202egnp.exe \u0007 ${'long'.repeat(150)}`
    const memory = store.with({ scope: MARKUP })
    for (const session of [agent(memory), agent(memory)]) await session.fails(`./run '${MARKUP}'`, `Error: ${hostile}`)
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
    await expectInert()
    for (const place of ['review?', 'rules?', 'knowledge?', 'knowledge?kind=reflex&']) {
      await page.goto(`${ui.url}/#/${place}${scope}`)
      await rows(page).first().click()
      await title(page).waitFor()
      await expectInert()
      if (place !== 'rules?') await expectInert('日本語のテキスト ‹U+202E›gnp.exe ‹U+0007›')
    }
    await link(page, 'Control').click()
    await expectInert()
  })

  it('shows a narrow screen the list or the details, and gives no key to what is hidden', async () => {
    const memory = await stocked('phone')
    const page = await visit('review?scope=phone', PHONE)
    await page.locator('mark').waitFor({ state: 'attached' })
    await page.keyboard.press('p')
    await expectAccessible(page)
    await rows(page).first().click()
    await title(page).waitFor()
    expect([await rows(page).first().isVisible(), await statusOf(memory, 'push')]).toEqual([false, 'candidate'])
    await expectAccessible(page)
    await page.goBack()
    await poll(() => page.evaluate('document.activeElement.matches(".rows a")')).toBe(true)
  })
})

describe('hardwon ui', () => {
  it("only names a server's own page, and starts none", async () => {
    const store = 'https://memory.example/team/'
    expect(await cliUser().json(['ui', '--no-open', '--store', store, '--scope', 'shop'])).toEqual({
      url: 'https://memory.example/team',
      link: 'https://memory.example/team/#/overview?scope=shop',
    })
  })
})
