import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** V8's compiled form of the bundle, and the paths through it that had run when it was taken. */
export interface CodeCache {
  code: Buffer
  paths: string[]
}

/** Four profiles each, for the few versions of Node or Hardwon, or kinds of store, that may be in use side by side. */
const KEPT_FILES = 12
const NEWLINE = 0x0a

/** Nothing for a cache that is missing, damaged, or open to other users: V8 runs it without checking. */
export function readCodeCache(folder: string, name: string): CodeCache | undefined {
  try {
    const file = join(folder, name)
    const stats = statSync(file)
    if (!stats.isFile() || (process.getuid && (stats.uid !== process.getuid() || stats.mode & 0o022))) return undefined
    const bytes = readFileSync(file)
    const start = bytes.indexOf(NEWLINE) + 1
    const middle = start + (bytes.length - start) / 2
    const code = bytes.subarray(start, middle)
    if (!code.equals(bytes.subarray(middle))) return undefined
    return { code, paths: bytes.toString('utf8', 0, start).trim().split(',') }
  } catch {
    return undefined
  }
}

/** Never throws. The code is written twice, since comparing two copies is quicker than loading any checksum. */
export function writeCodeCache(folder: string, name: string, { code, paths }: CodeCache): void {
  const draft = join(folder, `${name}.${process.pid}`)
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    // Padded so that the code is aligned, which spares V8 a copy.
    const header = paths.join(',')
    const line = `${header.padEnd(header.length | 7)}\n`
    try {
      writeFileSync(draft, Buffer.concat([Buffer.from(line), code, code]), { mode: 0o600, flag: 'wx' })
      renameSync(draft, join(folder, name))
    } finally {
      rmSync(draft, { force: true })
    }
    removeOldest(folder)
  } catch {
    // The next hook is slower, and no less right.
  }
}

function removeOldest(folder: string): void {
  const files = readdirSync(folder).map((name) => join(folder, name))
  const newestFirst = files.map((file) => ({ file, at: statSync(file).mtimeMs })).sort((a, b) => b.at - a.at)
  for (const { file } of newestFirst.slice(KEPT_FILES)) rmSync(file, { force: true })
}
