import { mkdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Script } from 'node:vm'
import { orUndefined } from '../../../events/errors.js'
import { dataFolder } from '../../../store/default-location.js'
import { removeOldest } from '../../../store/private-file.js'
import type * as Hook from './index.js'

export interface HookBundle {
  hook: typeof Hook
  /** A hash of its code. */
  build: string
  /** Caches the code that has been compiled so far, unless the cache already covers this path. It never throws. */
  updateCache(path: string): void
}

/** V8's compiled form of the bundle, and the paths through it that had run when it was taken. */
interface CodeCache {
  code: Buffer
  paths: string[]
}

/** The build opens the bundle with a comment that holds a hash of the rest. */
const VERSION_SPAN = [3, 19] as const
/** Five profiles each, for the few versions of Node or Hardwon, or kinds of store, that may be in use side by side. */
const KEPT_FILES = 15

/**
 * Runs the hook's bundle from V8's code cache. A cache holds the functions that have run, and loading it takes time
 * in proportion, so each `profile` has its own: a tool call does not pay for the code that reads transcripts.
 */
export function loadBundle(file: string, profile: string): HookBundle {
  const source = readFileSync(file, 'latin1')
  const build = source.slice(...VERSION_SPAN)
  const name = [profile, build, process.version, process.arch].join('-')
  const cacheFile = join(dataFolder(), 'code-cache', name)
  const cache = orUndefined(() => readCache(cacheFile))
  const script = new Script(source, { filename: file, cachedData: cache?.code })
  const paths = cache && !script.cachedDataRejected ? cache.paths : []
  return {
    hook: script.runInThisContext()(requireFrom(file), dirname(file)),
    build,
    updateCache(path) {
      if (paths.includes(path)) return
      // If this fails, the next hook is only slower.
      orUndefined(() => writeCache(cacheFile, { code: script.createCachedData(), paths: [...paths, path] }))
    },
  }
}

/** A tool call needs only built-in modules, so the module loader is not set up until a package is asked for. */
function requireFrom(file: string): (id: string) => unknown {
  return (id) => process.getBuiltinModule(id) ?? process.getBuiltinModule('node:module').createRequire(file)(id)
}

/** V8 runs a cache without checking it, so one that was edited, or that another user can write, is not used. */
function readCache(file: string): CodeCache | undefined {
  const stats = statSync(file)
  if (!stats.isFile() || (process.getuid && (stats.uid !== process.getuid() || stats.mode & 0o022))) return undefined
  const bytes = readFileSync(file)
  const start = bytes.indexOf('\n') + 1
  const [writtenAt, ...paths] = bytes.toString('utf8', 0, start).trim().split(',')
  return Number(writtenAt) * 1000 === stats.mtimeMs ? { code: bytes.subarray(start), paths } : undefined
}

/**
 * The write is atomic. The file is one line with its own modification time and the paths, and then the code. That time
 * shows a later edit, as a checksum would, without loading a module to compute one.
 */
function writeCache(file: string, { code, paths }: CodeCache): void {
  // Some file systems keep only even seconds.
  const writtenAt = 2 * Math.floor(Date.now() / 2000)
  const header = [writtenAt, ...paths].join(',')
  // V8 copies code that does not start at a multiple of 8 bytes.
  const line = `${header.padEnd(header.length | 7)}\n`
  const draft = `${file}.${process.pid}`
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, Buffer.concat([Buffer.from(line), code]), { mode: 0o600, flag: 'wx', flush: true })
    utimesSync(draft, writtenAt, writtenAt)
    renameSync(draft, file)
  } finally {
    rmSync(draft, { force: true })
  }
  removeOldest(dirname(file), KEPT_FILES)
}
