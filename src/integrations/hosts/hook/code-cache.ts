import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Script } from 'node:vm'
import { dataFolder } from '../../../store/default-location.js'
import type * as Hook from './index.js'

export interface Bundle {
  hook: typeof Hook
  /** Caches the code that has been compiled so far, unless the cache already covers this path through it. */
  remember(path: string): void
}

/** The build opens the bundle with a comment that holds a hash of the rest. */
const VERSION_SPAN = [3, 19] as const

/**
 * Runs the hook's bundle from V8's code cache. A cache holds the functions that have run, and loading it takes time
 * in proportion, so each `profile` has its own: a tool call does not pay for the code that reads transcripts.
 */
export function loadBundle(file: string, profile: string): Bundle {
  const source = readFileSync(file, 'latin1')
  const folder = join(dataFolder(), 'code-cache')
  const name = [profile, source.slice(...VERSION_SPAN), process.version, process.arch].join('-')
  const cache = readCodeCache(folder, name)
  const script = new Script(source, { filename: file, cachedData: cache?.code })
  const paths = cache && !script.cachedDataRejected ? cache.paths : []
  return {
    hook: script.runInThisContext()(requireFrom(file), dirname(file)),
    remember(path) {
      if (paths.includes(path)) return
      writeCodeCache(folder, name, { code: script.createCachedData(), paths: [...paths, path] })
    },
  }
}

/** A tool call needs only built-in modules, so the module loader is not set up until a package is asked for. */
function requireFrom(file: string): (id: string) => unknown {
  return (id) => process.getBuiltinModule(id) ?? process.getBuiltinModule('node:module').createRequire(file)(id)
}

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
