// What the review page's tests share. Each file has one browser, one store and one server, and each test a scope.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest'
import { type Memory, open } from '../../src/index.js'
import { agent, NO_PYTHON } from './agent.js'
import { hasChromium, launchBrowser, openTab, PATIENCE_MS, spawnUi } from './browser.js'
import { freshStore } from './fresh-store.js'
import { onPostgres } from './memory.js'

export const FORCE = 'Never run `git push --force`, because it rewrites shared history.'
export const FAILED_REQUEST = /^Failed to load resource/
export const PHONE = { viewport: { width: 360, height: 740 } }

export let browser: Browser
export let ui: Awaited<ReturnType<typeof spawnUi>>
export let store: Memory
/** The store's path or URL, as `--store` takes it. */
export let location: string

/** A suite whose tests can `visit` the page, over a store of the kind under test. */
export function describePage(name: string, tests: () => void) {
  describe.runIf(hasChromium())(name, () => {
    let folder: string
    beforeAll(async () => {
      const database = inject('postgres')
      folder = mkdtempSync(join(tmpdir(), 'hardwon page-'))
      location = database ? freshStore(database) : join(folder, 'memory.db')
      store = await open({ store: location, probes: false, lockTimeoutMs: 60_000 })
      ;[browser, ui] = await Promise.all([launchBrowser(), spawnUi(['--store', location])])
    })
    afterAll(async () => {
      await Promise.all([browser?.close(), ui?.stop(), store?.close()])
      rmSync(folder, { recursive: true, force: true })
    })
    tests()
  })
}

/** A test that no kind of store could change, and so is not run again on PostgreSQL. */
export function itOnce(name: string, test: () => Promise<void>) {
  if (!onPostgres) it(name, test)
}

export const poll = <Value>(read: () => Value | Promise<Value>) => expect.poll(read, { timeout: PATIENCE_MS })
export const says = (locator: Locator, text: string) => poll(() => locator.innerText()).toContain(text)
export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true })
export const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name })
export const details = (page: Page) => page.getByRole('region', { name: 'Details' })
export const title = (page: Page) => details(page).getByRole('heading', { level: 2 })
export const rows = (page: Page) => page.locator('.index .rows > li')

export const said = (memory: Memory, text: string, session = 'talk') => memory.ingest([{ role: 'user', text, session }])
export const statusOf = async (memory: Memory, search: string) => (await memory.knowledge({ search }))[0]?.status

type Tab = [options?: BrowserContextOptions, expects?: RegExp]

/** Opens a place, such as `rules?scope=a`, signed in as the owner. */
export const visit = (place: string, ...tab: Tab) => visitWith(ui, place, ...tab)

/** Opens a place in another profile, signed in as a reviewer with a token of their own. */
export async function visitAs(source: string, place: string, ...tab: Tab) {
  const { token } = await store.tokens.issue({ source, role: 'reviewer' })
  return visitWith({ url: ui.url, token }, place, ...tab)
}

/** Opens a place on any server, with any token. */
export async function visitWith({ url, token }: { url: string; token: string }, place: string, ...tab: Tab) {
  const page = await openTab(browser, ...tab)
  await page.goto(`${url}/#/${place}${place.includes('?') ? '&' : '?'}token=${token}`)
  return page
}

/** A scope with something in every view. Each test has its own. */
export async function stocked(scope: string) {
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

/** Holds back the requests that match, as a slow server would. The returned function sends them on, or makes them fail. */
export async function delay(page: Page, url: RegExp) {
  let release: (outcome?: 'fail') => void = () => {}
  const released = new Promise<'fail' | undefined>((resolve) => {
    release = resolve
  })
  await page.route(url, async (route) => ((await released) ? route.abort() : route.continue()))
  return release
}
