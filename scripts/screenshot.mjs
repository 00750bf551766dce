// Makes docs/ui.png: the review page, on a store that has learned the tour's history. Build first.

import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { makeHistory } from '../examples/tour/history.mjs'

const DIST = resolve(process.env.HARDWON_DIST ?? fileURLToPath(new URL('../dist', import.meta.url)))
const IMAGE = fileURLToPath(new URL('../docs/ui.png', import.meta.url))
const SCOPE = 'shop'

function findChromium() {
  const folders = (process.env.HARDWON_CHROMIUM_BIN ?? process.env.PATH).split(delimiter)
  const path = folders.map((folder) => join(folder, 'chromium')).find(existsSync)
  if (!path) throw new Error('Chromium is missing. Put it on PATH, or set HARDWON_CHROMIUM_BIN to its folder.')
  return path
}

async function photograph({ url, token }, folder) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--font-render-hinting=none'] })
  try {
    const page = await browser.newPage({ viewport: { width: 1180, height: 660 }, deviceScaleFactor: 1.4 })
    await page.goto(`${url}/#/rules?scope=${SCOPE}&token=${token}`)
    await page.locator('.timeline').waitFor()
    await page.locator('.choices .amount').first().waitFor()
    if ((await page.locator('body').innerText()).includes(folder)) throw new Error('The page shows a local path.')
    await page.screenshot({ path: IMAGE })
  } finally {
    await browser.close()
  }
}

const folder = mkdtempSync(join(tmpdir(), 'hardwon-screenshot-'))
try {
  const store = join(folder, 'memory.db')
  const { log } = makeHistory(folder)
  execFileSync(process.execPath, [join(DIST, 'cli/bin.cjs'), 'learn', log, '--store', store, '--scope', SCOPE])
  const { serve } = await import(pathToFileURL(join(DIST, 'server/index.js')))
  const server = await serve({ store, port: 0 })
  await photograph(server, folder).finally(server.close)
} finally {
  rmSync(folder, { recursive: true, force: true })
}
