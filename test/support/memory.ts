import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { type OpenOptions, open } from '../../src/index.js'

/** An empty folder that is removed after the test. Its name has a space, as users' folders do. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon test-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const scratchStore = () => join(scratch(), 'memory.db')

/** A memory that is closed after the test. By default it is in memory, has one scope, and looks at nothing. */
export async function openMemory(options: OpenOptions = {}) {
  const memory = await open({ store: ':memory:', scope: 'test', probes: false, ...options })
  onTestFinished(() => memory.close())
  return memory
}
