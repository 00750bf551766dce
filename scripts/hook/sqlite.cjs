// Stands for better-sqlite3 in the hook's bundle. The package's own start loads a dozen files and then searches for
// its addon. Its JavaScript is bundled instead, and is used when the installed addon is of the very same version.
const { existsSync, readFileSync } = require('node:fs')
const { join } = require('node:path')
const Bundled = require('better-sqlite3/lib/database.js')

function installedAddon() {
  const folders = hostRequire.resolve.paths('better-sqlite3').map((modules) => join(modules, 'better-sqlite3'))
  const folder = folders.find(existsSync)
  const file = folder && join(folder, 'build', 'Release', 'better_sqlite3.node')
  if (!file || !existsSync(file)) return undefined
  if (JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version !== BUNDLED_SQLITE) return undefined
  const addon = { exports: {} }
  process.dlopen(addon, file)
  return addon.exports
}

const nativeBinding = installedAddon()

module.exports = nativeBinding
  ? function Database(file, options) {
      return new Bundled(file, { ...options, nativeBinding })
    }
  : hostRequire('better-sqlite3')
