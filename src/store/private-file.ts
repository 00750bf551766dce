import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** Writes a file that only its owner can read, whole or not at all. A killed process may leave `FILE.PID.tmp`. */
export function writePrivate(file: string, content: string | Buffer, { flush = true } = {}): void {
  const draft = `${file}.${process.pid}.tmp`
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, content, { mode: 0o600, flush })
    renameSync(draft, file)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error
  }
}

/** Keeps a cache's folder to its newest files. */
export function removeOldest(folder: string, kept: number): void {
  const files = readdirSync(folder).map((name) => join(folder, name))
  const newestFirst = files.map((file) => ({ file, at: statSync(file).mtimeMs })).sort((a, b) => b.at - a.at)
  for (const { file } of newestFirst.slice(kept)) rmSync(file, { force: true })
}
