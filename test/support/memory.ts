import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { inject, onTestFinished } from 'vitest'
import { type OpenOptions, open } from '../../src/index.js'
import { freshStore, freshStoreBeside } from './fresh-store.js'

/** Set in the project `postgres`, which runs the suites again on one shared server. */
const database = inject('postgres')

export const onPostgres = database !== undefined

/** How often a property test runs. On PostgreSQL, a new store alone costs as much as a whole run does on SQLite. */
export const runs = (usual: number) => (onPostgres ? Math.ceil(usual / 4) : usual)

/** An empty folder that is removed after the test. Its name has a space, as users' folders do. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon test-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const scratchStore = () => join(scratch(), 'memory.db')

/** A new store of the kind under test, which several memories or processes can open. */
export const sharedStore = () => (database ? freshStore(database) : scratchStore())

/** A memory that is closed after the test. By default it has a new store and one scope, and looks at nothing. */
export async function openMemory(options: OpenOptions = {}) {
  // A property test has a hundred memories open at once, and each connection is a process.
  const isOnServer = database && !options.without && !('store' in options)
  const store = isOnServer ? `${await freshStoreBeside(database)}&connections=2` : ':memory:'
  // There `forget` waits for the transactions of whatever other tests are running.
  const lockTimeoutMs = database ? 60_000 : undefined
  const memory = await open({ store, lockTimeoutMs, autoTidy: false, scope: 'test', probes: false, ...options })
  onTestFinished(() => memory.close())
  return memory
}
