// Installs the package as users do, outside the checkout, and uses it: from `npm pack` and from a git URL of HEAD, on
// the oldest Node with better-sqlite3, and on the newest LTS with no compiler. With --quick, only the first of these.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ADDON, isOnOldest, OLDEST, pathWith, ROOT, withoutCompiler, withPrebuiltAddon } from './nodes.mjs'
import { useAfterUpgrade, useInstalled } from './use.mjs'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon install-')))
// `npm run` passes its own project's settings down, which a user's install would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|config_(?:local_prefix|allow_scripts))/.test(name)),
)
const npm = (args, cwd, settings) =>
  execFileSync('npm', args, { cwd, env: { ...env, ...settings }, stdio: ['ignore', 'inherit', 'inherit'] })

try {
  npm(['pack', '--silent', '--pack-destination', scratch], ROOT)
  const tarball = join(scratch, readdirSync(scratch)[0])
  npm(['exec', '--no', '--', 'publint', 'run', '--strict', tarball], ROOT)
  npm(['exec', '--no', '--', 'attw', '--profile', 'esm-only', '--format', 'table-flipped', tarball], ROOT)

  const git = `git+${pathToFileURL(ROOT)}`
  const [oldest, newest] = [pathWith(OLDEST), pathWith('lts')]
  const withAddon = { PATH: oldest, ...(isOnOldest && withPrebuiltAddon(join(scratch, 'prebuilt'))) }
  const bare = withoutCompiler(newest, join(scratch, 'tools'))
  const installs = [
    [`a tarball on Node ${OLDEST}`, oldest, withAddon, [tarball]],
    [`a git URL on Node ${OLDEST}`, oldest, withAddon, [git]],
    ['a tarball on the LTS, with no compiler', newest, bare, [tarball]],
    ['a tarball on the LTS, with no optional package', newest, bare, ['--omit=optional', '--ignore-scripts', tarball]],
    ['a git URL on the LTS, with no compiler', newest, bare, [git]],
  ]
  for (const [way, path, settings, args] of process.argv.includes('--quick') ? installs.slice(0, 1) : installs) {
    const project = join(scratch, way)
    mkdirSync(project)
    writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }')
    npm(['install', '--no-audit', '--no-fund', ...args], project, settings)
    assert.equal(existsSync(join(project, ADDON)), path === oldest, 'Only the oldest Node should get the addon.')
    const [own, all] = ['node_modules/hardwon', 'node_modules'].map((folder) => megabytesIn(join(project, folder)))
    await useInstalled(project, path)
    if (path === oldest) useAfterUpgrade(project, oldest, newest)
    console.log(`From ${way}, the library, the command line, the hooks and the page work.`)
    console.log(`It takes ${all} MB, of which Hardwon itself is ${own}.`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}

function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  return (files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6).toFixed(1)
}
