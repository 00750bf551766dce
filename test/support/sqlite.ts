import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from './memory.js'

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)

/** Whether this Node should need no better-sqlite3. */
export const HAS_NODE_SQLITE = major >= 24 || (major === 22 && minor >= 16)

/** A program that is this Node without a SQLite of its own. */
export function nodeWithoutSqlite() {
  if (!HAS_NODE_SQLITE) return process.execPath
  const file = join(scratch(), 'node')
  writeFileSync(file, `#!/bin/sh\nexec '${process.execPath}' --no-experimental-sqlite "$@"\n`, { mode: 0o755 })
  return file
}
