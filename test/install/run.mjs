// Installs the package as users do, outside the checkout, and uses it: from `npm pack`, and from a git URL of HEAD.
// With --quick only the first, and with this checkout's SQLite addon in place of compiling another.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { useInstalled } from './use.mjs'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const ADDON = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node'
const isQuick = process.argv.includes('--quick')
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon install-')))
// `npm run` passes its own project's settings down, which a user's install would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|config_(?:local_prefix|allow_scripts))/.test(name)),
)
const npm = (args, cwd) => execFileSync('npm', args, { cwd, env, stdio: ['ignore', 'inherit', 'inherit'] })

try {
  npm(['pack', '--silent', '--pack-destination', scratch], ROOT)
  const tarball = join(scratch, readdirSync(scratch)[0])
  npm(['exec', '--no', '--', 'publint', 'run', '--strict', tarball], ROOT)
  npm(['exec', '--no', '--', 'attw', '--profile', 'esm-only', '--format', 'table-flipped', tarball], ROOT)
  const ways = { tarball, ...(!isQuick && { git: `git+${pathToFileURL(ROOT)}` }) }
  for (const [way, spec] of Object.entries(ways)) {
    const project = join(scratch, way)
    mkdirSync(project)
    writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }')
    npm(['install', '--no-audit', '--no-fund', ...(isQuick ? ['--ignore-scripts'] : []), spec], project)
    if (isQuick) cpSync(join(ROOT, ADDON), join(project, ADDON))
    const [own, all] = ['node_modules/hardwon', 'node_modules'].map((folder) => megabytesIn(join(project, folder)))
    await useInstalled(project)
    console.log(`From a ${way} install, the library, the command line, the hooks and the page work.`)
    console.log(`It takes ${all} MB, of which Hardwon itself is ${own}.`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}

function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  return (files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6).toFixed(1)
}
