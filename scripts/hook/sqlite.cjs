// Stands for better-sqlite3 in the hook's bundle, on a Node that needs it. The package's own start loads a dozen files
// and then searches for its addon. Its JavaScript is bundled instead, and is used when the installed addon is of the
// very same version.
const { existsSync, readFileSync } = require('node:fs')
const { dirname, join } = require('node:path')
const Bundled = require('better-sqlite3/lib/database.js')

function installedFolder(from) {
  const folder = join(from, 'node_modules', 'better-sqlite3')
  if (existsSync(folder)) return folder
  return dirname(from) === from ? undefined : installedFolder(dirname(from))
}

function installedAddon() {
  const folder = installedFolder(__dirname)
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
  : require('better-sqlite3')
