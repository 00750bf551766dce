import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dataFolder } from '../../../store/default-location.js'

// Each hook is a new process, so what a session has been told is marked by empty files.

const MAX_NAME_CHARS = 100
const KEPT_MS = 30 * 24 * 60 * 60_000

/** Whether this hook is the first to set a mark. Undefined if the mark cannot be written. */
export function markOnce(mark: string): boolean | undefined {
  const folder = join(dataFolder(), 'warned')
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const name = Buffer.from(mark).subarray(-MAX_NAME_CHARS).toString('hex')
    writeFileSync(join(folder, name), '', { flag: 'wx', mode: 0o600 })
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    return code === 'EEXIST' && syscall === 'open' ? false : undefined
  }
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    if (Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS) rmSync(file, { force: true })
  return true
}
