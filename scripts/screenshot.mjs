// Makes docs/ui.png: the review page, on a scripted history. Build first.

import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'

const DIST = resolve(process.env.HARDWON_DIST ?? fileURLToPath(new URL('../dist', import.meta.url)))
const IMAGE = fileURLToPath(new URL('../docs/ui.png', import.meta.url))
const SCOPE = 'shop'
const AREAS = ['cart', 'invoice', 'checkout', 'refund']
const INSTRUCTIONS = `- Always run \`npm run lint\` before committing.
- Never edit files in \`generated/\`.
- Never run \`git push --force\`.
- Keep functions short.
`

function findChromium() {
  const folders = (process.env.HARDWON_CHROMIUM_BIN ?? process.env.PATH).split(delimiter)
  const path = folders.map((folder) => join(folder, 'chromium')).find(existsSync)
  if (!path) throw new Error('Chromium is missing. Put it on PATH, or set HARDWON_CHROMIUM_BIN to its folder.')
  return path
}

async function photograph({ url, token }) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--font-render-hinting=none'] })
  try {
    const page = await browser.newPage({ viewport: { width: 1240, height: 640 }, deviceScaleFactor: 1.4 })
    await page.goto(`${url}/#/review?scope=${SCOPE}&token=${token}`)
    await page.locator('.examples').waitFor()
    await page.locator('.choices .amount').first().waitFor()
    await page.screenshot({ path: IMAGE })
  } finally {
    await browser.close()
  }
}

/** A month of sessions in which an agent often skips the lint, and its user repeats two requests. */
async function fill(memory) {
  await memory.ingestInstructions({ file: 'AGENTS.md', text: INSTRUCTIONS })
  for (let day = 0; day < 30; day++) {
    const session = `session ${day}`
    let minute = 7 * day
    const at = () => new Date(Date.UTC(2026, 2, day + 1, 9, minute++)).toISOString()
    const record = (tool, input) => memory.record({ tool, input, session, cwd: '/shop', at: at() }, { ok: true })
    const say = (text) => memory.ingest([{ role: 'user', text, session, at: at() }])
    const area = AREAS[day % AREAS.length]
    await say(`Fix the rounding in the ${area}.`)
    if (day % 5 === 0) await record('Bash', { command: 'npm run lint' })
    await record('Edit', { file_path: `/shop/src/${area}.js`, old_string: 'a', new_string: 'b' })
    if (day % 11 === 3) await record('Write', { file_path: '/shop/generated/api.js', content: 'a' })
    if (day % 4 === 1) await say('Please add tests for this.')
    if (day % 7 === 2) await say('Update the changelog too.')
    if (day % 3 === 0) await record('Bash', { command: 'npm run lint' })
    await record('Bash', { command: `git commit -am "Round prices in the ${area}"` })
  }
}

const folder = mkdtempSync(join(tmpdir(), 'hardwon-screenshot-'))
try {
  const store = join(folder, 'memory.db')
  const load = (file) => import(pathToFileURL(join(DIST, file)))
  const memory = await (await load('index.js')).open({ store, scope: SCOPE, probes: false })
  await fill(memory).finally(memory.close)
  const server = await (await load('server/index.js')).serve({ store, port: 0 })
  await photograph(server).finally(server.close)
} finally {
  rmSync(folder, { recursive: true, force: true })
}
