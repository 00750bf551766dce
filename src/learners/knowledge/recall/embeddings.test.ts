import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { built, cliUser } from '../../../../test/support/cli.js'
import { scratch } from '../../../../test/support/memory.js'

const run = promisify(execFile)
/** The package weighs 475 MB, so it is installed once, outside the project. */
const SIDE = process.env.HARDWON_TEST_EMBEDDINGS ?? join(homedir(), '.cache/hardwon/embeddings')
const INSTALLED = join(SIDE, 'installed')

async function install() {
  if (existsSync(INSTALLED)) return
  mkdirSync(SIDE, { recursive: true })
  writeFileSync(join(SIDE, 'package.json'), '{}')
  const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'skip' }
  await run('npm', ['install', '--prefix', SIDE, '--no-audit', '@huggingface/transformers@4'], { cwd: SIDE, env })
  writeFileSync(INSTALLED, '')
}

/** The command line of a copy of the build that has the optional package beside it. */
function withPackage() {
  const copy = mkdtempSync(resolve('.scratch/embeddings-'))
  onTestFinished(() => rmSync(copy, { recursive: true, force: true }))
  cpSync(built('..'), copy, { recursive: true })
  symlinkSync(join(SIDE, 'node_modules'), join(copy, 'node_modules'))
  const store = join(scratch(), 'memory.db')
  return async (args, settings = {}) => {
    const env = { ...process.env, HARDWON_MODELS: join(SIDE, 'models'), HARDWON_EMBEDDINGS: '', ...settings }
    const words = [join(copy, 'dist/cli/bin.cjs'), '--json', '--store', store, '--scope', 'test', ...args]
    return JSON.parse((await run(process.execPath, words, { env })).stdout)
  }
}

test('with the real MiniLM, recall finds an item by its meaning', { timeout: 600_000 }, async ({ skip }) => {
  const hardwon = withPackage()
  try {
    await install()
    await hardwon(['knowledge', 'embed'])
  } catch (error) {
    if (process.env.CI) throw error
    console.warn(`SKIPPED: the embedding package or its model could not be fetched.\n${error}`)
    skip()
  }
  await hardwon(['remember', 'I do not eat meat.'])
  await hardwon(['remember', 'The compiler targets ES2022.'])
  const texts = async (args, settings?) => (await hardwon(['recall', ...args], settings)).map(({ text }) => text)

  expect(await texts(['vegetarian diet'], { HARDWON_EMBEDDINGS: 'off' })).toEqual([])
  expect(await texts(['vegetarian diet'])).toEqual(['I do not eat meat.'])
  expect(await texts(['football results'])).toEqual([])
})

test('with the package but no network, recall answers by full text and tries the download once', async ({ skip }) => {
  if (!existsSync(INSTALLED)) skip()
  const hardwon = withPackage()
  const folder = scratch()
  const [offline, attempts] = [join(folder, 'offline.cjs'), join(folder, 'attempts')]
  const refuse = `require('fs').appendFileSync(${JSON.stringify(attempts)}, '.'); throw new Error('offline')`
  writeFileSync(offline, `globalThis.fetch = async () => { ${refuse} }`)
  const settings = { HARDWON_MODELS: join(folder, 'models'), NODE_OPTIONS: `--require ${JSON.stringify(offline)}` }
  await hardwon(['remember', 'Backups are hourly.'], settings)
  expect(existsSync(attempts)).toBe(false)

  expect(await hardwon(['recall', 'backups'], settings)).toHaveLength(1)
  rmSync(attempts)
  expect(await hardwon(['recall', 'backups'], settings)).toHaveLength(1)
  expect(existsSync(attempts)).toBe(false)
}, 60_000)

test('without the package, recall is by full text even when embeddings are asked for', async () => {
  const { run: hardwon } = cliUser()
  await hardwon(['remember', 'Backups are hourly.'])
  const recalled = await hardwon(['recall', 'backups'], { env: { HARDWON_EMBEDDINGS: 'on' } })
  expect(recalled).toMatchObject({ code: 0, stdout: expect.stringContaining('Backups are hourly.') })
  expect(await hardwon(['knowledge', 'embed'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('npm install @huggingface/transformers'),
  })
})
