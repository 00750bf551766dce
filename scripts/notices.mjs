// The licences of the packages whose code or font is copied into the built package.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

export function writeNotices(file, packages) {
  const notices = packages.map((name) => {
    const folder = createRequire(import.meta.url)
      .resolve.paths(name)
      .map((path) => join(path, name))
      .find(existsSync)
    const licence = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
    return `${name}\n\n${readFileSync(join(folder, licence), 'utf8').trim()}\n`
  })
  writeFileSync(file, notices.join(`\n${'-'.repeat(80)}\n\n`))
}
