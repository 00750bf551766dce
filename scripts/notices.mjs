// The licences of the packages whose code or font is copied into the built package.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { HAS_ADDON } from './hook/bundle.mjs'

/** The packages that the bundles of the hook and the command line hold copies of. */
export const COPIED = [
  '@exodus/bytes',
  'ansi-regex',
  ...(HAS_ADDON ? ['better-sqlite3'] : []),
  'commander',
  'emoji-regex',
  'get-east-asian-width',
  'kysely',
  'lru-cache',
  'string-width',
  'strip-ansi',
  'unbash',
]

export function writeNotices(file, packages) {
  const notices = packages.map((name) => {
    const folder = createRequire(import.meta.url)
      .resolve.paths(name)
      .map((path) => join(path, name))
      .find(existsSync)
    // A few packages have their licence at the end of their README.
    const [licence] = [/^licen[cs]e/i, /^readme/i].flatMap((form) =>
      readdirSync(folder).filter((each) => form.test(each)),
    )
    return `${name}\n\n${readFileSync(join(folder, licence), 'utf8').trim()}\n`
  })
  writeFileSync(file, notices.join(`\n${'-'.repeat(80)}\n\n`))
}
