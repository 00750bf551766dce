// The environments in which the package is installed and used.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const ADDON = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node'
export const OLDEST = 20
export const isOnOldest = Number.parseInt(process.versions.node, 10) === OLDEST
/** What npm, git and a hook's launcher run. */
const TOOLS = 'node npm sh env git sed uname basename dirname cat mkdir tr'.split(' ')

/** A PATH that begins with a major version of Node, or with the newest `lts`. */
export function pathWith(major) {
  const args = [join(ROOT, '.ci/node.sh'), String(major)]
  const folder = major === OLDEST && isOnOldest ? dirname(process.execPath) : String(execFileSync('sh', args)).trim()
  return folder + delimiter + process.env.PATH
}

/** A PATH with no compiler, make or Python, and settings under which no prebuilt addon is downloaded either. */
export function withoutCompiler(path, folder) {
  mkdirSync(folder)
  for (const tool of TOOLS) {
    const found = path.split(delimiter).map((each) => join(each, tool))
    symlinkSync(found.find(existsSync), join(folder, tool))
  }
  return { PATH: folder, npm_config_build_from_source: 'true' }
}

/** Settings under which better-sqlite3 takes this checkout's addon for its prebuilt one, which saves minutes of compiling. */
export function withPrebuiltAddon(folder) {
  const addon = join(ROOT, 'node_modules/better-sqlite3')
  const { version } = JSON.parse(readFileSync(join(addon, 'package.json'), 'utf8'))
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`
  mkdirSync(folder)
  execFileSync('tar', ['-czf', join(folder, name), '-C', addon, 'build/Release/better_sqlite3.node'])
  return { npm_config_better_sqlite3_local_prebuilds: folder }
}
