// `npm run test:frameworks [-- SUITE...]`.
// Installs the frameworks that are too large or too new to be development dependencies, checks the wrappers' types against
// them, and runs the suites beside this file where only loopback exists. Linux only.
// HARDWON_FRAMEWORKS names a folder in which to keep the installs between runs.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { build } from '../../scripts/build.mjs'
import { installMissing, runIsolated } from '../support/isolated.mjs'

const PACKAGES = ['@anthropic-ai/claude-agent-sdk', '@mastra/core', 'ai', 'zod']
const SUITES = ['types', 'ai-7', 'mastra', 'claude-agent-sdk']

const names = process.argv.length > 2 ? process.argv.slice(2) : SUITES
if (!names.every((name) => SUITES.includes(name))) throw new Error(`The suites are ${SUITES.join(', ')}.`)
const scratch = mkdtempSync(join(tmpdir(), 'hardwon-frameworks-'))
const installs = resolve(process.env.HARDWON_FRAMEWORKS ?? join(scratch, 'installs'))
try {
  installMissing(installs, PACKAGES)

  // The suites are in the package's folder, so they import it by its name, and the frameworks from the installs.
  const copy = join(scratch, 'package')
  for (const path of ['package.json', 'test/frameworks', 'test/hosts'])
    cpSync(path, join(copy, path), { recursive: true })
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'))
  symlinkSync(join(installs, 'node_modules'), join(copy, 'test/node_modules'))
  await build(join(copy, 'dist'))
  writeFileSync(join(copy, 'tsconfig.json'), JSON.stringify(typeSettings()))

  const home = join(scratch, 'home')
  mkdirSync(home)
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, TMPDIR: scratch }
  const files = names.map((name) => `test/frameworks/${name}.mjs`)
  const suites = [process.execPath, '--test', '--test-concurrency=1', '--test-reporter=spec', ...files]
  process.exitCode = runIsolated(suites, env, copy)
} finally {
  rmSync(scratch, { recursive: true, force: true })
}

/** The build has no declarations, so the compiler reads the sources. */
function typeSettings() {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
  const sourceOf = (name) => resolve(exports[`./${name}`].default.replace('dist', 'src').replace(/js$/, 'ts'))
  const paths = Object.fromEntries(
    ['ai', 'mastra', 'claude-agent-sdk'].map((name) => [`hardwon/${name}`, [sourceOf(name)]]),
  )
  const compilerOptions = { noEmit: true, strict: true, skipLibCheck: true, module: 'nodenext', types: ['node'], paths }
  return { compilerOptions, files: ['test/frameworks/usage.ts'] }
}
