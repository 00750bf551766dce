import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import axe from 'axe-core'
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import { built } from './cli.js'
import { onPostgres } from './memory.js'
import { findProgram, shouldRun } from './server.js'

const executablePath = findProgram('chromium', 'HARDWON_CHROMIUM_BIN', [])
/** Long enough for a machine whose cores are all taken. */
export const PATIENCE_MS = 30_000

export const hasChromium = () =>
  shouldRun(executablePath, 'Chromium is missing. Put it on PATH, or set HARDWON_CHROMIUM_BIN to its folder.')

export const launchBrowser = () => chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })

/** `hardwon ui --json` as a process with a home of its own, once it has printed its line. */
export async function spawnUi(args: string[], env: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), 'hardwon ui-'))
  const child = spawn(process.execPath, [built('cli/bin.cjs'), 'ui', '--json', '--port', '0', ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const exited = once(child, 'close')
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    exited.then(() => Promise.reject(new Error('hardwon ui printed nothing'))),
  ])
  const { url, link } = JSON.parse(line) as { url: string; link: string }
  async function stop() {
    child.kill()
    const [code] = await exited
    rmSync(home, { recursive: true, force: true })
    return code
  }
  return { url, link, token: /token=([^&]+)/.exec(link)?.[1] ?? '', stop }
}

/** A tab in a new profile. The test fails if its console shows anything but the failed requests that it `expects`. */
export async function openTab(browser: Browser, options: BrowserContextOptions = {}, expects?: RegExp) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options })
  context.setDefaultTimeout(PATIENCE_MS)
  const complaints: string[] = []
  context.on('console', (message) => expects?.test(message.text()) || complaints.push(message.text()))
  context.on('weberror', (error) => complaints.push(String(error.error())))
  context.on('dialog', (dialog) => complaints.push(dialog.message()))
  onTestFinished(async () => {
    await context.close()
    expect(complaints).toEqual([])
  })
  return context.newPage()
}

/** Checks the page as it stands against all of axe's rules, and its contrast in the dark too. One store is enough. */
export async function expectAccessible(page: Page) {
  if (onPostgres) return
  await page.locator('.loading, [aria-busy=true]').first().waitFor({ state: 'detached' })
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source)
  for (const [colorScheme, runOnly] of [['dark', ['color-contrast', 'link-in-text-block']], ['light']] as const) {
    await page.emulateMedia({ colorScheme })
    // Contrast is measured once nothing is still fading in.
    await page.evaluate('Promise.allSettled(document.getAnimations().map(({ finished }) => finished)).then(() => {})')
    const options = JSON.stringify({ runOnly, preload: false, resultTypes: ['violations'] })
    const violations = await page.evaluate<axe.Result[]>(`axe.run(${options}).then(({ violations }) => violations)`)
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))
    expect(found).toEqual([])
  }
}

/** Whether anything makes the page, or one of its panes, scroll sideways. */
export const spillsSideways = (page: Page) =>
  page.evaluate<boolean>(
    `[...document.querySelectorAll('html, .details, .rows, dialog')].some((each) => each.scrollWidth > each.clientWidth)`,
  )
